"""Text, and what machines suggest about it. Offsets are code points into the document, end exclusive."""

from django.conf import settings
from django.db import models

from annotator.models.glossary import Entry, digest_of
from annotator.models.projects import Annotator, Project
from models_ml import records
from models_ml.pairs.mentions import Definition
from models_ml.records import MAX_NAME, Range


class ChangeSet(models.Model):
    """Many writes that count as one. Nothing of it shows until it is complete."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="change_sets")
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="change_sets")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    complete = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Change {self.pk}"


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="documents")
    key = models.CharField(max_length=MAX_NAME)  # the user's id, or one made from the file's hash and the position
    key_is_number = models.BooleanField(default=False)
    file_name = models.TextField(blank=True)
    text = models.TextField()  # never trimmed, normalised or changed
    meta = models.JSONField(default=dict, blank=True)
    held_out = models.BooleanField(default=False)
    # Only for tokenised input:
    tokens = models.JSONField(null=True, blank=True)
    columns = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_document_a_key")]

    def __str__(self) -> str:
        return self.key

    @property
    def record_id(self) -> str | int:
        return int(self.key) if self.key_is_number else self.key


class Passage(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="passages")
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # Copies of the document's, so that showing a passage never loads a whole book.
    text = models.TextField()
    tokens = models.JSONField(null=True, blank=True)
    accepted = models.BooleanField(default=False)  # by anyone: it has left the queue
    uncertainty = models.FloatField(null=True, blank=True)
    priority = models.FloatField(default=0)  # the queue's order, highest first

    class Meta:
        indexes = [
            models.Index(fields=["document", "start"], name="passage_in_document"),
            models.Index(fields=["project", "-priority", "id"], condition=models.Q(accepted=False), name="queue"),
        ]

    def __str__(self) -> str:
        return f"Passage {self.pk}"

    @property
    def range(self) -> Range:
        return self.start, self.end


class PairFields(models.Model):
    entry = models.ForeignKey(Entry, models.RESTRICT, related_name="%(class)ss")
    full_start = models.PositiveIntegerField()
    full_end = models.PositiveIntegerField()
    short_start = models.PositiveIntegerField()
    short_end = models.PositiveIntegerField()
    full_name = models.TextField()
    short_name = models.TextField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.full_name} ({self.short_name})"

    @staticmethod
    def values_of(definition: Definition) -> dict[str, int | str]:
        assert definition.pair
        (full_start, full_end), (short_start, short_end) = definition.pair.full, definition.pair.abbreviation
        offsets = {
            "full_start": full_start,
            "full_end": full_end,
            "short_start": short_start,
            "short_end": short_end,
        }
        return {**offsets, "full_name": definition.full_name, "short_name": definition.short_name}

    def as_pair(self) -> records.Pair:
        return records.Pair((self.full_start, self.full_end), (self.short_start, self.short_end))

    def as_definition(self) -> Definition:
        """With its entry's name, if a person has merged it into another."""
        merged = self.entry.digest != digest_of(self.short_name, self.full_name)
        return Definition(self.as_pair(), self.full_name, self.short_name, self.entry.full_name if merged else None)


class FoundPair(PairFields):
    """A pair that the rules found. It belongs to its abbreviation's passage."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="found_pairs")
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="found_pairs")
    rule = models.CharField(max_length=60)
    confidence = models.FloatField(null=True)

    def as_pair(self) -> records.Pair:
        pair = super().as_pair()
        return records.Pair(pair.full, pair.abbreviation, self.rule, self.confidence)


class Suggestion(models.Model):
    """Spans and pairs proposed for a passage, kept apart from people's work."""

    class Source(models.TextChoices):
        MODEL = "model"
        IMPORT = "import"

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="suggestions", db_index=False)
    source = models.CharField(max_length=12, choices=Source)
    spans = models.JSONField(default=list)  # as in a record, but with the label's id
    pairs = models.JSONField(default=list)
    model_version = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "source"], name="one_suggestion_a_source")]

    def __str__(self) -> str:
        return f"From the {self.source}"


class Lease(models.Model):
    """A passage that was handed to someone and is not yet accepted or skipped."""

    passage = models.OneToOneField(Passage, models.CASCADE, related_name="lease")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="leases")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Passage {self.passage_id} with {self.annotator}"
