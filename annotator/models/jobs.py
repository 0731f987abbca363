"""Background work and what it leaves behind."""

from django.conf import settings
from django.db import models

from annotator.models.projects import Project

SHORT_QUEUE, TRAINING_QUEUE = QUEUES = ("short", "training")


class Job(models.Model):
    """The row is the truth; a message carries only its id."""

    class Kind(models.TextChoices):
        IMPORT = "import"
        TRAINING = "training"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    queue = models.CharField(max_length=12)
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=12, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)  # percent
    step = models.CharField(max_length=80, blank=True)
    report = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    attempt = models.PositiveIntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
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
    seen = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "name"], name="one_worker_a_name")]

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
    revision_ids = models.JSONField()  # what it was trained on
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"Model {self.number}"
