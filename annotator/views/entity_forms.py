"""What the register's forms ask for. A form names each entity with the version that its page showed, as in 12:3."""

import re
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from annotator.api.entities import EntityLinkSerializer, EntityRenameSerializer
from annotator.models import Project
from annotator.models.entities import Decision
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404, user_of
from annotator.services import register_decisions as decisions
from annotator.services.register import start_update
from annotator.services.register_decisions import Asker, Outcome
from annotator.services.tagging import start_tagging
from annotator.views.forms import checked, errors_shown, number, numbers
from models_ml.errors import BynameError


def act(request: HttpRequest, pk: int) -> HttpResponse:
    project, form, user = project_or_404(request, pk, MANAGER), request.POST, user_of(request)
    decision = None
    with errors_shown(request):
        if "undo" in form:
            asked = get_object_or_404(project.decisions, pk=number(form, "undo"))
            decisions.undo(decision=asked, user=user)
            decision = asked
        elif "tag" in form:
            start_tagging(project=project, author=user)
        elif "update" in form:
            start_update(project=project, author=user)
        elif (decision := _decide(request, project).decision) is None:
            messages.info(request, _("That was so already, so nothing has changed."))
    return redirect(_next_page(form.get("back", ""), project, decision))


def _next_page(address: str, project: Project, decision: Decision | None) -> str:
    """The form's own page; or from an entity's page, that of the entity which has resulted."""
    if not address.startswith("/") or not url_has_allowed_host_and_scheme(address, None):
        address = reverse("entities", args=[project.pk])
    path, query = urlsplit(address).path, QueryDict(urlsplit(address).query, mutable=True)
    query.pop("done", None)
    if decision:
        involved = [decision.entity_id, *decision.others]
        pages = {reverse("entity", args=[project.pk, pk]): pk for pk in involved}
        in_use = set(project.entities.filter(pk__in=involved, mentions__gt=0).values_list("pk", flat=True))
        is_split_off = decision.kind == Decision.Kind.SPLIT and not decision.undone
        if path in pages and (pages[path] not in in_use or is_split_off):
            path, query = next((page for page, pk in pages.items() if pk in in_use), path), QueryDict(mutable=True)
        query["done"] = str(decision.pk)
    return f"{path}?{query.urlencode()}" if query else path


def _seen(form: QueryDict, name: str) -> dict[int, int]:
    """Each entity's version, by its id."""
    found = (re.fullmatch(r"([0-9]{1,18}):([0-9]{1,9})", value) for value in form.getlist(name))
    return {int(match[1]): int(match[2]) for match in found if match}


def _decide(request: HttpRequest, project: Project) -> Outcome:
    form = request.POST
    entities, into, to, apart = (_seen(form, name) for name in ("entity", "into", "to", "apart"))
    asker = Asker(project, user_of(request), entities | into | to | apart)
    if "merge_selected" in form:
        if len(entities) < 2:
            raise BynameError(_("Select two or more entities to merge."))
        largest = project.entities.filter(pk__in=entities).order_by("-mentions", "pk").values_list("pk", flat=True)
        return _merge(request, asker, largest.first() or min(entities), list(entities))
    if not entities:
        raise BynameError(_("The form did not say which entity it is about."))
    own, mentions = min(entities), numbers(form, "mention")
    if into:
        return _merge(request, asker, min(into), [own])
    if to:
        return decisions.move(asker, own, mentions, min(to))
    if apart:
        return decisions.tell_apart(asker, own, min(apart))
    if "split" in form:
        names = [
            (text, stands_for) for text, _tab, stands_for in (one.partition("\t") for one in form.getlist("alias"))
        ]
        return decisions.split(asker, own, names, mentions)
    if "name" in form:
        return decisions.rename(asker, own, checked(EntityRenameSerializer, form.dict())["name"])
    if "unlink" in form:
        return decisions.link(asker, own, None)
    return decisions.link(asker, own, checked(EntityLinkSerializer, form.dict())["concept"])


def _merge(request: HttpRequest, asker: Asker, entity: int, others: list[int]) -> Outcome:
    concepts = set(asker.project.entities.filter(pk__in=[entity, *others]).values_list("concept", flat=True))
    outcome = decisions.merge(asker, entity, others)
    if dropped := sorted(concepts - {"", outcome.entity.concept}):
        if kept := outcome.entity.concept:
            warning = _("They were linked differently. It now has {kept}, and not {dropped}.")
        else:
            warning = _("They were linked differently. It now has no concept, and not {dropped}.")
        messages.warning(request, warning.format(kept=kept, dropped=_(", ").join(dropped)))
    return outcome
