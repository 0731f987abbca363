"""The relation types and attributes that an import meets. It declares them as it adds labels: hidden until it shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import Any

from django.utils.translation import gettext_noop

from annotator.models import ChangeSet
from annotator.models.projects import Declaration
from annotator.services.cutting import Unknown, unknown_by_range, works_in
from annotator.services.jobs import Attempt
from annotator.services.scheme_rules import LABEL_LISTS, MAX_CHOICES, MAX_DECLARATIONS, code_for, set_choices
from annotator.store import labels, scheme
from annotator.store.vocabulary import Vocabulary, vocabulary_now
from models_ml import report_keys
from models_ml.records import DRAFT, MAX_NAME, Layer, Range, Record, Span
from models_ml.renaming import Renaming
from models_ml.scheme import Attribute, RelationType, Scheme

NO_CHOICE = "unspecified"  # the default of a new attribute, if the file leaves some of its spans without a choice
TOO_MANY_TYPES = report_keys.TOO_MANY_TYPES.format(most=MAX_DECLARATIONS)
TOO_MANY_ATTRIBUTES = report_keys.TOO_MANY_ATTRIBUTES.format(most=MAX_DECLARATIONS)
TOO_MANY_CHOICES = report_keys.TOO_MANY_CHOICES.format(most=MAX_CHOICES)
NOT_A_FLAG = gettext_noop("attributes that are flags here, and have a value other than true or false, left out")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_NONE, _NO_SCHEME = frozenset[str](), Scheme()

Value = str | bool


class Declarer:
    def __init__(self, attempt: Attempt, change: ChangeSet, notes: Counter[str]) -> None:
        self._attempt, self._change, self._project, self._notes = attempt, change, change.project, notes
        present = list(self._project.declarations.all())
        # Each by the name that the files have:
        self._types = {one.name: one for one in present if one.is_relation_type}
        self._attributes = {one.name: one for one in present if not one.is_relation_type}
        self._values: dict[str, dict[Value, Value]] = {}  # of the attributes that it has met, what each is stored as
        self._between_entities: set[str] = set()  # the types that it has met so
        # By a declaration's id:
        self._labels: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # met, for each list
        self._choices: dict[int, dict[str, str]] = defaultdict(dict)  # met, by code
        self._counts: dict[int, Counter[Value]] = defaultdict(Counter)  # of each stored value
        self._spans: Counter[tuple[str, frozenset[str]]] = Counter()  # by label, and the attributes unknown there
        self.renaming = Renaming()  # from the files' names to what is stored

    @property
    def document_type_keys(self) -> dict[str, str]:
        """Of the types that relations between entities may have, by their names in the files."""
        types = self._types.items()
        return {name: str(one.pk) for name, one in types if one.of_document or name in self._between_entities}

    def take(self, records: Sequence[Record]) -> bool:
        """Declare what they need. It gives whether any work is now reviewed for more than it was."""
        works = [work for record in records for work in _works_in(record)]
        spans = [span for work in works for span in work.spans if span.label and span.attributes]
        unknown = {name for record in records for name in record.unknown_attributes}
        before = len(self._types), len(self._values)
        self._declare_types([work for work in works if work.relations])
        self._declare_attributes(spans)
        for name in unknown & self._attributes.keys():
            self._values.setdefault(name, {})
        for record in records:
            self._count_spans(record)
        self.renaming = Renaming(
            {name: str(one.pk) for name, one in self._types.items()},
            {name: str(self._attributes[name].pk) for name in self._values},
            self._values,
            frozenset(name for name, one in self._types.items() if not one.directed),
        )
        return before != (len(self._types), len(self._values))

    def _declare_types(self, works: Sequence[Layer]) -> None:
        new: dict[str, bool] = {}  # whether each joins only entities
        for relation in (relation for work in works for relation in work.relations or ()):
            if relation.label not in self._types:
                new[relation.label] = new.get(relation.label, True) and not relation.ranges
        fields = {name: {"of_document": of_document} for name, of_document in new.items()}
        self._add_hidden(Declaration.Kind.RELATION, self._types, fields)
        for work in works:
            labels_at = _labels_at_ends(work.spans)
            for relation in work.relations or ():
                if (declaration := self._types.get(relation.label)) is None:
                    self._notes[TOO_MANY_TYPES] += 1
                    continue
                met = self._labels[declaration.pk]
                heads = {relation.head_label} if relation.head_label else labels_at.get(relation.head, set())
                tails = {relation.tail_label} if relation.tail_label else labels_at.get(relation.tail, set())
                met["heads"] |= heads
                met["tails"] |= tails
                if not relation.ranges:
                    self._between_entities.add(relation.label)

    def _declare_attributes(self, spans: Sequence[Span]) -> None:
        given: dict[str, dict[Value, None]] = defaultdict(dict)
        for name, value in (item for span in spans for item in span.attributes):
            given[name][value] = None
        fields = {}
        for name in (name for name in given if name not in self._attributes):
            has_choices = any(isinstance(value, str) for value in given[name])
            first = [["1", _as_choice(next(iter(given[name])))]]
            fields[name] = {"choices": first, "default": "1"} if has_choices else {}
        self._add_hidden(Declaration.Kind.ATTRIBUTE, self._attributes, fields)
        for name in given.keys() & self._attributes.keys():
            known = self._values.setdefault(name, {})
            if new := [value for value in given[name] if value not in known]:
                known.update(self._stored_values(self._attributes[name], new))
        for span in spans:
            for name, value in span.attributes:
                if (attribute := self._attributes.get(name)) is None:
                    self._notes[TOO_MANY_ATTRIBUTES] += 1
                elif value not in self._values[name]:
                    self._notes[TOO_MANY_CHOICES if attribute.choices else NOT_A_FLAG] += 1
                else:
                    self._labels[attribute.pk]["labels"].add(span.label or "")
                    self._counts[attribute.pk][self._values[name][value]] += 1

    def _add_hidden(self, kind: str, known: dict[str, Declaration], fields: Mapping[str, dict[str, Any]]) -> None:
        """As many as there is room for."""
        if names := list(fields)[: max(0, MAX_DECLARATIONS - len(known))]:
            new = [Declaration(project=self._project, kind=kind, name=name, **fields[name]) for name in names]
            with self._attempt.writing_a_batch():
                scheme.add_hidden(self._change, new)
            known.update(zip(names, new, strict=True))

    def _stored_values(self, attribute: Declaration, values: Iterable[Value]) -> Iterator[tuple[Value, Value]]:
        """For those that it can hold. A new choice gets its code now, and is offered once the import shows."""
        if not attribute.choices:
            truths = ((value, value if isinstance(value, bool) else _TRUTH.get(value.lower())) for value in values)
            return ((value, truth) for value, truth in truths if truth is not None)
        stored, met = [], self._choices[attribute.pk]
        with self._attempt.writing_a_batch():
            present = Declaration.with_retired.get(pk=attribute.pk)
            codes = {name: code for code, name in (*present.choices, *met.items())}
            for value in values:
                name = _as_choice(value)
                if name not in codes and len(codes) < MAX_CHOICES:
                    codes[name] = code_for(present, name)
                if name in codes:
                    met[codes[name]] = name
                    stored.append((value, codes[name]))
            if present.former_choices != attribute.former_choices:
                attribute.former_choices = present.former_choices
                scheme.save(present)
        return iter(stored)

    def _count_spans(self, record: Record) -> None:
        spans = [span for work in works_in(record) for span in work.spans]
        if not record.unknown_attributes:
            self._spans.update([(span.label or "", _NONE) for span in spans])
            return
        by_start = sorted(spans, key=lambda span: span.start)
        unknown = unknown_by_range(record.unknown_attributes, [span.range for span in by_start])
        self._spans.update(zip([span.label or "" for span in by_start], unknown, strict=True))

    def scheme_besides(self, unknown: Unknown) -> Scheme:
        """What such work was reviewed for, on any label: every relation type, but only the attributes that were met."""
        if not self._types and not self._values:
            return _NO_SCHEME
        types = [] if unknown.relations is None else [one for one in self._types.values() if not one.of_document]
        attributes = [self._attributes[name] for name in self._values if name not in unknown.attributes]
        return Scheme(
            tuple(
                RelationType(str(one.pk), one.directed) for one in types if one.name not in (unknown.relations or ())
            ),
            tuple(Attribute(str(one.pk), choices=tuple(code for code, _ in one.choices)) for one in attributes),
        )

    def show(self, label_keys: Mapping[str, str]) -> dict[str, Any]:
        """Hold the project, and show the labels first. It gives what undoing the import, or an erasure, needs."""
        met = self._labels.keys() | self._choices.keys()
        vocabulary = vocabulary_now(self._project.pk) if met else None
        added, widened, gathered = [], {}, []
        for declaration in Declaration.with_retired.filter(project=self._project, pk__in=met) if met else ():
            assert vocabulary
            declaration.project, before = self._project, copy(declaration)
            self._allow_labels(declaration, label_keys, vocabulary)
            self._offer_choices(declaration)
            older = [] if declaration.hidden_by_id else [code for code, _ in before.choices]
            gathered += [(str(declaration.pk), code) for code in self._choices[declaration.pk] if code not in older]
            if declaration.retired:  # it is new, or somebody deleted it meanwhile
                self._bring_in(declaration)
                added.append(declaration.pk)
            elif grown := _growth(before, declaration):
                widened[str(declaration.pk)] = grown
            scheme.save(declaration)
        return {"declarations": added, "widened": widened, "gathered": gathered} if added or widened else {}

    def _allow_labels(self, declaration: Declaration, label_keys: Mapping[str, str], vocabulary: Vocabulary) -> None:
        """A new one allows the labels that it was met with. An older one allows those too."""
        label_ids = vocabulary.declared.label_ids
        for column in LABEL_LISTS:
            chosen, names = getattr(declaration, column), self._labels[declaration.pk][column]
            if not chosen and not declaration.hidden_by_id:
                continue
            allowed = label_ids(chosen if declaration.directed else [*declaration.heads, *declaration.tails])
            met = label_ids(int(label_keys[name]) for name in names if label_keys.get(name) in vocabulary.names)
            setattr(declaration, column, sorted({*chosen, *(pk for pk in met if pk not in allowed)}))

    def _offer_choices(self, attribute: Declaration) -> None:
        if not attribute.choices:
            return
        choices = dict(attribute.choices)
        for code, name in self._choices[attribute.pk].items():
            choices.setdefault(code, _free_name(name, set(choices.values())))
        set_choices(attribute, [[code, name] for code, name in choices.items()])
        if attribute.hidden_by_id:
            self._choose_default(attribute)

    def _choose_default(self, attribute: Declaration) -> None:
        """The commonest choice. But accepting a passage must not give a choice to a span that the file gave none."""
        counts, names = self._counts[attribute.pk], self._labels[attribute.pk]["labels"]
        spans = (n for (label, unknown), n in self._spans.items() if label in names and attribute.name not in unknown)
        if sum(spans) <= counts.total():
            attribute.default = max(counts, key=counts.__getitem__, default=attribute.default)
            return
        codes = {name: code for code, name in attribute.choices}
        if NO_CHOICE not in codes:
            codes[NO_CHOICE] = code_for(attribute, NO_CHOICE)
            set_choices(attribute, [[codes[NO_CHOICE], NO_CHOICE], *attribute.choices])
        attribute.default = codes[NO_CHOICE]

    def _bring_in(self, declaration: Declaration) -> None:
        taken = self._project.declarations.filter(kind=declaration.kind).values_list("name", flat=True)
        declaration.name = _free_name(declaration.name, set(taken))
        declaration.key = next(iter(labels.free_keys(self._project)), "")
        declaration.retired, declaration.hidden_by = False, None


def _works_in(record: Record) -> list[Layer]:
    """With its suggestions, and with relations between entities that come without any spans."""
    guesses = [Layer("", DRAFT, record.suggestions)] if record.suggestions else []
    of_whole = [Layer("", DRAFT, [], relations=record.relations)] if record.spans is None and record.relations else []
    return [*works_in(record), *guesses, *of_whole]


def _labels_at_ends(spans: Iterable[Span]) -> dict[Range | str, set[str]]:
    """By whatever may stand for a span at a relation's end."""
    labels_at: dict[Range | str, set[str]] = defaultdict(set)
    for span in spans:
        for end in (span.range, span.concept, span.entity):
            if end and span.label:
                labels_at[end].add(span.label)
    return labels_at


def _as_choice(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else value


def _free_name(name: str, taken: set[str]) -> str:
    """Somebody may have taken it while the import was hidden."""
    numbered = (f"{name[: MAX_NAME - 10]} ({number})" for number in range(2, len(taken) + 3))
    return next(one for one in (name, *numbered) if one not in taken)


def _growth(before: Declaration, after: Declaration) -> dict[str, list[Any]]:
    """The labels that each of its lists has gained, and the codes of its new choices."""
    lists = {column: (getattr(before, column), getattr(after, column)) for column in LABEL_LISTS}
    lists["choices"] = dict(before.choices), dict(after.choices)
    return {column: new for column, (old, now) in lists.items() if (new := [item for item in now if item not in old])}
