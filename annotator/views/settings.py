"""A project's settings and labels, and deleting it."""

import re
from copy import copy
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from annotator.api.projects import LabelSerializer
from annotator.errors import Conflict
from annotator.models import Label, Project
from annotator.models.projects import MANAGER
from annotator.queries.access import (
    any_project_or_404,
    project_or_404,
    user_of,
)
from annotator.services.erasure import erase_project
from annotator.services.labels import add_label, delete_label, edit_label, merge_labels
from annotator.services.projects import save_settings
from annotator.services.removal import delete_project, restore_project
from annotator.shapes.requests import LabelFields, ProjectSettings
from annotator.store.vocabulary import vocabulary_of
from annotator.views.documents import erasure_text
from annotator.views.forms import checked, errors_shown, number
from annotator.views.settings_forms import LabelForm, SettingsForm
from models_ml.errors import BynameError

_SECTIONS = {
    "name": gettext_lazy("Project"),
    "auto_train": gettext_lazy("Learning"),
    "annotators_per_passage": gettext_lazy("Several annotators"),
}  # by first field
LABELS = 100  # on one page, since Django takes a thousand fields in a request


def settings(request: HttpRequest, pk: int) -> HttpResponse:
    """One form, so that whichever button is pressed, all that was typed is saved or else shown again."""
    project, posted = project_or_404(request, pk, MANAGER), request.POST or None
    page = Paginator(project.labels.all(), LABELS).get_page(request.GET.get("page"))
    form = SettingsForm(posted, instance=copy(project), label_suffix="")
    rows = [LabelForm(label, posted) for label in (_posted_labels(request, project) if posted else page)]
    if posted and not all(one.is_valid() for one in (form, *rows)):
        messages.error(request, _("Nothing was saved. Correct what is marked below."))
    elif posted:
        try:
            _save(request, project, form, rows)
        except BynameError as error:
            messages.error(request, _("Nothing was saved. {error}").format(error=error))
            project.refresh_from_db()
        else:
            return redirect(reverse("settings", args=[pk], query=_page_to_show(request, project, page.number)))
    fields = [(_SECTIONS.get(field.name), field) for field in form]
    context = {"project": project, "form": form, "fields": fields, "page": page, "declared": _declared(project)}
    return render(
        request, "annotator/settings.html", context | {"rows": [row for row in rows if not row.label.retired]}
    )


def _declared(project: Project) -> str:
    """A sentence, or nothing."""
    declared = vocabulary_of(project).declared
    type_count, attribute_count = len(declared.types), len(declared.attributes)
    types = ngettext("{count:,} relation type", "{count:,} relation types", type_count).format(count=type_count)
    attributes = ngettext("{count:,} attribute", "{count:,} attributes", attribute_count).format(count=attribute_count)
    if type_count and attribute_count:
        return _("The project has {types} and {attributes}.").format(types=types, attributes=attributes)
    if type_count or attribute_count:
        return _("The project has {declarations}.").format(declarations=types if type_count else attributes)
    return ""


def _posted_labels(request: HttpRequest, project: Project) -> list[Label]:
    """Those that the page had, though some may have been merged or deleted since."""
    ids = [int(match[1]) for name in request.POST if (match := re.fullmatch(r"label-([0-9]{1,18})-name", name))]
    labels = list(Label.with_retired.filter(project=project, pk__in=ids).order_by("pk")[:LABELS])
    for one in labels:
        one.project = project
    return labels


def _save(request: HttpRequest, project: Project, form: SettingsForm, rows: list[LabelForm]) -> None:
    changes, new = cast(ProjectSettings, form.changes()), request.POST.get("new_label", "").strip()
    edits = {row.label: LabelFields(**fields) for row in rows if (fields := row.changes())}
    if changes or edits or new:
        name = new and checked(LabelSerializer, {"name": new}).name
        save_settings(project=project, user=user_of(request), settings=changes, edits=edits, new_label=name)
    if changes:
        messages.success(request, _("Settings saved."))
    if edits:
        saved = ngettext("Saved the label {names}.", "Saved the labels {names}.", len(edits))
        messages.success(request, saved.format(names=_(", ").join(map(str, edits))))
    if new:
        messages.success(request, _("Added the label {name}.").format(name=new))
    if "apply" in request.POST:
        with errors_shown(request):
            _retire(request, project)
    elif not (changes or edits or new or "page" in request.POST):
        messages.info(request, _("Nothing was changed."))


def _page_to_show(request: HttpRequest, project: Project, current: int) -> dict[str, int]:
    """Of the labels. A new one is on the last."""
    last = Paginator(project.labels.all(), LABELS).num_pages
    wanted = number(request.POST, "page") or (last if request.POST.get("new_label") else current)
    return {"page": wanted} if wanted > 1 else {}


@require_POST
def label(request: HttpRequest, pk: int, label_id: int | None = None) -> HttpResponse:
    """One change to one label, without the rest of the page."""
    project, user = project_or_404(request, pk, MANAGER), user_of(request)
    with errors_shown(request):
        if "retire" in request.POST:
            _retire(request, project)
        elif label_id is None:
            added = add_label(project, checked(LabelSerializer, request.POST))
            messages.success(request, _("Added the label {name}.").format(name=added))
        else:
            found = get_object_or_404(project.labels, pk=label_id)
            changes = checked(LabelSerializer, request.POST.dict() | {"key": request.POST.get("key", "").lower()})
            messages.success(request, _("Saved the label {name}.").format(name=edit_label(found, user, changes)))
    return redirect("settings", pk)


def _retire(request: HttpRequest, project: Project) -> None:
    found = _chosen(request, project, "retire")
    if request.POST.get("into"):
        messages.success(request, _merge(found, _chosen(request, project, "into"), user_of(request)))
    else:
        delete_label(found, user_of(request))
        messages.success(request, _("Deleted {name}. The activity page can undo it.").format(name=found))


def _chosen(request: HttpRequest, project: Project, field: str) -> Label:
    if found := project.labels.filter(pk=number(request.POST, field)).first():
        return found
    raise Conflict(_("That label has just been merged or deleted."))


def _merge(label: Label, into: Label, user: User) -> str:
    merged = merge_labels(label, into, user)
    text = _("Merged {label} into {into}. The activity page can undo it.").format(label=label, into=into)
    if not (count := merged["reviewed_for_one"]):
        return text
    caution = ngettext(
        "{count:,} passage was reviewed for only one of the two, and now counts as reviewed for {label}.",
        "{count:,} passages were reviewed for only one of the two, and now count as reviewed for {label}.",
        count,
    ).format(count=count, label=into)
    queue = f"{reverse('review', args=[into.project_id])}?queue=merged&change={merged['change']}"
    again = ngettext("Review it again", "Review them again", count)
    return format_html('{} {} <a href="{}">{}</a>', text, caution, queue, again)


@require_POST
def removal(request: HttpRequest, pk: int) -> HttpResponse:
    project = any_project_or_404(request, pk)
    with errors_shown(request):
        if "restore" in request.POST:
            restore_project(project=project, user=user_of(request))
        elif "confirm" in request.POST:
            erased = erase_project(project=project, confirm=request.POST["confirm"])
            messages.success(request, erasure_text(_("Erased {name}.").format(name=project.name), [erased]))
        elif "delete" in request.POST:
            delete_project(project=project, user=user_of(request))
    return redirect("projects")
