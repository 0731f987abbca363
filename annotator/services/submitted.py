"""The relations and attributes of a save: what their names mean, and whether the declarations allow them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from annotator.shapes.requests import Submission
from annotator.store import passages
from annotator.store.passages import PassageState
from models_ml.completing import Decided, completed
from models_ml.content import UNSAID, Content
from models_ml.content_checks import MAX_ATTRIBUTES
from models_ml.errors import BynameError
from models_ml.moves import Place
from models_ml.records import Range, Relation, Span, overlaps
from models_ml.relations import in_order, labels_by_range, may_fit
from models_ml.scheme import Attribute, RelationType, Scheme


class Submitted:
    """A client that gives `attribute_ids` has shown the defaults. One that does not is read as a record would be."""

    def __init__(self, project: int, state: PassageState, submission: Submission) -> None:
        self._project, self._state, self._submission = project, state, submission
        self._vocabulary, self._declared = state.vocabulary, state.vocabulary.declared
        self._relation_ids, self._attribute_ids = submission.relation_ids or {}, submission.attribute_ids or {}
        self._stored: dict[tuple[str, str | bool], tuple[str, str | bool]] = {}  # by each name and value that was given

    def keyed_spans(self, spans: Iterable[Span]) -> list[Span]:
        """With each attribute as its key, and each choice as its code."""
        return [replace(span, attributes=self._keyed_values(span)) if span.attributes else span for span in spans]

    def _keyed_values(self, span: Span) -> tuple[tuple[str, str | bool], ...]:
        for item in span.attributes:
            if item not in self._stored:
                self._stored[item] = self._as_stored(span, *item)
        return tuple(sorted(dict(self._stored[item] for item in span.attributes).items()))

    def _as_stored(self, span: Span, name: str, value: str | bool) -> tuple[str, str | bool]:
        if (key := self._declared.attribute_key(name, self._attribute_ids)) is None:
            raise BynameError(_("The project has no attribute called {name}.").format(name=name))
        row = self._declared.rows[key]
        if (stored := row.stored_value(value)) is None or stored not in row.values:
            if row.choices:
                message = _("The attribute {name} at {start}-{end} is one of {choices}, and not {given}.")
            else:
                message = _("The attribute {name} at {start}-{end} is true or false, and not {given}.")
            choices = pgettext("in a list", ", ").join(row.choices.values())
            given = str(value).lower() if isinstance(value, bool) else f"“{value}”"
            raise BynameError(
                message.format(name=row.name, start=span.start, end=span.end, choices=choices, given=given)
            )
        return key, stored

    def keyed_relations(self, relations: Sequence[Relation]) -> list[Relation]:
        """With each type as its key."""
        keys = {name: self._declared.type_key(name, self._relation_ids) for name in {one.label for one in relations}}
        keyed = []
        for relation in relations:
            if (key := keys[relation.label]) is None:
                raise BynameError(_("The project has no relation type called {type}.").format(type=relation.label))
            relation = replace(relation, label=key)
            keyed.append(relation if self._declared.rows[key].directed else in_order(relation))
        return keyed

    @cached_property
    def _seen(self) -> Scheme:
        seen = self._submission.declarations
        return self._declared.stored_scheme if seen is None else self._declared.as_seen(seen)

    def types_looked_for(self, relations: Iterable[Relation]) -> tuple[RelationType, ...]:
        """Those that the client knew of."""
        every = self._seen.relation_types
        if self._submission.relation_ids is None:
            return every
        known = {*map(str, self._relation_ids.values()), *(relation.label for relation in relations)}
        return tuple(one for one in every if one.name in known)

    @cached_property
    def _attributes_looked_at(self) -> list[Attribute]:
        submission, every = self._submission, self._seen.attributes
        if submission.attribute_ids is not None:
            known = set(map(str, submission.attribute_ids.values()))
            return [one for one in every if one.name in known]
        mentions_any = submission.without_attributes or any(span.attributes for span in submission.spans)
        return list(every) if mentions_any else []

    def completed(self, content: Content, earlier: Sequence[Content]) -> Content:
        """With what the save does not mention: from the earlier work, or else the defaults."""
        if not self._attributes_looked_at:
            return completed(content, earlier, self._vocabulary.merged)
        spans = Counter(span.label or "" for span in content.spans)
        values = (
            count for label, count in spans.items() for one in self._attributes_looked_at if one.applies_to(label)
        )
        if sum(values) > MAX_ATTRIBUTES:
            raise BynameError(
                _("With their defaults, the spans of a passage may have {most:,} attributes.").format(
                    most=MAX_ATTRIBUTES
                )
            )
        earlier = [work.spelled_out() for work in earlier]
        content = completed(content, earlier, self._vocabulary.merged, self._decided(content))
        scheme = content.coverage[0].scheme
        attributes = {one.name: one for one in (*scheme.attributes, *self._attributes_looked_at)}
        content = replace(content, spans=tuple(map(self._with_defaults, content.spans)))
        return content.with_scheme(Scheme(scheme.relation_types, tuple(attributes.values())))

    def _decided(self, content: Content) -> Decided:
        """A span that mentions attributes says all that it means to of those that the client knew."""
        ids, key_for = self._submission.label_ids, self._vocabulary.key_for
        places: set[Place] = {(span.range, span.label or "") for span in content.spans if span.attributes}
        places |= {(place, key_for(name or "", ids) or "") for place, name in self._submission.without_attributes}
        return dict.fromkeys(places, frozenset(one.name for one in self._attributes_looked_at))

    def _with_defaults(self, span: Span) -> Span:
        values = dict(span.attributes)
        for attribute in self._attributes_looked_at:
            if values.get(attribute.name, UNSAID) != UNSAID:
                continue
            values.pop(attribute.name, None)
            if attribute.applies_to(span.label or "") and self._submission.attribute_ids is not None:
                values[attribute.name] = attribute.default
            elif attribute.applies_to(span.label or "") and attribute.choices:
                values[attribute.name] = UNSAID
        return replace(span, attributes=tuple(sorted(values.items())))

    def checked(self, content: Content) -> Content:
        """What the passage has ever had passes, so a narrower declaration neither blocks a save nor takes work away.

        A page that is older than the declaration may send a default for a label that has lost it, which is dropped.
        """
        if not self._declared:
            return content
        labels = labels_by_range(content.spans)
        types = {one.name: one for one in self._declared.stored_scheme.relation_types}
        for relation in (one for one in content.relations if one.label in self._declared.types):
            fault = self._fault_of(relation, types.get(relation.label), labels)
            if fault and not self._had(relation):
                raise BynameError(fault)
        attributes = {one.name: one for one in self._declared.stored_scheme.attributes}
        return replace(content, spans=tuple(self._checked_span(span, attributes) for span in content.spans))

    def _fault_of(
        self, relation: Relation, relation_type: RelationType | None, labels: Mapping[Range, set[str]]
    ) -> str | None:
        row = self._declared.types[relation.label]
        if relation_type is None:
            return _("The relation type {name} joins the entities of a whole document, and not spans.").format(
                name=row.name
            )
        if relation.head == relation.tail and relation.head_label == relation.tail_label:
            return _("The relation {name} cannot join a span to itself.").format(name=row.name)
        if may_fit(relation_type, relation, labels):
            return None
        if row.directed:
            fault = _("The relation {name} runs from {heads} to {tails}, so it does not fit the spans at {ends}.")
        else:
            fault = _("The relation {name} joins {heads} and {tails}, so it does not fit the spans at {ends}.")
        heads, tails = self._listed(row.heads), self._listed(row.tails)
        return fault.format(name=row.name, heads=heads, tails=tails, ends=ends_in_words(relation))

    def _listed(self, chosen: list[int]) -> str:
        names = [self._vocabulary.past_names[str(pk)] for pk in self._declared.label_ids(chosen)]
        return pgettext("between labels", " or ").join(names) or _("any label")

    def _checked_span(self, span: Span, attributes: Mapping[str, Attribute]) -> Span:
        kept = []
        for key, value in span.attributes:
            attribute = attributes.get(key)
            if attribute is None or attribute.applies_to(span.label or "") or self._had_value(span, key, value):
                kept.append((key, value))
            elif value != attribute.default or self._submission.attribute_ids is None:
                row = self._declared.attributes[key]
                raise BynameError(
                    _("The attribute {name} is for {labels}, so the span at {start}-{end} cannot have it.").format(
                        name=row.name, labels=self._listed(row.labels), start=span.start, end=span.end
                    )
                )
        return span if len(kept) == len(span.attributes) else replace(span, attributes=tuple(kept))

    @cached_property
    def _ever_said(self) -> list[Content]:
        """It is read only for a save that has something which the declarations do not allow."""
        states = passages.read(self._project, [self._state.id], whole_history=True)
        return [opinion.content for state in states for opinion in state.opinions]

    @cached_property
    def _relations_ever(self) -> set[tuple[str, Range | str, Range | str]]:
        return {(one.label, one.head, one.tail) for work in self._ever_said for one in work.relations}

    def _had(self, relation: Relation) -> bool:
        """Perhaps between spans that have been mended since."""
        orders = [(relation.head, relation.tail)]
        if not self._declared.types[relation.label].directed:
            orders.append((relation.tail, relation.head))
        if any((relation.label, *ends) in self._relations_ever for ends in orders):
            return True
        earlier = (ends for label, *ends in self._relations_ever if label == relation.label)
        return any(all(map(_is_near, old, ends)) for old in earlier for ends in orders)

    @cached_property
    def _values_ever(self) -> dict[tuple[str, str | bool], set[Range]]:
        places: dict[tuple[str, str | bool], set[Range]] = {}
        for span in (span for work in self._ever_said for span in work.spans):
            for item in span.attributes:
                places.setdefault(item, set()).add(span.range)
        return places

    def _had_value(self, span: Span, key: str, value: str | bool) -> bool:
        places = self._values_ever.get((key, value), set())
        return span.range in places or any(overlaps(span.range, place) for place in places)


def _is_near(one: Range | str, other: Range | str) -> bool:
    return one == other if isinstance(one, str) or isinstance(other, str) else overlaps(one, other)


def ends_in_words(relation: Relation) -> str:
    return pgettext("between ranges", " and ").join(f"{start}-{end}" for start, end in relation.ranges)
