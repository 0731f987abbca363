"""Train the heads for relations, attributes and inner spans, on the token vectors of a trained tagger."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models_ml.corpus import Document, Place, places_in
from models_ml.neural.heads.fitting import Exercises, fit_classifier
from models_ml.progress import Progress
from models_ml.structure.classifier import UNKNOWN, YES, hashed
from models_ml.structure.features import Features
from models_ml.structure.habits import count_habits
from models_ml.structure.head import BLOCK, Head, Lesson
from models_ml.structure.model import ShortVectors, Structure
from models_ml.structure.projection import Projection
from models_ml.structure.span_relations import reach_of
from models_ml.structure.syllabus import Syllabus
from models_ml.wording import gettext_noop

SHORT_SIZE = 192  # of a token's vector
MEASURED_TOKENS = 5000
# A head learns from every candidate with a yes, and from as many others as its time allows beside the tagger's.
CANDIDATES_A_TOKEN, FEWEST_CANDIDATES, MOST_CANDIDATES = 0.6, 4000, 50_000
IN_AN_EPOCH = 0.25  # of those
STEP = gettext_noop("Training relations, attributes and inner spans")

ReadVectors = Callable[[Sequence[Place]], Sequence[NDArray[Any]]]


def train_heads(
    documents: Sequence[Document], syllabus: Syllabus, read: ReadVectors, seed: int, effort: float, progress: Progress
) -> Structure | None:
    """They run on the processor, since they are too small to gain from a GPU. None if no head had an example."""
    torch.manual_seed(seed)
    places = places_in(documents, reviewed_only=True)
    tokens = sum(len(documents[at].passages[number].tokens) for at, number in places)
    projection = _projection(read(places[:: tokens // MEASURED_TOKENS + 1]))
    of_spans = [kind for kind in syllabus.scheme.relation_types if not kind.of_document]
    reach = reach_of(documents, of_spans) if of_spans else 0
    habits: Counter[int] = Counter()
    for document in documents if syllabus.inner else ():
        habits.update(count_habits(document, document.passages))
    structure = Structure(syllabus.scheme, sorted(syllabus.inner), reach, projection, habits)
    gold = {(at, number): documents[at].passages[number].gold or [] for at, number in places}
    excerpts = ShortVectors(projection, read).excerpts(gold)
    budget = int(np.clip(CANDIDATES_A_TOKEN * tokens, FEWEST_CANDIDATES, MOST_CANDIDATES))
    for name, head in structure.heads.items():
        lessons = [lesson for at, own in excerpts.items() for lesson in head.lessons(documents[at], own)]
        if any((lesson.answers == YES).any() for lesson in lessons):
            exercises = _exercises(head, lessons, budget, np.random.default_rng(seed))
            head.classifier = fit_classifier(exercises, int(IN_AN_EPOCH * budget), effort, partial(progress, STEP))
        else:  # every example lies beyond its limits
            structure.leave_out(name)
    return structure if structure.heads else None


def _projection(sample: Sequence[NDArray[Any]]) -> Projection:
    """Onto the principal directions of the standardised vectors, with the strongest of them damped."""
    vectors = torch.from_numpy(np.concatenate(sample)[: 2 * MEASURED_TOKENS]).float()  # (tokens, width)
    spread, mean = torch.std_mean(vectors, 0, correction=0)
    spread = spread.clamp_min(0.1 * float(spread.mean()) + 1e-6)  # a few tokens may hardly differ
    standard = (vectors - mean) / spread
    _, strengths, directions = torch.svd_lowrank(standard, min(SHORT_SIZE, *standard.shape), niter=1)
    directions = directions / strengths.clamp_min(0.01 * float(strengths[0]) + 1e-6).sqrt()
    directions /= (standard @ directions).square().mean().sqrt().clamp_min(1e-6)
    return Projection(mean.numpy(), (directions / spread[:, None]).contiguous().numpy())


def _exercises(head: Head[Any], lessons: list[Lesson[Any]], budget: int, random: np.random.Generator) -> Exercises:
    """It empties `lessons`, whose stretches grow large as they are read."""
    positives = sum(int((lesson.answers == YES).any(1).sum()) for lesson in lessons)
    negatives = sum(int((lesson.answers != UNKNOWN).any(1).sum()) for lesson in lessons) - positives
    yes_share = min(1.0, MOST_CANDIDATES / positives)
    no_share = min(1.0, max(budget - positives, min(positives, MOST_CANDIDATES)) / max(1, negatives))
    features: list[Features] = []
    vectors, answers, weights, blocks = [], [], [], []
    numbers: dict[tuple[int, int], int] = {}
    while lessons:
        lesson = lessons.pop()
        shares = np.where((lesson.answers == YES).any(1), yes_share, no_share)
        taken = np.flatnonzero((lesson.answers != UNKNOWN).any(1) & (random.random(len(shares)) < shares))
        if not len(taken):
            continue
        examples = head.describe(lesson.stretch, [lesson.candidates[number] for number in taken.tolist()])
        block = id(lesson.stretch.document), lesson.stretch.excerpts[0].number // BLOCK
        blocks.append(numbers.setdefault(block, len(numbers)))
        features += examples.features
        vectors.append(examples.vectors.astype(np.float16))
        answers.append(lesson.answers[taken])
        weights.append(1 / shares[taken])
    keys, strengths = hashed(features)
    return Exercises(
        keys, strengths, _joined(vectors), _joined(answers), _joined(weights), list(map(len, answers)), blocks
    )


def _joined(parts: Sequence[NDArray[Any]]) -> torch.Tensor:
    return torch.from_numpy(np.concatenate(parts))
