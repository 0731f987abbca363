"""The examples that go with a project's guidelines, and people's practice on them."""

from django.conf import settings
from django.db import models

from annotator.models.corpus import Document
from annotator.models.projects import Membership, Project


class Example(models.Model):
    """What a passage was said to be, or not to be, at one moment.

    It belongs to a range of its document and not to a passage, so no edit, join or split changes it.
    """

    class Kind(models.TextChoices):
        EXAMPLE = "example"
        COUNTER = "counter"

    project = models.ForeignKey(Project, models.CASCADE, related_name="examples")
    document = models.ForeignKey(Document, models.CASCADE, related_name="examples")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    tokens = models.JSONField(null=True)  # the passage's own, if it came tokenised
    kind = models.CharField(max_length=7, choices=Kind)
    # As `store.examples` packs it. A counter-example has one span, which has no label if it rules out all of them.
    content = models.JSONField()
    note = models.TextField(blank=True)
    elsewhere = models.BooleanField(default=True)  # whether its words are looked for in other passages too
    exceptions = models.JSONField(default=list)  # a document's id, a start and an end, where they rightly differ
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    removed = models.BooleanField(default=False)  # or replaced. The row stays, for an undo
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Example {self.pk}"


class Practice(models.Model):
    """One round of labelling the examples. Nothing of it enters the ledger."""

    class State(models.TextChoices):
        DUE = "due"
        DONE = "done"
        WAIVED = "waived"

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="practices")
    state = models.CharField(max_length=6, choices=State, default=State.DUE)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["membership"], condition=models.Q(state="due"), name="one_practice_due")
        ]

    def __str__(self) -> str:
        return f"Practice {self.pk}"


class Question(models.Model):
    """A range that has examples. They are asked together, since the answer to one would give the others away."""

    practice = models.ForeignKey(Practice, models.CASCADE, related_name="questions")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # Of the first attempt, which is the one that counts:
    attempt = models.JSONField(null=True)  # as `store.examples` packs it
    example_ids = models.JSONField(default=list)  # what it was marked against
    is_right = models.BooleanField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Question {self.pk}"
