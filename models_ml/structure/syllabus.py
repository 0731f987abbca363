"""What there is to learn in some documents besides their outermost spans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from models_ml.corpus import Document
from models_ml.report_keys import ATTRIBUTE_NOT_LEARNED, TYPE_NOT_LEARNED
from models_ml.scheme import Attribute, RelationType, Scheme
from models_ml.structure.gold import Value, gold_value, labelled_links, scheme_of
from models_ml.structure.inner_spans import outermost
from models_ml.structure.model import Structure

FEWEST_INNER = 3  # one or two spans inside others are more likely slips than a habit


@dataclass
class Syllabus:
    scheme: Scheme  # those of the declared types and attributes that have examples
    inner: Counter[str]  # the inner spans of each label
    relations: Counter[RelationType]  # the examples of each
    attributes: dict[str, int]  # likewise
    # Of a file, the names of all that it holds. A project's declarations may simply have no examples yet.
    expected_types: set[str]
    expected_attributes: set[str]

    def __bool__(self) -> bool:
        return bool(self.scheme or self.inner)

    def report(self, structure: Structure | None) -> dict[str, Any]:
        """How many examples these heads have learned from."""
        if structure is None:
            return {}
        relations: Counter[str] = Counter()
        for kind in structure.scheme.relation_types:
            relations[kind.name] += self.relations[kind]
        inner = self.inner.total() if structure.inner else 0
        report = {"relations": dict(relations), "attributes": self.attributes, "inner_spans": inner}
        return {key: counts for key, counts in report.items() if counts}

    def notes(self, learned: Scheme) -> list[str]:
        types = sorted(self.expected_types - {kind.name for kind in learned.relation_types})
        attributes = sorted(self.expected_attributes - {attribute.name for attribute in learned.attributes})
        return [
            *(TYPE_NOT_LEARNED.format(name=name) for name in types),
            *(ATTRIBUTE_NOT_LEARNED.format(name=name) for name in attributes),
        ]


def syllabus_of(documents: Sequence[Document], declared: Scheme | None, nested: bool) -> Syllabus:
    """With no scheme `declared`, everything in the documents is learned."""
    scheme = scheme_of(documents) if declared is None else declared
    types = {(kind.name, kind.of_document): kind for kind in scheme.relation_types}
    examples = Counter(
        kind
        for name, of_document, head, tail in (labelled_links(documents) if types else ())
        if (kind := types.get((name, of_document))) and kind.fits(head, tail)
    )
    learned_types = tuple(kind for kind in scheme.relation_types if examples[kind])
    values = {attribute: _values(documents, attribute) for attribute in scheme.attributes}
    attributes = tuple(attribute for attribute in scheme.attributes if len(values[attribute]) > 1)
    inner = _inner_labels(documents) if nested else Counter()
    counts = {attribute.name: values[attribute].total() for attribute in attributes}
    syllabus = Syllabus(Scheme(learned_types, attributes), inner, examples, counts, set(), set())
    if declared is None:
        syllabus.expected_attributes.update(attribute.name for attribute in scheme.attributes)
        for document in documents:
            held = *(document.relations or ()), *(document.whole_relations or ())
            syllabus.expected_types.update(relation.label for relation in held)
    return syllabus


def _values(documents: Sequence[Document], attribute: Attribute) -> Counter[Value]:
    passages = (passage for document in documents for passage in document.passages)
    values = (gold_value(span, attribute, passage) for passage in passages for span in passage.gold or ())
    return Counter(value for value in values if value is not None)


def _inner_labels(documents: Sequence[Document]) -> Counter[str]:
    passages = (passage for document in documents for passage in document.passages)
    labels = Counter(span.label or "" for passage in passages for span in outermost(passage.gold or ())[1])
    return labels if labels.total() >= FEWEST_INNER else Counter()
