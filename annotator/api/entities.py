"""The register of entities. Reviewers read it and managers decide in it, since it shows everyone's accepted work."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import Shape, optional_choice, optional_text, row_id, whole
from annotator.api.jobs import STARTS_JOB, started
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models import Project
from annotator.models.projects import MANAGER, REVIEWER
from annotator.queries import register as queries
from annotator.queries.access import project_or_404, user_of
from annotator.queries.register_history import described, history_of
from annotator.services import register_decisions as decisions
from annotator.services.register import Currency, catch_up, find_duplicates, open_register, start_update
from annotator.services.register_decisions import MOST_ENTITIES, MOST_MENTIONS, Asker, Outcome
from annotator.services.tagging import start_tagging
from annotator.shapes import register as shapes
from annotator.shapes.register import DecisionJson, DecisionMade, Listing
from annotator.store.register_duplicates import undecided
from models_ml.records import MAX_NAME

DECIDES = reply(DecisionMade)


class OffsetSerializer(Shape):
    offset = whole(default=0, help_text="The `next` of the page before.")
    limit = s.IntegerField(min_value=1, max_value=1000, default=100)


class EntityFilterSerializer(Shape):
    q = optional_text("Words that its names or its concept hold, in any letter case.")
    label = optional_text()
    state = optional_choice(shapes.STATES, "With an accepted mention; with none; or with any predicted one.")
    link = optional_choice(shapes.LINKS)
    concept = optional_text()
    document = optional_text("The id of a document that mentions it.")
    sort = optional_choice(shapes.SORTS, "By default, the most mentioned come first.")


class EntityListSerializer(EntityFilterSerializer, OffsetSerializer):
    pass


class MentionFilterSerializer(Shape):
    state = optional_choice(("accepted", "predicted"))
    text = optional_text("One of its names, exactly.")
    document = optional_text()


class MentionListSerializer(MentionFilterSerializer, OffsetSerializer):
    pass


class DecisionListSerializer(OffsetSerializer):
    entity = row_id(required=False)


class VersionSerializer(Shape):
    version = whole(required=False, help_text="The entity's, as you saw it. If it has another, the reply is 409.")


class EntityMergeSerializer(VersionSerializer):
    others = s.ListField(child=row_id(), max_length=MOST_ENTITIES, help_text="The entities that become part of it.")


class EntitySplitSerializer(VersionSerializer):
    aliases = s.ListField(
        child=s.CharField(max_length=MAX_NAME, trim_whitespace=False),
        default=list,
        max_length=queries.NAMES,
        help_text="Names as they are written. Later mentions of those go to the new entity too.",
    )
    stands_for = optional_text("Take those names only where they stand for this.")
    mentions = s.ListField(child=row_id(), default=list, max_length=MOST_MENTIONS, help_text="Single mentions.")


class EntityMoveSerializer(VersionSerializer):
    mentions = s.ListField(child=row_id(), max_length=MOST_MENTIONS)
    to = row_id()


class EntityRenameSerializer(VersionSerializer):
    name = s.CharField(allow_blank=True, max_length=MAX_NAME, help_text="If empty, it goes by its commonest name.")


class EntityLinkSerializer(VersionSerializer):
    concept = s.CharField(
        required=False, allow_null=True, max_length=MAX_NAME, help_text="Null leaves it to the links on its spans."
    )
    in_no_graph = s.BooleanField(default=False)

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if data["in_no_graph"] and not data.get("concept"):
            return data | {"concept": ""}
        if data["in_no_graph"] or "concept" not in data:
            raise s.ValidationError({"concept": _("Give a concept or null, or else in_no_graph.")})
        return data


class EntityApartSerializer(VersionSerializer):
    other = row_id()


class RegisterUpdateSerializer(Shape):
    rebuild = s.BooleanField(default=False, help_text="Read every document again. Ids and decisions stay.")


def _opened(request: Request, id: int, need: str = REVIEWER) -> Project:
    project = project_or_404(request, id, need)
    open_register(project)
    return project


def _window(query: dict[str, Any]) -> slice:
    """It is taken out of the query."""
    offset = query.pop("offset")
    return slice(offset, offset + query.pop("limit"))


def _listing(count: int, window: slice, currency: Currency) -> Listing:
    return Listing(
        count=count,
        next=window.stop if window.stop < count else None,
        current=currency.is_current,
        job=currency.job.pk if currency.job else None,
    )


@extend_schema(operation_id="entities_list", parameters=[EntityListSerializer], responses=reply(shapes.EntityPage))
@api_view(["GET"])
def entities(request: Request, id: int) -> Response:
    """Who and what the corpus speaks of. From the first time that it is asked for, exports name each span's entity."""
    project = _opened(request, id)
    query = validated(EntityListSerializer, request.query_params)
    window, currency = _window(query), catch_up(project)
    found = queries.entities_of(project, **query)
    results = queries.entities_json(project, list(found[window]))
    return Response(shapes.EntityPage(**_listing(found.count(), window, currency), results=results))


@extend_schema(responses=reply(shapes.EntityDetail))
@api_view(["GET"])
def entity(request: Request, id: int, entity_id: int) -> Response:
    """For one that has become part of another, the reply is that other."""
    project = _opened(request, id)
    catch_up(project)
    return Response(queries.entity_detail(project, queries.entity_or_404(project, entity_id)))


@extend_schema(parameters=[MentionListSerializer], responses=reply(shapes.MentionPage))
@api_view(["GET"])
def mentions(request: Request, id: int, entity_id: int) -> Response:
    """In reading order, each in its context."""
    project = _opened(request, id)
    query = validated(MentionListSerializer, request.query_params)
    window, currency = _window(query), catch_up(project)
    found = queries.mentions_of(queries.entity_or_404(project, entity_id), **query)
    results = queries.mentions_json(project, list(found[window]))
    return Response(shapes.MentionPage(**_listing(found.count(), window, currency), results=results))


@extend_schema(parameters=[OffsetSerializer], responses=reply(shapes.DuplicatePage))
@api_view(["GET"])
def duplicates(request: Request, id: int) -> Response:
    """Entities that may be one, the likeliest first. A pair leaves the list once it is merged or told apart."""
    project = _opened(request, id)
    window, currency = _window(validated(OffsetSerializer, request.query_params)), find_duplicates(project)
    pairs = undecided(project.pk)
    results = queries.duplicates_json(project, pairs[window])
    return Response(shapes.DuplicatePage(**_listing(len(pairs), window, currency), results=results))


def _asked(request: Request, id: int, entity_id: int, serializer: type[Shape]) -> tuple[Asker, dict[str, Any]]:
    project = _opened(request, id, MANAGER)
    get_object_or_404(project.entities, pk=entity_id)
    body = validated(serializer, request.data)
    return Asker(project, user_of(request), {entity_id: body["version"]} if "version" in body else {}), body


def _made(asker: Asker, outcome: Outcome) -> Response:
    decision = outcome.decision.pk if outcome.decision else None
    return Response(DecisionMade(decision=decision, entity=queries.entity_json(asker.project, outcome.entity)))


@extend_schema(request=EntityMergeSerializer, responses=DECIDES)
@api_view(["POST"])
def merge(request: Request, id: int, entity_id: int) -> Response:
    """It keeps its id, name and concept. If it has no concept, it takes the others'."""
    asker, body = _asked(request, id, entity_id, EntityMergeSerializer)
    return _made(asker, decisions.merge(asker, entity_id, body["others"]))


@extend_schema(request=EntitySplitSerializer, responses=DECIDES)
@api_view(["POST"])
def split(request: Request, id: int, entity_id: int) -> Response:
    """The reply has the new entity."""
    asker, body = _asked(request, id, entity_id, EntitySplitSerializer)
    names = [(text, body.get("stands_for") or None) for text in body["aliases"]]
    return _made(asker, decisions.split(asker, entity_id, names, body["mentions"]))


@extend_schema(request=EntityMoveSerializer, responses=DECIDES)
@api_view(["POST"])
def move(request: Request, id: int, entity_id: int) -> Response:
    """Some of its mentions go to another entity, which the reply has. Other mentions of the same name stay."""
    asker, body = _asked(request, id, entity_id, EntityMoveSerializer)
    return _made(asker, decisions.move(asker, entity_id, body["mentions"], body["to"]))


@extend_schema(request=EntityRenameSerializer, responses=DECIDES)
@api_view(["POST"])
def rename(request: Request, id: int, entity_id: int) -> Response:
    asker, body = _asked(request, id, entity_id, EntityRenameSerializer)
    return _made(asker, decisions.rename(asker, entity_id, body["name"]))


@extend_schema(request=EntityLinkSerializer, responses=DECIDES)
@api_view(["POST"])
def link(request: Request, id: int, entity_id: int) -> Response:
    """If another entity has that concept, this one becomes part of it, and the reply has that other."""
    asker, body = _asked(request, id, entity_id, EntityLinkSerializer)
    return _made(asker, decisions.link(asker, entity_id, body["concept"]))


@extend_schema(request=EntityApartSerializer, responses=DECIDES)
@api_view(["POST"])
def apart(request: Request, id: int, entity_id: int) -> Response:
    """Say that it is not the other, so that the two are not offered as duplicates again."""
    asker, body = _asked(request, id, entity_id, EntityApartSerializer)
    return _made(asker, decisions.tell_apart(asker, entity_id, body["other"]))


@extend_schema(parameters=[DecisionListSerializer], responses=reply(list[DecisionJson]))
@api_view(["GET"])
def history(request: Request, id: int) -> Response:
    """The newest first."""
    project = project_or_404(request, id, REVIEWER)
    query = validated(DecisionListSerializer, request.query_params)
    return Response(history_of(project, query.get("entity"), query["offset"], query["limit"]))


@extend_schema(request=None, responses=reply(DecisionJson))
@api_view(["POST"])
def undo(request: Request, id: int, decision_id: int) -> Response:
    """If a later decision builds on it, the reply is 409 and names that as `decision`."""
    decision = get_object_or_404(project_or_404(request, id, MANAGER).decisions, pk=decision_id)
    decisions.undo(decision=decision, user=user_of(request))
    return Response(described([decision])[0])


@extend_schema(request=None, responses=STARTS_JOB)
@api_view(["POST"])
def tagging(request: Request, id: int) -> Response:
    """Run the active model over every unreviewed passage. The queue keeps its order."""
    return started(start_tagging(project=project_or_404(request, id, MANAGER), author=user_of(request)))


@extend_schema(request=RegisterUpdateSerializer, responses=STARTS_JOB)
@api_view(["POST"])
def updates(request: Request, id: int) -> Response:
    """A job that brings the register up to date. Reading it does that too."""
    project = _opened(request, id, MANAGER)
    options = validated(RegisterUpdateSerializer, request.data)
    return started(start_update(project=project, author=user_of(request), **options))
