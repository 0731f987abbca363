"""Agreement on relations and attributes. Two people are compared only on what both were asked about."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from annotator.queries.corpus import Reader
from annotator.queries.document_queue import opinions_for_agreement
from annotator.shapes.corpus import (
    AttributeAgreement,
    DocumentAgreement,
    DocumentsAgreement,
    RelationAgreement,
    RelationsAgreement,
    StructureAgreement,
)
from annotator.store.corpus import StoredDocument
from annotator.store.settling import Stretch
from models_ml.content import Content
from models_ml.records import Range
from models_ml.relations import labels_by_range
from models_ml.scheme import RelationType
from models_ml.structure_agreement import RelationMatches, ValueMatches

_End = tuple[Range, str]  # a span's offsets, and its label's name
_Claim = tuple[_End, _End]


class _Work(NamedTuple):
    """One person's, on one document."""

    starts: list[int]
    stretches: list[tuple[Range, Content]]  # those that somebody else has accepted too
    ends: set[_End]
    relations: Mapping[str, set[_Claim]]  # by the type's name


class StructureComparer:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._types = {str(reader.relation_ids[one.name]): one for one in reader.scheme.relation_types}
        self._strict, self._on_shared_spans = RelationMatches(), RelationMatches()
        self._values: dict[str, ValueMatches] = defaultdict(ValueMatches)

    def add(self, document: StoredDocument, stretches: Sequence[Stretch]) -> None:
        """With its stretches on which more than one acceptance stands."""
        if not self._reader.scheme:
            return
        shared: dict[str, list[tuple[Range, Content]]] = defaultdict(list)
        for stretch in stretches:
            contents = {word.name: word.content.clip(stretch.range) for word in stretch.people}
            self._compare_attributes(contents)
            for name, content in contents.items():
                shared[name].append((stretch.range, content))
        if any(not one.of_document for one in self._types.values()):
            works = {name: self._work(document, name, own) for name, own in shared.items()}
            for one, other in combinations(sorted(works), 2):
                self._compare_relations(document.id, (one, other), works[one], works[other])

    def _compare_attributes(self, contents: Mapping[str, Content]) -> None:
        given: dict[tuple[_End, str], dict[str, str | bool]] = defaultdict(dict)
        names, attributes = self._reader.names, self._reader.renaming.attributes
        for person, content in contents.items():
            for span in (span for span in content.spans if span.label in names):
                for key in content.known_of(span) & attributes.keys():
                    if (value := content.value_of(span, key)) is not None:
                        given[(span.range, names[span.label or ""]), key][person] = value
        for (_, key), values in given.items():
            if len(values) > 1:
                self._values[attributes[key]].add(values)

    def _work(self, document: StoredDocument, name: str, stretches: list[tuple[Range, Content]]) -> _Work:
        """From the whole document, since people may save one relation from either of its two passages."""
        record = self._reader.record(document, [part.standing.accepted_by(name) for part in document.parts], name)
        labels, relations = labels_by_range(record.spans or ()), defaultdict(set)
        for relation in record.relations or ():
            (head, tail), chosen = relation.ranges, (relation.head_label, relation.tail_label)
            relations[relation.label].add(
                ((head, chosen[0] or min(labels[head])), (tail, chosen[1] or min(labels[tail])))
            )
        ends = {(place, label) for place, own in labels.items() for label in own}
        return _Work([start for (start, _), _ in stretches], stretches, ends, relations)

    def _compare_relations(self, document: int, people: tuple[str, str], one: _Work, other: _Work) -> None:
        for key, declared in self._types.items():
            places = set(_reviewed(one, key)).intersection(_reviewed(other, key))
            units = [(document, place) for place in places]
            own, theirs = (work.relations.get(declared.name, set()) for work in (one, other))
            judged = {
                claim
                for claim in own | theirs
                if self._was_asked(one, key, claim) and self._was_asked(other, key, claim)
            }
            self._strict.add(units, people, declared.name, own & judged, theirs & judged)
            judged = {claim for claim in judged if one.ends.issuperset(claim) and other.ends.issuperset(claim)}
            self._on_shared_spans.add(units, people, declared.name, own & judged, theirs & judged)

    def _was_asked(self, work: _Work, key: str, claim: _Claim) -> bool:
        """At both ends, they were looking for that label, and for a type that then allowed it."""
        for (start, _), label in claim:
            content = work.stretches[max(0, bisect_right(work.starts, start) - 1)][1]
            asked = content.looked_for(key, start)
            if asked is None or not self._named(asked).fits(claim[0][1], claim[1][1]):
                return False
            if label in self._reader.missing_from(content.coverage[0].labels):
                return False
        return True

    def _named(self, stored: RelationType) -> RelationType:
        heads, tails = (
            frozenset(self._reader.names.get(key, key) for key in end) for end in (stored.heads, stored.tails)
        )
        return replace(stored, heads=heads, tails=tails)

    def report(self) -> StructureAgreement:
        report = StructureAgreement()
        if self._strict.types:
            types = {name: self._of_type(name) for name in self._strict.types}
            report["relations"] = RelationsAgreement(**self._of_type(None), types=types)
        if (matches := self._of_documents()).types:
            by_type = {
                name: DocumentAgreement(f1=matches.f1(name), documents=matches.units(name)) for name in matches.types
            }
            report["document_relations"] = DocumentsAgreement(f1=matches.f1(), documents=matches.units(), types=by_type)
        if self._values:
            report["attributes"] = {
                name: AttributeAgreement(percent=values.percent(), alpha=values.alpha(), spans=values.spans)
                for name, values in sorted(self._values.items())
            }
        return report

    def _of_type(self, name: str | None) -> RelationAgreement:
        return RelationAgreement(
            f1=self._strict.f1(name), shared_f1=self._on_shared_spans.f1(name), passages=self._strict.units(name)
        )

    def _of_documents(self) -> RelationMatches:
        matches = RelationMatches()
        for document, key, claims in opinions_for_agreement(self._reader.project) if self._types else ():
            for one, other in combinations(sorted(claims), 2) if key in self._types else ():
                matches.add([document], (one, other), self._types[key].name, claims[one], claims[other])
        return matches


def _reviewed(work: _Work, key: str) -> Iterator[Range]:
    return (place for place, content in work.stretches if content.looked_for(key, place[0]))
