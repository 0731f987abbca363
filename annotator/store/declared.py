"""A project's relation types and attributes at one moment. It is a part of the `Vocabulary`, and makes no query."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from annotator.models.projects import Declaration
from annotator.shapes.scheme import Allowed, AttributeJson, RelationTypeJson
from models_ml.renaming import Renaming
from models_ml.scheme import Attribute, RelationType, Scheme

COLUMNS = (
    *("id", "kind", "name", '"key"', "retired", "hidden_by_id", "directed", "of_document"),
    *("former_names", "heads", "tails", "labels", "choices", "former_choices", '"default"'),
)
_FLAG: Mapping[str | bool, str | bool] = {False: False, True: True}


class DeclarationRow(NamedTuple):
    id: int
    is_relation_type: bool
    name: str
    keyboard_key: str
    retired: bool
    is_hidden: bool  # an import is bringing it
    directed: bool
    of_document: bool
    former_names: list[str]
    heads: list[int]
    tails: list[int]
    labels: list[int]
    choices: dict[str, str]  # the name of each code, in their order
    former_choices: list[list[str]]
    default: str | bool  # a code, or a flag's value

    @classmethod
    def of(cls, row: Sequence[Any]) -> "DeclarationRow":
        """From the `COLUMNS`."""
        pk, kind, name, key, retired, hidden_by, directed, of_document = row[:8]
        former_names, heads, tails, labels, choices, former_choices, default = map(json.loads, row[8:])
        return cls(
            id=pk,
            is_relation_type=kind == Declaration.Kind.RELATION,
            name=name,
            keyboard_key=key,
            retired=bool(retired),
            is_hidden=hidden_by is not None,
            directed=bool(directed),
            of_document=bool(of_document),
            former_names=former_names,
            heads=heads,
            tails=tails,
            labels=labels,
            choices=dict(choices),
            former_choices=former_choices,
            default=default,
        )

    @property
    def values(self) -> Mapping[Any, str | bool]:
        """What each stored value of an attribute is called."""
        return self.choices or _FLAG

    def stored_value(self, value: str | bool) -> str | bool | None:
        """Of a flag's value, or of a choice's present or former name. The choice may have been removed."""
        if isinstance(value, bool):
            return None if self.choices else value
        codes = {name: code for code, name in (*self.former_choices, *self.choices.items())}
        return codes.get(value)


@dataclass
class Declared:
    rows: Mapping[str, DeclarationRow]  # by key, oldest first, with the retired ones
    # Of the labels, as in the `Vocabulary`:
    merged: Mapping[str, str]
    label_names: Mapping[str, str]
    past_label_names: Mapping[str, str]

    def __bool__(self) -> bool:
        return bool(self.types or self.attributes)

    @cached_property
    def types(self) -> dict[str, DeclarationRow]:
        """The relation types in use, by key."""
        return {key: row for key, row in self.rows.items() if row.is_relation_type and not row.retired}

    @cached_property
    def attributes(self) -> dict[str, DeclarationRow]:
        """The attributes in use, by key."""
        return {key: row for key, row in self.rows.items() if not row.is_relation_type and not row.retired}

    @cached_property
    def deleted(self) -> frozenset[str]:
        """Their keys."""
        return frozenset(key for key, row in self.rows.items() if row.retired and not row.is_hidden)

    @property
    def has_had_relation_types(self) -> bool:
        """A deleted one may come back."""
        return any(row.is_relation_type for row in self.rows.values())

    @property
    def relation_ids(self) -> dict[str, int]:
        return {row.name: row.id for row in self.types.values()}

    @property
    def attribute_ids(self) -> dict[str, int]:
        return {row.name: row.id for row in self.attributes.values()}

    def label_ids(self, chosen: Iterable[int]) -> list[int]:
        """What a list of allowed labels has become through merges and deletions.

        Were they all deleted, it keeps those, since an empty list would allow any label.
        """
        keys = sorted({self.merged.get(str(pk), str(pk)) for pk in chosen}, key=int)
        return [int(key) for key in [key for key in keys if key in self.label_names] or keys]

    def needing_one_of(self, labels: Collection[str]) -> Iterator[DeclarationRow]:
        """Those that allow no other label than these, at one end or at all."""
        for row in (*self.types.values(), *self.attributes.values()):
            lists = (self.label_ids(chosen) for chosen in (row.heads, row.tails, row.labels) if chosen)
            if any(all(str(pk) in labels for pk in ids) for ids in lists):
                yield row

    @cached_property
    def scheme(self) -> Scheme:
        """Under present names."""
        return self.scheme_with(self.past_label_names)

    def scheme_with(self, label_names: Mapping[str, str]) -> Scheme:
        """With these names for the labels, by key."""

        def named(chosen: list[int]) -> frozenset[str]:
            return frozenset(label_names.get(str(pk), str(pk)) for pk in self.label_ids(chosen))

        return Scheme(
            tuple(
                RelationType(row.name, row.directed, named(row.heads), named(row.tails), row.of_document)
                for row in self.types.values()
            ),
            tuple(
                Attribute(row.name, named(row.labels), tuple(row.choices.values()), row.values[row.default])
                for row in self.attributes.values()
            ),
        )

    @cached_property
    def stored_scheme(self) -> Scheme:
        """What there is to say of a passage, by keys and codes. A list of labels has those that were merged in, too."""
        return Scheme(
            tuple(
                RelationType(key, row.directed, self._families(row.heads), self._families(row.tails))
                for key, row in self.types.items()
                if not row.of_document
            ),
            tuple(
                Attribute(key, self._families(row.labels), tuple(row.choices), row.default)
                for key, row in self.attributes.items()
            ),
        )

    def as_seen(self, seen: Mapping[int, Allowed]) -> Scheme:
        """Those of the `stored_scheme` that a client saw, each on the labels that it allowed then and allows still."""
        types, attributes = [], []
        for one in (one for one in self.stored_scheme.relation_types if int(one.name) in seen):
            then = seen[int(one.name)]
            heads, tails = self._on_both(one.heads, then.heads), self._on_both(one.tails, then.tails)
            if heads is not None and tails is not None:
                types.append(replace(one, heads=heads, tails=tails))
        for attribute in (one for one in self.stored_scheme.attributes if int(one.name) in seen):
            if (labels := self._on_both(attribute.labels, seen[int(attribute.name)].labels)) is not None:
                attributes.append(replace(attribute, labels=labels))
        return Scheme(tuple(types), tuple(attributes))

    def _on_both(self, allowed: frozenset[str], seen: Sequence[int]) -> frozenset[str] | None:
        """An empty list allows any label, so None is no label."""
        if not seen:
            return allowed
        then = self._families(seen).intersection(self.past_label_names)
        return (then & allowed if allowed else then) or None

    def _families(self, chosen: Sequence[int]) -> frozenset[str]:
        allowed = set(map(str, self.label_ids(chosen)))
        return frozenset(allowed.union(key for key, into in self.merged.items() if into in allowed))

    def unpacked(self, packed: Iterable[list[Any]]) -> Scheme:
        """From `pack_scheme`. Each has the labels that it had then, and is otherwise as it is now."""
        types, attributes = [], []
        for pk, *labels in packed:
            if (row := self.rows.get(str(pk))) is None:  # it went with an import that failed
                continue
            if row.is_relation_type:
                types.append(RelationType(str(pk), row.directed, frozenset(labels[0]), frozenset(labels[1])))
            else:
                attributes.append(Attribute(str(pk), frozenset(labels[0]), tuple(row.choices), row.default))
        return Scheme(tuple(types), tuple(attributes))

    def partly_said(self, packed: str) -> set[str]:
        """From `pack_scheme`, as JSON: the attributes that some span was not asked about."""
        return {str(row[0]) for row in json.loads(packed) if row[2] is True}

    @cached_property
    def to_names(self) -> Renaming:
        """From what is stored to present names."""
        return Renaming(
            {key: row.name for key, row in self.types.items()},
            {key: row.name for key, row in self.attributes.items()},
            {key: row.values for key, row in self.attributes.items()},
            frozenset(key for key, row in self.types.items() if not row.directed),
        )

    @cached_property
    def to_keys(self) -> Renaming:
        """From present names to what is stored."""
        return self.from_names(self.relation_ids, self.attribute_ids)

    def from_names(self, relation_ids: Mapping[str, int], attribute_ids: Mapping[str, int]) -> Renaming:
        """From the names that a model or a snapshot has to what is stored. A choice may have its former name."""
        types = {name: str(pk) for name, pk in relation_ids.items() if str(pk) in self.types}
        attributes = {name: str(pk) for name, pk in attribute_ids.items() if str(pk) in self.attributes}

        def stored_values(row: DeclarationRow) -> Mapping[Any, str | bool]:
            choices = (*row.former_choices, *row.choices.items())
            return {name: code for code, name in choices if code in row.choices} or _FLAG

        return Renaming(
            types,
            attributes,
            {name: stored_values(self.attributes[key]) for name, key in attributes.items()},
            frozenset(name for name, key in types.items() if not self.types[key].directed),
        )

    def type_key(self, name: str, ids: Mapping[str, int]) -> str | None:
        """Of the relation type that a client means. One that it names by id may have been deleted."""
        return self._key_for(name, ids, self.types, is_relation_type=True)

    def attribute_key(self, name: str, ids: Mapping[str, int]) -> str | None:
        """Likewise."""
        return self._key_for(name, ids, self.attributes, is_relation_type=False)

    def _key_for(
        self, name: str, ids: Mapping[str, int], live: Mapping[str, DeclarationRow], is_relation_type: bool
    ) -> str | None:
        if name in ids:
            row = self.rows.get(str(ids[name]))
            return str(row.id) if row and row.is_relation_type == is_relation_type and not row.is_hidden else None
        present = (key for key, row in live.items() if row.name == name)
        former = (key for key, row in live.items() if name in row.former_names)
        return next(present, None) or next(former, None)

    def types_json(self) -> list[RelationTypeJson]:
        return [
            RelationTypeJson(
                id=row.id,
                name=row.name,
                key=row.keyboard_key,
                directed=row.directed,
                of_document=row.of_document,
                heads=self.label_ids(row.heads),
                tails=self.label_ids(row.tails),
            )
            for row in self.types.values()
        ]

    def attributes_json(self) -> list[AttributeJson]:
        return [
            AttributeJson(
                id=row.id,
                name=row.name,
                key=row.keyboard_key,
                labels=self.label_ids(row.labels),
                choices=list(row.choices.values()),
                default=row.values[row.default],
            )
            for row in self.attributes.values()
        ]
