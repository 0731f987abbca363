"""The comments and flags that someone may see."""

from django.db.models import Prefetch, Q, QuerySet
from django.db.models.functions import Substr

from annotator.models import Annotator, Comment, Passage, Project
from annotator.queries.access import visible_passages
from annotator.shapes.comments import CommentJson, Thread, ThreadFilter, Threads
from models_ml.searching import search_key

OPENING = 200  # characters of a passage that are shown in a list


def visible_comments(viewer: Annotator) -> QuerySet[Comment]:
    """An annotator sees their own, the answers to those, and what reviewers have said to everyone."""
    comments = Comment.objects.filter(
        annotator__project=viewer.project, passage__document__change_set__complete=True
    ).select_related("annotator")
    if viewer.project.can_review:
        return comments
    return comments.filter(Q(annotator=viewer.pk) | Q(answers__annotator=viewer.pk) | Q(for_everyone=True))


def may_resolve(comment: Comment, viewer: Annotator) -> bool:
    return comment.answers_id is None and (viewer.project.can_review or comment.annotator_id == viewer.pk)


def comment_json(comment: Comment, viewer: Annotator) -> CommentJson:
    return CommentJson(
        id=comment.pk,
        annotator=str(comment.annotator),
        text=comment.text,
        created=comment.created,
        answers=comment.answers_id,
        resolved=comment.resolved,
        may_resolve=may_resolve(comment, viewer),
    )


def comments_on(passage: int, viewer: Annotator) -> list[CommentJson]:
    return [comment_json(comment, viewer) for comment in visible_comments(viewer).filter(passage=passage)]


def threads(viewer: Annotator, wanted: ThreadFilter) -> Threads:
    visible = visible_comments(viewer)
    firsts = visible.filter(answers=None)
    if wanted.state != "all":
        firsts = firsts.filter(resolved=wanted.state == "resolved")
    if wanted.q.strip():
        matching = visible.filter(
            Q(folded__contains=search_key(wanted.q)) | Q(annotator__name__iexact=wanted.q.strip())
        )
        firsts = firsts.filter(Q(pk__in=matching.values("pk")) | Q(pk__in=matching.values("answers")))
    remaining = (firsts.filter(pk__lt=wanted.after) if wanted.after else firsts).order_by("-pk")
    with_context = remaining.annotate(opening=Substr("passage__text", 1, OPENING))
    page = list(with_context.prefetch_related(Prefetch("replies", visible))[: wanted.limit + 1])
    results = [
        Thread(
            **comment_json(first, viewer),
            passage=first.passage_id,
            opening=first.opening,
            replies=[comment_json(reply, viewer) for reply in first.replies.all()],
        )
        for first in page[: wanted.limit]
    ]
    return Threads(results=results, total=firsts.count(), next=results[-1]["id"] if len(page) > wanted.limit else None)


def flagged_passages(project: Project, q: str = "") -> QuerySet[Passage]:
    flagged = visible_passages().filter(project=project, flagged=True).order_by("pk")
    return flagged.filter(folded__contains=search_key(q)) if q.strip() else flagged
