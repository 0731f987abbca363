"""The list of projects, where a new one is made."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy

from annotator.models import Project
from annotator.queries.access import projects_of, user_of
from annotator.queries.matches import undecided
from annotator.queries.overview import totals
from annotator.services.projects import create_project
from annotator.services.removal import RESTORABLE
from annotator.shapes.requests import ProjectSettings
from annotator.shapes.typed import comma_separated
from annotator.views.forms import errors_shown
from annotator.views.goals import GOALS
from annotator.views.once import new_form_key, redirect_once
from models_ml.records import MAX_NAME


class NewProjectForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME)
    labels = forms.CharField(
        label=gettext_lazy("Labels"),
        required=False,
        help_text=gettext_lazy("Separated by commas. You can add more at any time."),
    )
    order = forms.ChoiceField(
        label=gettext_lazy("What is the goal?"),
        choices=GOALS,
        initial=Project.Order.PASSAGES,
        required=False,  # a form from an older page has none
        widget=forms.RadioSelect,
        help_text=gettext_lazy("Either way a model learns as you work. You can change this in Settings."),
    )

    def clean_labels(self) -> list[str]:
        return comma_separated(self.cleaned_data["labels"])


def projects(request: HttpRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None, label_suffix="")
    if form.is_valid():
        with errors_shown(request):
            return redirect_once(request, lambda: _make(request, form))
    rows = [
        (project, totals(project), len(undecided(project)) if project.can_manage else 0)
        for project in projects_of(request)
    ]
    deleted = [
        (project, project.deleted + RESTORABLE)
        for project in projects_of(request, deleted=True)
        if project.can_manage and project.deleted
    ]
    context = {"form": form, "once": new_form_key(), "rows": rows, "deleted": deleted}
    return render(request, "annotator/projects.html", context)


def _make(request: HttpRequest, form: NewProjectForm) -> str:
    given = form.cleaned_data
    settings = ProjectSettings(name=given["name"], order=given["order"] or Project.Order.PASSAGES)
    return create_project(owner=user_of(request), settings=settings, labels=given["labels"]).get_absolute_url()
