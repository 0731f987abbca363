"""People's work. What a revision says never changes: an edit is the next revision."""

from django.conf import settings
from django.db import models

from annotator.models.corpus import ChangeSet, Document, PairFields, Passage
from annotator.models.projects import Annotator, Label, LabelSet
from models_ml.records import MAX_NAME, ROLES, STATUSES

SOURCES = ("person", "rule", "model", "propagation", "glossary", "import", "bulk")


class Revision(models.Model):
    """One annotator's revisions of one passage, by number, are their annotation of it."""

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="revisions", db_index=False)
    annotator = models.ForeignKey(Annotator, models.RESTRICT, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    status = models.CharField(max_length=8, choices=[(status, status) for status in STATUSES])
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, null=True, related_name="revisions")
    reviewed_for = models.ForeignKey(LabelSet, models.RESTRICT, related_name="+")
    pairs_reviewed = models.BooleanField()  # False: it says nothing of pairs, and the rules' stand
    final = models.BooleanField(default=False)  # a reviewer's adjudication
    shown = models.JSONField(null=True)  # the suggestions at the time, marked "hidden" if they were withheld
    changed = models.BooleanField(null=True)  # from the suggested labels; None if none was shown
    seconds = models.FloatField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    # Derived by `services.gold` from the passage's revisions:
    latest = models.BooleanField(default=True)
    standing = models.BooleanField(default=False)  # its annotator's last word, or the last adjudication; never a draft
    gold = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["passage", "annotator", "number"], name="one_revision_a_number"),
            models.UniqueConstraint(fields=["passage"], condition=models.Q(gold=True), name="one_gold_revision"),
        ]
        indexes = [models.Index(fields=["annotator", "id"], name="revision_by_annotator")]

    def __str__(self) -> str:
        return f"Revision {self.number} of passage {self.passage_id}"


class Span(models.Model):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="spans")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    label = models.ForeignKey(Label, models.RESTRICT, related_name="spans", db_index=False)
    role = models.CharField(max_length=1, blank=True, choices=[(role, role) for role in ROLES])
    concept = models.CharField(max_length=MAX_NAME, blank=True)
    full_name = models.TextField(blank=True)  # only as imported: otherwise the pairs give it
    source = models.CharField(max_length=12, choices=[(source, source) for source in SOURCES])
    gold = models.BooleanField(default=False)  # a copy of its revision's, so that counting needs no join

    class Meta:
        ordering = ["start", "end", "id"]
        indexes = [models.Index(fields=["label", "gold"], name="span_by_label")]

    def __str__(self) -> str:
        return f"{self.start}-{self.end}"


class Pair(PairFields):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="pairs")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    label = models.ForeignKey(Label, models.RESTRICT, null=True, related_name="pairs")  # of the span on either half

    class Meta:
        ordering = ["short_start", "id"]


class Comment(models.Model):
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="comments")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="+")
    for_everyone = models.BooleanField()  # a reviewer's; an annotator's is kept from other annotators
    text = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Comment {self.pk}"


class Mistake(models.Model):
    """A doubt about a gold revision. It is answered once that revision is no longer the gold."""

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="mistake")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    score = models.FloatField()
    reason = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"Doubt about {self.revision}"
