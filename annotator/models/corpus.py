"""Text, and what machines suggest about it. Offsets are code points into the document, end exclusive."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext as _

from annotator.models.glossary import Entry
from annotator.models.projects import Annotator, Project
from models_ml.records import MAX_NAME

NOT_ALL_GOLD = Q(accepted=False) | Q(conflict=True)  # of a passage. A query must say just this to use its index


class ChangeSet(models.Model):
    """Many writes that count as one. Nothing of it shows until it is complete."""

    class Kind(models.TextChoices):
        IMPORT = "import"
        ADDITION = "addition"  # what an import adds to documents that were there before it
        BULK = "bulk"
        LABEL = "label"
        UNDO = "undo"
        OVERLAP = "overlap"
        GLOSSARY = "glossary"
        MATCH = "match"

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
    lagging = models.BooleanField(default=False)  # it shows, and the derived columns are still catching up
    heartbeat = models.DateTimeField(null=True)  # of the process that is writing it; None once that has ended
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project"], condition=Q(heartbeat__isnull=False), name="change_under_way")]

    def __str__(self) -> str:
        return _("Change {id}").format(id=self.pk)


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
    # Derived by `store.ledger` from its revisions:
    done = models.PositiveSmallIntegerField(default=0)  # annotators who have accepted its least reviewed part
    opinions = models.PositiveSmallIntegerField(default=0)  # acceptances of any kind on its most reviewed part
    accepted = models.BooleanField(default=False)  # every part of it, by anyone
    settled = models.BooleanField(default=False)  # adjudicated or imported, so no more annotators are wanted
    open = models.BooleanField(default=True)  # in the queue
    conflict = models.BooleanField(default=False)
    tally = models.TextField(blank=True)  # of its gold spans, as "3:2 7:1" for two of label 3 and one of label 7
    marks = models.TextField(blank=True)  # every label, role and source that a span here ever had, to narrow a search
    # Its place in the queue, and in the rotation of scoring:
    priority = models.FloatField(default=0)  # highest first
    uncertainty = models.FloatField(null=True, blank=True)
    reason = models.CharField(max_length=120, blank=True)  # a code of `models_ml.active.reasons`
    reason_values = models.JSONField(null=True, blank=True)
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
            # `opinions` is in these two since SQLite would otherwise read each row, to test the condition again.
            models.Index(fields=["project", "accepted", "open", "opinions"], condition=Q(opinions__gt=0), name="begun"),
            models.Index(
                fields=["project", "document", "opinions"], condition=Q(opinions__gt=0), name="begun_by_document"
            ),
            models.Index(fields=["project", "document", "accepted"], condition=NOT_ALL_GOLD, name="not_all_gold"),
            models.Index(fields=["project", "id"], condition=Q(conflict=True), name="conflicts"),
            models.Index(fields=["project", "id"], condition=Q(flagged=True), name="flagged"),
        ]

    def __str__(self) -> str:
        return f"Passage {self.pk}"


class JoinedPassage(models.Model):
    """The id of a passage that was joined to the one before it, so that a late save can be told so."""

    id = models.BigIntegerField(primary_key=True)
    into = models.ForeignKey(Passage, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Passage {self.pk}, now part of {self.into_id}"


class PairFields(models.Model):
    entry = models.ForeignKey(Entry, models.RESTRICT, related_name="%(class)ss")
    full_start = models.PositiveIntegerField()
    full_end = models.PositiveIntegerField()
    short_start = models.PositiveIntegerField()
    short_end = models.PositiveIntegerField()
    full_name = models.TextField()
    short_name = models.TextField()
    # Hashes of the names' tokens, to find the pairs that a passage mentions without reading all of its document's.
    short_key = models.IntegerField(default=0)
    full_key = models.IntegerField(default=0)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.full_name} ({self.short_name})"


class FoundPair(PairFields):
    """A pair that the rules found. It belongs to its abbreviation's passage."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="found_pairs")
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="found_pairs")
    rule = models.CharField(max_length=60)
    confidence = models.FloatField(null=True)
    # Derived by `store.ledger` from the gold:
    decided = models.BooleanField(default=False)  # its place was reviewed for pairs, so it is offered no more
    refused = models.BooleanField(default=False)  # and whoever did that here left it out

    class Meta:
        indexes = [
            models.Index(fields=["document", "short_key", "decided", "short_start"], name="found_by_short_key"),
            models.Index(fields=["document", "full_key", "decided", "short_start"], name="found_by_full_key"),
        ]


class Suggestion(models.Model):
    """Spans and pairs proposed for a passage, kept apart from people's work."""

    class Source(models.TextChoices):
        MODEL = "model"
        IMPORT = "import"
        BULK = "bulk"
        PROPAGATION = "propagation"
        SUGGESTER = "suggester"
        FORECAST = "forecast"  # the model's, of a passage that it had not learned. It is kept to be scored, not shown
        REVISIT = "revisit"  # the model's relations and attributes, for spans that were accepted before those existed

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="suggestions")
    source = models.CharField(max_length=12, choices=Source)
    content = models.JSONField(default=dict)  # as `store.packing` writes it
    model_version = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, null=True, related_name="suggestions")
    annotator = models.ForeignKey(Annotator, models.CASCADE, null=True, related_name="+")  # if it is for them alone
    edition = models.ForeignKey("Edition", models.CASCADE, null=True, related_name="suggestions", db_index=False)
    hindsight = models.BooleanField(default=False)  # the model may have learned the passage before it said this

    class Meta:
        indexes = [models.Index(fields=["edition", "passage"], condition=Q(edition__isnull=False), name="of_edition")]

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
