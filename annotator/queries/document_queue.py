"""Across a project: the documents whose relations wait for review or are in conflict, and what people said of them."""

from collections.abc import Collection, Iterator, Mapping
from functools import reduce
from operator import or_

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan

from annotator.models import Document, Passage, Project
from annotator.models.document_relations import DocumentConflict
from annotator.store import document_revisions
from annotator.store.document_settling import DocumentStanding
from models_ml.records import ACCEPTED

_PAGE = 500  # documents


def waiting_for_review(documents: QuerySet[Document], project: Project, types: Collection[str]) -> QuerySet[Document]:
    """Those that want an opinion on one of these types, and do not have that of whoever is asking."""
    accepted = document_revisions.visible_in(project.pk).filter(status=ACCEPTED).order_by()
    # Types that were always reviewed together need only one test between them.
    lists = {text: text.split() for text in accepted.values_list("reviewed_for", flat=True).distinct()}
    groups = {frozenset(text for text, keys in lists.items() if key in keys) for key in types}
    viewer = project.viewer.pk if project.viewer else 0
    wanted = Subquery(Passage.objects.filter(document=OuterRef("pk")).order_by("start").values("wanted")[:1])

    def is_open(group: frozenset[str]) -> Q:
        words = accepted.filter(document=OuterRef("pk"), reviewed_for__in=sorted(group))
        closing = words.filter(Q(final=True) | Q(annotator__name="") | Q(annotator=viewer))
        people = words.values("document").annotate(count=Count("annotator", distinct=True)).values("count")
        return Q(~Exists(closing), LessThan(Coalesce(Subquery(people), 0), wanted))

    if not groups:
        return documents.none()
    if frozenset() not in groups:
        documents = documents.filter(reduce(or_, map(is_open, groups)))
    return documents


def in_conflict(documents: QuerySet[Document], types: Collection[str]) -> QuerySet[Document]:
    return documents.filter(Exists(DocumentConflict.objects.filter(document=OuterRef("pk"), type_key__in=types)))


def _standings(documents: Collection[int]) -> Iterator[tuple[int, DocumentStanding]]:
    ordered = sorted(documents)
    for first in range(0, len(ordered), _PAGE):
        yield from document_revisions.read(ordered[first : first + _PAGE]).items()


def opinions_for_agreement(project: Project) -> Iterator[tuple[int, str, Mapping[str, frozenset[object]]]]:
    """Each document and type's key that several people have accepted, with the relations that each of them gave."""
    named = document_revisions.visible_in(project.pk).filter(status=ACCEPTED, final=False).exclude(annotator__name="")
    shared = named.values("document").annotate(people=Count("annotator", distinct=True)).filter(people__gt=1)
    for document, standing in _standings(list(shared.values_list("document", flat=True))):
        for key, own in standing.types.items():
            if len(own.accepted) > 1:
                yield document, key, {word.opinion.name: word.claims for word in own.people}


def whose_work_has(project: Project, key: str, after: int = 0) -> str | None:
    """The name on some current work with a relation of this type, which is empty for what was imported with none.

    Only revisions `after` the one with that id count.
    """
    with_type = document_revisions.with_type(document_revisions.visible_in(project.pk).filter(pk__gt=after), key)
    for _, standing in _standings(set(with_type.values_list("document", flat=True))):
        own = standing.of(key)
        for word in (*own.latest.values(), *own.people, own.ruling, own.imported, own.partial):
            if word and word.links and word.opinion.id > after:
                return word.opinion.name
    return None
