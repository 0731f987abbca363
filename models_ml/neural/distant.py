"""Distant supervision (Mintz et al. 2009): before a model has many labels, it practises on what its lists match.

It does so with the matches hidden, and so learns what such names look like, which carries over to those in no list.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import torch

from models_ml.corpus import Document, Passage, Place
from models_ml.neural.fitting import Stepper
from models_ml.neural.inputs import batches
from models_ml.neural.tagger import Tagger
from models_ml.pairs.mentions import roles_from
from models_ml.progress import Progress
from models_ml.records import Span
from models_ml.suggesters.matchers import longest_spans
from models_ml.wording import gettext_noop

FEW_TOKENS = 5000  # labelled ones, up to which it is worth its time
MOST_PASSAGES, EPOCHS, BATCH_TOKENS = 400, 6, 256
LEAST_PRECISION = 0.5


def practise(tagger: Tagger, documents: Sequence[Document], learned: Sequence[Place], progress: Progress) -> int:
    """On unreviewed passages of the documents that it learns from, which are encoded already. It says on how many."""
    reliable = _reliable(tagger, documents, learned)
    spare = [
        (at, index)
        for at in dict.fromkeys(at for at, _ in learned)
        for index, passage in enumerate(documents[at].passages)
        if passage.gold is None and not passage.is_partial and not passage.held_out
    ]
    shuffle = random.Random(tagger.settings.seed)
    places = sorted(shuffle.sample(spare, min(MOST_PASSAGES, len(spare))))
    if not reliable or len(places) < len(learned):
        return 0
    unknown = frozenset(tagger.labels) - {label for _, label in reliable}
    passages = []
    for at, index in places:
        passage = documents[at].passages[index]
        matches = _matches(tagger, documents[at], passage)
        spans = longest_spans(span for name, span in matches if (name, span.label) in reliable)
        spans = roles_from(spans, passage.mentions if tagger.settings.wide else ())
        passages.append(replace(passage, gold=spans, unknown_labels=unknown))
    rows = tagger.reader.read(documents, places, progress)
    tagger.add_targets(passages, rows)
    for row in rows:
        row["listed"] = torch.zeros_like(row["listed"])
    plan = [group for _ in range(EPOCHS) for group in batches(rows, BATCH_TOKENS, shuffle)]
    stepper = Stepper(tagger, len(plan))
    tagger.network.train()
    for done, group in enumerate(plan):
        progress(gettext_noop("Learning from the lists"), done, len(plan))
        stepper.step([rows[index] for index in group], 20 / BATCH_TOKENS)
    return len(places)


def _matches(tagger: Tagger, document: Document, passage: Passage) -> list[tuple[str, Span]]:
    text, start = document.text[slice(*passage.range)], passage.range[0]
    matchers = tagger.reader.matchers.items()
    return [(name, span) for name, matcher in matchers for span in matcher.find(text, start, passage.mentions)]


def _reliable(tagger: Tagger, documents: Sequence[Document], learned: Sequence[Place]) -> set[tuple[str, str | None]]:
    """Each matcher with each label that it has mostly been right about."""
    offered: Counter[tuple[str, str | None]] = Counter()
    right = offered.copy()
    for at, index in learned:
        if (gold := documents[at].passages[index].gold) is not None:
            accepted = {(span.range, span.label) for span in gold}
            for name, span in _matches(tagger, documents[at], documents[at].passages[index]):
                offered[name, span.label] += 1
                right[name, span.label] += (span.range, span.label) in accepted
    return {key for key, count in offered.items() if right[key] >= LEAST_PRECISION * count}
