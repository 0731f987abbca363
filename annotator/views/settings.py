"""A project's settings and labels."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.models import Project
from annotator.queries.access import project_or_404
from annotator.services.projects import add_label, update_label, update_project
from annotator.views.forms import errors_shown


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Project
        fields = ["name", "language", "holdout", "generic_entities", "guidelines"]


def settings(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    form = SettingsForm(request.POST or None, instance=project, label_suffix="")
    if form.is_valid():
        update_project(project=project, **form.cleaned_data)
        messages.success(request, "Settings saved.")
        return redirect("settings", pk)
    return render(request, "annotator/settings.html", {"project": project, "form": form})


@require_POST
def label(request: HttpRequest, pk: int, label_id: int | None = None) -> HttpResponse:
    project = project_or_404(request, pk)
    name = request.POST.get("name", "")
    with errors_shown(request):
        if label_id is None:
            saved = add_label(project=project, name=name)
        else:
            found = get_object_or_404(project.labels, pk=label_id)
            saved = update_label(label=found, name=name, colour=request.POST.get("colour"), key=request.POST.get("key"))
        messages.success(request, f"Saved the label {saved.name}.")
    return redirect("settings", pk)
