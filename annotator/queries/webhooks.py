"""A project's webhooks and their logs, for its managers."""

import json
from typing import Any, cast

from django.shortcuts import get_object_or_404

from annotator.models import Project
from annotator.models.webhooks import TEST_EVENT, Delivery, Webhook
from annotator.shapes.webhooks import ERRORS_WITH_VALUES, DeliveryJson, DeliveryPage, WebhookJson
from models_ml.report_keys import UNEXPECTED_ERROR, in_words


def webhook_or_404(project: Project, pk: int) -> Webhook:
    return get_object_or_404(project.webhooks, pk=pk)


def webhook_json(webhook: Webhook) -> WebhookJson:
    """Without its secret."""
    events = webhook.deliveries.exclude(event=TEST_EVENT)
    return WebhookJson(
        id=webhook.pk,
        url=webhook.url,
        events=webhook.events,
        enabled=webhook.enabled,
        why_off=webhook.get_stopped_display() or None,
        pending=events.filter(state=Delivery.State.PENDING).count(),
        failed=events.filter(state=Delivery.State.FAILED).count(),
        created=webhook.created,
    )


def delivery_json(delivery: Delivery, webhook: Webhook) -> DeliveryJson:
    will_be_tried = webhook.enabled and delivery.state == Delivery.State.PENDING
    not_before = max(delivery.created, delivery.due, webhook.resting_until or delivery.due)
    return DeliveryJson(
        id=delivery.pk,
        message_id=delivery.message_id,
        event=delivery.event,
        payload=json.loads(delivery.body),
        state=cast(Any, delivery.state),
        next_attempt=not_before if will_be_tried else None,
        attempts=[attempt | {"error": _worded(attempt["error"])} for attempt in delivery.attempts],
        created=delivery.created,
    )


def _worded(error: str) -> str:
    return in_words(error, (*ERRORS_WITH_VALUES, UNEXPECTED_ERROR))


def delivery_page(webhook: Webhook, after: int = 0, limit: int = 50, state: str = "") -> DeliveryPage:
    """Newest first."""
    deliveries = webhook.deliveries.filter(state=state) if state else webhook.deliveries.all()
    page = list((deliveries.filter(pk__lt=after) if after else deliveries)[: limit + 1])
    return DeliveryPage(
        results=[delivery_json(delivery, webhook) for delivery in page[:limit]],
        next=page[limit - 1].pk if len(page) > limit else None,
    )
