"""How far a new project has come on its way to review. The steps can be taken in any order."""

from typing import NamedTuple

from annotator.models import Job, Project, Revision
from annotator.models.projects import MANAGER
from annotator.shapes.team import Totals
from models_ml.records import ACCEPTED

TO_DO, UNDER_WAY, DONE, PASSED, WAITING = "to-do", "under-way", "done", "passed", "waiting"


class FirstSteps(NamedTuple):
    """The state of each step, and what its line on the page needs."""

    labels: str
    text: str
    suggesters: str
    review: str
    suggester_count: int
    managers: list[str]

    @property
    def next(self) -> str:
        """The name of the first that somebody could take now."""
        steps = ("labels", "text", "suggesters", "review")
        return next((step for step in steps if getattr(self, step) == TO_DO), "")

    @property
    def next_needed(self) -> str:
        """The same for whoever may add no suggester."""
        return self._replace(suggesters=PASSED).next


def first_steps(project: Project, counts: Totals, has_labels: bool) -> FirstSteps | None:
    """None once it has labels and text, and either a member has accepted a passage or none is left to review."""
    has_text = bool(counts["passages"])
    is_reviewed = has_text and (not counts["left"] or _has_accepted_work(project))
    if has_labels and is_reviewed:
        return None
    open_jobs = list(project.jobs.filter(state__in=Job.OPEN).only("kind", "options", "project"))
    is_importing = any(job.kind == Job.Kind.IMPORT for job in open_jobs)
    is_adding_suggester = any(job.options.get("suggester") for job in open_jobs)
    suggesters = project.suggesters.filter(enabled=True, edition__isnull=False).count()
    without_suggester = PASSED if project.suggesters_passed else TO_DO
    managers = project.memberships.filter(role=MANAGER, user__is_active=True).order_by("pk")
    return FirstSteps(
        labels=DONE if has_labels else TO_DO,
        text=DONE if has_text else UNDER_WAY if is_importing else TO_DO,
        suggesters=DONE if suggesters else UNDER_WAY if is_adding_suggester else without_suggester,
        review=DONE if is_reviewed else TO_DO if has_labels and has_text else WAITING,
        suggester_count=suggesters,
        managers=list(managers.values_list("user__username", flat=True)),
    )


def _has_accepted_work(project: Project) -> bool:
    """That someone did here, as opposed to what came in a file."""
    members = list(project.annotators.exclude(user=None))
    done_here = Revision.objects.filter(annotator__in=members, status=ACCEPTED, standing=True, from_file=False)
    return done_here.filter(passage__document__change_set__complete=True).exists()
