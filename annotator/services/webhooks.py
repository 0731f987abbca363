"""What a manager can do with a project's webhooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Project
from annotator.models.webhooks import TEST_EVENT, Delivery, Webhook
from annotator.services.activity import log
from annotator.services.deliveries import delete_all
from annotator.services.destinations import check_url
from annotator.services.posting import new_secret
from annotator.shapes.webhooks import Message, WebhookChanges
from annotator.store.locks import writing
from models_ml.errors import BynameError

MAX_WEBHOOKS = 10  # in a project
FORMER_SECRET_SIGNS = timedelta(days=1)


def add_webhook(*, project: Project, user: User, url: str, events: list[str], enabled: bool = True) -> Webhook:
    check_url(url)
    webhook = Webhook(project=project, url=url, secret=new_secret())
    webhook.events, webhook.stopped = events, "" if enabled else Webhook.Stopped.BY_MANAGER
    with writing(project.pk):
        if project.webhooks.count() >= MAX_WEBHOOKS:
            raise BynameError(_("A project may have at most {most} webhooks.").format(most=MAX_WEBHOOKS))
        webhook.save()
        log(project, user, "webhook-added", {"host": str(webhook)})
    return webhook


@contextmanager
def _holding(webhook: Webhook) -> Iterator[None]:
    """It is read again, and until the block ends no worker and no event can touch it."""
    with writing(webhook.project_id):
        try:
            webhook.refresh_from_db(from_queryset=Webhook.objects.select_for_update())
        except Webhook.DoesNotExist:
            raise Conflict(_("This webhook has just been deleted.")) from None
        yield


def edit_webhook(*, webhook: Webhook, user: User, changes: WebhookChanges) -> bool:
    """False if nothing changed. With a new address, or switched on, it tries at once whatever was waiting."""
    with _holding(webhook):
        old_url, old_events, was_enabled = webhook.url, webhook.events, webhook.enabled
        webhook.url, webhook.events = changes.get("url", old_url), changes.get("events", old_events)
        if changes.get("enabled", was_enabled) != was_enabled:
            webhook.stopped = Webhook.Stopped.BY_MANAGER if was_enabled else ""
        if (webhook.url, webhook.events, webhook.enabled) == (old_url, old_events, was_enabled):
            return False
        if webhook.url != old_url:
            check_url(webhook.url)
        webhook.save()
        if webhook.url != old_url or (webhook.enabled and not was_enabled):
            _send_soon(webhook, webhook.deliveries.filter(state=Delivery.State.PENDING, failures__gt=0))
        log(webhook.project, user, "webhook-changed", {"host": str(webhook)})
    return True


def replace_secret(*, webhook: Webhook, user: User) -> None:
    """For a day, messages carry the old secret's signature too, so that the receiver can change over."""
    with _holding(webhook):
        webhook.former_secret, webhook.former_secret_until = webhook.secret, timezone.now() + FORMER_SECRET_SIGNS
        webhook.secret = new_secret()
        webhook.save()
        log(webhook.project, user, "webhook-secret", {"host": str(webhook)})


def delete_webhook(*, webhook: Webhook, user: User) -> None:
    """With its log, and with whatever it had yet to send."""
    delete_all(webhook.deliveries.all())
    with _holding(webhook):
        log(webhook.project, user, "webhook-deleted", {"host": str(webhook)})
        webhook.delete()


def send_test(*, webhook: Webhook) -> Delivery:
    """A worker sends it, as it would a real event, but ahead of those that wait. It is tried once."""
    message = Message.of(TEST_EVENT, webhook.project_id, {"webhook": webhook.pk})
    with _holding(webhook):
        _check_enabled(webhook)
        _wake(webhook)
        return webhook.deliveries.create(
            message_id=message.id, event=message.event, body=message.body, created=message.created, due=webhook.created
        )


def redeliver(*, webhook: Webhook, deliveries: QuerySet[Delivery]) -> int:
    """With the same ids and bodies, and all their attempts anew. It says how many there were."""
    with _holding(webhook):
        _check_enabled(webhook)
        return _send_soon(webhook, deliveries)


def undelivered(webhook: Webhook) -> QuerySet[Delivery]:
    """The events that it gave up on, or has yet to deliver."""
    return webhook.deliveries.exclude(state=Delivery.State.DELIVERED).exclude(event=TEST_EVENT)


def _send_soon(webhook: Webhook, deliveries: QuerySet[Delivery]) -> int:
    _wake(webhook)
    return deliveries.update(state=Delivery.State.PENDING, due=F("created"), failures=0)


def _wake(webhook: Webhook) -> None:
    webhook.resting_until, webhook.rests = None, 0
    webhook.save(update_fields=["resting_until", "rests"])


def _check_enabled(webhook: Webhook) -> None:
    if not webhook.enabled:
        raise BynameError(_("This webhook is off. Switch it on first."))
