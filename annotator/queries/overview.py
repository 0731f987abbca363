"""Where a project stands."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Q
from django.utils import timezone

from annotator.models import Label, Project, Span, Worker
from annotator.queries.access import visible_documents, visible_passages


@dataclass
class Totals:
    documents: int
    passages: int
    accepted: int

    @property
    def left(self) -> int:
        return self.passages - self.accepted


def totals(project: Project) -> Totals:
    counts = visible_passages().filter(project=project).aggregate(all=Count("pk"), done=Count("pk", Q(accepted=True)))
    return Totals(visible_documents(project).count(), counts["all"], counts["done"])


def label_counts(project: Project) -> list[tuple[Label, int]]:
    """Each label with its number of gold spans."""
    spans = Span.objects.filter(
        label__project=project, revision__gold=True, revision__passage__document__change_set__complete=True
    )
    counts = dict(spans.order_by().values_list("label").annotate(Count("pk")))
    return [(label, counts.get(label.pk, 0)) for label in project.labels.all()]


def served_queues() -> set[str]:
    recently = timezone.now() - timedelta(seconds=max(30, 6 * settings.SWEEP_SECONDS))
    return set(Worker.objects.filter(seen__gte=recently).values_list("queue", flat=True))
