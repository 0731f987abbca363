"""Practice on the examples: the editor that asks them, the answer to each, and the manager's side."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET, require_POST

from annotator.api.practice import NewPracticeSerializer
from annotator.errors import Conflict
from annotator.models import Membership, Project
from annotator.models.examples import Practice, Question
from annotator.models.projects import MANAGER
from annotator.queries.access import project_or_404, require, user_of
from annotator.queries.practice import askable, marked, practice_json, practices_in, questions_of
from annotator.services.practice import set_practice, set_practice_first, waive_practice
from annotator.shapes.guidelines import PracticeJson
from annotator.views.example_cards import Painter
from annotator.views.forms import checked, errors_shown, number
from annotator.views.review import editor_context


@require_GET
@ensure_csrf_cookie
def editor(request: HttpRequest, pk: int) -> HttpResponse:
    context = editor_context(project_or_404(request, pk))
    context["config"]["graph"] = False  # links are not asked
    return render(request, "annotator/guidelines/practice.html", context)


def _feedback(project: Project, question: Question, painter: Painter) -> dict[str, Any]:
    result = marked(project, question)
    examples = sorted(result["examples"], key=lambda example: example["kind"] == "counter")
    attempt = painter.painting(examples[0], result["spans"], result["relations"]) if examples else None
    return {"result": result, "attempt": attempt, "cards": [painter.card(example) for example in examples]}


@require_GET
def feedback(request: HttpRequest, pk: int) -> HttpResponse:
    """It has nothing to show before the attempt."""
    project = project_or_404(request, pk)
    question = questions_of(project, user_of(request)).filter(pk=number(request.GET, "question")).first() or Question()
    context = {"project": project, "feedback": _feedback(project, question, Painter(project))}
    return render(request, "annotator/guidelines/_feedback.html", context)


@require_GET
def report(request: HttpRequest, pk: int, practice_id: int) -> HttpResponse:
    """Each answer of one practice, for whoever gave them and for managers."""
    project = project_or_404(request, pk)
    practice = get_object_or_404(practices_in(project), pk=practice_id)
    if practice.membership.user != request.user:
        require(project, MANAGER)
    if project.practice_due not in (None, practice.pk):  # another round would give the answers away
        messages.warning(request, _("Finish your own practice first, since this shows its answers."))
        return redirect("guidelines", pk)
    painter = Painter(project)
    answered = [question for question in practice.questions.all() if question.is_right is not None]
    context = {
        "project": project,
        "practice": practice_json(practice, askable(project)),
        "answers": [_feedback(project, question, painter) for question in answered],
    }
    return render(request, "annotator/guidelines/report.html", context)


def practice_rows(project: Project) -> list[tuple[Membership, list[PracticeJson]]]:
    """Each member, with their practices from the newest."""
    examples, practices = askable(project), defaultdict(list)
    for practice in practices_in(project).reverse():
        practices[practice.membership_id].append(practice_json(practice, examples))
    return [(member, practices[member.pk]) for member in project.memberships.select_related("user").order_by("pk")]


@require_POST
def manage(request: HttpRequest, pk: int) -> HttpResponse:
    project, user = project_or_404(request, pk, MANAGER), user_of(request)
    with errors_shown(request):
        if "username" in request.POST:
            name = checked(NewPracticeSerializer, request.POST)["username"]
            set_practice(project=project, by=user, username=name)
            messages.success(request, _("{name} will label the examples before anything else.").format(name=name))
        elif practice := practices_in(project).filter(pk=number(request.POST, "waive")).first():
            waive_practice(project=project, by=user, practice=practice)
            name = practice.membership.user.username
            if practice.membership.practices.filter(state=Practice.State.DUE).exists():  # the page was out of date
                raise Conflict(_("{name} has been set another practice since.").format(name=name))
            messages.success(request, _("{name} can go on to real work.").format(name=name))
        elif "rule" in request.POST:
            set_practice_first(project=project, is_wanted="practice_first" in request.POST)
            messages.success(request, _("Settings saved."))
    return redirect(reverse("guidelines", args=[pk]))
