"""Which passage comes next."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotator.models import Annotator, Lease, Passage, Revision
from annotator.queries.access import visible_passages
from annotator.services.projects import lock
from models_ml.records import SKIPPED

# A scored passage's priority is its uncertainty, from 0 to 1. The unscored come after, pairs first.
DEFINES_A_PAIR, MENTIONS_A_PAIR, PLAIN = -1.0, -2.0, -3.0


@transaction.atomic
def lease_next(
    *, annotator: Annotator, exclude: Sequence[int] = (), skipped: bool = False, fresh: bool = False
) -> Passage | None:
    """The annotator's oldest open lease, else a new one.

    With `fresh`, they first give back the leases that are not in `exclude`, so that the present ranking decides.
    With `skipped`, it is a passage that they skipped.
    """
    lock(annotator.project)
    if fresh:
        annotator.leases.exclude(passage__in=exclude).delete()
    waiting = visible_passages().filter(project=annotator.project_id, accepted=False).exclude(pk__in=exclude)
    passed_over = Revision.objects.filter(passage=OuterRef("pk"), annotator=annotator, latest=True, status=SKIPPED)
    if skipped:
        revisions = annotator.revisions.filter(latest=True, status=SKIPPED, passage__accepted=False)
        oldest = revisions.exclude(passage__in=exclude).select_related("passage").order_by("pk").first()
        return oldest.passage if oldest else None
    leases = annotator.leases.filter(passage__accepted=False).exclude(passage__in=exclude)
    if lease := leases.select_related("passage").order_by("pk").first():
        return lease.passage
    passage = waiting.filter(~Exists(passed_over), lease=None).order_by("-priority", "id").first()
    if passage:
        Lease.objects.create(passage=passage, annotator=annotator)
    return passage
