"""Who may add a pretrained tagger or a language model, and what people are told of them."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.models import Project
from annotator.models.suggesters import Edition, Suggester
from annotator.queries.language_model import endpoint_now, spending_of
from annotator.services.finders import Finder
from models_ml.errors import BynameError

BUDGET = 500  # requests, unless a manager chooses another
PAUSE, LONGEST_PAUSE = 600, 86_400  # seconds. The first is for a fault that someone must mend


class SlowFinder(Finder):
    """It shares the worker that trains, so each of its jobs is short."""

    seconds = 60

    def pause(self, why: str, seconds: float | None = None) -> None:
        until = timezone.now() + timedelta(seconds=min(seconds or PAUSE, LONGEST_PAUSE))
        self.report["paused"], self.report["paused_until"] = why, until.isoformat()


def check_tagger(project: Project, user: User, asked: dict[str, Any]) -> None:
    """A model that an administrator has named may be named again, as to change its labels."""
    named = project.editions.filter(kind=Suggester.Kind.TAGGER, suggester__isnull=False)
    permitted = {"", *(own.get("model") for own in named.values_list("settings", flat=True))}
    if asked.get("model", "") not in permitted and not user.is_superuser:
        raise PermissionDenied(_("Only an administrator may name a model, since the server will load it."))


def check_language_model(project: Project, user: User, asked: dict[str, Any]) -> None:
    """It also writes into `asked` where the text may go, so that a later change of address sends nothing."""
    endpoint = endpoint_now()
    if asked.get("host", endpoint.host) != endpoint.host:
        raise BynameError(_("The language model is now at {host}. Nothing was sent.").format(host=endpoint.host))
    if not project.labels.exists():
        raise BynameError(_("Add some labels first, so that the language model knows what to look for."))
    if asked.setdefault("budget", _budget_of(project)) > settings.LLM_BUDGET:
        raise BynameError(
            ngettext(
                "An administrator has limited each project to {count:,} request.",
                "An administrator has limited each project to {count:,} requests.",
                settings.LLM_BUDGET,
            ).format(count=settings.LLM_BUDGET)
        )
    asked.update(host=endpoint.host, model=endpoint.model)
    if asked.pop("ask_again", False):
        asked["since"] = timezone.now().isoformat()


def _budget_of(project: Project) -> int:
    last = project.editions.filter(kind=Suggester.Kind.LLM, suggester__isnull=False).order_by("pk").last()
    budget: int = min(last.settings["budget"] if last else BUDGET, settings.LLM_BUDGET)
    return budget


def form_context(project: Project, user: User) -> dict[str, Any]:
    try:
        endpoint = endpoint_now()
    except BynameError as error:
        return {"unavailable": {Suggester.Kind.LLM: str(error)}}
    # Not the endpoint itself, so that no template can reach its key.
    shown = {
        "host": endpoint.host,
        "model": endpoint.model,
        "is_loopback": endpoint.is_loopback,
        "is_encrypted": endpoint.is_encrypted,
    }
    return {
        "llm": shown
        | {"used": spending_of(project.pk).requests, "budget": _budget_of(project), "most": settings.LLM_BUDGET}
    }


def status_of(edition: Edition) -> list[str]:
    if edition.kind != Suggester.Kind.LLM:
        return []
    spent, budget = spending_of(edition.project_id), min(edition.settings["budget"], settings.LLM_BUDGET)
    requests = ngettext("{used:,} of {budget:,} request", "{used:,} of {budget:,} requests", budget)
    if spent.tokens:
        status = ngettext(
            "The project has used {requests}, with {tokens:,} token.",
            "The project has used {requests}, with {tokens:,} tokens.",
            spent.tokens,
        )
    else:
        status = _("The project has used {requests}.")
    return [status.format(requests=requests.format(used=spent.requests, budget=budget), tokens=spent.tokens)]
