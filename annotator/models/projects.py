from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse

from models_ml.languages import LANGUAGES
from models_ml.records import MAX_NAME


class Project(models.Model):
    name = models.CharField(max_length=MAX_NAME)
    language = models.CharField(
        max_length=12,
        blank=True,
        validators=[RegexValidator(r"^[a-z]{2,3}(-[A-Za-z]+)?\Z", "Use a language code such as en or zh.")],
        help_text=f"A code such as {', '.join(LANGUAGES)}. Leave it empty to recognise the language from the text.",
    )
    holdout = models.FloatField(
        "held-out share",
        default=0.1,
        validators=[MinValueValidator(0), MaxValueValidator(0.9)],
        help_text="This share of newly imported documents is never trained on, so that scores are honest.",
    )
    generic_entities = models.BooleanField(
        "generic terms are entities",
        default=False,
        help_text="Whether to suggest spans on defined terms such as “the Company”, “Borrower” and 公司.",
    )
    guidelines = models.TextField(blank=True, help_text="Shown beside the text during review.")
    active_model = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, blank=True, related_name="+")
    is_demo = models.BooleanField(default=False, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    @property
    def language_code(self) -> str | None:
        return self.language.partition("-")[0] or None


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Label(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=MAX_NAME)
    colour = models.CharField(
        max_length=7, validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", "Write a colour as #rrggbb.")]
    )
    key = models.CharField(
        max_length=1,
        blank=True,
        validators=[RegexValidator(r"^[0-9a-z]\Z", "A key is one digit or one lower-case letter.")],
    )

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_label_a_name"),
            models.UniqueConstraint(fields=["project", "key"], condition=~models.Q(key=""), name="one_label_a_key"),
        ]

    def __str__(self) -> str:
        return self.name


class LabelSet(models.Model):
    """The labels that some work was reviewed for. Of any other label, that work says nothing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_sets")
    label_ids = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Labels {self.label_ids}"


class Annotator(models.Model):
    """Whose work a revision is: an account, a name from an imported file, or with neither, the file itself."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotators")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=MAX_NAME, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_annotator_a_name")]

    def __str__(self) -> str:
        return self.name or "Imported"
