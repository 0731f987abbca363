"""What reviewed documents say of relations and attributes, and the scheme that they follow."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from models_ml.corpus import Document, Passage
from models_ml.records import Range, Relation, Span
from models_ml.scheme import Attribute, RelationType, Scheme
from models_ml.structure.entities import ends_of

Value = str | bool
FEWEST_SORTED = 8  # relations; fewer may all have their ends in order by chance


class SpanKey(NamedTuple):
    range: Range
    label: str


def key_of(span: Span) -> SpanKey:
    return SpanKey(span.range, span.label or "")


def gold_spans(document: Document) -> list[Span]:
    return [span for passage in document.passages for span in passage.gold or ()]


def span_links(relations: Iterable[Relation], spans: Iterable[Span]) -> set[tuple[SpanKey, SpanKey, str]]:
    """The head, tail and type of each relation that joins two of the spans."""
    keys: dict[tuple[Range | str, str | None], SpanKey] = {}
    for span in spans:
        keys[span.range, span.label] = key_of(span)
        keys.setdefault((span.range, None), key_of(span))
    return {
        (head, tail, relation.label)
        for relation in relations
        if (head := keys.get((relation.head, relation.head_label)))
        and (tail := keys.get((relation.tail, relation.tail_label)))
        and head != tail
    }


def entity_links(document: Document) -> set[tuple[str, str, str]]:
    """Likewise of the document as a whole, with each end as `ends_of` gives it if it has a mention."""
    if not document.whole_relations:
        return set()
    spans = gold_spans(document)
    ends = ends_of(document, spans)
    meant = {span.entity: end for span, end in zip(spans, ends, strict=True)} | {end: end for end in ends}
    return {
        (meant.get(head, head), meant.get(tail, tail), name)
        for head, tail, name in ((str(one.head), str(one.tail), one.label) for one in document.whole_relations)
        if name not in document.unknown_relations
    }


def gold_value(span: Span, attribute: Attribute, passage: Passage) -> Value | None:
    """None if it is unknown. A span that lacks a flag has it false, if its passage was reviewed for that flag."""
    if not attribute.applies_to(span.label or ""):
        return None
    value = dict(span.attributes).get(attribute.name)
    if value is None and not attribute.choices and attribute.name not in passage.unknown_attributes:
        return False
    return value if value in attribute.values else None


def labelled_links(documents: Iterable[Document]) -> Iterator[tuple[str, bool, str, str]]:
    """Of each relation whose ends are in reviewed text: its type, whether it is of a document, and its ends' labels."""
    for document in documents:
        spans = gold_spans(document)
        for head, tail, name in span_links(document.relations, spans) if document.relations else ():
            yield name, False, head.label, tail.label
        if links := entity_links(document):
            labels: dict[str, Counter[str]] = defaultdict(Counter)
            for span, end in zip(spans, ends_of(document, spans), strict=True):
                labels[end][span.label or ""] += 1
            for first, second, name in links:
                if first in labels and second in labels and first != second:
                    yield name, True, labels[first].most_common(1)[0][0], labels[second].most_common(1)[0][0]


def scheme_of(documents: Sequence[Document]) -> Scheme:
    """For a file, which declares nothing. Each type allows the labels that it was seen with."""
    heads: dict[tuple[str, bool], set[str]] = defaultdict(set)
    tails: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for name, of_document, head, tail in labelled_links(documents):
        heads[name, of_document].add(head)
        tails[name, of_document].add(tail)
    types = []
    for name, of_document in sorted(heads):
        at_heads, at_tails = frozenset(heads[name, of_document]), frozenset(tails[name, of_document])
        directed = not (of_document and at_heads & at_tails and _is_always_sorted(documents, name))
        types.append(RelationType(name, directed, at_heads, at_tails, of_document))
    return Scheme(tuple(types), tuple(_attributes_of(documents)))


def _is_always_sorted(documents: Iterable[Document], name: str) -> bool:
    """A document's undirected relation is stored with the smaller id as its head, which no text could predict.

    Between spans it is the earlier one, which a directed type learns just as well.
    """
    relations = [one for document in documents for one in document.whole_relations or () if one.label == name]
    return len(relations) >= FEWEST_SORTED and all(str(one.head) < str(one.tail) for one in relations)


def _attributes_of(documents: Iterable[Document]) -> Iterator[Attribute]:
    labels: dict[str, set[str]] = defaultdict(set)
    values: dict[str, Counter[Value]] = defaultdict(Counter)
    for span in (span for document in documents for span in gold_spans(document)):
        for name, value in span.attributes:
            labels[name].add(span.label or "")
            values[name][value] += 1
    for name in sorted(labels):
        choices = [value for value, _ in values[name].most_common() if isinstance(value, str)]
        yield Attribute(name, frozenset(labels[name]), tuple(sorted(choices)), choices[0] if choices else False)
