"""Joining and splitting passages. Every opinion, ruling and verdict is carried across as it was."""

from collections.abc import Sequence

from django.db.models import F, Max

from annotator.models import (
    ChangeSet,
    Comment,
    FoundPair,
    JoinedPassage,
    Lease,
    Pair,
    Passage,
    Project,
    Revision,
    Verdict,
)
from annotator.store import ledger, passages, suggestions
from annotator.store.derived import PassageFlags
from annotator.store.ledger import Provenance
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion
from models_ml.records import Range, contains
from models_ml.searching import search_key


def join(project: Project, first: PassageState, second: PassageState, author: int | None) -> None:
    """The first takes in the second, with its whole history. Each revision goes on covering its own half."""
    ledger.discard_hidden([first, second])
    _move_revisions(second.id, first.id)
    Lease.objects.filter(
        passage=second.id, annotator__in=Lease.objects.filter(passage=first.id).values("annotator")
    ).delete()
    for model in (FoundPair, Pair, Comment, Lease, Verdict):
        model._default_manager.filter(passage=second.id).update(passage=first.id)
    suggestions.move(second.id, first.id)
    JoinedPassage.objects.filter(into=second.id).update(into=first.id)
    JoinedPassage.objects.create(id=second.id, into_id=first.id)

    whole, gone = Passage.objects.get(pk=first.id), Passage.objects.get(pk=second.id)
    whole.held_out, whole.flagged = whole.held_out or gone.held_out, whole.flagged or gone.flagged
    whole.priority, whole.scored = max(whole.priority, gone.priority), min(whole.scored, gone.scored)
    if gone.wanted > whole.wanted:
        whole.wanted, whole.draw = gone.wanted, gone.draw
    whole.marks = _both_marks(whole.marks, gone.marks)
    part = first.range[0], second.range[1]
    tokens = first.tokens and second.tokens and first.tokens + second.tokens
    gone.delete()
    _reshape(whole, part, passages.text_at(first.document, part), tokens or None)
    _count(first.document, -1)

    # A copy of each person's newest revision changes nothing but its number, so that a save of one half is stale.
    (state,) = passages.read(project.pk, [first.id], to_write=True)
    newest = {opinion.annotator: opinion for opinion in state.standing.latest()}
    ledger.append(project, [(state, _carried(list(newest.values()), part))], Provenance(author))


def _both_marks(one: str, other: str) -> str:
    every = sorted({*one.split(), *other.split()})
    return f" {' '.join(every)} " if every else ""


def _move_revisions(source: int, target: int) -> None:
    there = Revision.objects.filter(passage=target).values_list("annotator").annotate(Max("number"))
    shifts, moving = dict(there), Revision.objects.filter(passage=source)
    for annotator in set(moving.values_list("annotator", flat=True)):
        moving.filter(annotator=annotator).update(passage=target, number=F("number") + shifts.get(annotator, 0))


def split(project: Project, state: PassageState, parts: tuple[Range, Range], author: int | None) -> tuple[int, int]:
    """The first half keeps the passage's id and history, and each gets a copy of its share of the current work."""
    ledger.discard_hidden([state])
    first, second = Passage.objects.get(pk=state.id), Passage.objects.get(pk=state.id)
    second.pk, second._state.adding = None, True
    for name, value in PassageFlags()._asdict().items():
        setattr(second, name, value)
    for half, part in zip((first, second), parts, strict=True):
        tokens = state.tokens and [token for token in state.tokens if contains(part, (token[0], token[1]))]
        _reshape(half, part, state.text_at(part), tokens)
    for model in (FoundPair, Pair):
        model._default_manager.filter(passage=first, short_start__gte=parts[1][0]).update(passage=second)
    Verdict.objects.filter(passage=first, start__gte=parts[1][0]).update(passage=second)
    suggestions.divide(first.pk, {first.pk: parts[0], second.pk: parts[1]})
    _count(state.document, 1)

    halves = passages.read(project.pk, [first.pk, second.pk], to_write=True)
    current = state.standing.current()
    ledger.append(project, [(half, _carried(current, half.range)) for half in halves], Provenance(author))
    return first.pk, second.pk


def _carried(opinions: Sequence[Opinion], part: Range) -> list[Opinion]:
    copies = (opinion.carried(opinion.content.clip(part)) for opinion in opinions)
    return [copy for copy in copies if copy.content.coverage]


def _reshape(passage: Passage, part: Range, text: str, tokens: list[list[int]] | None) -> None:
    passage.start, passage.end = part
    passage.text, passage.folded, passage.tokens = text, search_key(text), tokens
    passage.save()


def _count(document: int, more: int) -> None:
    ChangeSet.objects.filter(documents=document).update(passage_count=F("passage_count") + more)
