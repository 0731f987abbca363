"""The sources of suggestions that people add to a project, and how far each has proved right."""

from django.db import models
from django.utils.translation import gettext_lazy

from annotator.models.jobs import Job
from annotator.models.projects import Project
from models_ml.records import MAX_NAME


class Suggester(models.Model):
    """A name, which keeps its id when what stands behind it is replaced."""

    class Kind(models.TextChoices):
        TERMS = "terms", gettext_lazy("Term list")
        PATTERNS = "patterns", gettext_lazy("Patterns")
        GRAPH = "graph", gettext_lazy("Branches of the graph")
        PUSHED = "pushed", gettext_lazy("Pushed predictions")
        TAGGER = "tagger", gettext_lazy("Pretrained tagger")
        LLM = "llm", gettext_lazy("Language model")

    MATCHING = (Kind.TERMS, Kind.PATTERNS, Kind.GRAPH)  # their edition's file is a `Matcher`

    project = models.ForeignKey(Project, models.CASCADE, related_name="suggesters")
    name = models.CharField(max_length=MAX_NAME)
    enabled = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_suggester_a_name")]

    def __str__(self) -> str:
        return self.name


class Edition(models.Model):
    """What one request made of a suggester. Its suggestions count only while it is that suggester's."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="editions")
    # None while it is being written, and again once it has been replaced or deleted.
    suggester = models.OneToOneField(Suggester, models.SET_NULL, null=True, related_name="edition")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="editions")  # that made it
    kind = models.CharField(max_length=12, choices=Suggester.Kind)
    settings = models.JSONField(default=dict)  # the request's fields that are particular to its kind
    file = models.CharField(max_length=255, blank=True)  # in Django's storage; it goes with the edition
    label_ids = models.JSONField(default=dict)  # by the names that its settings and file have
    hidden_labels = models.JSONField(default=list)  # the ids of those that it adds, until it shows
    report = models.JSONField(default=dict)
    # It has read every document up to this id, and keeps no row where it found nothing. Elsewhere, a row says that it
    # has read the ranges in that row.
    read_up_to = models.BigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Edition {self.pk}"


class LearnedTrust(models.Model):
    """It follows from the accepted work and the stored suggestions, and can be learned again at any time."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    tables = models.JSONField(default=dict)  # of a `models_ml.suggesters.trust.Trust`, whose labels are keys
    learned_up_to = models.BigIntegerField(default=0)  # the newest revision at the time
    learned_up_to_verdict = models.BigIntegerField(default=0)  # and the newest verdict

    def __str__(self) -> str:
        return f"Trust in project {self.project_id}"
