"""The settings pages of relation types and attributes."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.models import Project
from annotator.models.projects import MANAGER, Declaration
from annotator.queries.access import project_or_404, user_of
from annotator.queries.declarations import listed, values_of
from annotator.services.keys import next_free_key
from annotator.services.scheme import InUse, add_declaration, delete_declaration, edit_declaration
from annotator.views.once import new_form_key, redirect_once
from annotator.views.scheme_forms import (
    NEW_ATTRIBUTE,
    NEW_RELATION_TYPE,
    AttributeForm,
    DeclarationForm,
    RelationTypeForm,
    Values,
    shown_values,
)
from models_ml.errors import BynameError

_FORMS: dict[str, type[DeclarationForm]] = {
    Declaration.Kind.RELATION: RelationTypeForm,
    Declaration.Kind.ATTRIBUTE: AttributeForm,
}
_ADDED = {
    Declaration.Kind.RELATION: gettext_lazy("Added the relation type {name}."),
    Declaration.Kind.ATTRIBUTE: gettext_lazy("Added the attribute {name}."),
}
_SAVED = {
    Declaration.Kind.RELATION: gettext_lazy("Saved the relation type {name}."),
    Declaration.Kind.ATTRIBUTE: gettext_lazy("Saved the attribute {name}."),
}


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    relation_types, attributes = listed(project)
    context = {"project": project, "relation_types": relation_types, "attributes": attributes}
    return render(request, "annotator/scheme.html", context)


def add(request: HttpRequest, pk: int, kind: Declaration.Kind) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    blank = {
        **(NEW_RELATION_TYPE if kind == Declaration.Kind.RELATION else NEW_ATTRIBUTE),
        "key": next_free_key(project),
    }
    form = _form(request, project, kind, blank)

    def make() -> str:
        fields = replace(form.fields_to_save(form.shown), name=form.cleaned_data["name"])
        if not form.cleaned_data["key"]:
            fields = replace(fields, key="")
        added = add_declaration(project, user_of(request), kind, fields)
        messages.success(request, _ADDED[kind].format(name=added))
        return reverse("scheme", args=[pk])

    if form.is_valid():
        try:
            return redirect_once(request, make)
        except BynameError as error:
            form.add_error(None, str(error))
    return _page(request, project, kind, form, {"once": request.POST.get("once") or new_form_key()})


def edit(request: HttpRequest, pk: int, kind: Declaration.Kind, declaration_id: int) -> HttpResponse:
    project = project_or_404(request, pk, MANAGER)
    declaration = get_object_or_404(
        Declaration.with_retired, project=project, kind=kind, hidden_by=None, pk=declaration_id
    )
    declaration.project = project
    if declaration.retired and (request.method != "POST" or "delete" in request.POST):
        messages.info(
            request, _("{declaration} has been deleted. The activity page can undo it.").format(declaration=declaration)
        )
        return redirect("scheme", pk)
    present = values_of(declaration)
    form = _form(request, project, kind, present)
    context: dict[str, Any] = {"declaration": declaration}
    try:
        if "delete" in request.POST:
            delete_declaration(declaration, user_of(request), even_if_used=request.POST["delete"] == "anyway")
            messages.success(request, _("Deleted {name}. The activity page can undo it.").format(name=declaration))
            return redirect("scheme", pk)
        if form.is_valid():
            saved = edit_declaration(declaration, user_of(request), form.fields_to_save(present))
            if values_of(saved) == present:
                messages.info(request, _("Nothing was changed."))
            else:
                messages.success(request, _SAVED[kind].format(name=saved))
            return redirect("scheme", pk)
    except BynameError as error:
        if "delete" in request.POST:
            context |= {"not_deleted": str(error), "is_in_use": isinstance(error, InUse)}
        else:
            form.add_error(None, str(error))
    return _page(request, project, kind, form, context)


def _form(request: HttpRequest, project: Project, kind: str, present: Values) -> DeclarationForm:
    labels = dict(project.labels.values_list("pk", "name"))
    return _FORMS[kind](request.POST or None, shown_values(request.POST, present), labels)


def _page(
    request: HttpRequest, project: Project, kind: Declaration.Kind, form: DeclarationForm, more: dict[str, Any]
) -> HttpResponse:
    context = {"project": project, "kind": kind.value, "form": form, "ticks": form.ticks}
    return render(request, "annotator/declaration.html", context | more)
