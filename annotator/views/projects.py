from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.models import Job
from annotator.queries.access import project_or_404, projects_of, user_of
from annotator.queries.overview import label_counts, served_queues, totals
from annotator.services.projects import create_project
from annotator.views.forms import errors_shown
from models_ml.records import MAX_NAME


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME)
    labels = forms.CharField(required=False, help_text="Separated by commas. You can add more at any time.")

    def clean_labels(self) -> list[str]:
        return [name for name in self.cleaned_data["labels"].replace("，", ",").split(",") if name.strip()]


def projects(request: HttpRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None, label_suffix="")
    if form.is_valid():
        with errors_shown(request):
            return redirect("import", create_project(owner=user_of(request), **form.cleaned_data).pk)
    rows = [(project, totals(project)) for project in projects_of(request)]
    return render(request, "annotator/projects.html", {"form": form, "rows": rows})


def home(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    training = project.jobs.filter(kind=Job.Kind.TRAINING).first()
    context = {
        "project": project,
        "totals": totals(project),
        "labels": label_counts(project),
        "imports": project.jobs.filter(kind=Job.Kind.IMPORT, state__in=Job.OPEN),
        "training": training if training and training.state != Job.State.DONE else None,
        "model": project.active_model,
        "served": served_queues(),
    }
    return render(request, "annotator/home.html", context)
