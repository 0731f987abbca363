from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import PermissionDenied
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.html import format_html, format_html_join
from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext
from django_htmx.http import HttpResponseClientRefresh

from annotator.models import Job, Membership, ModelVersion, Project, Worker
from annotator.queries.access import user_of
from annotator.queries.overview import scores_now
from annotator.services import jobs, trainings
from annotator.services.removal import delete_project
from annotator.shapes.reports import Scores
from annotator.views.forms import number, numbers
from annotator.views.scores import overall, score_table
from models_ml.errors import BynameError
from models_ml.report_keys import in_words

PASTED = gettext_lazy("Only the person who pasted the text sees it.")
MOST_LISTED = 20  # of the items in a stored list, or of the jobs in a message
_STORED_IDS = ["label_ids", "relation_ids", "attribute_ids", "revision_ids", "verdict_ids", "document_revision_ids"]

admin.site.site_header = admin.site.site_title = gettext_lazy("Byname administration")


class MembershipInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Membership
    extra = 1


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "language", "active_model", "created", "deleted"]
    # These decide what is stored on passages, which only the settings page keeps in step.
    readonly_fields = ["active_model", "graph", "annotators_per_passage", "overlap_share"]
    search_fields = ["name"]
    inlines = [MembershipInline]
    actions = ["retrain", "retrain_kawr"]

    def _train(self, request: HttpRequest, projects: QuerySet[Project], model: str) -> None:
        for project in projects:
            try:
                job = trainings.retrain(project=project, author=user_of(request), model=model)
            except BynameError as error:
                self.message_user(request, f"{project}: {error}", messages.ERROR)
            else:
                self.message_user(request, _("{project}: {job} has been queued.").format(project=project, job=job))

    @admin.action(description=gettext_lazy("Retrain TANER for the selected projects"), permissions=["change"])
    def retrain(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self._train(request, projects, "taner")

    @admin.action(description=gettext_lazy("Retrain KAWR for the selected projects"), permissions=["change"])
    def retrain_kawr(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        self._train(request, projects, "kawr")

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        """Only what was edited: people and workers change the project's other columns all the time."""
        obj.save(update_fields=form.changed_data if change else None)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return (
            [_("{project}, which its managers can restore for 30 days").format(project=project) for project in objs],
            {},
            set(),
            [],
        )

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        delete_project(project=obj, user=user_of(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Project]) -> None:
        for project in queryset:
            self.delete_model(request, project)


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Worker)
class WorkerAdmin(ReadOnlyAdmin):
    list_display = ["name", "queue", "device", "memory", "seen"]


def _described(value: object) -> str:
    """Stored JSON as HTML for a person to read."""
    if isinstance(value, dict) and value:
        rows = ((key, _described(own)) for key, own in value.items())
        return format_html(
            "<table>{}</table>", format_html_join("", '<tr><th scope="row">{}</th><td>{}</td></tr>', rows)
        )
    if isinstance(value, list) and value:
        items = format_html_join("", "<div>{}</div>", ([_described(item)] for item in value[:MOST_LISTED]))
        return format_html(
            "{}{}", items, _("and {count} more").format(count=len(value) - MOST_LISTED) if value[MOST_LISTED:] else ""
        )
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return "–" if value in (None, "", [], {}) else format_html("{}", value)


def _scores(scores: Scores | None) -> str:
    return render_to_string("admin/annotator/_scores.html", {"rows": score_table(scores), "score": overall(scores)})


def _live_column(field: str) -> Any:
    """A column of the job list whose cells can be replaced one by one, so that what is ticked stays ticked."""
    heading = Job._meta.get_field(field).verbose_name  # type: ignore[union-attr]
    return admin.display(description=heading, ordering=field)(lambda job: _live_cell(job, field))


def _live_cell(job: Job, field: str) -> str:
    worded = {"state": job.get_state_display(), "progress": f"{job.progress:.0f}%", "step": in_words(job.step)}
    text = worded.get(field, getattr(job, field))
    return format_html('<span id="job-{}-{}" hx-swap-oob="true">{}</span>', job.pk, field, text)


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    LIVE = ("state", "queue", "attempt", "progress", "step", "error")

    list_display = ["__str__", "project", *map(_live_column, LIVE), "created"]
    list_filter = ["state", "kind"]
    exclude = ["options", "report"]
    readonly_fields = ["asked_for", "result", "held_out_scores"]
    actions = ["cancel", "retry"]

    @admin.display(description=gettext_lazy("Options"))
    def asked_for(self, job: Job) -> str:
        return str(PASTED) if job.kind == Job.Kind.TRIAL else _described(job.options)

    @admin.display(description=gettext_lazy("Report"))
    def result(self, job: Job) -> str:
        if job.kind == Job.Kind.TRIAL:
            return str(PASTED)
        return _described({key: value for key, value in job.report.items() if key != "scores"})

    @admin.display(description=gettext_lazy("Held-out scores"))
    def held_out_scores(self, job: Job) -> str:
        return _scores(job.report.get("scores"))

    def get_readonly_fields(self, request: HttpRequest, obj: Job | None = None) -> list[str]:
        return [name for name in self.readonly_fields if name != "held_out_scores" or (obj and "scores" in obj.report)]

    def get_urls(self) -> list[URLPattern]:
        return [path("news/", self.admin_site.admin_view(self.news), name="annotator_job_news"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        newest = Job.objects.aggregate(pk=Max("pk", default=0))["pk"]
        return super().changelist_view(request, {"newest": newest, **(extra_context or {})})

    def news(self, request: HttpRequest) -> HttpResponse:
        """Polled by the list for the jobs that it shows as open. A new job reloads it, unless a row is ticked."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (
            ACTION_CHECKBOX_NAME not in request.GET
            and Job.objects.filter(pk__gt=number(request.GET, "newest")).exists()
        ):
            return HttpResponseClientRefresh()
        shown = Job.objects.filter(pk__in=numbers(request.GET, "job")).defer("options", "report")
        return HttpResponse("".join(_live_cell(job, field) for job in shown for field in self.LIVE))

    def has_cancel_permission(self, request: HttpRequest) -> bool:
        return user_of(request).has_perm("annotator.change_job")

    @admin.action(description=gettext_lazy("Cancel the selected jobs"), permissions=["cancel"])
    def cancel(self, request: HttpRequest, selected: QuerySet[Job]) -> None:
        cancelled: list[str] = []
        ended: list[str] = []
        for job in selected:
            (cancelled if jobs.cancel(job=job) else ended).append(str(job))
        if cancelled:
            self.message_user(request, _("Cancelled {jobs}.").format(jobs=_listed(cancelled)))
        if ended:
            self.message_user(request, _("{jobs} had already ended.").format(jobs=_listed(ended)), messages.WARNING)

    @admin.action(description=gettext_lazy("Run the selected jobs again"), permissions=["cancel"])
    def retry(self, request: HttpRequest, selected: QuerySet[Job]) -> None:
        for job in selected:
            try:
                again = jobs.retry(job=job)
            except BynameError as error:
                self.message_user(request, f"{job}: {error}", messages.ERROR)
            else:
                self.message_user(request, _("{job} has been queued again, as {again}.").format(job=job, again=again))


def _listed(names: list[str]) -> str:
    more = len(names) - MOST_LISTED
    return get_text_list(
        [*names[:MOST_LISTED], _("{count:,} more").format(count=more)] if more > 0 else names,
        pgettext("before the last of a list", "and"),
    )


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "project", "f1", "created"]
    exclude = ["scores", "settings", "report", *_STORED_IDS]
    readonly_fields = ["held_out_scores", "trained_with", "training_report"]

    @admin.display(description=gettext_lazy("Held-out F1"))
    def f1(self, version: ModelVersion) -> str:
        return render_to_string("annotator/_f1.html", {"score": overall(version.scores)})

    @admin.display(description=gettext_lazy("Held-out scores"))
    def held_out_scores(self, version: ModelVersion) -> str:
        return _scores(scores_now(version, version.project))

    @admin.display(description=gettext_lazy("Settings"))
    def trained_with(self, version: ModelVersion) -> str:
        return _described(version.settings)

    @admin.display(description=gettext_lazy("Report"))
    def training_report(self, version: ModelVersion) -> str:
        return _described(version.report)
