"""Which documents are whole: all their text has gold spans for every label, so an export marks nothing as unknown.

A passage with one acceptance is gold, even while it wants more. Relations and attributes have their own queues.
"""

from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotator.models import Document, Passage, Project, Revision
from annotator.models.corpus import NOT_ALL_GOLD
from annotator.shapes.team import Wholeness
from annotator.store.tallies import hidden_imports, shown_passages
from annotator.store.vocabulary import vocabulary_of

NEARLY = 3  # passages that a document may lack, and be nearly whole
_ALL = 2**31  # rows, as a limit that cuts nothing
_FEW = 20_000  # gold revisions, whose documents are quick to look at one by one


class Begun(NamedTuple):
    """A document with accepted work, and with passages that nobody has accepted. The nearest to whole sort first."""

    lacking: int  # passages, with those that are in conflict
    document: int
    unaccepted: int


def is_whole(project: Project) -> Q:
    """A condition on the project's documents."""
    condition = _is_all_gold(project)
    if sets := _sets_lacking_a_label(project):
        # The `+ 0` keeps SQLite from going through all of a set's revisions for each passage.
        older = Revision.objects.filter(passage=OuterRef("pk"), gold=True).alias(label_set=F("reviewed_for") + 0)
        with_older = Passage.objects.filter(Exists(older.filter(label_set__in=sets)), document=OuterRef("pk"))
        condition &= ~Q(Exists(with_older))
    return condition


def _is_all_gold(project: Project, document: str = "pk") -> Q:
    """`document` names the column with its id, in the query that this is a condition of."""
    return ~Q(Exists(Passage.objects.filter(NOT_ALL_GOLD, project=project, document=OuterRef(document))))


def count_whole(project: Project, documents: int) -> int:
    """`documents` is how many it has."""
    not_all_gold = shown_passages(project).filter(NOT_ALL_GOLD)
    return _less_those_lacking_a_label(project, documents - _count_documents(not_all_gold))


def wholeness(project: Project, documents: int) -> Wholeness:
    passages = shown_passages(project)
    all_gold = documents - _count_documents(passages.filter(NOT_ALL_GOLD))
    begun = _begun_among(passages)
    whole = _less_those_lacking_a_label(project, all_gold)
    return Wholeness(
        whole=whole,
        awaiting_opinions=_count_awaiting_opinions(project),
        lacking_labels=max(0, all_gold - whole),
        begun=len(begun),
        nearly_whole=sum(document.lacking <= NEARLY for document in begun),
        passages_to_finish=sum(document.unaccepted for document in begun),
    )


def begun_documents(project: Project) -> list[Begun]:
    return _begun_among(shown_passages(project))


def _begun_among(passages: QuerySet[Passage]) -> list[Begun]:
    with_work, lacking = passages.filter(opinions__gt=0), passages.filter(NOT_ALL_GOLD)
    # In order, SQLite merges the two indexes, which is four times as quick. Only a limit keeps a subquery's order.
    both = with_work.values("document").intersection(lacking.values("document")).order_by("document")[:_ALL]
    by_document = lacking.filter(document__in=both).values_list("document")
    counts = by_document.annotate(lacking=Count("*"), unaccepted=Count("document", Q(accepted=False)))
    return sorted(Begun(lacking, document, unaccepted) for document, lacking, unaccepted in counts if unaccepted)


def _count_documents(passages: QuerySet[Passage]) -> int:
    return passages.values("document").distinct().count()


def _count_awaiting_opinions(project: Project) -> int:
    if project.annotators_per_passage == 1:
        return 0
    wanting_more = Passage.objects.filter(project=project, opinions__gt=0, accepted=True, open=True)
    return _whole_among(project, wanting_more.values("document"))


def _whole_among(project: Project, ids: QuerySet[Passage, Any] | QuerySet[Revision, Any]) -> int:
    documents = Document.objects.filter(pk__in=ids, change_set__complete=True)
    return documents.filter(is_whole(project)).count()


def _sets_lacking_a_label(project: Project) -> list[int]:
    vocabulary = vocabulary_of(project)
    lacking = {keys for keys in set(vocabulary.sets.values()) if vocabulary.missing_from(keys)}
    return [pk for pk, keys in vocabulary.sets.items() if keys in lacking]


def _less_those_lacking_a_label(project: Project, all_gold: int) -> int:
    """Of so many documents that are gold throughout, those that were reviewed for all of today's labels."""
    if not (sets := _sets_lacking_a_label(project)):
        return max(0, all_gold)  # an import may have shown between two counts
    gold = Revision.objects.filter(gold=True)
    newer = gold.filter(reviewed_for__in=vocabulary_of(project).sets.keys() - set(sets))
    if newer[:_FEW].count() < _FEW:  # as after a label was added to a large corpus
        return _whole_among(project, newer.values("passage__document"))
    older = gold.filter(reviewed_for__in=sets).annotate(document=F("passage__document"))
    if hidden := hidden_imports(project):
        older = older.exclude(passage__document__change_set__in=hidden)
    return max(0, all_gold - older.filter(_is_all_gold(project, "document")).values("document").distinct().count())
