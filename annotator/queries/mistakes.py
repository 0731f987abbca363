"""Likely mistakes: those that wait for a reviewer, and what reviewers have already decided."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from annotator.models import Mistake, Project, Revision
from annotator.models.projects import ANNOTATOR
from annotator.store.packing import unpack
from annotator.store.vocabulary import Vocabulary, vocabulary_now
from models_ml.content import Content
from models_ml.records import ACCEPTED, Range, overlaps

Claim = tuple[Range, int]  # a span, with its label's id


class Decision(NamedTuple):
    """What a reviewer accepted where a search had a doubt."""

    ranges: list[Range]  # all that they read, if they changed nothing; otherwise only the doubted words
    claims: set[Claim]

    def settles(self, doubt: Range, gold: Collection[Claim]) -> bool:
        """Whether it is about these words, and they are still labelled as the reviewer left them."""
        differing = self.claims.symmetric_difference(gold)
        is_about_it = any(overlaps(doubt, part) for part in self.ranges)
        return is_about_it and not any(overlaps(doubt, part) for part, _ in differing)


def open_mistakes(project: Project) -> QuerySet[Mistake]:
    """Held-out passages may have been searched before they were blind."""
    gold = Revision.objects.filter(annotator__project=project, gold=True, passage__document__change_set__complete=True)
    if project.blind_holdout:
        gold = gold.filter(passage__held_out=False)
    # With a join, SQLite would begin with all of the project's revisions, and not with the few mistakes.
    return Mistake.objects.filter(Exists(gold.filter(pk=OuterRef("revision"))))


def _mistakes(project: Project) -> QuerySet[Mistake]:
    return Mistake.objects.filter(revision__annotator__project=project)


def decisions(project: Project) -> dict[int, list[Decision]]:
    """By document. Only a reviewer is shown a doubt, so one that anything else ended has had no answer."""
    annotators = set(project.memberships.filter(role=ANNOTATOR).values_list("user", flat=True))
    ended = _mistakes(project).filter(revision__gold=False).select_related("revision")
    rows = list(ended.annotate(successor=_successor(), document=F("revision__passage__document")))
    successors = Revision.objects.in_bulk([mistake.successor for mistake in rows if mistake.successor])
    vocabulary, by_document = vocabulary_now(project.pk), defaultdict(list)
    for mistake in rows:
        answer = successors.get(mistake.successor)
        if answer and answer.copy_of is None and (answer.final or answer.author_id not in annotators):
            before, after = unpack(mistake.revision.content), unpack(answer.content)
            claims = _claims(after, vocabulary)
            is_unchanged = claims == _claims(before, vocabulary)
            ranges = list(after.ranges) if is_unchanged else [(mistake.start, mistake.end)]
            by_document[mistake.document].append(Decision(ranges, claims))
    return dict(by_document)


def _successor() -> Subquery:
    """The revision that took the place of a doubted one: a copy of it, or the next acceptance of at least its rank."""
    doubted = OuterRef("revision")
    later = Revision.objects.filter(passage=OuterRef("revision__passage"), pk__gt=doubted, status=ACCEPTED)
    overtakes = Q(copy_of=None) & (Q(final=True) | Q(final=OuterRef("revision__final")))
    return Subquery(later.filter(Q(copy_of=doubted) | overtakes).order_by("pk").values("pk")[:1])


def _claims(content: Content, vocabulary: Vocabulary) -> set[Claim]:
    return {(span.range, int(vocabulary.keys[span.label or ""])) for span in content.named_spans(vocabulary.names)}
