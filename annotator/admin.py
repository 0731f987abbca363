from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from annotator.models import Job, Membership, ModelVersion, Project
from annotator.queries.access import user_of
from annotator.services import jobs
from annotator.services.trainings import start_training
from models_ml.errors import BynameError

admin.site.site_header = admin.site.site_title = "Byname administration"


class MembershipInline(admin.TabularInline):  # type: ignore[type-arg]
    model = Membership
    extra = 1


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "language", "active_model", "created"]
    readonly_fields = ["active_model"]
    search_fields = ["name"]
    inlines = [MembershipInline]
    actions = ["retrain"]

    @admin.action(description="Retrain the selected projects", permissions=["change"])
    def retrain(self, request: HttpRequest, projects: QuerySet[Project]) -> None:
        for project in projects:
            try:
                job = start_training(project=project, author=user_of(request))
            except BynameError as error:
                self.message_user(request, f"{project}: {error}", messages.ERROR)
            else:
                self.message_user(request, f"{project}: {job} has been queued.")


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with their project, whose confirmation page asks this too."""
        return bool(request.resolver_match and "annotator_project" in (request.resolver_match.url_name or ""))


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "project", "state", "progress", "step", "error", "created"]
    list_filter = ["state", "kind"]
    actions = ["cancel"]

    def has_cancel_permission(self, request: HttpRequest) -> bool:
        return user_of(request).has_perm("annotator.change_job")

    @admin.action(description="Cancel the selected jobs", permissions=["cancel"])
    def cancel(self, request: HttpRequest, selected: QuerySet[Job]) -> None:
        for job in selected:
            jobs.cancel(job=job)


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "project", "f1", "created"]
    exclude = ["revision_ids"]

    @admin.display(description="Held-out F1")
    def f1(self, version: ModelVersion) -> float | None:
        return version.scores["f1"] if version.scores else None
