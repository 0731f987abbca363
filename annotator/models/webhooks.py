"""Addresses that are told of a project's events, and each event's way to each of them."""

from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy, pgettext_lazy

from annotator.models.projects import Project
from models_ml.records import MAX_NAME

MAX_URL = 2000  # characters


class Event(models.TextChoices):
    PASSAGE_ACCEPTED = "passage.accepted", gettext_lazy("Someone accepts a passage, or rules on one")
    RELATIONS_ACCEPTED = "relations.accepted", gettext_lazy("Someone accepts the relations of a whole document")
    DOCUMENT_FINISHED = "document.finished", gettext_lazy("A save leaves nothing to do in a document")
    CORPUS_CHANGED = (
        "corpus.changed",
        gettext_lazy("An import, a bulk change, a change to a label, an undo or an erasure"),
    )
    JOB_FINISHED = "job.finished", gettext_lazy("A job is done, fails or is cancelled")
    MODEL_ACTIVATED = "model.activated", gettext_lazy("Another model becomes the active one")


TEST_EVENT = "webhook.test"  # nobody subscribes to it; a manager sends it


class Webhook(models.Model):
    class Stopped(models.TextChoices):
        BY_MANAGER = "manager", gettext_lazy("A manager switched it off.")
        GONE = "gone", gettext_lazy("Its receiver answered 410 Gone.")
        RESTORED = (
            "restored",
            gettext_lazy("This installation was restored from a backup, and the original may still be sending."),
        )

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=MAX_URL)
    subscribed = models.TextField()  # its events, each between spaces, so that SQL can look for one
    secret = models.CharField(max_length=60)  # signing needs it as it is, so it cannot be kept as a hash
    former_secret = models.CharField(max_length=60, blank=True)
    former_secret_until = models.DateTimeField(null=True)
    stopped = models.CharField(max_length=8, choices=Stopped, blank=True)  # why it is off; empty while it is on
    held_until = models.DateTimeField(null=True)  # by the worker that is sending to it
    resting_until = models.DateTimeField(null=True)  # since its receiver was away or busy
    rests = models.PositiveIntegerField(default=0)  # in a row
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        """Only the host, since some services put a secret in the rest."""
        return urlsplit(self.url).netloc

    @property
    def events(self) -> list[str]:
        return self.subscribed.split()

    @events.setter
    def events(self, events: list[str]) -> None:
        self.subscribed = f" {' '.join(event for event in Event.values if event in events)} "

    @property
    def enabled(self) -> bool:
        return not self.stopped


class Delivery(models.Model):
    """One event for one webhook. It is written in the transaction that caused the event, and holds no text."""

    class State(models.TextChoices):
        PENDING = "pending", pgettext_lazy("state of a delivery", "Pending")
        DELIVERED = "delivered", pgettext_lazy("state of a delivery", "Delivered")
        FAILED = "failed", pgettext_lazy("state of a delivery", "Failed")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    message_id = models.CharField(max_length=40)
    event = models.CharField(max_length=30)
    body = models.TextField()  # the very JSON that is signed and sent, each time
    document_key = models.CharField(max_length=MAX_NAME, blank=True)  # if the body names one, for an erasure to find
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    due = models.DateTimeField()
    failures = models.PositiveSmallIntegerField(default=0)  # since it was last asked for
    attempts = models.JSONField(default=list)  # the latest, as `shapes.webhooks.DeliveryAttempt`
    created = models.DateTimeField(db_index=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["webhook", "id"], name="delivery_log"),
            models.Index(fields=["webhook", "due", "id"], condition=Q(state="pending"), name="delivery_due"),
        ]

    def __str__(self) -> str:
        return self.message_id
