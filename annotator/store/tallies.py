"""How many gold spans each label has."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotator.models import ChangeSet, Document, Passage, Project
from annotator.store.derived import counts_in

WHILE_LAGGING = "gold_spans"  # in the details of a change that shows before the passages' tallies have caught up


def begun_passages(project: Project) -> QuerySet[Passage]:
    """Those with any accepted work, less the ones of imports that do not show."""
    return shown_passages(project).filter(opinions__gt=0)


def shown_passages(project: Project) -> QuerySet[Passage]:
    """There seldom is an import that does not show, and then an index alone can answer a count."""
    passages = Passage.objects.filter(project=project)
    hidden = hidden_imports(project)
    return passages.exclude(document__change_set__in=hidden) if hidden else passages


def hidden_imports(project: Project) -> list[int]:
    """Those that still have documents. One that was undone soon has none."""
    has_documents = Exists(Document.objects.filter(change_set=OuterRef("pk")))
    imports = project.change_sets.filter(has_documents, kind=ChangeSet.Kind.IMPORT, complete=False)
    return list(imports.values_list("pk", flat=True))


def gold_spans(project: Project) -> Counter[str]:
    """By the labels' keys, as they are stored."""
    counts: Counter[str] = Counter()
    for tally, passages in begun_passages(project).values_list("tally").annotate(count=Count("*")):
        counts.update({label: count * passages for label, count in counts_in(tally).items()})
    return counts


def shown_gold_spans(project: Project) -> Counter[str]:
    """The same, even while a change is catching up: it is counted whole or not at all."""

    def promised() -> dict[str, int] | None:
        lagging = project.change_sets.filter(heartbeat__isnull=False, lagging=True)
        return next((details.get(WHILE_LAGGING) for details in lagging.values_list("details", flat=True)), None)

    if (counts := promised()) is None:
        counted = gold_spans(project)
        if (counts := promised()) is None:  # none began to show during the count, either
            return counted
    return Counter(counts)
