"""Reading snapshots: their records, and how two differ."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from django.core.files.storage import default_storage
from django.utils.translation import gettext_noop

from annotator.models import Snapshot
from annotator.shapes.corpus import Comparison, Difference, SpanDifference
from annotator.store.vocabulary import vocabulary_of
from models_ml.formats.fields import from_json
from models_ml.passages import covered
from models_ml.records import Attributes, Range, Record, Relation
from models_ml.relations import in_order, with_end_labels

EXAMPLES = 100
IN_NO_GRAPH = gettext_noop("in no graph")
# untranslated: REST gives these as they are
_Detail = Literal["role", "concept", "full name", "attributes"]
# untranslated: as above
_DETAILS: tuple[_Detail, ...] = ("role", "concept", "full name", "attributes")


def snapshot_records(snapshot: Snapshot) -> Iterator[Record]:
    return (from_json(json.loads(line)) for line in _lines(snapshot))


def _lines(snapshot: Snapshot) -> Iterator[bytes]:
    with default_storage.open(snapshot.file) as stream:
        yield from stream


class _Mark(NamedTuple):
    """A span with its label, an abbreviation with its full name, or a relation with its type."""

    range: Range
    text: str
    what: Literal["span", "pair", "relation"]
    value: str
    full: Range | None = None
    ends: str = ""  # what tells a relation from others that read the same


class _Marks(NamedTuple):
    """Of one document."""

    passages: frozenset[Range] = frozenset()  # that were reviewed
    marks: Mapping[_Mark, tuple[str | None, ...]] = {}  # with a span's `_DETAILS`


class _PresentNames:
    """What a snapshot's labels, relation types, attributes and choices are now called. A rename changes no work."""

    def __init__(self, snapshot: Snapshot) -> None:
        vocabulary = vocabulary_of(snapshot.project)
        labels, self._declared = vocabulary.labels, vocabulary.declared
        self.labels = {name: labels[str(pk)].name for name, pk in snapshot.label_ids.items() if str(pk) in labels}
        self.type_ids, self.attribute_ids = snapshot.relation_ids or {}, snapshot.attribute_ids or {}
        codes: dict[str, dict[str, str]] = snapshot.choice_codes or {}
        self.choices = {(name, choice): code for name, own in codes.items() for choice, code in own.items()}

    def agrees_with(self, other: "_PresentNames") -> bool:
        """Whether each name that both have means the same in both."""
        maps: list[tuple[Mapping[Any, object], Mapping[Any, object]]] = [
            (self.labels, other.labels),
            (self.type_ids, other.type_ids),
            (self.attribute_ids, other.attribute_ids),
            (self.choices, other.choices),
        ]
        return all(own[name] == theirs[name] for own, theirs in maps for name in own.keys() & theirs.keys())

    def label(self, name: str) -> str:
        return self.labels.get(name, name)

    def attributes(self, attributes: Attributes) -> Attributes:
        renamed = []
        for name, value in attributes:
            row = self._declared.rows.get(self._declared.attribute_key(name, self.attribute_ids) or "")
            stored = row and (self.choices.get((name, str(value))) or row.stored_value(value))
            renamed.append((row.name, row.values.get(stored, value)) if row else (name, value))
        return tuple(sorted(renamed, key=lambda attribute: attribute[0]))

    def relation(self, relation: Relation) -> tuple[Relation, bool]:
        """And whether it has a direction."""
        relation = with_end_labels(relation, lambda _, label: label and self.label(label))
        row = self._declared.rows.get(self._declared.type_key(relation.label, self.type_ids) or "")
        if row is None:
            return relation, True
        return replace(relation if row.directed else in_order(relation), label=row.name), row.directed


def _digest(line: bytes) -> bytes:
    return hashlib.sha256(line).digest()


def _unchanged(old: Snapshot, new: Snapshot) -> set[bytes]:
    """The digests of the lines that say the same in both. Most do, and need not be parsed for every page."""
    if not _PresentNames(old).agrees_with(_PresentNames(new)):
        return set()
    return set(map(_digest, _lines(old))).intersection(map(_digest, _lines(new)))


def _documents(snapshot: Snapshot, skipped: Collection[bytes]) -> dict[str, _Marks]:
    names = _PresentNames(snapshot)
    records = (from_json(json.loads(line)) for line in _lines(snapshot) if _digest(line) not in skipped)
    return {str(record.id): _marks(record, names) for record in records}


def _marks(record: Record, names: _PresentNames) -> _Marks:
    parts, text = record.sentences or [], record.text
    reviewed = (part for part, known in zip(parts, covered(parts, record.reviewed_ranges()), strict=True) if known)
    marks: dict[_Mark, tuple[str | None, ...]] = {}
    for span in record.spans or []:
        if span.label:
            mark = _Mark(span.range, text[span.start : span.end], "span", names.label(span.label))
            concept = IN_NO_GRAPH if span.in_no_graph else span.concept
            marks[mark] = span.role, concept, span.full_name, _in_words(names.attributes(span.attributes))
    for pair in record.pairs or []:
        short, full = pair.abbreviation, pair.full
        marks[_Mark(short, text[slice(*short)], "pair", text[slice(*full)], full)] = ()
    first_mentions = {span.entity: span.range for span in reversed(record.spans or []) if span.entity}
    for relation in record.relations or []:
        marks[_relation_mark(*names.relation(relation), text, first_mentions)] = ()
    return _Marks(frozenset(reviewed), marks)


def _in_words(attributes: Attributes) -> str | None:
    return ", ".join(name if value is True else f"{name}: {value or 'no'}" for name, value in attributes) or None


def _relation_mark(relation: Relation, is_directed: bool, text: str, first_mentions: Mapping[str, Range]) -> _Mark:
    """One of a whole document stands at its start. An entity is known by its first mention, since its id may change."""
    place = next(iter(relation.ranges), (0, 0))
    head, tail = (
        first_mentions.get(end, end) if isinstance(end, str) else end for end in (relation.head, relation.tail)
    )
    if not is_directed and not relation.ranges:
        head, tail = sorted((head, tail), key=repr)
    names = (end if isinstance(end, str) else text[slice(*end)] for end in (head, tail))
    words = (" → " if is_directed else " ↔ ").join(names)
    return _Mark(place, words, "relation", relation.label, ends=repr(replace(relation, head=head, tail=tail)))


def _differences(key: str, old: _Marks, new: _Marks) -> Iterator[Difference]:
    """In reading order, and at each place what went before what came."""
    for mark in sorted({*old.marks, *new.marks}, key=lambda mark: (mark.range, mark.what, mark in new.marks, mark)):
        is_old, is_new = mark in old.marks, mark in new.marks
        difference = Difference(
            change="changed" if is_old and is_new else "removed" if is_old else "added",
            what=mark.what,
            document=key,
            start=mark.range[0],
            end=mark.range[1],
            text=mark.text,
            old=mark.value if is_old else None,
            new=mark.value if is_new else None,
        )
        if is_old != is_new:
            yield difference
        elif mark.what == "span":
            for what, before, after in zip(_DETAILS, old.marks[mark], new.marks[mark], strict=True):
                if before != after:
                    yield {**difference, "what": what, "old": before, "new": after}


def _example(difference: Difference) -> SpanDifference:
    return SpanDifference(
        change=difference["change"],
        document=difference["document"],
        start=difference["start"],
        end=difference["end"],
        label=difference["old"] or difference["new"] or "",
        text=difference["text"],
    )


def compare_snapshots(old: Snapshot, new: Snapshot, after: int = 0, limit: int = 50) -> Comparison:
    """Everything is counted. Of the differences, `limit` are listed, past the first `after`."""
    unchanged = _unchanged(old, new)
    earlier, later = _documents(old, unchanged), _documents(new, unchanged)
    counts: Counter[tuple[str, str]] = Counter()
    labels: dict[str, dict[str, int]] = defaultdict(lambda: {"added": 0, "removed": 0})
    examples: list[SpanDifference] = []
    page: list[Difference] = []
    total = 0
    for key in earlier | later:
        one, other = earlier.get(key, _Marks()), later.get(key, _Marks())
        counts["passage", "added"] += len(other.passages - one.passages)
        counts["passage", "removed"] += len(one.passages - other.passages)
        counts["span", "changed"] += sum(
            other.marks.get(mark, details) != details for mark, details in one.marks.items()
        )
        for difference in _differences(key, one, other):
            counts[difference["what"], difference["change"]] += 1
            if difference["what"] == "span":
                example = _example(difference)
                labels[example["label"]][example["change"]] += 1
                if len(examples) < EXAMPLES:
                    examples.append(example)
            if after <= total < after + limit:
                page.append(difference)
            total += 1
    return Comparison(
        documents_added=len(later.keys() - earlier.keys()),
        documents_removed=len(earlier.keys() - later.keys()),
        passages_added=counts["passage", "added"],
        passages_removed=counts["passage", "removed"],
        spans_added=counts["span", "added"],
        spans_removed=counts["span", "removed"],
        spans_changed=counts["span", "changed"],
        pairs_added=counts["pair", "added"],
        pairs_removed=counts["pair", "removed"],
        relations_added=counts["relation", "added"],
        relations_removed=counts["relation", "removed"],
        labels=dict(labels),
        examples=examples,
        differences=page,
        total=total,
        next=after + limit if after + limit < total else None,
    )
