"""People's decisions in the register, in words. Names are looked up when they are shown, so an erasure reaches them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.models import Project
from annotator.models.entities import Alias, Decision, Entity, Hold, Placement
from annotator.shapes.register import DecisionJson
from annotator.store.register_decisions import decided_in

Kind = Decision.Kind
_NAMED = 3  # of the entities that one decision merged


def decisions_about(decisions: QuerySet[Decision], entities: Collection[int]) -> Iterator[Decision]:
    """The newest first."""
    own = set(entities)
    rows = decisions.order_by("-pk").values_list("pk", "entity", "others")
    for pk in [pk for pk, entity, others in rows if not own.isdisjoint([entity, *others])]:
        yield decisions.select_related("author").get(pk=pk)


def history_of(project: Project, entity: int | None, offset: int, limit: int) -> list[DecisionJson]:
    """The newest first: the project's, or those about one entity and whatever was merged into it."""
    if entity is None:
        return described(list(project.decisions.select_related("author").order_by("-pk")[offset : offset + limit]))
    about = decisions_about(project.decisions.all(), decided_in(project.pk).family([entity]))
    return described(list(islice(about, offset, offset + limit)))


def described(decisions: Sequence[Decision]) -> list[DecisionJson]:
    ids = {pk for decision in decisions for pk in (decision.entity_id, *decision.others[:_NAMED])}
    names = dict(Entity.objects.filter(pk__in=ids, mentions__gt=0).values_list("pk", "name"))
    moved = dict(Placement.objects.filter(decision__in=decisions).values_list("decision").annotate(Count("pk")))

    def name_of(entity: int) -> str:
        if entity not in names:
            names[entity] = _held_name(decisions[0].project_id, entity)
        return f"“{names[entity]}”" if names[entity] else _("entity {number}").format(number=entity)

    return [
        DecisionJson(
            id=decision.pk,
            kind=decision.kind,
            text=_text(decision, name_of, moved.get(decision.pk, 0)),
            who=decision.author.username if decision.author else "",
            entity=decision.entity_id,
            others=decision.others,
            undone=decision.undone,
            created=decision.created,
        )
        for decision in decisions
    ]


def _held_name(project: int, entity: int) -> str:
    """Of one that was merged away: the commonest that it had."""
    aliases = Alias.objects.filter(project=project, spelling__in=Hold.objects.filter(entity=entity).values("spelling"))
    return max(aliases.values_list("mentions", "name"), default=(0, ""))[1]


def _text(decision: Decision, name_of: Callable[[int], str], moved: int) -> str:
    entity, others = name_of(decision.entity_id), _(", ").join(map(name_of, decision.others[:_NAMED]))
    if (more := len(decision.others) - _NAMED) > 0:
        others = _("{names} and {count:,} more").format(names=others, count=more)
    match decision.kind:
        case Kind.MERGE:
            return _("Merged {others} into {entity}").format(others=others, entity=entity)
        case Kind.SPLIT:
            return _("Split {entity} from {others}").format(entity=entity, others=others)
        case Kind.MOVE if moved:
            text = ngettext(
                "Moved {count:,} mention from {others} to {entity}",
                "Moved {count:,} mentions from {others} to {entity}",
                moved,
            )
            return text.format(count=moved, others=others, entity=entity)
        case Kind.MOVE:
            return _("Moved mentions from {others} to {entity}").format(others=others, entity=entity)
        case Kind.DISTINCT:
            return _("Said that {entity} is not {others}").format(entity=entity, others=others)
        case Kind.RENAME if decision.name:
            return _("Gave entity {entity_id} the name “{name}”").format(
                entity_id=decision.entity_id, name=decision.name
            )
        case Kind.RENAME:
            return _("Left the name of {entity} to its mentions").format(entity=entity)
    if others and decision.concept:
        return _("Linked {others} to {concept}, which merged it into {entity}").format(
            others=others, concept=decision.concept, entity=entity
        )
    if others:
        return _("Linked {others} to a concept, which merged it into {entity}").format(others=others, entity=entity)
    if decision.concept is None:
        return _("Took away the link of {entity}").format(entity=entity)
    if decision.concept:
        return _("Linked {entity} to {concept}").format(entity=entity, concept=decision.concept)
    return _("Said that {entity} is in no graph").format(entity=entity)
