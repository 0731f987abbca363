"""A project's webhooks: the list, and each one's settings and log."""

import zlib
from datetime import datetime, timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.api.webhooks import WebhookSerializer
from annotator.models.jobs import SHORT_QUEUE
from annotator.models.projects import MANAGER
from annotator.models.webhooks import MAX_URL, Delivery, Event, Webhook
from annotator.queries.access import project_or_404, user_of
from annotator.queries.overview import served_queues
from annotator.queries.webhooks import delivery_page, webhook_json, webhook_or_404
from annotator.services import webhooks as service
from annotator.shapes.webhooks import DeliveryJson
from annotator.views.forms import checked, errors_shown, number
from annotator.views.once import new_form_key, redirect_once
from models_ml.errors import BynameError

_SHOW_SECRET = "show_webhook_secret"  # in the session: the id of one whose secret has yet to be shown
_SOON = timedelta(minutes=1)


def webhooks(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)

    def add() -> str:
        added = service.add_webhook(project=project, user=user_of(request), **_posted_fields(request))
        request.session[_SHOW_SECRET] = added.pk
        return reverse("webhook", args=[pk, added.pk])

    if request.method == "POST":
        with errors_shown(request):
            return redirect_once(request, add)
    listed = [webhook_json(webhook) for webhook in project.webhooks.all()]
    context = {"project": project, "webhooks": listed, **_form(request, "", Event.values)}
    return render(request, "annotator/webhooks/list.html", context)


def webhook(request: HttpRequest, pk: int, webhook_id: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    webhook = webhook_or_404(project, webhook_id)
    if request.method == "POST":
        with errors_shown(request):
            return _act(request, webhook)
        webhook = webhook_or_404(project, webhook_id)  # as it is stored, without the changes that were refused
    context = {"project": project, "webhook": webhook_json(webhook), "host": str(webhook), **_log(request, webhook)}
    if "HX-Request" in request.headers:
        # A button that is drawn anew loses a click, so the log is only sent when it has changed.
        is_same = request.GET.get("shown") == context["stamp"]
        return HttpResponse(status=204) if is_same else render(request, "annotator/webhooks/_log.html", context)
    if request.session.get(_SHOW_SECRET) == webhook.pk:
        del request.session[_SHOW_SECRET]
        context["secret"] = webhook.secret
    return render(request, "annotator/webhooks/page.html", context | _form(request, webhook.url, webhook.events))


def _posted_fields(request: HttpRequest) -> Any:
    if not (events := request.POST.getlist("events")):
        raise BynameError(_("Choose at least one event."))
    fields = checked(WebhookSerializer, {"url": request.POST.get("url", ""), "events": events})
    return {"url": fields["url"], "events": fields["events"]}


def _form(request: HttpRequest, url: str, events: list[str]) -> dict[str, object]:
    """After a refusal, it has what was typed."""
    if "url" in request.POST:
        url, events = request.POST.get("url", ""), request.POST.getlist("events")
    return {"url": url, "chosen": events, "events": Event.choices, "max_url": MAX_URL, "once": new_form_key()}


def _act(request: HttpRequest, webhook: Webhook) -> HttpResponse:
    user = user_of(request)

    def replace_secret() -> str:
        service.replace_secret(webhook=webhook, user=user)
        request.session[_SHOW_SECRET] = webhook.pk
        return request.path

    match action := request.POST.get("action"):
        case "save":
            has_changed = service.edit_webhook(webhook=webhook, user=user, changes=_posted_fields(request))
            messages.success(request, _("Saved the webhook.") if has_changed else _("Nothing was changed."))
        case "on" | "off":
            service.edit_webhook(webhook=webhook, user=user, changes={"enabled": action == "on"})
        case "test":
            service.send_test(webhook=webhook)
            return redirect(f"{request.path}#log")
        case "secret":  # a second press would retire the secret that the receiver still has
            return redirect_once(request, replace_secret)
        case "delete":
            service.delete_webhook(webhook=webhook, user=user)
            messages.success(request, _("Deleted the webhook to {host}.").format(host=webhook))
            return redirect("webhooks", webhook.project_id)
        case _ if "again" in request.POST:
            is_for_all = request.POST["again"] == "undelivered"
            one = webhook.deliveries.filter(pk=number(request.POST, "again"))
            count = service.redeliver(webhook=webhook, deliveries=service.undelivered(webhook) if is_for_all else one)
            text = ngettext("{count:,} message will be sent again.", "{count:,} messages will be sent again.", count)
            messages.info(request, text.format(count=count))
            return redirect(request.get_full_path())
    return redirect(request.path)


def _log(request: HttpRequest, webhook: Webhook) -> dict[str, object]:
    state, after = request.GET.get("state", ""), number(request.GET, "after")
    state = state if state in Delivery.State.values else ""
    page, now = delivery_page(webhook, after, state=state), timezone.now()
    has_worker = SHORT_QUEUE in served_queues()
    is_sending = webhook.held_until is not None and webhook.held_until > now
    return {
        "rows": [_row(delivery, now, is_sending) for delivery in page["results"]],
        "state": state,
        "after": after,
        "older": page["next"],
        "has_worker": has_worker,
        "is_moving": any(row["next_attempt"] and row["next_attempt"] < now + _SOON for row in page["results"]),
        "stamp": str(zlib.crc32(repr((page, has_worker, is_sending)).encode())),
    }


def _row(delivery: DeliveryJson, now: datetime, is_sending: bool) -> dict[str, object]:
    attempts = [attempt | {"started": datetime.fromisoformat(attempt["started"])} for attempt in delivery["attempts"]]
    return {
        **delivery,
        "attempts": attempts,
        "last": attempts[-1] if attempts else None,
        "is_under_way": is_sending and bool(attempts) and attempts[-1]["seconds"] is None,
        "is_put_off": delivery["next_attempt"] is not None and delivery["next_attempt"] > now,
    }
