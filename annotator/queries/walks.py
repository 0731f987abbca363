"""Queues beside the main one. They hand out no leases, and the caller says what it already holds."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotator.models import Annotator, Mistake, Passage, Project, Revision
from annotator.models.projects import REVIEWER
from annotator.queries.access import require, visible_passages
from annotator.queries.corpus import labels_missing
from annotator.queries.review import opinions_on, passage_view
from annotator.queries.search import Search
from models_ml.records import SKIPPED

WALKS = ("skipped", "search", "labels", "mistakes", "conflicts")


def open_mistakes(project: Project) -> QuerySet[Mistake]:
    return Mistake.objects.filter(revision__annotator__project=project, revision__gold=True)


def lacking_labels(project: Project) -> QuerySet[Revision]:
    """Gold revisions from before a label was added."""
    sets = [pk for pk, missing in labels_missing(project).items() if missing]
    return Revision.objects.filter(reviewed_for__in=sets, gold=True)


def next_in(
    walk: str, annotator: Annotator, exclude: Sequence[int], search: dict[str, Any], after: int
) -> dict[str, Any] | None:
    project = annotator.project
    passages = visible_passages().filter(project=project).exclude(pk__in=exclude).order_by("pk")
    more: dict[str, Any] = {}
    if walk in ("mistakes", "conflicts"):
        require(project, REVIEWER)
    if walk == "search":
        passage = next((one for one, _ in Search(annotator, **search).hits(after, 10) if one.pk not in exclude), None)
    elif walk == "skipped":
        skipped = annotator.revisions.filter(latest=True, status=SKIPPED)
        passage = passages.filter(open=True, pk__in=skipped.values("passage")).first()
    elif walk == "conflicts":
        passage = passages.filter(conflict=True, open=False).first()
        more = {"reason": "The annotators disagree", "opinions": passage and opinions_on(passage)}
    elif walk == "mistakes":
        passage, more = _likeliest_mistake(project, passages)
    else:
        lacking = lacking_labels(project) if project.can_review else lacking_labels(project).filter(annotator=annotator)
        passage = passages.filter(Exists(lacking.filter(passage=OuterRef("pk")))).first()
        if passage:
            new = labels_missing(project)[passage.revisions.get(gold=True).reviewed_for_id]
            more = {"reason": f"Accepted before there was a label {', '.join(new)}"}
    return passage_view(passage, annotator) | more if passage else None


def _likeliest_mistake(project: Project, passages: QuerySet[Passage]) -> tuple[Passage | None, dict[str, Any]]:
    mistakes = open_mistakes(project).filter(Exists(passages.filter(pk=OuterRef("revision__passage"))))
    if found := mistakes.select_related("revision__passage").order_by("-score", "pk").first():
        return found.revision.passage, {"reason": found.reason, "doubt": [found.start, found.end]}
    return None, {}
