"""Precision, recall and F1 of what a model's heads predict. Whatever the gold leaves unknown is not counted."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

from models_ml.corpus import Document, Passage
from models_ml.passages import by_passage
from models_ml.records import Relation, Span
from models_ml.scores import measures
from models_ml.structure.entities import ends_of
from models_ml.structure.gold import SpanKey, entity_links, gold_spans, gold_value, key_of, span_links
from models_ml.structure.inner_spans import outermost
from models_ml.structure.model import Structure


class Tally:
    """For each kind of thing, how many were correct, predicted and gold."""

    def __init__(self) -> None:
        self._counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])

    def add(self, gold: Iterable[tuple[Hashable, str]], predicted: Iterable[tuple[Hashable, str]]) -> None:
        """Each is a thing with its kind."""
        right, guessed = set(gold), set(predicted)
        for column, things in enumerate((right & guessed, guessed, right)):
            for _, kind in things:
                self._counts[kind][column] += 1

    def report(self, key: str, but: Collection[str] = ()) -> dict[str, Any]:
        """The kinds are under `key`. The overall figures are of all `but` some."""
        counted = [counts for kind, counts in self._counts.items() if kind not in but]
        overall = measures(*(sum(counts[column] for counts in counted) for column in range(3)))
        return {**overall, key: {kind: measures(*counts) for kind, counts in sorted(self._counts.items())}}

    def accuracy(self) -> float:
        return float(self.report("kinds")["recall"])


class StructureScorer:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._undirected = {kind.name for kind in structure.scheme.relation_types if not kind.directed}
        self._relations, self._document_relations = Tally(), Tally()
        self._attributes = {attribute: Tally() for attribute in structure.scheme.attributes}
        self._inner: Counter[str] = Counter()

    def add(self, gold: Document, spans: Sequence[Span], relations: Sequence[Relation]) -> None:
        """A relation is correct with the offsets and labels of both its spans, and an attribute with its span's."""
        starts = [passage.range[0] for passage in gold.passages]

        def passage_of(key: SpanKey) -> Passage:
            return gold.passages[max(0, bisect_right(starts, key.range[0]) - 1)]

        def is_reviewed(key: SpanKey) -> bool:
            return passage_of(key).gold is not None and key.label not in passage_of(key).unknown_labels

        def known(links: Iterable[tuple[SpanKey, SpanKey, str]]) -> list[tuple[Hashable, str]]:
            return [
                self._link(head, tail, name)
                for head, tail, name in links
                if all(is_reviewed(end) and name not in passage_of(end).unknown_relations for end in (head, tail))
            ]

        if not starts:
            return
        right = gold_spans(gold)
        if gold.relations is not None:
            self._relations.add(known(span_links(gold.relations, right)), known(span_links(relations, spans)))
        if gold.whole_relations is not None and self._structure.document_relations:
            self._add_whole(gold, spans, [relation for relation in relations if not relation.ranges])
        reviewed = [span for span in spans if span.label and is_reviewed(key_of(span))]
        self._add_attributes(*([(span, passage_of(key_of(span))) for span in side] for side in (right, reviewed)))

    def _link(self, head: Any, tail: Any, name: str) -> tuple[Hashable, str]:
        return (frozenset((head, tail)) if name in self._undirected else (head, tail)), name

    def _add_whole(self, gold: Document, spans: Sequence[Span], relations: Sequence[Relation]) -> None:
        """Where either side has no concept for an entity, it is the gold one that most of its mentions belong to."""
        right = gold_spans(gold)
        gold_ends = dict(zip(map(key_of, right), ends_of(gold, right), strict=True))
        gold_concepts, concepts = ({span.concept for span in side} for side in (right, spans))
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for span, end in zip(spans, ends_of(gold, spans), strict=True):
            if (meant := gold_ends.get(key_of(span))) and not (end in concepts and meant in gold_concepts):
                votes[end][meant] += 1
        same = {end: counts.most_common(1)[0][0] for end, counts in votes.items() if end not in gold_ends.values()}
        predicted = [
            self._link(same.get(str(one.head), one.head), same.get(str(one.tail), one.tail), one.label)
            for one in relations
            if one.label not in gold.unknown_relations
        ]
        self._document_relations.add((self._link(*link) for link in entity_links(gold)), predicted)

    def _add_attributes(self, gold: Sequence[tuple[Span, Passage]], predicted: Sequence[tuple[Span, Passage]]) -> None:
        for attribute, tally in self._attributes.items():
            right = {key_of(span): gold_value(span, attribute, passage) for span, passage in gold}
            guessed = [
                (key_of(span), _named(dict(span.attributes).get(attribute.name, False)))
                for span, passage in predicted
                if attribute.applies_to(span.label or "")
                and (
                    right[key_of(span)] is not None
                    if key_of(span) in right
                    else attribute.name not in passage.unknown_attributes
                )
            ]
            tally.add(((key, _named(value)) for key, value in right.items() if value is not None), guessed)

    def add_inner(self, gold: Document, spans: Sequence[Span]) -> None:
        """A span that is inner on one side is correct wherever it stands on the other."""
        grouped = by_passage([passage.range for passage in gold.passages], spans, lambda span: span.start)
        for passage, guessed in zip(gold.passages, grouped, strict=True):
            if passage.gold is None:
                continue
            for side, own, other in (("gold", passage.gold, guessed), ("predicted", guessed, passage.gold)):
                inner = {key_of(span) for span in outermost(own)[1] if span.label not in passage.unknown_labels}
                self._inner[side] += len(inner)
                self._inner[f"{side} in both"] += len(inner & set(map(key_of, other)))

    def report(self, with_inner: bool = True) -> dict[str, Any]:
        """With a key for each head. An attribute's overall figures are of the values other than its default."""
        report: dict[str, Any] = {}
        if self._structure.relations:
            report["relations"] = self._relations.report("types")
        if self._structure.document_relations:
            report["document_relations"] = self._document_relations.report("types")
        if self._attributes:
            report["attributes"] = {
                attribute.name: tally.report("values", but=[_named(attribute.choices and attribute.default)])
                | {"accuracy": tally.accuracy()}
                for attribute, tally in self._attributes.items()
            }
        if self._structure.inner and with_inner:
            report["inner"] = self._inner_measures()
        return report

    def _inner_measures(self) -> dict[str, float]:
        counts = self._inner
        precision = measures(counts["predicted in both"], counts["predicted"], 0)["precision"]
        recall = measures(counts["gold in both"], 0, counts["gold"])["recall"]
        f1 = round(2 * precision * recall / (precision + recall), 2) if precision + recall else 0.0
        return {"precision": precision, "recall": recall, "f1": f1, "support": counts["gold"]}


def _named(value: object) -> str:
    return value if isinstance(value, str) else "true" if value else "false"
