"""The one rule that gives a passage its gold revision, which is all that training and export read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annotator.models import Passage
from annotator.queries.review import with_content, work_of
from models_ml import records


@dataclass
class Verdict:
    """An annotator's last word on a passage. A draft is not one."""

    named: bool  # False for labels that were imported with no annotator's name
    status: str
    spans: Iterable[records.Span]


def choose_gold(verdicts: Sequence[Verdict]) -> int | None:
    """The index of the gold one: a sole or unanimous acceptance, where people outrank a nameless import."""
    accepted = [index for index, verdict in enumerate(verdicts) if verdict.status == records.ACCEPTED]
    accepted = [index for index in accepted if verdicts[index].named] or accepted
    opinions = {frozenset((span.range, span.label) for span in verdicts[index].spans) for index in accepted}
    return accepted[-1] if len(opinions) == 1 else None


def refresh_gold(passage: Passage) -> None:
    """Call it in the transaction that added a revision, with the passage locked."""
    decided = passage.revisions.exclude(status=records.DRAFT).order_by("pk")
    standing = passage.revisions.filter(pk__in=dict(decided.values_list("annotator", "pk")).values()).order_by("pk")
    revisions = list(standing.select_related("annotator").prefetch_related(*with_content()))
    index = choose_gold([Verdict(bool(one.annotator.name), one.status, work_of(one)[0]) for one in revisions])
    passage.revisions.filter(gold=True).update(gold=False)
    if index is not None:
        passage.revisions.filter(pk=revisions[index].pk).update(gold=True)
    passage.accepted = any(revision.status == records.ACCEPTED for revision in revisions)
    passage.save(update_fields=["accepted"])
