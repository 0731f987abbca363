"""Text, and what machines suggest about it. Offsets are code points into the document, end exclusive."""

from django.conf import settings
from django.db import models
from django.db.models import Q

from annotator.models.glossary import Entry, digest_of
from annotator.models.projects import Annotator, Project
from models_ml import records
from models_ml.pairs.mentions import Definition
from models_ml.records import MAX_NAME, Range


class ChangeSet(models.Model):
    """Many writes that count as one. Nothing of it shows until it is complete."""

    class Kind(models.TextChoices):
        IMPORT = "import"
        BULK = "bulk"
        LABEL = "label"

    project = models.ForeignKey(Project, models.CASCADE, related_name="change_sets")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.IMPORT)
    description = models.TextField(blank=True)
    details = models.JSONField(default=dict)  # what undoing it needs
    undone = models.BooleanField(default=False)
    # Of an import, kept up to date, so that totals never count a million rows:
    document_count = models.PositiveIntegerField(default=0)
    passage_count = models.PositiveIntegerField(default=0)
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="change_sets")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    complete = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Change {self.pk}"


class Document(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="documents", db_index=False)
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="documents")
    key = models.CharField(max_length=MAX_NAME)  # the user's id, or one made from the file's hash and the position
    key_is_number = models.BooleanField(default=False)
    file_name = models.TextField(blank=True)
    text = models.TextField()  # never trimmed, normalised or changed
    meta = models.JSONField(default=dict, blank=True)
    assignees = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")  # if any, only they are served it
    # Only for tokenised input:
    tokens = models.JSONField(null=True, blank=True)
    columns = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_document_a_key")]
        indexes = [models.Index(fields=["project", "id"], name="document_in_project")]

    def __str__(self) -> str:
        return self.key

    @property
    def record_id(self) -> str | int:
        return int(self.key) if self.key_is_number else self.key


class Passage(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="passages", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # Copies of the document's, so that showing a passage never loads a whole book.
    text = models.TextField()
    tokens = models.JSONField(null=True, blank=True)
    folded = models.TextField()  # for searching
    held_out = models.BooleanField(default=False)
    draw = models.FloatField(default=0)  # from 0 to 1; decides whether it falls into a share
    flagged = models.BooleanField(default=False)
    wanted = models.PositiveSmallIntegerField(default=1)  # annotators
    # Derived by `services.gold` from its revisions:
    done = models.PositiveSmallIntegerField(default=0)  # annotators who have accepted it
    accepted = models.BooleanField(default=False)  # by anyone
    settled = models.BooleanField(default=False)  # adjudicated or imported, so no more annotators are wanted
    open = models.BooleanField(default=True)  # in the queue
    conflict = models.BooleanField(default=False)
    # Its place in the queue, and in the rotation of scoring:
    priority = models.FloatField(default=0)  # highest first
    uncertainty = models.FloatField(null=True, blank=True)
    reason = models.CharField(max_length=120, blank=True)
    lot = models.FloatField(default=0)
    scored = models.PositiveIntegerField(default=0)  # the round

    class Meta:
        indexes = [
            models.Index(fields=["document", "start"], name="passage_in_document"),
            models.Index(fields=["project", "id"], name="passage_in_project"),
            models.Index(fields=["project", "-priority", "id"], condition=Q(open=True, held_out=False), name="queue"),
            models.Index(fields=["project", "-priority", "id"], condition=Q(open=True, held_out=True), name="held_out"),
            models.Index(
                fields=["project", "scored", "lot"], condition=Q(accepted=False, held_out=False), name="rotation"
            ),
            models.Index(fields=["project", "open"], condition=Q(accepted=True), name="accepted"),
            models.Index(fields=["project", "id"], condition=Q(conflict=True), name="conflicts"),
            models.Index(fields=["project", "id"], condition=Q(flagged=True), name="flagged"),
        ]

    def __str__(self) -> str:
        return f"Passage {self.pk}"

    @property
    def range(self) -> Range:
        return self.start, self.end

    def unassisted(self, project: Project) -> bool:
        """Whether it is in the share that is shown with no suggestions, which is independent of the overlap's."""
        return not self.held_out and self.draw * 997 % 1 < project.unassisted_share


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
        BULK = "bulk"
        PROPAGATION = "propagation"

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="suggestions")
    source = models.CharField(max_length=12, choices=Source)
    spans = models.JSONField(default=list)  # as in a record, but with the label's id
    pairs = models.JSONField(default=list)
    model_version = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, null=True, related_name="suggestions")
    annotator = models.ForeignKey(Annotator, models.CASCADE, null=True, related_name="+")  # if it is for them alone

    def __str__(self) -> str:
        return f"From the {self.source}"


class Lease(models.Model):
    """A passage that was handed to someone and is not yet accepted or skipped."""

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="leases", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="leases")
    expires = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "annotator"], name="one_lease_a_person")]

    def __str__(self) -> str:
        return f"Passage {self.passage_id} with {self.annotator}"
