"""A project's labels, relation types and attributes at one moment: what each id is called, and what became of it.

Stored content knows each by its key, which is its id as text. Names are put on only as content leaves.
"""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from annotator.models import Project
from annotator.store import sql
from annotator.store.declared import COLUMNS, DeclarationRow, Declared
from models_ml.content import Content
from models_ml.scheme import Scheme

_KEPT = 32  # vocabularies in each process


class LabelRow(NamedTuple):
    name: str
    retired: bool
    merged_into: str | None
    former_names: list[str]


@dataclass
class Vocabulary:
    stamp: str
    labels: dict[str, LabelRow]  # by key, oldest first, with the retired ones
    sets: dict[int, frozenset[str]]  # the keys in each of the project's label sets
    declarations: dict[str, DeclarationRow]  # by key, oldest first, with the retired ones
    packed_schemes: dict[int, str]  # the relation types and attributes of each label set, as JSON

    @cached_property
    def declared(self) -> Declared:
        """The project's relation types and attributes."""
        return Declared(self.declarations, self.merged, self.names, self.past_names)

    @cached_property
    def set_schemes(self) -> dict[int, Scheme]:
        """What each label set was reviewed for beyond labels. Its names are keys."""
        schemes = {packed: self.declared.unpacked(json.loads(packed)) for packed in set(self.packed_schemes.values())}
        return {pk: schemes[packed] for pk, packed in self.packed_schemes.items()}

    def named(self, content: Content) -> Content:
        """Stored content under present names, less whatever has been deleted. Its coverage's scheme keeps its keys."""
        return self.declared.to_names.content(content.relabel(self.names))

    def keyed(self, content: Content) -> Content:
        """Content that has present names, as it is stored."""
        return self.declared.to_keys.content(content.relabel(self.keys))

    @cached_property
    def keys(self) -> dict[str, str]:
        """Of the labels in use, by name."""
        return {label.name: key for key, label in self.labels.items() if not label.retired}

    @cached_property
    def merged(self) -> dict[str, str]:
        """For each label that was merged away, the one at the end of its chain."""
        ends = {}
        for key, label in self.labels.items():
            while label.merged_into:
                ends[key], label = label.merged_into, self.labels[label.merged_into]
        return ends

    @cached_property
    def names(self) -> dict[str, str]:
        """What each key's spans are now called. A deleted label has no name."""
        ends = {key: self.labels[self.merged.get(key, key)] for key in self.labels}
        return {key: label.name for key, label in ends.items() if not label.retired}

    @cached_property
    def past_names(self) -> dict[str, str]:
        """The same for history, where a deleted label keeps its last name."""
        return {key: self.labels[self.merged.get(key, key)].name for key in self.labels}

    @cached_property
    def set_ids(self) -> dict[tuple[frozenset[str], str], int]:
        """An empty one may be an import's, which fills it in once it has seen all its labels."""
        return {(keys, self.packed_schemes[pk]): pk for pk, keys in self.sets.items() if keys}

    @cached_property
    def _keys_by_any_name(self) -> dict[str, str]:
        usable = {key: label for key, label in self.labels.items() if key in self.names}
        former = {name: key for key, label in usable.items() for name in label.former_names}
        return former | {label.name: key for key, label in usable.items()} | self.keys

    @property
    def former_names(self) -> dict[str, int]:
        """The label that each name which is no longer in use now stands for."""
        names = self._keys_by_any_name.items()
        return {name: int(self.merged.get(key, key)) for name, key in names if name not in self.keys}

    def key_for(self, name: str, ids: Mapping[str, int]) -> str | None:
        """Of the label that a client means: by the id that it gives for the name, or by a present or former name."""
        key = str(ids[name]) if name in ids else self._keys_by_any_name.get(name)
        return key if key in self.names else None

    def family(self, key: str) -> set[str]:
        """The label with those that were merged into it, directly or not."""
        family = {key}
        while more := {other for other, label in self.labels.items() if label.merged_into in family} - family:
            family |= more
        return family

    def present_names(self, ids: Mapping[str, int]) -> dict[str, str]:
        """From the names that a model or a snapshot has, to what those labels are called now."""
        return {name: self.names[str(pk)] for name, pk in ids.items() if str(pk) in self.names}

    def missing_from(self, keys: frozenset[str]) -> list[str]:
        """The names of the labels that work which was reviewed for these says nothing of."""
        reviewed = {self.names.get(key) for key in keys}
        return [name for name in self.keys if name not in reviewed]


_cache: dict[tuple[int, str], Vocabulary] = {}
_cache_lock = threading.Lock()


def vocabulary_of(project: Project) -> Vocabulary:
    """As it was when the project's row was read, or later."""
    return vocabulary_at(project.pk, project.labels_stamp)


def vocabulary_now(project: int) -> Vocabulary:
    stamps = sql.rows("SELECT labels_stamp FROM annotator_project WHERE id = %s", [project])
    return vocabulary_at(project, stamps[0][0] if stamps else "")


def vocabulary_at(project: int, stamp: str) -> Vocabulary:
    """A stamp is random, and is never used twice, so what is cached under it cannot go stale."""
    if vocabulary := _cache.get((project, stamp)):
        return vocabulary
    vocabulary = _read(project)
    if stamp and vocabulary.stamp == stamp:
        with _cache_lock:
            _cache[project, stamp] = vocabulary
            if len(_cache) > _KEPT:
                del _cache[next(iter(_cache))]
    return vocabulary


def _read(project: int) -> Vocabulary:
    own = "WHERE project_id = %s"
    set_rows, label_rows, declaration_rows, stamps = sql.together(
        sql.Query(["id", "label_ids", "scheme"], f"FROM annotator_labelset {own}", [project]),
        sql.Query(
            ["id", "name", "retired", "merged_into_id", "former_names"], f"FROM annotator_label {own}", [project]
        ),
        sql.Query(COLUMNS, f"FROM annotator_declaration {own}", [project]),
        sql.Query(["labels_stamp"], "FROM annotator_project WHERE id = %s", [project]),
    )
    labels = {
        str(pk): LabelRow(name, bool(retired), into and str(into), json.loads(former_names))
        for pk, name, retired, into, former_names in sorted(label_rows)
    }
    parsed = {ids: frozenset(map(str, json.loads(ids))) for ids in {ids for _, ids, _ in set_rows}}
    return Vocabulary(
        stamp=stamps[0][0] if stamps else "",
        labels=labels,
        sets={pk: parsed[ids] for pk, ids, _ in set_rows},
        declarations={str(row[0]): DeclarationRow.of(row) for row in sorted(declaration_rows)},
        packed_schemes={pk: json.dumps(json.loads(scheme)) for pk, _, scheme in set_rows},
    )
