"""Graphs as tables: triples, entities, or a plain list of names with types. A header says which, or else the name."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import PurePath

import regex

from models_ml.errors import Problem
from models_ml.formats.source import Source, UnreadableFile
from models_ml.formats.tables.glossary import stands_for
from models_ml.formats.tables.rows import Table, open_table, plain_heading
from models_ml.graphs.facts import INSTANCE_OF, SUBCLASS_OF, TYPE_RELATIONS, Entity, Fact, Triple
from models_ml.wording import gettext as _
from models_ml.wording import ngettext

# For each thing that a column may hold, what a header may call it, the likeliest first.
# untranslated: headings in files
_OF_TRIPLES = {
    "head": "head subject source from src node1 startid sourceid headid subjectid fromid entity1 headentity child",
    "tail": "tail object target to dst node2 endid targetid tailid objectid toid entity2 tailentity destination parent",
    "relation": "relation predicate relationship relationtype rel property edge edgetype interaction label type",
}
# untranslated: headings in files
_OF_ENTITIES = {
    "id": "id identifier entityid nodeid conceptid uri iri qid cui",
    "name": "name term fullname longform entity preferredname preferredlabel preflabel title label 名称 术语",
    "type": "type entitytype category class kind label 类型",
    "aliases": "aliases alias synonyms synonym altlabel altlabels abbreviation acronym shortform 别名",
    "parent": "parent parentid broader subclassof isa",
    "definition": "definition description meaning",
}
_TRIPLE, _ENTITY, _NAME = ("head", "relation", "tail"), ("id", "name", "aliases"), ("name", "type")  # with no header
_UNTYPED = "related_to"
Columns = dict[str, int]
Values = dict[str, str]


def has_only_triples(source: Source) -> bool:
    """By its header. If all of a graph's files do, their nodes are names."""
    try:
        return "head" in _columns_of(_open(source).names)
    except UnreadableFile:
        return False


def read(source: Source, is_alone: bool, nodes_are_names: bool) -> Iterator[Fact | Problem]:
    """A bad row costs itself. If a third are bad, the table is not what it was taken for, and is refused."""
    table = _open(source)
    columns = _columns_of(table.names) or _columns_by_file_name(table, is_alone)
    facts_of = _reader(columns, bool(table.header), nodes_are_names)
    width = len(table.names or columns)
    spare = [at for at in range(width) if at not in columns.values() or at == columns.get("definition")]
    unused: Counter[int] = Counter()
    first: Problem | None = None
    good = bad = 0
    for row in table.rows():
        if not isinstance(row, Problem):
            number, cells = row[0], [*map(str.strip, row[1]), *[""] * (width - len(row[1]))]
            if not any(cells[width:]) and (facts := facts_of({what: cells[at] for what, at in columns.items()})):
                good += 1
                for at in spare:
                    unused[at] += bool(cells[at]) and cells[at] != facts[0][1]
                yield from facts
                continue
            row = source.problem(number, _expected(columns).format(found=row[1]))
        first, bad = first or row, bad + 1
        yield row
    if first and 2 * bad >= good:
        raise UnreadableFile(first)
    for at, count in (+unused).items():
        name = table.names[at] or str(at + 1)
        cause = ngettext(
            "the column {name:.60} was not used in {count:,} row",
            "the column {name:.60} was not used in {count:,} rows",
            count,
        ).format(name=name, count=count)
        yield source.problem(None, cause, kept=True)


def _open(source: Source) -> Table:
    return open_table(source, lambda cells: bool(_columns_of(cells)))


def _columns_of(header: list[str]) -> Columns:
    """Empty if this is no header."""
    headings = list(map(plain_heading, header))
    triples, entities = _places(headings, _OF_TRIPLES), _places(headings, _OF_ENTITIES)
    if {"head", "tail"} <= triples.keys():
        return triples | ({"child": triples["head"]} if headings[triples["head"]] == "child" else {})
    return entities if "name" in entities and (len(entities) > 1 or headings in (["name"], ["term"])) else {}


def _places(headings: list[str], names: dict[str, str]) -> Columns:
    places: Columns = {}
    for what, spellings in names.items():
        found = (headings.index(one) for one in spellings.split() if one in headings)
        if (at := next((at for at in found if at not in places.values()), None)) is not None:
            places[what] = at
    return places


def _columns_by_file_name(table: Table, is_alone: bool) -> Columns:
    name = PurePath(table.source.name).name.lower()
    has_three = all(len(cells) > 2 for cells in table.sample[:1])
    order: tuple[str, ...] = _NAME
    if "triple" in name or (has_three and regex.search("edge|relation|link", name)):
        order = _TRIPLE
    elif regex.search("entit|node", name) and not is_alone:
        order = _ENTITY
    return {what: at for at, what in enumerate(order)}


def _expected(columns: Columns) -> str:
    if "head" in columns:
        return _("expected a head, a relation and a tail, found {found!r:.80}")
    if "id" in columns:
        return _("expected an id, a name and any aliases joined by |, found {found!r:.80}")
    return _("expected a name and its type, or a header such as source,relation,target, found {found!r:.80}")


def _reader(columns: Columns, has_header: bool, nodes_are_names: bool) -> Callable[[Values], list[Fact]]:
    """It gives no facts for a row that lacks something."""
    named: set[str] = set()

    def triples(values: Values) -> list[Fact]:
        head, tail = values["head"], values["tail"]
        relation = values.get("relation", SUBCLASS_OF if "child" in values else _UNTYPED)
        if not (head and relation and tail):
            return []
        facts: list[Fact] = [Triple(head, _relation_name(relation), tail)]
        if nodes_are_names:
            facts += [Entity(node, node) for node in dict.fromkeys((head, tail)) if node not in named]
            named.update((head, tail))
        return facts

    def entities(values: Values) -> list[Fact]:
        name, kind, more = values["name"], values.get("type", "").lower(), values.get("aliases")
        aliases = tuple(more.split("|")) if more else ()
        key = values.get("id", f"{kind}:{name}" if kind else name)
        if not key or not (name or (aliases and "id" in values)) or not (kind or has_header or "id" in values):
            return []
        if (definition := values.get("definition")) and stands_for(name, definition):
            name, aliases = definition, (name, *aliases)
        facts: list[Fact] = [Entity(key, name, aliases)]
        if kind:
            facts.append(Triple(key, INSTANCE_OF, f"type:{kind}"))
        if parents := values.get("parent"):
            facts += [Triple(key, SUBCLASS_OF, parent.strip()) for parent in parents.split("|") if parent.strip()]
        return facts

    return triples if "head" in columns else entities


@lru_cache(maxsize=4096)
def _relation_name(given: str) -> str:
    """People write "Instance of" or "isA" for the relations that give a type."""
    return next((name for name in TYPE_RELATIONS if plain_heading(name) == plain_heading(given)), given)
