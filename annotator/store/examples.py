"""The content of examples, and of answers to them, as their rows hold it and as it is compared."""

from dataclasses import replace
from typing import Any

from annotator.store.packing import pack, pack_scheme, unpack
from annotator.store.vocabulary import Vocabulary
from models_ml.content import Content, Reviewed
from models_ml.moves import followed
from models_ml.records import Range, Span, contains
from models_ml.relations import attached
from models_ml.renaming import Renaming
from models_ml.scheme import Scheme


def essence(content: Content, place: Range, labels: frozenset[str], scheme: Scheme) -> Content:
    """Its spans with their known attributes, and the relations that stay inside the place. It holds no words."""
    spans = (
        Span(*span.range, span.label, attributes=tuple(sorted(content.values_of(span).items())))
        for span in content.spans
        if span.label
    )
    whole = Content.of(spans, (), [Reviewed(place, labels, False, Scheme(scheme.relation_types))])
    relations = (
        replace(relation, confidence=None)
        for relation in attached(content.relations, whole.spans)
        if len(relation.ranges) == 2 and all(contains(place, end) for end in relation.ranges)
    )
    return whole.with_relations(relations, [place]) if scheme.relation_types else whole


def packed(content: Content) -> dict[str, Any]:
    """With what it was reviewed for, which a revision has in its label set."""
    reviewed = content.coverage[0]
    return {**pack(content), "labels": sorted(reviewed.labels), "scheme": pack_scheme(reviewed.scheme)}


def unpacked(row: dict[str, Any], vocabulary: Vocabulary) -> Content:
    return unpack(row, frozenset(row["labels"]), scheme=vocabulary.declared.unpacked(row["scheme"]))


class Comparable:
    """Stored content, with each merged label as the one in its place, and without what was deleted."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        declared = vocabulary.declared
        self.vocabulary = vocabulary
        self.labels = {key: vocabulary.merged.get(key, key) for key in vocabulary.names}
        self._in_use = Renaming(
            {key: key for key in declared.types},
            {key: key for key in declared.attributes},
            {key: {value: value for value in row.values} for key, row in declared.attributes.items()},
            declared.to_names.undirected,
        )

    def content(self, content: Content) -> Content:
        if content.moved:
            relations = followed(content.relations, content.spans, content.moved, self.vocabulary.merged)
            content = replace(content, relations=tuple(relations))
        relabelled = self._in_use.content(content.relabel(self.labels))
        return replace(relabelled, coverage=tuple(map(self._with_merged_scheme, relabelled.coverage)))

    def _with_merged_scheme(self, reviewed: Reviewed) -> Reviewed:
        def merged(labels: frozenset[str]) -> frozenset[str]:
            return frozenset(self.labels.get(key, key) for key in labels)

        if not reviewed.scheme:
            return reviewed
        types = (
            replace(one, heads=merged(one.heads), tails=merged(one.tails)) for one in reviewed.scheme.relation_types
        )
        attributes = (one for one in reviewed.scheme.attributes if one.name in self._in_use.attributes)
        return reviewed._replace(scheme=Scheme(tuple(types), tuple(attributes)))

    def row(self, row: dict[str, Any]) -> Content:
        return self.content(unpacked(row, self.vocabulary))
