"""The project's comments and flags, in one list."""

from django.contrib import messages
from django.db.models.functions import Substr
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from annotator.api.comments import CommentSerializer, ThreadFilterSerializer
from annotator.models import Project
from annotator.queries.access import project_or_404, user_of, viewer_of
from annotator.queries.comments import OPENING, flagged_passages, threads, visible_comments
from annotator.services.comments import add_comment, set_flag, set_resolved
from annotator.services.members import annotator_of
from annotator.shapes.comments import THREAD_STATES, ThreadFilter
from annotator.views.forms import checked, errors_shown, number

FLAGS_SHOWN = 50
_STATE_NAMES = {
    "open": pgettext_lazy("thread", "Open"),
    "resolved": pgettext_lazy("thread", "Resolved"),
    "all": gettext_lazy("All"),
}


def comments(request: HttpRequest, pk: int) -> HttpResponse:
    project = project_or_404(request, pk)
    if request.method == "POST":
        with errors_shown(request):
            _change(request, project)
        return redirect(request.get_full_path())
    wanted = ThreadFilter()
    with errors_shown(request):
        wanted = checked(ThreadFilterSerializer, request.GET)
    flagged = flagged_passages(project, wanted.q)
    context = {
        "project": project,
        "wanted": wanted,
        "states": [(state, _STATE_NAMES[state]) for state in THREAD_STATES],
        "threads": threads(viewer_of(project, user_of(request)), wanted),
        "flag_count": flagged.count(),
        "flags": flagged.values("id", opening=Substr("text", 1, OPENING))[:FLAGS_SHOWN],
    }
    return render(request, "annotator/comments.html", context)


def _change(request: HttpRequest, project: Project) -> None:
    annotator = annotator_of(project, user_of(request))
    if "unflag" in request.POST:
        for passage in flagged_passages(project).filter(pk=number(request.POST, "unflag")).values_list("pk", flat=True):
            set_flag(passage, False)
    elif "comment" in request.POST:
        comment = get_object_or_404(visible_comments(annotator), pk=number(request.POST, "comment"))
        action = request.POST.get("action")
        # Whoever types an answer and then presses Resolve means both.
        if action == "answer" or request.POST.get("text", "").strip():
            add_comment(comment.passage_id, annotator, checked(CommentSerializer, request.POST)["text"], comment.pk)
        if action in ("resolve", "reopen"):
            set_resolved(comment, annotator, action == "resolve")
            messages.success(request, _("Resolved.") if comment.resolved else _("Opened again."))
