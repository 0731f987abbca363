"""A built graph's concepts with their names and hierarchy: all that linking and branches need, without vectors."""

import json
import re
from array import array
from bisect import bisect_left
from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from models_ml.checksums import check_folder, seal_folder
from models_ml.errors import BynameError
from models_ml.graphs.arrays import Arrays, Lists, Texts
from models_ml.graphs.collecting import Collected
from models_ml.graphs.index import Postings, name_key, word_keys
from models_ml.graphs.name_index import NameIndex, index_names
from models_ml.graphs.words import words_of
from models_ml.wording import gettext, gettext_noop

# 1: each entity's id, name and one type. 2: its aliases, parents and children too, and indexes by id and by spelling.
FORMAT = 2
DESCRIPTION = "graph.json"
OUTDATED = gettext_noop(
    "This graph was built by an earlier Byname, which kept no aliases or classes."
    " Attach it again from the files that it was made of."
)
_SAMPLE, _MOST_VOCABULARIES = 5000, 30
_MOST_KINDS = 200


class Concept(NamedTuple):
    id: str
    name: str
    type: str


def vocabulary_of(id: str) -> str:
    """MESH: for MESH:D001943, and an address up to its last part."""
    if "://" in id:
        return id[: max(id.rfind("/"), id.rfind("#")) + 1]
    return id[: id.find(":") + 1]


class Thesaurus:
    """Entities are numbered by falling degree, so a lower number is a better-known thing."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._is_checked = folder, False
        self.find, self._place_of = lru_cache(1 << 17)(self._find), lru_cache(256)(self._search_ids)
        self.kinds_of = lru_cache(1 << 15)(self._kinds_of)
        self.kind_words = lru_cache(1 << 16)(self._kind_words)
        try:
            self.report: dict[str, Any] = json.loads((folder / DESCRIPTION).read_bytes())
            if self.report["format"] > FORMAT:
                raise BynameError(
                    gettext("{folder} was written by a newer Byname (format {format}); upgrade").format(
                        folder=folder, format=self.report["format"]
                    )
                )
            self.is_outdated: bool = self.report["format"] < 2
            self._take({file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in folder.glob("*.npy")})
        except (OSError, ValueError, KeyError, EOFError) as error:
            self.check_files()  # which can say what file it is
            raise BynameError(
                gettext("the graph in {folder} is damaged: {error!r:.200}").format(folder=folder, error=error)
            ) from error

    def check_files(self) -> None:
        """Against their checksums, once. Opening does not, since it reads only what is looked up."""
        if not self._is_checked:
            check_folder(gettext("the graph in {folder}").format(folder=self.folder), self.folder)
            self._is_checked = True

    def _take(self, arrays: Arrays) -> None:
        self.degrees = arrays["degrees"]
        self.words, self.names = Postings.stored(arrays, "word"), Postings.stored(arrays, "name")
        self._concepts = Texts(arrays["text"], arrays["offsets"])
        if self.is_outdated:
            nothing = Lists(np.zeros(0, np.int32), np.broadcast_to(np.int64(0), len(self) + 1))
            self.parents = self.children = nothing
            self.index: NameIndex | None = None
            return
        self.parents, self.children = Lists.stored(arrays, "parent"), Lists.stored(arrays, "child")
        self.aliases, self._first_alias = Texts.stored(arrays, "alias"), arrays["first_alias"]
        self.index = NameIndex(arrays)  # it numbers names as `aliases` does
        self._by_id, self._id_ranks = arrays["by_id"], arrays["id_ranks"]

    def __len__(self) -> int:
        return len(self.degrees)

    def check_has_classes(self) -> None:
        if self.is_outdated:
            raise BynameError(gettext(OUTDATED))

    def check_prefix(self, prefix: str) -> None:
        if not self.have_prefix(np.arange(len(self)), prefix).any():
            examples = ", ".join(self.vocabularies[:5]) or self.concept(0).id
            raise BynameError(
                gettext("no id in the graph begins with {prefix!r}; they begin as {examples}").format(
                    prefix=prefix, examples=examples
                )
            )

    def concept(self, entity: int) -> Concept:
        return Concept(*json.loads(self._concepts[entity]))

    def names_of(self, entity: int, most: int | None = None) -> list[str]:
        """Its name and then its aliases. One that the graph's files did not name has none."""
        if self.is_outdated:
            return [self.concept(entity).name]
        return [self.aliases[number] for number in range(*self._first_alias[entity : entity + 2].tolist())[:most]]

    def count_names(self, entity: int) -> int:
        return 1 if self.is_outdated else int(self._first_alias[entity + 1] - self._first_alias[entity])

    def _kinds_of(self, entity: int) -> frozenset[int]:
        """Its ancestors, the nearest first if there are very many."""
        kinds, level = set[int](), [entity]
        while level and len(kinds) < _MOST_KINDS:
            level = [parent for child in level for parent in self.parents[child].tolist() if parent not in kinds]
            level = list(dict.fromkeys(level))
            kinds.update(level)
        return frozenset(kinds)

    def _kind_words(self, kind: int) -> tuple[str, ...]:
        return words_of(self.concept(kind).name)

    def _find(self, id: str) -> int | None:
        """The entity that has this id."""
        if self.is_outdated:
            return self._find_by_hash(id)
        place = self._search_ids(id)
        found = place < len(self) and self.concept(self._by_id[place]).id == id
        return int(self._by_id[place]) if found else None

    def have_prefix(self, entities: NDArray[Any], prefix: str) -> NDArray[np.bool_]:
        """Whether the id of each begins with `prefix`."""
        if self.is_outdated:
            return self._begin_with(entities, prefix)
        ranks: NDArray[np.int32] = self._id_ranks[entities]
        return (self._place_of(prefix) <= ranks) & (ranks < self._place_of(prefix + chr(0x10FFFF)))

    @cached_property
    def vocabularies(self) -> list[str]:
        """What its ids begin with, such as MESH:, the commonest first. It goes by an even sample of them."""
        step = 1 + len(self) // _SAMPLE
        sample = range(0, len(self), step) if self.is_outdated else self._by_id[::step].tolist()
        counts = Counter(vocabulary_of(self.concept(entity).id) for entity in sample)
        return [vocabulary for vocabulary, _ in counts.most_common(_MOST_VOCABULARIES) if vocabulary]

    def _search_ids(self, id: str) -> int:
        return bisect_left(self._by_id, id, key=lambda entity: self.concept(entity).id)

    # Format 1 has no index by id, but each entity's line of JSON begins with it.

    @cached_property
    def _by_hash_of_id(self) -> Postings:
        lines = self._concepts.data.tobytes()
        hashes = [_hash_of_id(lines, start) for start in self._concepts.starts[:-1].tolist()]
        return Postings.of(np.array(hashes, np.uint64), np.arange(len(self), dtype=np.int32))

    def _find_by_hash(self, id: str) -> int | None:
        entities = self._by_hash_of_id.get(_hash_of_id(f"[{json.dumps(id)},".encode(), 0)).tolist()
        return next((entity for entity in entities if self.concept(entity).id == id), None)

    def _begin_with(self, entities: NDArray[Any], prefix: str) -> NDArray[np.bool_]:
        agree, starts = np.ones(len(entities), bool), self._concepts.starts[entities]
        for place, byte in enumerate(f"[{json.dumps(prefix)[:-1]}".encode()):
            agree &= self._concepts.data.take(starts + place, mode="clip") == byte
        return agree


def _hash_of_id(lines: bytes, start: int) -> int:
    return crc32(lines[start : lines.find(b'",', start)])


def write_thesaurus(folder: Path, graph: Collected, report: dict[str, Any]) -> None:
    lines = Texts.of(json.dumps(concept, separators=(",", ":")) for concept in _concepts(graph))
    by_id = np.array(sorted(range(len(graph.ids)), key=graph.ids.__getitem__), np.int32)
    children, parents = _hierarchy(graph)
    words, names = _index(graph)
    arrays: dict[str, NDArray[Any]] = {
        "degrees": graph.degrees.astype(np.int32),
        "text": lines.data,
        "offsets": lines.starts,
        "by_id": by_id,
        "id_ranks": np.argsort(by_id).astype(np.int32),
        "first_alias": np.cumsum([0, *map(len, graph.names)]),
        **Texts.of(name for own in graph.names for name in own).arrays("alias"),
        **Lists.of(children, parents, len(graph.ids)).arrays("parent"),
        **Lists.of(parents, children, len(graph.ids)).arrays("child"),
        **index_names(graph.names),
        **words.arrays("word"),
        **names.arrays("name"),
    }
    for name, values in arrays.items():
        np.save(folder / name, values)
    counts = {"entities": len(graph.ids), "triples": len(graph.triples), "relations": len(graph.relations)}
    (folder / DESCRIPTION).write_text(json.dumps({"format": FORMAT, **counts, **report}))
    seal_folder(folder)


def _hierarchy(graph: Collected) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each child with each of its parents, once."""
    pairs = np.unique(graph.triples[graph.type_triples()][:, ::2], axis=0)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return pairs[:, 0], pairs[:, 1]


def _concepts(graph: Collected) -> list[Concept]:
    """An entity's shown type is its best-connected one."""
    shown = [
        names[0] if names else re.split("[:/#]", key)[-1] for key, names in zip(graph.ids, graph.names, strict=True)
    ]
    types = np.full(len(shown), len(shown))
    children, _, parents = graph.triples[graph.type_triples()].T
    np.minimum.at(types, children, parents)
    kinds = [*shown, ""]
    return [Concept(key, name, kinds[kind]) for key, name, kind in zip(graph.ids, shown, types.tolist(), strict=True)]


def _index(graph: Collected) -> tuple[Postings, Postings]:
    words, names = (array("Q"), array("i")), (array("Q"), array("i"))
    for entity, own in enumerate(graph.names):
        keys = list(filter(None, map(word_keys, own)))
        for postings, distinct in (words, {word for name in keys for word in name}), (names, set(map(name_key, keys))):
            postings[0].extend(distinct)
            postings[1].extend([entity] * len(distinct))
    return Postings.of(*map(np.asarray, words)), Postings.of(*map(np.asarray, names))
