"""The columns of an entity that follow from its aliases: its name, label, concept and counts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

from django.db.models import F

from annotator.models.entities import Entity, Register
from annotator.store import sql
from annotator.store.register_decisions import Decided
from models_ml.records import MAX_NAME
from models_ml.searching import search_key
from models_ml.text import folded

BATCH_ENTITIES, BATCH_MENTIONS = 1500, 100_000  # in one transaction

Value = TypeVar("Value", int, str)


class _AliasCount(NamedTuple):
    text: str
    name: str
    label_id: int
    concept: str
    in_no_graph: bool
    mentions: int
    accepted: int


class Summary(NamedTuple):
    name: str = ""
    sort_name: str = ""
    folded: str = ""
    label_id: int | None = None
    concept: str = ""
    in_no_graph: bool = False
    linked: bool = False
    mentions: int = 0
    accepted: int = 0
    documents: int = 0
    stale: bool = False


def stale_entities(project: int, most: int = BATCH_ENTITIES) -> list[int]:
    return list(Entity.objects.filter(project=project, stale=True).order_by("pk").values_list("pk", flat=True)[:most])


def next_batch(project: int) -> list[int]:
    """Stale entities that are quick to count together."""
    ids = stale_entities(project)
    query = f"SELECT entity_id, sum(mentions) FROM annotator_alias WHERE entity_id IN ({sql.listed(ids)})"
    sizes: dict[int, int] = dict(sql.rows(f"{query} GROUP BY entity_id"))
    total = 0
    for count, entity in enumerate(ids, 1):
        if (total := total + sizes.get(entity, 0)) > BATCH_MENTIONS:
            return ids[:count]
    return ids


def recount(project: int, decided: Decided, ids: Collection[int], may_be_alike: bool = True) -> None:
    """Hold the project. Unless they `may_be_alike` to others now, the list of duplicates stays as it is."""
    listed = sql.listed(ids)
    aliases = defaultdict(list)
    query = f"SELECT entity_id, {', '.join(_AliasCount._fields)} FROM annotator_alias WHERE entity_id IN ({listed})"
    for entity, *values in sql.rows(f"{query} AND mentions > 0"):
        aliases[entity].append(_AliasCount(*values))
    mentions = "FROM annotator_alias a CROSS JOIN annotator_mention m WHERE m.alias_id = a.id"
    query = f"SELECT a.entity_id, count(DISTINCT m.document_id) {mentions} AND a.entity_id IN ({listed})"
    documents: dict[int, int] = dict(sql.rows(f"{query} GROUP BY a.entity_id"))
    query = f"SELECT id, {', '.join(Summary._fields)} FROM annotator_entity WHERE id IN ({listed})"
    old = {pk: Summary(*values) for pk, *values in sql.rows(query)}
    new = {
        pk: _summary(aliases[pk], documents[pk], decided.names.get(pk), decided.links.get(pk))
        if pk in aliases
        else Summary()
        for pk in old
    }
    sql.update(Entity, [(pk, summary) for pk, summary in new.items() if summary != old[pk]])
    in_use = f"id IN ({listed}) AND mentions > 0 AND successor_id IS NOT NULL"
    sql.write(f"UPDATE annotator_entity SET successor_id = NULL WHERE {in_use}")
    is_renamed = any(_for_comparing(new[pk]) != _for_comparing(old[pk]) for pk in old)
    is_linked = any(old[pk].linked or new[pk].linked for pk in old)
    Register.objects.filter(project=project).update(
        stamp=F("stamp") + int(may_be_alike and is_renamed), links_stamp=F("links_stamp") + int(is_linked)
    )


def _for_comparing(summary: Summary) -> tuple[str, int | None]:
    return summary.folded, summary.label_id


def _summary(aliases: Sequence[_AliasCount], documents: int, chosen_name: str | None, link: str | None) -> Summary:
    name = chosen_name or _commonest([(alias.name, alias) for alias in aliases])
    concept = link
    if concept is None:
        linked = [(alias.concept, alias) for alias in aliases if alias.concept]
        concept = _commonest(linked) if linked else ""
    names = sorted({search_key(text) for alias in aliases for text in (alias.text, alias.name)})
    return Summary(
        name=name,
        sort_name=folded(name)[:MAX_NAME],
        folded="\n".join(dict.fromkeys([search_key(name), *names, search_key(concept)])),
        label_id=_commonest([(alias.label_id, alias) for alias in aliases]),
        concept=concept,
        in_no_graph=not concept and (link is not None or any(alias.in_no_graph for alias in aliases)),
        linked=link is not None,
        mentions=sum(alias.mentions for alias in aliases),
        accepted=sum(alias.accepted for alias in aliases),
        documents=documents,
    )


def _commonest(values: Sequence[tuple[Value, _AliasCount]]) -> Value:
    """Among accepted mentions, and then among all. Of equals, the longest."""
    if len(values) == 1:
        return values[0][0]
    accepted: Counter[Value] = Counter()
    mentions: Counter[Value] = Counter()
    for value, alias in values:
        accepted[value] += alias.accepted
        mentions[value] += alias.mentions
    return min(mentions, key=lambda value: (-accepted[value], -mentions[value], -len(str(value)), value))
