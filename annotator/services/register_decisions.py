"""What people can decide in the register: to merge, split, move, rename, link and tell apart, and to undo any of it.

A decision holds every name that its entities have, so the machine can no longer part those or join them to others.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Project
from annotator.models.entities import Alias, Decision, Entity, Mention, Placement
from annotator.queries.register import present_entity
from annotator.queries.register_history import decisions_about, described
from annotator.services.activity import log
from annotator.services.register import AT_A_GLANCE, catch_up
from annotator.shapes.activity import UNDONE, Value
from annotator.store import register_holds
from annotator.store.locks import writing
from annotator.store.register_decisions import decided_in
from annotator.store.register_holds import aliases_of
from models_ml.errors import BynameError
from models_ml.pairs.mentions import plain
from models_ml.text import folded

MOST_ENTITIES, MOST_MENTIONS = 100, 500  # in one decision
Kind = Decision.Kind


class Asker(NamedTuple):
    project: Project
    user: User
    versions: Mapping[int, int] = {}  # by entity, as they saw them. One that has changed since is not touched


class Outcome(NamedTuple):
    entity: Entity
    decision: Decision | None  # None if it was so already


def merge(asker: Asker, entity: int, others: Sequence[int]) -> Outcome:
    """The entity keeps its id, name and concept. If it has no concept, it takes theirs."""
    others = [other for other in dict.fromkeys(others) if other != entity]
    if not 0 < len(others) <= MOST_ENTITIES:
        raise BynameError(_("Choose from 1 to {most} other entities to merge into it.").format(most=MOST_ENTITIES))
    with _holding(asker, entity, *others) as (own, *rest):
        links = [] if own.linked or own.concept else [other.concept for other in rest if other.linked]
        concept = next((link for link in links if link), None)
        if links and not any(other.concept for other in rest):
            concept = ""
        return _decide(asker, Decision(kind=Kind.MERGE, entity=own, others=others, name=own.name, concept=concept))


def split(
    asker: Asker, entity: int, names: Collection[tuple[str, str | None]] = (), mentions: Collection[int] = ()
) -> Outcome:
    """Into a new entity. Each name is a text with what it stands for, or with None for whatever it stands for."""
    with _holding(asker, entity) as (own,):
        aliases = aliases_of(entity)
        going = _named(aliases, names)
        moved_here = Mention.objects.filter(alias__in=[alias for alias in going if alias.placed])
        placed = _mentions(own, {*mentions, *moved_here.values_list("pk", flat=True)})
        by_name = {alias for alias in going if not alias.placed}
        count = sum(alias.mentions for alias in by_name) + sum(mention.alias not in by_name for mention in placed)
        if not 0 < count < own.mentions:
            raise BynameError(_("Choose some of its names or mentions to split off, but not all of them."))
        new = asker.project.entities.create()
        held = {new.pk: by_name, entity: set(aliases) - by_name}
        return _decide(asker, Decision(kind=Kind.SPLIT, entity=new, others=[entity]), held, placed)


def move(asker: Asker, entity: int, mentions: Collection[int], to: int) -> Outcome:
    """These very mentions. Others of the same name stay."""
    if to == entity or not mentions:
        raise BynameError(_("Choose some mentions, and another entity to move them to."))
    with _holding(asker, entity, to) as (own, target):
        decision = Decision(kind=Kind.MOVE, entity=target, others=[entity])
        return _decide(asker, decision, {to: aliases_of(to)}, _mentions(own, mentions))


def rename(asker: Asker, entity: int, name: str) -> Outcome:
    """With no name, it goes by its commonest again."""
    with _holding(asker, entity) as (own,):
        if (name := plain(name)) == decided_in(own.project_id).names.get(entity, ""):
            return Outcome(own, None)
        return _decide(asker, Decision(kind=Kind.RENAME, entity=own, name=name))


def link(asker: Asker, entity: int, concept: str | None) -> Outcome:
    """An empty concept says that it is in no graph, and None leaves it to its spans again.

    It joins an entity that has that concept already, unless people have told the two apart.
    """
    with _holding(asker, entity) as (own,):
        decided = decided_in(own.project_id)
        if concept == decided.links.get(entity):
            return Outcome(own, None)
        apart = {decided.present(one) for two in decided.apart if entity in map(decided.present, two) for one in two}
        alike = asker.project.entities.filter(concept=concept).exclude(pk__in=apart | {entity}) if concept else ()
        if (first := max(alike, key=lambda one: (one.mentions, -one.pk), default=None)) is None:
            return _decide(asker, Decision(kind=Kind.LINK, entity=own, concept=concept))
        name = decided.names.get(first.pk) or decided.names.get(entity) or first.name
        return _decide(asker, Decision(kind=Kind.LINK, entity=first, others=[entity], name=name, concept=concept))


def tell_apart(asker: Asker, entity: int, other: int) -> Outcome:
    """They are not offered as duplicates again, nor is whatever either is merged into."""
    if other == entity:
        raise BynameError(_("Choose another entity."))
    with _holding(asker, entity, other) as (own, _other):
        decided = decided_in(own.project_id)
        if any({entity, other} == set(map(decided.present, two)) for two in decided.apart):
            return Outcome(own, None)
        return _decide(asker, Decision(kind=Kind.DISTINCT, entity=own, others=[other]))


@contextmanager
def _holding(asker: Asker, *ids: int) -> Iterator[list[Entity]]:
    """The project, and these entities as they are now."""
    catch_up(asker.project, AT_A_GLANCE)
    with writing(asker.project.pk):
        found = asker.project.entities.in_bulk(ids)
        yield [_as_seen(asker, pk, found.get(pk)) for pk in ids]


def _as_seen(asker: Asker, pk: int, entity: Entity | None) -> Entity:
    if entity is None:
        raise BynameError(_("This project has no entity {id}.").format(id=pk))
    if not entity.mentions:
        if present := present_entity(entity):
            raise Conflict(
                _("Entity {id} is now part of “{name}”, so nothing was changed.").format(id=pk, name=present.name),
                entity=present.pk,
            )
        raise Conflict(_("Entity {id} has no mentions any more, so nothing was changed.").format(id=pk))
    if asker.versions.get(pk, entity.version) != entity.version:
        raise Conflict(
            _("“{name}” was changed after you opened it, so nothing was done. Look at it again.").format(
                name=entity.name
            )
        )
    return entity


def _named(aliases: Sequence[Alias], names: Collection[tuple[str, str | None]]) -> list[Alias]:
    wanted = {(text, name and folded(name)) for text, name in names}
    known = {alias: {(alias.text, folded(alias.name)), (alias.text, None)} for alias in aliases}
    if missing := wanted.difference(*known.values()):
        raise Conflict(
            _("“{name}” is not one of its names, so nothing was changed.").format(
                name=min((text for text, _label in missing))
            )
        )
    return [alias for alias in aliases if known[alias] & wanted]


def _mentions(entity: Entity, ids: Collection[int]) -> list[Mention]:
    if len(ids) > MOST_MENTIONS:
        raise BynameError(_("At most {most} single mentions can be moved at once.").format(most=MOST_MENTIONS))
    found = [
        one for one in Mention.objects.filter(pk__in=ids).select_related("alias") if one.alias.entity_id == entity.pk
    ]
    if len(found) < len(set(ids)):
        raise Conflict(_("One of those mentions has changed, or is not this entity's, so nothing was moved."))
    return found


def _decide(
    asker: Asker,
    decision: Decision,
    held: Mapping[int, Collection[Alias]] | None = None,
    placed: Sequence[Mention] = (),
) -> Outcome:
    """`held` gives each entity's names from now on. By default, they are those that it has."""
    decision.project, decision.author = asker.project, asker.user
    decision.save()
    for entity, aliases in (held or {pk: aliases_of(pk) for pk in (decision.entity_id, *decision.others)}).items():
        register_holds.hold(decision, entity, aliases)
    register_holds.place(decision, placed)
    register_holds.follow(decision)
    _log(decision, asker.user)
    return Outcome(Entity.objects.get(pk=decision.entity_id), decision)


def _log(decision: Decision, user: User) -> None:
    code = "link-and-merge" if decision.kind == Kind.LINK and decision.others else decision.kind
    values: dict[str, Value] = {"entity": decision.entity_id, "others": ", ".join(map(str, decision.others))}
    log(decision.project, user, f"entity-{code}", values | ({UNDONE: True} if decision.undone else {}))


def undo(*, decision: Decision, user: User) -> None:
    """If a later decision builds on it, it is refused with what that is, and nothing changes."""
    project = decision.project
    with writing(project.pk):
        decision.refresh_from_db(fields=["undone"])
        if decision.undone:
            raise Conflict(_("This has already been undone."))
        standing = project.decisions.filter(undone=False, pk__gt=decision.pk)
        for later in decisions_about(standing, {decision.entity_id, *decision.others}):
            if _builds_on(later, decision):
                (shown,) = described([later])
                if shown["who"]:
                    message = _("A later decision by {who} builds on it. First undo this: {decision}.").format(
                        who=shown["who"], decision=shown["text"]
                    )
                else:
                    message = _("A later decision builds on it. First undo this: {decision}.").format(
                        decision=shown["text"]
                    )
                raise Conflict(message, decision=later.pk)
        decision.undone = True
        decision.save(update_fields=["undone"])
        register_holds.follow(decision)
        _log(decision, user)


def _builds_on(later: Decision, earlier: Decision) -> bool:
    """Of two that are about the same entity: whether the later would keep an undoing from showing."""
    if earlier.kind == Kind.MOVE:
        places = Placement.objects.values_list("document", "start", "end")
        return not set(places.filter(decision=earlier)).isdisjoint(places.filter(decision=later))
    if earlier.kind == Kind.SPLIT or _is_a_merge(earlier):
        return True
    return earlier.kind != Kind.DISTINCT and (later.kind == earlier.kind or _is_a_merge(later))


def _is_a_merge(decision: Decision) -> bool:
    return decision.kind in (Kind.MERGE, Kind.LINK) and bool(decision.others)
