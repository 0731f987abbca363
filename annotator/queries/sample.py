"""Which passages a round of scoring takes."""

import math
from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet

from annotator.models import Document, Lease, Passage, Project, Revision
from annotator.models.suggesters import Edition
from annotator.queries.access import visible_passages
from annotator.queries.corpus import with_accepted_work
from annotator.queries.document_queue import waiting_for_review
from annotator.queries.walks import lacking_labels
from annotator.store.tallies import begun_passages
from models_ml.active.rounds import choose_sample

EXTRA = 500  # of each kind that is served without being ranked
SCORED = 2000  # accepted held-out passages, the newest, on which the scoreboard is counted
AHEAD = 40  # passages at the head of the queue that a costly suggester reads


def sample_of(project: Project, size: int) -> list[int]:
    """A bounded, rotating sample of the pool, and whatever else people are about to see."""
    waiting = visible_passages().filter(project=project, accepted=False)
    pool = waiting.filter(held_out=False).values_list("pk", flat=True)
    head = pool.filter(open=True).order_by("-priority", "id")[:size]
    # By chance, nothing that the model finds would bring a passage forward.
    ids = list(head) if project.goes_by_chance else choose_sample(size, head, pool.order_by("scored", "lot")[:size])
    ids += Lease.objects.filter(annotator__project=project, passage__accepted=False).values_list("passage", flat=True)
    project.refresh_from_db(fields=["labels_stamp"])  # a training takes long enough for a label to be added
    ids += lacking_labels(project).order_by("passage").values_list("passage", flat=True)[:EXTRA]
    if not project.blind_holdout:
        ids += waiting.filter(open=True, held_out=True).order_by("-priority", "id").values_list("pk", flat=True)[:EXTRA]
    if project.order == Project.Order.DOCUMENTS:
        for document in project.annotators.exclude(document=None).values_list("document", flat=True):
            rest = Passage.objects.filter(document=document, accepted=False).order_by("start")
            ids += rest.values_list("pk", flat=True)[:EXTRA]
    return sorted(set(ids))


def awaiting_relations(project: Project, types: Collection[str]) -> QuerySet[Document]:
    """The documents with accepted work that are yet to be reviewed for one of these types, which are keys."""
    return waiting_for_review(with_accepted_work(project), project, list(types)) if types else Document.objects.none()


def documents_to_relate(project: Project, types: Collection[str]) -> set[int]:
    """The first of those, with which the list of documents begins, and those that people have just worked on."""
    waiting = awaiting_relations(project, types)
    worked_on = Revision.objects.filter(passage__document__in=waiting).order_by("-pk")
    first = waiting.order_by("pk").values_list("pk", flat=True)[:EXTRA]
    return {*first, *worked_on.values_list("passage__document", flat=True)[:EXTRA]}


def about_to_be_seen(project: Project, ahead: int = AHEAD) -> list[int]:
    """Passages that people hold or are about to get, and on which suggestions will show."""
    leases = Lease.objects.filter(annotator__project=project, passage__open=True).order_by("pk")
    if project.blind_holdout:
        leases = leases.filter(passage__held_out=False)
    waiting = visible_passages().filter(project=project, open=True).order_by("-priority", "id")
    ids = [
        *leases.values_list("passage", flat=True),
        *waiting.filter(held_out=False).values_list("pk", flat=True)[:ahead],
    ]
    if not project.blind_holdout:
        ids += waiting.filter(held_out=True).values_list("pk", flat=True)[: math.ceil(ahead * project.holdout)]
    return list(dict.fromkeys(ids))


def newest_held_out(project: Project, most: int = SCORED) -> list[int]:
    """Of those that are accepted."""
    accepted = begun_passages(project).filter(held_out=True, accepted=True)
    return list(accepted.order_by("-pk").values_list("pk", flat=True)[:most])


def unread_by(edition: Edition, most: int) -> list[int]:
    """For an edition that marks what it has read: accepted held-out passages, then the queue's, then the rest."""
    is_read = Exists(edition.suggestions.filter(passage=OuterRef("pk")))
    unread = visible_passages().filter(~is_read, project=edition.project_id).values_list("pk", flat=True)
    ids: dict[int, None] = {}
    for some in (
        unread.filter(held_out=True, opinions__gt=0).order_by("-pk"),
        unread.filter(open=True, held_out=False).order_by("-priority", "id"),
        unread.order_by("pk"),
    ):
        if len(ids) < most:
            ids |= dict.fromkeys(some[:most])
    return list(ids)[:most]
