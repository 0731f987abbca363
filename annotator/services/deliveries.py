"""A delivery's life: taken by a worker, tried, and then delivered, put off or given up.

A worker holds a webhook, not a delivery, so each receiver gets one message at a time. The hold runs out by itself and
the delivery stays pending until its outcome is written, so a worker that dies costs a repeat and never an event.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from annotator.models.webhooks import TEST_EVENT, Delivery, Webhook
from annotator.services.posting import Outcome, Parcel
from annotator.shapes.webhooks import DeliveryAttempt

_MINUTE, _HOUR = 60, 3600
# Seconds after each failure. With the first attempt they make twelve, over nearly three days.
BACK_OFF = (5, 30, 2 * _MINUTE, 10 * _MINUTE, 30 * _MINUTE, *(hours * _HOUR for hours in (1, 2, 5, 10, 24, 24)))
# A receiver that is away or busy gets no message at all for a while, however many wait for it.
FIRST_REST, LONGEST_REST, LONGEST_ASKED_REST = 5, 5 * _MINUTE, _HOUR
_BUSY = (429, 502, 503, 504)
_GONE = 410
ATTEMPTS_KEPT = 20
KEPT = timedelta(days=30)
_BATCH = 2000  # rows that one transaction deletes
INTERRUPTED = gettext_noop("The worker stopped before it could note an answer.")


class Taken(NamedTuple):
    webhook: int
    delivery: int
    held_until: datetime
    parcel: Parcel


def _free_webhooks(now: datetime) -> QuerySet[Webhook]:
    return Webhook.objects.filter(stopped="").exclude(held_until__gt=now).exclude(resting_until__gt=now)


def _due(now: datetime) -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, due__lte=now).order_by("due", "pk")


def waiting_webhooks(most: int, without: Collection[int] = ()) -> list[int]:
    """Those with something to send now, the longest unserved first. It only reads."""
    now = timezone.now()
    waiting = _free_webhooks(now).filter(Exists(_due(now).filter(webhook=OuterRef("pk"))), project__deleted=None)
    in_turn = waiting.exclude(pk__in=without).order_by(F("held_until").asc(nulls_first=True))
    return list(in_turn.values_list("pk", flat=True)[:most])


@transaction.atomic
def take(pk: int) -> Taken | None:
    """A webhook's next delivery, unless another worker was quicker."""
    now = timezone.now()
    held_until = now + timedelta(seconds=2 * settings.WEBHOOK_TIMEOUT)
    if not _free_webhooks(now).filter(pk=pk).update(held_until=held_until):
        return None
    webhook = Webhook.objects.get(pk=pk)
    if (delivery := _due(now).filter(webhook=pk).first()) is None:
        Webhook.objects.filter(pk=pk).update(held_until=now)
        return None
    attempts: list[DeliveryAttempt] = delivery.attempts[1 - ATTEMPTS_KEPT :]
    if attempts and attempts[-1]["seconds"] is None:
        attempts[-1]["error"] = INTERRUPTED
    attempts.append(DeliveryAttempt(started=now.isoformat(), seconds=None, status=None, error=""))
    Delivery.objects.filter(pk=delivery.pk).update(attempts=attempts)
    keys = [webhook.secret]
    if webhook.former_secret_until and webhook.former_secret_until > now:
        keys.append(webhook.former_secret)
    return Taken(pk, delivery.pk, held_until, Parcel(webhook.url, keys, delivery.message_id, delivery.body))


@transaction.atomic
def note_outcome(taken: Taken, outcome: Outcome) -> None:
    """If the hold has passed to another worker, that one's attempt counts, and this is dropped."""
    now = timezone.now()
    if not Webhook.objects.filter(pk=taken.webhook, held_until=taken.held_until).update(held_until=now):
        return
    webhook = Webhook.objects.get(pk=taken.webhook)
    if (delivery := Delivery.objects.filter(pk=taken.delivery).first()) is None:  # its document was erased
        return
    attempts: list[DeliveryAttempt] = delivery.attempts
    attempts[-1].update({"seconds": round(outcome.seconds, 3), "status": outcome.status, "error": outcome.error})
    if not outcome.error:
        delivery.state, webhook.rests = Delivery.State.DELIVERED, 0
    elif delivery.event == TEST_EVENT:  # whoever sent it is watching, and it must not hold the real ones back
        delivery.state = Delivery.State.FAILED
    elif webhook.url == taken.parcel.url:  # else the new address gets it at once
        _put_off(delivery, now)
        _heed_receiver(webhook, outcome, now)
    columns = {"state": delivery.state, "due": delivery.due, "failures": delivery.failures, "attempts": attempts}
    Delivery.objects.filter(pk=delivery.pk).update(**columns)
    webhook.save(update_fields=["rests", "resting_until", "stopped"])


def _put_off(delivery: Delivery, now: datetime) -> None:
    if delivery.failures < len(BACK_OFF):
        delivery.due = now + timedelta(seconds=BACK_OFF[delivery.failures])
    else:
        delivery.state = Delivery.State.FAILED
    delivery.failures += 1


def _heed_receiver(webhook: Webhook, outcome: Outcome, now: datetime) -> None:
    """Any other status may be about this one message, which must not hold back the rest."""
    if outcome.status == _GONE:
        webhook.stopped = Webhook.Stopped.GONE
    elif outcome.status is None or outcome.status in _BUSY:
        usual = min(FIRST_REST * 2 ** min(webhook.rests, 16), LONGEST_REST)
        asked = min(outcome.retry_after or 0, LONGEST_ASKED_REST)
        webhook.resting_until, webhook.rests = now + timedelta(seconds=max(usual, asked)), webhook.rests + 1


def delete_all(deliveries: QuerySet[Delivery]) -> None:
    """In transactions that stay short."""
    while ids := list(deliveries.order_by().values_list("pk", flat=True)[:_BATCH]):
        Delivery.objects.filter(pk__in=ids).delete()


def forget_old_deliveries() -> None:
    now = timezone.now()
    delete_all(Delivery.objects.filter(created__lt=now - KEPT))
    Webhook.objects.filter(former_secret_until__lt=now).update(former_secret="", former_secret_until=None)
