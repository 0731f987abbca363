from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse
from django.utils.text import capfirst, format_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext, pgettext_lazy

from models_ml.active.strategies import DEFAULT_STRATEGY, STRATEGIES
from models_ml.languages import LANGUAGES
from models_ml.records import MAX_NAME

ANNOTATOR, REVIEWER, MANAGER = MEMBER_ROLES = (
    "annotator",
    "reviewer",
    "manager",
)  # each may do what the one before may
ROLE_NAMES = {
    ANNOTATOR: pgettext_lazy("a member's role", "annotator"),
    REVIEWER: pgettext_lazy("a member's role", "reviewer"),
    MANAGER: pgettext_lazy("a member's role", "manager"),
}
BY_CHANCE = "random"  # the strategy
ORDER_FOR_GOAL = {"model": "passages", "corpus": "documents"}  # a goal is another name for an order
_STRATEGY_NAMES = {
    "balanced": pgettext_lazy("a strategy", "balanced"),
    "random": pgettext_lazy("a strategy", "random"),
    "least-confidence": pgettext_lazy("a strategy", "least-confidence"),
    "mnlp": pgettext_lazy("a strategy", "mnlp"),
    "entropy": pgettext_lazy("a strategy", "entropy"),
    "bald": pgettext_lazy("a strategy", "bald"),
}
_SHARE = [MinValueValidator(0), MaxValueValidator(1)]
_KEY = [RegexValidator(r"^[0-9a-z]\Z", gettext_lazy("A key is one digit or one lower-case letter."))]


class Project(models.Model):
    class Order(models.TextChoices):
        PASSAGES = "passages", gettext_lazy("The most useful passage, from any document")
        DOCUMENTS = "documents", gettext_lazy("The most useful document, from start to end")

    # Of whoever asked. `queries.access` sets them:
    role = ""
    viewer: "Annotator | None" = None  # None until they have worked here
    practice_due: int | None = None  # the id of a practice that they have been set, and have not ended

    name = models.CharField(max_length=MAX_NAME)
    language = models.CharField(
        max_length=12,
        blank=True,
        validators=[
            RegexValidator(r"^[a-z]{2,3}(-[A-Za-z]+)?\Z", gettext_lazy("Use a language code such as en or zh."))
        ],
        help_text=format_lazy(
            gettext_lazy("A code such as {codes}. Leave it empty to recognise the language from the text."),
            codes=", ".join(LANGUAGES),
        ),
    )
    holdout = models.FloatField(
        gettext_lazy("held-out share"),
        default=0.1,
        validators=[MinValueValidator(0), MaxValueValidator(0.9)],
        help_text=gettext_lazy("This share of newly imported text is never trained on, so that scores are honest."),
    )
    generic_entities = models.BooleanField(
        gettext_lazy("generic terms are entities"),
        default=False,
        help_text=gettext_lazy("Whether to suggest spans on defined terms such as “the Company”, “Borrower” and 公司."),
    )
    guidelines = models.TextField(blank=True, help_text=gettext_lazy("Shown beside the text during review."))
    # They were written before Markdown was read, and are shown as plain text until someone changes them.
    guidelines_are_plain = models.BooleanField(db_default=False, default=False, editable=False)
    practice_first = models.BooleanField(db_default=False, default=False, editable=False)  # for annotators who join
    auto_train = models.BooleanField(gettext_lazy("retrain as people work"), default=True)
    strategy = models.CharField(
        gettext_lazy("how passages are chosen"),
        max_length=20,
        choices=[(name, _STRATEGY_NAMES.get(name, name)) for name in STRATEGIES],
        default=DEFAULT_STRATEGY,
    )
    order = models.CharField(gettext_lazy("what comes next"), max_length=12, choices=Order, default=Order.PASSAGES)
    blind_holdout = models.BooleanField(
        gettext_lazy("show held-out passages without the suggestions of the model and of added suggesters"),
        default=True,
        help_text=gettext_lazy("People tend to accept what is suggested, which would flatter the score."),
    )
    annotators_per_passage = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(20)],
        help_text=gettext_lazy("None sees another's work."),
    )
    overlap_share = models.FloatField(
        default=1,
        validators=_SHARE,
        help_text=gettext_lazy("The share of passages that get that many. The rest get one."),
    )
    unassisted_share = models.FloatField(
        default=0,
        validators=_SHARE,
        help_text=gettext_lazy("Shown with no suggestions, to measure what suggestions do."),
    )
    graph = models.ForeignKey("Graph", models.SET_NULL, null=True, blank=True, related_name="+")
    active_model = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, blank=True, related_name="+")
    # The state of the loop. Each scoring of the pool is a round.
    training_options = models.JSONField(default=dict, blank=True, editable=False)  # of the last model asked for
    trained_up_to = models.BigIntegerField(default=0, editable=False)  # the newest revision when one last began
    trained_up_to_verdict = models.BigIntegerField(db_default=0, default=0, editable=False)  # and the newest verdict
    trained_on = models.PositiveIntegerField(default=0, editable=False)  # passages
    round = models.PositiveIntegerField(default=0, editable=False)
    model_round = models.PositiveIntegerField(default=0, editable=False)  # the active model's first
    labels_stamp = models.CharField(max_length=32, blank=True, editable=False)  # new whenever its labels change
    # Empty while it has no added suggester; else new whenever those, or the trust in them, change.
    suggesters_stamp = models.CharField(max_length=32, blank=True, editable=False)
    has_assignments = models.BooleanField(default=False, editable=False)
    # By a person. From then on, exports name each span's entity.
    register_opened = models.BooleanField(db_default=False, default=False, editable=False)
    # A manager has passed over the first steps' offer to add a suggester.
    suggesters_passed = models.BooleanField(db_default=False, default=False, editable=False)
    deleted = models.DateTimeField(null=True, blank=True)
    is_demo = models.BooleanField(default=False, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = pgettext_lazy("table", "project")
        verbose_name_plural = pgettext_lazy("table", "projects")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    @property
    def language_code(self) -> str | None:
        return self.language.partition("-")[0] or None

    @property
    def goes_by_chance(self) -> bool:
        return self.strategy == BY_CHANCE

    @property
    def wants_a_corpus(self) -> bool:
        return self.order == self.Order.DOCUMENTS

    @property
    def goal(self) -> str:
        return next(goal for goal, order in ORDER_FOR_GOAL.items() if order == self.order)

    def allows(self, need: str) -> bool:
        return self.role in MEMBER_ROLES[MEMBER_ROLES.index(need) :]

    @property
    def can_review(self) -> bool:
        return self.allows(REVIEWER)

    @property
    def can_manage(self) -> bool:
        return self.allows(MANAGER)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(
        max_length=12,
        choices=[(role, capfirst(name)) for role, name in ROLE_NAMES.items()],
        default=MANAGER,
    )
    # The ids of annotators who have this member's name, and who a manager says are someone else.
    other_people = models.JSONField(default=list, editable=False)

    class Meta:
        verbose_name = pgettext_lazy("table", "membership")
        verbose_name_plural = pgettext_lazy("table", "memberships")
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return _("{user} in {project}").format(user=self.user, project=self.project)


class LiveLabels(models.Manager["Label"]):
    def get_queryset(self) -> models.QuerySet["Label"]:
        return super().get_queryset().filter(retired=False)


class Label(models.Model):
    """A label is its id. One that is deleted or merged away is retired, and the work that has it stays as it is."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=MAX_NAME)
    colour = models.CharField(
        max_length=7,
        validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", gettext_lazy("Write a colour as #rrggbb."))],
    )
    key = models.CharField(max_length=1, blank=True, validators=_KEY)
    guidelines = models.TextField(blank=True, db_default="", default="", editable=False)
    former_names = models.JSONField(default=list, blank=True)  # for saves that were made before it was renamed
    retired = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    objects = LiveLabels()
    with_retired = models.Manager["Label"]()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=models.Q(retired=False), name="one_label_a_name"
            ),
            models.UniqueConstraint(
                fields=["project", "key"], condition=models.Q(retired=False) & ~models.Q(key=""), name="one_label_a_key"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def successor(self) -> "Label | None":
        """The label that its spans now have: itself, or the one that it was merged into. None if that is deleted."""
        label = self
        while label.merged_into:
            label = label.merged_into
        return None if label.retired else label


class LiveDeclarations(models.Manager["Declaration"]):
    def get_queryset(self) -> models.QuerySet["Declaration"]:
        return super().get_queryset().filter(retired=False)


class Declaration(models.Model):
    """A relation type or an attribute. Like a label, it is its id, and one that is deleted is only retired."""

    class Kind(models.TextChoices):
        RELATION = "relation", gettext_lazy("relation type")
        ATTRIBUTE = "attribute", gettext_lazy("attribute")

    project = models.ForeignKey(Project, models.CASCADE, related_name="declarations")
    kind = models.CharField(max_length=9, choices=Kind)
    name = models.CharField(max_length=MAX_NAME)
    key = models.CharField(max_length=1, blank=True, validators=_KEY)
    guidelines = models.TextField(blank=True, db_default="", default="", editable=False)
    former_names = models.JSONField(default=list, blank=True)
    retired = models.BooleanField(default=False)
    # The import that is bringing it. Until that shows, it is retired, and it goes if that fails.
    hidden_by = models.ForeignKey("ChangeSet", models.CASCADE, null=True, blank=True, related_name="+")
    # Of a relation type. Each list has the ids of labels as they were chosen, and an empty one allows any.
    directed = models.BooleanField(default=True)
    of_document = models.BooleanField(default=False)
    heads = models.JSONField(default=list, blank=True)
    tails = models.JSONField(default=list, blank=True)
    # Of an attribute. Work knows a choice by its code, and an attribute with no choices is a flag.
    labels = models.JSONField(default=list, blank=True)
    choices = models.JSONField(default=list, blank=True)  # each a code and a name
    former_choices = models.JSONField(default=list, blank=True)  # likewise, with names that are not on offer
    default = models.JSONField(default=bool, blank=True)  # a code, or a flag's value

    objects = LiveDeclarations()
    with_retired = models.Manager["Declaration"]()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind", "name"], condition=models.Q(retired=False), name="one_declaration_a_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_relation_type(self) -> bool:
        return self.kind == self.Kind.RELATION


class LabelSet(models.Model):
    """The labels, relation types and attributes that some work was reviewed for. Of any other, it says nothing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_sets")
    label_ids = models.JSONField(default=list)
    scheme = models.JSONField(default=list)  # as `store.packing` writes it

    def __str__(self) -> str:
        return f"Labels {self.label_ids}"


class Annotator(models.Model):
    """Whose work a revision is: an account, a name from an imported file, or with neither, the file itself."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotators")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField(max_length=MAX_NAME, blank=True)
    served = models.PositiveIntegerField(default=0)  # passages from the queue
    document = models.ForeignKey("Document", models.SET_NULL, null=True, blank=True, related_name="+")  # of the last

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_annotator_a_name")]

    def __str__(self) -> str:
        return self.name or pgettext("an annotator with no name", "Imported")
