"""A project's webhooks, and what was sent to them."""

from django.shortcuts import get_object_or_404
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.fields import PageSerializer, Shape, optional_choice
from annotator.api.replies import validated
from annotator.api.schema import reply
from annotator.models.projects import MANAGER
from annotator.models.webhooks import MAX_URL, Delivery, Event, Webhook
from annotator.queries.access import project_or_404, user_of
from annotator.queries.webhooks import delivery_json, delivery_page, webhook_json, webhook_or_404
from annotator.services import webhooks as service
from annotator.shapes.webhooks import DeliveryJson, DeliveryPage, Redelivered, WebhookJson

_NO_SUCH_EVENT, _NO_EVENT = (
    format_lazy(message, events=", ".join(Event.values))
    for message in (
        gettext_lazy("There is no such event. Choose from {events}."),
        gettext_lazy("Name at least one event. Choose from {events}."),
    )
)


class WebhookSerializer(Shape):
    url = s.CharField(max_length=MAX_URL)
    events = s.ListField(
        child=s.ChoiceField(Event.values, error_messages={"invalid_choice": _NO_SUCH_EVENT}),
        allow_empty=False,
        max_length=100,
        error_messages=dict.fromkeys(("empty", "required"), _NO_EVENT),
    )
    # With no default here, a form that leaves it out would switch the webhook off.
    enabled = s.BooleanField(default=True, help_text="While it is off, no event is recorded for it.")


class LogPageSerializer(PageSerializer):
    state = optional_choice(Delivery.State.values)


def _webhook(request: Request, id: int, webhook_id: int) -> Webhook:
    return webhook_or_404(project_or_404(request, id, MANAGER), webhook_id)


def _with_secret(webhook: Webhook) -> WebhookJson:
    return webhook_json(webhook) | {"secret": webhook.secret}


@extend_schema(methods=["GET"], operation_id="webhooks_list", responses=reply(list[WebhookJson]))
@extend_schema(methods=["POST"], request=WebhookSerializer, responses=reply(WebhookJson, 201))
@api_view(["GET", "POST"])
def webhooks(request: Request, id: int) -> Response:
    """Only the reply to a POST has the `secret`, with which its messages are signed as Standard Webhooks specifies."""
    project = project_or_404(request, id, MANAGER)
    if request.method == "GET":
        return Response([webhook_json(webhook) for webhook in project.webhooks.all()])
    added = service.add_webhook(project=project, user=user_of(request), **validated(WebhookSerializer, request.data))
    return Response(_with_secret(added), 201)


@extend_schema(methods=["GET", "PATCH"], request=WebhookSerializer, responses=reply(WebhookJson))
@extend_schema(methods=["DELETE"], responses={204: None}, description="With its log, and what it had yet to send.")
@api_view(["GET", "PATCH", "DELETE"])
def webhook(request: Request, id: int, webhook_id: int) -> Response:
    webhook = _webhook(request, id, webhook_id)
    if request.method == "DELETE":
        service.delete_webhook(webhook=webhook, user=user_of(request))
        return Response(status=204)
    if request.method == "PATCH":
        changes = validated(WebhookSerializer, request.data, partial=True)
        service.edit_webhook(webhook=webhook, user=user_of(request), changes=changes)
    return Response(webhook_json(webhook))


@extend_schema(request=None, responses=reply(WebhookJson))
@api_view(["POST"])
def secret(request: Request, id: int, webhook_id: int) -> Response:
    """Replace its secret. For a day, messages are signed with the old one too."""
    webhook = _webhook(request, id, webhook_id)
    service.replace_secret(webhook=webhook, user=user_of(request))
    return Response(_with_secret(webhook))


@extend_schema(request=None, responses=reply(DeliveryJson, 202))
@api_view(["POST"])
def test(request: Request, id: int, webhook_id: int) -> Response:
    """Have a worker send it a `webhook.test`, once. The delivery will say how that went."""
    webhook = _webhook(request, id, webhook_id)
    return Response(delivery_json(service.send_test(webhook=webhook), webhook), 202)


@extend_schema(operation_id="deliveries_list", parameters=[LogPageSerializer], responses=reply(DeliveryPage))
@api_view(["GET"])
def deliveries(request: Request, id: int, webhook_id: int) -> Response:
    """Its log of the last 30 days, newest first."""
    webhook = _webhook(request, id, webhook_id)
    return Response(delivery_page(webhook, **validated(LogPageSerializer, request.query_params)))


@extend_schema(responses=reply(DeliveryJson))
@api_view(["GET"])
def delivery(request: Request, id: int, webhook_id: int, delivery_id: int) -> Response:
    webhook = _webhook(request, id, webhook_id)
    return Response(delivery_json(get_object_or_404(webhook.deliveries, pk=delivery_id), webhook))


@extend_schema(operation_id="deliveries_redeliver", request=None, responses=reply(Redelivered, 202))
@api_view(["POST"])
def redeliver_one(request: Request, id: int, webhook_id: int, delivery_id: int) -> Response:
    """Send it again now, with the same id and body."""
    webhook = _webhook(request, id, webhook_id)
    wanted = webhook.deliveries.filter(pk=get_object_or_404(webhook.deliveries, pk=delivery_id).pk)
    return Response(Redelivered(deliveries=service.redeliver(webhook=webhook, deliveries=wanted)), 202)


@extend_schema(request=None, responses=reply(Redelivered, 202))
@api_view(["POST"])
def redeliver_all(request: Request, id: int, webhook_id: int) -> Response:
    """Send again now every event that is pending, or that failed."""
    webhook = _webhook(request, id, webhook_id)
    count = service.redeliver(webhook=webhook, deliveries=service.undelivered(webhook))
    return Response(Redelivered(deliveries=count), 202)
