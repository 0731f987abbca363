"""Commenting on a passage, and flagging it."""

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from annotator.models import Annotator, Comment, Passage
from annotator.queries.comments import may_resolve, visible_comments
from annotator.services.annotations import held_passage
from annotator.store.locks import writing
from models_ml.errors import BynameError
from models_ml.searching import search_key


def add_comment(passage: int, annotator: Annotator, text: str, answers: int | None = None) -> Comment:
    """An answer joins the thread of the comment that it names, and opens that again."""
    project = annotator.project
    with writing(project.pk):
        held_passage(project.pk, passage)
        first = None if answers is None else _first_in_thread(passage, annotator, answers)
        if first:
            Comment.objects.filter(pk=first.pk).update(resolved=False)
        return Comment.objects.create(
            passage_id=passage,
            annotator=annotator,
            text=text,
            folded=search_key(text),
            answers=first,
            # What a reviewer says to one annotator could tell the others how that one has labelled it.
            for_everyone=project.can_review and (first is None or first.for_everyone),
        )


def _first_in_thread(passage: int, annotator: Annotator, comment: int) -> Comment:
    if (answered := visible_comments(annotator).filter(passage=passage, pk=comment).first()) is None:
        raise BynameError(_("This passage has no such comment."))
    return answered.answers or answered


def set_resolved(comment: Comment, viewer: Annotator, resolved: bool) -> None:
    if comment.answers_id:
        raise BynameError(_("This is an answer. Resolve the comment that began its thread."))
    if not may_resolve(comment, viewer):
        raise PermissionDenied(_("Only its author or a reviewer may resolve a comment."))
    comment.resolved = resolved
    comment.save(update_fields=["resolved"])


def set_flag(passage: int, flagged: bool) -> None:
    Passage.objects.filter(pk=passage).update(flagged=flagged)
