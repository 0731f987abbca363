"""Queues beside the main one. They hand out no leases, and the caller says what it already holds."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.models import Annotator, ChangeSet, Passage, Project, Revision
from annotator.models.projects import REVIEWER
from annotator.queries.access import require, visible_passages
from annotator.queries.mistakes import open_mistakes
from annotator.queries.review import passage_view, show_as_conflict
from annotator.queries.search import Search
from annotator.queries.unasked import unasked_by, unasked_in, where_unasked
from annotator.shapes import review
from annotator.shapes.requests import NextPassage
from annotator.store import passages
from annotator.store.passages import PassageState
from annotator.store.vocabulary import vocabulary_of
from models_ml.active.reasons import Reason
from models_ml.records import SKIPPED


def open_conflicts(project: Project) -> QuerySet[Passage]:
    """More annotators cannot end a conflict, so it is offered even while more are wanted."""
    return visible_passages().filter(project=project, conflict=True)


def lacking_labels(project: Project) -> QuerySet[Revision]:
    """Gold revisions from before a label was added, or a relation type or an attribute that could apply to them."""
    vocabulary = vocabulary_of(project)
    lacking = {keys for keys in set(vocabulary.sets.values()) if vocabulary.missing_from(keys)}
    condition = Q(reviewed_for__in=[pk for pk, keys in vocabulary.sets.items() if keys in lacking])
    unasked = where_unasked(vocabulary)
    return _gold(condition | unasked if unasked else condition)


def lacking_declaration(project: Project, declaration: int) -> QuerySet[Revision]:
    """Those of `lacking_labels` that are there for one relation type or attribute."""
    condition = where_unasked(vocabulary_of(project), declaration)
    return _gold(condition) if condition else Revision.objects.none()


def lacking_declarations(project: Project) -> dict[int, int]:
    """By the id of each relation type and attribute, the passages that wait to be reviewed for it."""
    vocabulary, counts = vocabulary_of(project), Counter[int]()
    if condition := where_unasked(vocabulary):
        rows = _gold(condition).values_list("passage", "reviewed_for", "passage__tally")
        lacking = cache(partial(unasked_by, vocabulary))
        waiting = {(passage, key) for passage, label_set, tally in rows for key in lacking(label_set, tally)}
        counts.update(int(key) for _, key in waiting)
    return dict(counts)


def reviewed_for_one(merge: ChangeSet) -> QuerySet[Revision]:
    """Gold revisions from before a merge that were reviewed for only one of its two labels."""
    if merge.undone or "sides" not in merge.details:
        return Revision.objects.none()
    one, other = merge.details["sides"]
    sets = [
        pk for pk, keys in vocabulary_of(merge.project).sets.items() if keys.isdisjoint(one) != keys.isdisjoint(other)
    ]
    last = merge.details["last_revision"]
    return _gold(Q(reviewed_for__in=sets)).filter(Q(pk__lte=last) | Q(act__lte=last))


def count_passages(revisions: QuerySet[Revision]) -> int:
    return revisions.values("passage").distinct().count()


def _gold(condition: Q) -> QuerySet[Revision]:
    return Revision.objects.filter(condition, gold=True, passage__document__change_set__complete=True)


def next_in_walk(viewer: Annotator, wanted: NextPassage) -> review.Passage | None:
    remaining = visible_passages().filter(project=viewer.project).exclude(pk__in=wanted.exclude).order_by("pk")
    return _WALKS[wanted.queue](viewer, wanted, remaining)


def _read(viewer: Annotator, pk: int | None) -> PassageState | None:
    return next(iter(passages.read(viewer.project_id, [pk], to_show=True)), None) if pk else None


def _first(viewer: Annotator, candidates: QuerySet[Passage]) -> PassageState | None:
    return _read(viewer, candidates.values_list("pk", flat=True).first())


def _view(viewer: Annotator, state: PassageState, reason: Reason) -> review.Passage:
    """In a queue that asks for a second look."""
    view = passage_view(state, viewer)
    view["reason"], view["unasked"] = str(reason), None
    return view


def _searched(viewer: Annotator, wanted: NextPassage, remaining: QuerySet[Passage]) -> review.Passage | None:
    found = (state.id for state, _ in Search(viewer, wanted.search).hits(wanted.after, 10))
    state = _read(viewer, next((pk for pk in found if pk not in wanted.exclude), None))
    return passage_view(state, viewer) if state else None


def _skipped(viewer: Annotator, wanted: NextPassage, remaining: QuerySet[Passage]) -> review.Passage | None:
    skips = Revision.objects.filter(annotator=viewer.pk, latest=True, status=SKIPPED)
    state = _first(viewer, remaining.filter(open=True, pk__in=skips.values("passage")))
    return passage_view(state, viewer) if state else None


def _conflicts(viewer: Annotator, wanted: NextPassage, remaining: QuerySet[Passage]) -> review.Passage | None:
    require(viewer.project, REVIEWER)
    for pk in remaining.filter(conflict=True).values_list("pk", flat=True)[:100]:
        if (state := _read(viewer, pk)) and state.standing.conflict:  # a large change may just have ended it
            view = _view(viewer, state, Reason("conflict"))
            if "opinions" not in view:
                show_as_conflict(view, state)
            return view
    return None


def _mistakes(viewer: Annotator, wanted: NextPassage, remaining: QuerySet[Passage]) -> review.Passage | None:
    mistakes = open_mistakes(require(viewer.project, REVIEWER))
    mistakes = mistakes.filter(Exists(remaining.filter(pk=OuterRef("revision__passage"))))
    mistake = mistakes.annotate(passage=F("revision__passage")).order_by("-score", "pk").first()
    if mistake is None or (state := _read(viewer, mistake.passage)) is None:
        return None
    view = _view(viewer, state, Reason(mistake.reason, mistake.reason_values))
    view["doubt"] = [mistake.start, mistake.end]
    return view


def _first_with(viewer: Annotator, remaining: QuerySet[Passage], revisions: QuerySet[Revision]) -> PassageState | None:
    """An annotator revisits only their own work."""
    own = revisions if viewer.project.can_review else revisions.filter(annotator=viewer.pk)
    return _first(viewer, remaining.filter(Exists(own.filter(passage=OuterRef("pk")))))


def _new_labels(viewer: Annotator, wanted: NextPassage, remaining: QuerySet[Passage]) -> review.Passage | None:
    project = viewer.project
    lacking = lacking_declaration(project, wanted.declaration) if wanted.declaration else lacking_labels(project)
    if (state := _first_with(viewer, remaining, lacking)) is None:
        return None
    coverage = (reviewed for piece in state.standing.gold() for reviewed in piece.content.coverage)
    new = dict.fromkeys(name for reviewed in coverage for name in state.vocabulary.missing_from(reviewed.labels))
    if unasked := unasked_in(state):
        return _view(viewer, state, Reason("unasked", {"names": ", ".join([*new, *unasked])}))
    return _view(viewer, state, Reason("new-label", {"labels": ", ".join(new)}))


def _merged(viewer: Annotator, wanted: NextPassage, remaining: QuerySet[Passage]) -> review.Passage | None:
    merge = viewer.project.change_sets.filter(pk=wanted.change, kind=ChangeSet.Kind.LABEL, complete=True).first()
    if merge is None or (state := _first_with(viewer, remaining, reviewed_for_one(merge))) is None:
        return None
    return _view(viewer, state, Reason("merged", {"label": state.vocabulary.past_names[str(merge.details["label"])]}))


_WALKS: dict[str, Callable[[Annotator, NextPassage, QuerySet[Passage]], review.Passage | None]] = {
    "search": _searched,
    "skipped": _skipped,
    "conflicts": _conflicts,
    "mistakes": _mistakes,
    "labels": _new_labels,
    "merged": _merged,
}
