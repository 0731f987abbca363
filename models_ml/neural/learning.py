"""What the loop asks of a model beyond spans: a ranking, a held-out score, and a second opinion."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from models_ml.active.intervals import f1_interval
from models_ml.active.mistakes import Mistake, likely_mistakes
from models_ml.active.strategies import DROPOUT_PASSES, STRATEGIES, Choice, Dispute, Pool, with_dispute
from models_ml.corpus import Document, Passage, Place, places_in
from models_ml.errors import BynameError
from models_ml.neural.tagger import Tagger
from models_ml.predictions import Prediction
from models_ml.records import Span
from models_ml.scores import Scorer
from models_ml.structure.scoring import StructureScorer
from models_ml.wording import gettext

FOLDS = 4
FEWEST_GROUPS = 20  # resampling fewer gives a range that is far too narrow, so then each passage is its own


def predict_for(
    strategy: str, tagger: Tagger, documents: Sequence[Document], places: Sequence[Place]
) -> list[Prediction]:
    return tagger.predict(documents, places, passes=DROPOUT_PASSES.get(strategy, 0))


def rank(
    strategy: str,
    tagger: Tagger,
    words: Sequence[Sequence[str]],
    found: Sequence[Prediction],
    disputes: Sequence[Dispute] = (),
) -> list[Choice]:
    counts = {label: tagger.report["spans"][label] for label in tagger.labels}
    choices = STRATEGIES[strategy](Pool(words, found, counts, tagger.settings.seed + tagger.report["passages"]))
    return list(map(with_dispute, choices, words, disputes)) if disputes and strategy != "random" else choices


def blind_spans(tagger: Tagger, documents: Sequence[Document]) -> dict[Place, list[Span]]:
    """What it finds in the reviewed passages, with no help from any gold label."""
    places = places_in(documents, reviewed_only=True)
    return dict(zip(places, (found.spans for found in tagger.predict(documents, places, blind=True)), strict=True))


def held_out_scores(
    tagger: Tagger, documents: Sequence[Document], found: Mapping[Place, Sequence[Span]] | None = None
) -> tuple[dict[str, Any], list[list[int]]]:
    """Of its `blind_spans`, which may be given; and the counts for each group of neighbours."""
    scorer, places = Scorer(tagger.known), blind_spans(tagger, documents) if found is None else found
    groups: dict[Hashable, list[int]] = defaultdict(lambda: [0, 0, 0])
    block = 10 if len({(at, index // 10) for at, index in places}) >= FEWEST_GROUPS else 1
    for (at, index), spans in places.items():
        passage = documents[at].passages[index]
        guessed = [span for span in spans if span.label not in passage.unknown_labels]
        for column, count in enumerate(scorer.compare(documents[at].text, passage.gold or [], guessed)):
            groups[at, index // block][column] += count
    counts = list(groups.values())
    scores = scorer.report() | structure_scores(tagger, documents, places)
    return scores | {"interval": f1_interval(counts), "passages": len(places)}, counts


def structure_scores(
    tagger: Tagger, documents: Sequence[Document], found: Mapping[Place, Sequence[Span]] | None = None
) -> dict[str, Any]:
    """For each of its heads. Relations and attributes are predicted on the gold spans; inner ones are among `found`."""
    if tagger.structure is None:
        return {}
    scorer, places = StructureScorer(tagger.structure), places_in(documents, reviewed_only=True)
    on_gold = tagger.predict(documents, places, blind=True, given=True) if tagger.scheme else []
    for at, own in groupby(zip(places, on_gold, strict=False), key=lambda item: item[0][0]):
        predictions = [prediction for _, prediction in own]
        spans = [span for prediction in predictions for span in prediction.spans]
        relations = [relation for prediction in predictions for relation in prediction.relations]
        if documents[at].whole_relations is not None:
            relations += tagger.document_relations(documents[at], spans)
        scorer.add(documents[at], spans, relations)
    if tagger.structure.inner:
        guesses = blind_spans(tagger, documents) if found is None else found
        for at, own_places in groupby(places, key=lambda place: place[0]):
            scorer.add_inner(documents[at], [span for place in own_places for span in guesses[place]])
    return scorer.report()


def keeping_gold(
    documents: Sequence[Document], kept: Callable[[Place], bool], documents_kept: Callable[[int], bool] | None = None
) -> list[Document]:
    """Copies in which every other passage counts as unreviewed.

    The relations of a whole document stay if it is among `documents_kept` or, by default, if all of its gold stays.
    """

    def unreviewed(passage: Passage) -> Passage:
        return replace(passage, gold=None, accepted=(), rejected=())

    copies = []
    for at, document in enumerate(documents):
        passages = [own if kept((at, n)) else unreviewed(own) for n, own in enumerate(document.passages)]
        is_whole = all(own.gold is copy.gold for own, copy in zip(document.passages, passages, strict=True))
        stay = documents_kept(at) if documents_kept else is_whole
        copies.append(replace(document, passages=passages, whole_relations=document.whole_relations if stay else None))
    return copies


def find_mistakes(documents: Sequence[Document], train: Callable[[Sequence[Document], int], Tagger]) -> list[Mistake]:
    """`train` is given each fold's training documents and the fold's number."""
    places = places_in(documents, reviewed_only=True)
    if (count := sum(bool(documents[at].passages[index].gold) for at, index in places)) < 5 * FOLDS:
        raise BynameError(
            gettext(
                "looking for mistakes needs at least {fewest} accepted passages with spans, and has {count} to learn "
                "from"
            ).format(fewest=5 * FOLDS, count=count)
        )
    seen: Counter[bool] = Counter()
    folds = {}
    for at, index in places:  # each fold gets its share of the passages that have spans
        seen[has_spans := bool(documents[at].passages[index].gold)] += 1
        folds[at, index] = seen[has_spans] % FOLDS
    found: dict[Place, Prediction] = {}
    for fold in range(FOLDS):
        own = dict.fromkeys(place for place in places if folds[place] == fold)
        tagger = train(keeping_gold(documents, (folds.keys() - own).__contains__), fold)
        found.update(zip(own, tagger.predict(documents, list(own), blind=True), strict=True))
    return likely_mistakes(documents, places, [found[place] for place in places])
