"""Putting relation types, attributes and choices under other names, as `Content.relabel` does for labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from models_ml.content import Content
from models_ml.records import Relation, Span
from models_ml.relations import in_order


@dataclass(frozen=True)
class Renaming:
    """Whatever it has no new name for is left out."""

    types: Mapping[str, str] = field(default_factory=dict)
    attributes: Mapping[str, str] = field(default_factory=dict)
    # By an attribute's old name, the new name of each of its values. A flag's are False and True.
    values: Mapping[str, Mapping[str | bool, str | bool]] = field(default_factory=dict)
    undirected: frozenset[str] = frozenset()  # by their old names. Such a relation gets the earlier end as its head

    def content(self, content: Content) -> Content:
        if not content.relations and not any(span.attributes for span in content.spans):
            return content
        spans, relations = self.spans(content.spans), self.relations(content.relations)
        return replace(content, spans=tuple(spans), relations=tuple(relations))

    def spans(self, spans: Iterable[Span]) -> list[Span]:
        return [self._span(span) if span.attributes else span for span in spans]

    def _span(self, span: Span) -> Span:
        names, values = self.attributes, self.values
        kept = {name: value for name, value in span.attributes if name in names and value in values[name]}
        return replace(
            span,
            attributes=tuple(sorted((names[name], values[name][value]) for name, value in kept.items())),
            attribute_confidences=tuple(
                sorted((names[name], confidence) for name, confidence in span.attribute_confidences if name in kept)
            ),
        )

    def relations(self, relations: Iterable[Relation]) -> list[Relation]:
        """Once each."""
        known = (one for one in relations if one.label in self.types)
        ordered = (in_order(one) if one.label in self.undirected else one for one in known)
        return list(dict.fromkeys(replace(one, label=self.types[one.label]) for one in ordered))
