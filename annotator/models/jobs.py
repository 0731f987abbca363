"""Background work and what it leaves behind."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from annotator.models.projects import Project
from models_ml.records import MAX_NAME
from models_ml.report_keys import STARTER_GRAPH_NAME

SHORT_QUEUE, TRAINING_QUEUE, GPU_QUEUE = QUEUES = ("short", "training", "gpu")


class Job(models.Model):
    """The row is the truth; a message carries only its id."""

    class Kind(models.TextChoices):
        IMPORT = "import", pgettext_lazy("kind of job", "Import")
        EXPORT = "export", pgettext_lazy("kind of job", "Export")
        SNAPSHOT = "snapshot", pgettext_lazy("kind of job", "Snapshot")
        CLEANUP = "cleanup", pgettext_lazy("kind of job", "Clean-up")
        TRAINING = "training", pgettext_lazy("kind of job", "Training")
        SCORING = "scoring", pgettext_lazy("kind of job", "Scoring")
        PREDICTION = "prediction", pgettext_lazy("kind of job", "Prediction")
        MISTAKES = "mistakes", pgettext_lazy("kind of job", "Search for mistakes")
        GRAPH = "graph", pgettext_lazy("kind of job", "Graph")
        ARCHIVE = "archive", pgettext_lazy("kind of job", "Model archive")
        MATCHING = "matching", pgettext_lazy("kind of job", "Matching")
        SUGGESTING = "suggesting", pgettext_lazy("kind of job", "Suggesting")
        REGISTER = "register", pgettext_lazy("kind of job", "Update of the register")
        TAGGING = "tagging", pgettext_lazy("kind of job", "Tagging of the corpus")
        ENTITIES = "entities", pgettext_lazy("kind of job", "Export of the register")
        PACKAGE = "package", pgettext_lazy("kind of job", "Model package")
        TRIAL = "trial", pgettext_lazy("kind of job", "Tagging of a text")
        EXAMPLES = "examples", pgettext_lazy("kind of job", "Test on the examples")

    class State(models.TextChoices):
        QUEUED = "queued", pgettext_lazy("state of a job", "Queued")
        RUNNING = "running", pgettext_lazy("state of a job", "Running")
        DONE = "done", pgettext_lazy("state of a job", "Done")
        FAILED = "failed", pgettext_lazy("state of a job", "Failed")
        CANCELLED = "cancelled", pgettext_lazy("state of a job", "Cancelled")

    OPEN = (State.QUEUED, State.RUNNING)
    # The others load torch:
    SHORT = (Kind.IMPORT, Kind.EXPORT, Kind.SNAPSHOT, Kind.CLEANUP, Kind.MATCHING, Kind.REGISTER, Kind.ENTITIES)
    RANKING = (Kind.TRAINING, Kind.SCORING)  # one at a time for a project

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    queue = models.CharField(max_length=12)
    options = models.JSONField(default=dict)
    # Of whoever asked for it. Its errors and problems are worded in this.
    language = models.CharField(max_length=12, blank=True, db_default="", default="")
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)  # percent
    step = models.CharField(max_length=80, blank=True)
    report = models.JSONField(default=dict)
    file = models.CharField(max_length=255, blank=True)  # what it made, in Django's storage
    error = models.TextField(blank=True)
    attempt = models.PositiveIntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        verbose_name = pgettext_lazy("table", "job")
        verbose_name_plural = pgettext_lazy("table", "jobs")
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN


class Worker(models.Model):
    """When a worker last looked at a queue, so that a page can say that none is running."""

    queue = models.CharField(max_length=12)
    name = models.CharField(max_length=255)
    device = models.CharField(max_length=100, default="cpu")
    memory = models.PositiveIntegerField(gettext_lazy("memory (MB)"), default=0)
    seen = models.DateTimeField(gettext_lazy("last heartbeat"))

    class Meta:
        verbose_name = pgettext_lazy("table", "worker")
        verbose_name_plural = pgettext_lazy("table", "workers")
        constraints = [models.UniqueConstraint(fields=["queue", "name"], name="one_worker_a_name")]

    def __str__(self) -> str:
        return self.name


class Graph(models.Model):
    """Written once. Its file is a built graph's folder, zipped."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="graphs")
    name = models.TextField()
    digest = models.CharField(max_length=64)
    file = models.CharField(max_length=255)
    report = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return _(STARTER_GRAPH_NAME) if self.name == STARTER_GRAPH_NAME else self.name


class Snapshot(models.Model):
    """A project's gold labels at one time, as a JSON Lines file. Only an erasure changes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="snapshots")
    name = models.CharField(max_length=MAX_NAME)
    file = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    sheet = models.JSONField()
    label_ids = models.JSONField(default=dict)  # by the names that its file has
    relation_ids = models.JSONField(null=True)  # likewise; None if the project had no relation types
    attribute_ids = models.JSONField(null=True)  # likewise
    choice_codes = models.JSONField(null=True)  # by attribute and choice, likewise
    held_out = models.JSONField()  # ranges, by document id
    revision_ids = models.JSONField()  # of what is not held out
    verdict_ids = models.JSONField(null=True)  # likewise; None if there were none
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_snapshot_a_name")]

    def __str__(self) -> str:
        return self.name


class ModelVersion(models.Model):
    """Written once. Its files are a model folder in Django's storage."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_versions")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="model_versions")
    number = models.PositiveIntegerField()
    folder = models.CharField(max_length=255)
    settings = models.JSONField()
    encoder_revision = models.CharField(max_length=64, blank=True)
    report = models.JSONField()
    scores = models.JSONField(null=True)  # None when no held-out passage was accepted
    label_ids = models.JSONField(default=dict)  # by the names that its files have
    relation_ids = models.JSONField(null=True)  # likewise; None if the project had no relation types
    attribute_ids = models.JSONField(null=True)  # likewise
    revision_ids = models.JSONField()  # what it was trained on
    verdict_ids = models.JSONField(null=True)  # likewise; None if there were none
    document_revision_ids = models.JSONField(null=True)  # likewise
    snapshot = models.ForeignKey(Snapshot, models.SET_NULL, null=True, related_name="+")
    graph = models.ForeignKey(Graph, models.RESTRICT, null=True, related_name="model_versions")
    example_answers = models.JSONField(null=True)  # by the id of each example that it has been tried on. It grows
    hours = models.FloatField(default=0)  # spent on the passages that it learned from
    pinned = models.BooleanField(default=False)  # one that a person asked for starts pinned
    pruned = models.BooleanField(default=False)  # its files are gone
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = pgettext_lazy("table", "model version")
        verbose_name_plural = pgettext_lazy("table", "model versions")
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return _("Model {number}").format(number=self.number)
