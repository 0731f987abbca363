"""Joining and splitting passages. Everyone's work is carried over as new revisions; the old ones stay as history."""

from collections import defaultdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Max
from django.db.models.functions import Substr

from annotator.errors import Conflict
from annotator.models import ChangeSet, Document, Passage, Project, Revision, Span, Suggestion
from annotator.queries.review import Content, current_work
from annotator.queries.search import folded
from annotator.services.documents import suggested_spans
from annotator.services.projects import label_ids, label_set_of
from annotator.services.revisions import New, add_revisions, locked
from models_ml.errors import BynameError
from models_ml.records import ACCEPTED, DRAFT, Range, contains
from models_ml.text import on_token_borders, trim

LONGEST_PASSAGE = 20_000  # characters


def _set_range(passage: Passage, part: Range, text: str, tokens: list[list[int]] | None) -> None:
    passage.start, passage.end = part
    passage.text, passage.folded, passage.tokens = text, folded(text), tokens
    passage.save()


def _retire(*passages: Passage) -> None:
    """What was said of a passage's old extent does not stand for its new one."""
    Span.objects.filter(revision__passage__in=passages, gold=True).update(gold=False)
    Revision.objects.filter(passage__in=passages).update(standing=False, gold=False)


def _count(passage: Passage, more: int) -> None:
    ChangeSet.objects.filter(documents=passage.document_id).update(passage_count=F("passage_count") + more)


@transaction.atomic
def join_passages(*, passage: Passage, user: User, side: str = "after") -> Passage:
    """Someone who had accepted only one of the two is left with a draft of the whole."""
    project, others = passage.project, Passage.objects.filter(document=passage.document_id)
    nearest = others.filter(start__gt=passage.start).order_by("start")
    neighbour = (nearest if side == "after" else others.filter(start__lt=passage.start).order_by("-start")).first()
    if neighbour is None:
        raise BynameError(f"No passage comes {side} this one.")
    if len(both := sorted(locked([passage.pk, neighbour.pk]), key=lambda one: one.start)) < 2:
        raise Conflict("This passage was joined or split since you opened it.")
    first, second = both
    if second.end - first.start > LONGEST_PASSAGE:
        raise BynameError(f"A passage may have at most {LONGEST_PASSAGE:,} characters.")
    work, labels = current_work([first.pk, second.pk]), label_ids(project)
    new = _joined_work(project, first, [work[first.pk], work[second.pk]])
    _retire(first, second)
    for annotator in set(second.revisions.values_list("annotator", flat=True)):
        own = first.revisions.filter(annotator=annotator)
        shift = own.aggregate(last=Max("number", default=0))["last"]
        own.update(latest=False)
        second.revisions.filter(annotator=annotator).update(passage=first, number=F("number") + shift)
    second.leases.filter(annotator__in=first.leases.values("annotator")).delete()
    for related in (second.found_pairs, second.suggestions, second.comments, second.leases):
        related.update(passage=first)
    text = Document.objects.filter(pk=first.document_id).values_list(
        Substr("text", first.start + 1, second.end - first.start)
    )
    first.held_out, first.flagged = first.held_out or second.held_out, first.flagged or second.flagged
    first.priority, first.wanted = max(first.priority, second.priority), max(first.wanted, second.wanted)
    _set_range(first, (first.start, second.end), text.get()[0], first.tokens and first.tokens + (second.tokens or []))
    second.delete()
    _count(first, -1)
    add_revisions(project, [first], new, labels, user.pk)
    # Whoever takes the passage next should not have to find again what was gold in one half.
    gold = [span for own in work.values() for content in own if content.revision.gold for span in content.spans]
    if gold and first.wanted == 1 and not any(one.status == ACCEPTED for one in new):
        first.suggestions.create(source=Suggestion.Source.PROPAGATION, spans=suggested_spans(gold, labels))
    return _fresh(first, project)


def _joined_work(project: Project, passage: Passage, halves: list[list[Content]]) -> list[New]:
    layers: dict[tuple[int, bool], list[list[Content]]] = defaultdict(lambda: [[], []])
    for side, own in enumerate(halves):
        for content in own:
            layers[content.revision.annotator_id, content.revision.final][side].append(content)
    golds = [[content for content in own if content.revision.gold] for own in halves]
    new = []
    for (_, final), sides in sorted(layers.items(), key=lambda item: item[0][1]):
        # An adjudication of one half, with the gold of the other, settles the whole.
        sides = [own or gold for own, gold in zip(sides, golds, strict=True)] if final else sides
        accepted = [content for own in sides for content in own if content.revision.status == ACCEPTED]
        latest = [own[-1] for own in sides if own]
        if len(accepted) == 2:
            new.append(_merged(project, passage, accepted, status=ACCEPTED, final=final))
        if len(accepted) < 2 or latest != accepted:
            new.append(_merged(project, passage, latest, status=DRAFT, final=False))
    return new


def _merged(project: Project, passage: Passage, parts: list[Content], **changes: Any) -> New:
    known = [part.definitions for part in parts if part.definitions is not None]
    seen = set.intersection(*(set(part.revision.reviewed_for.label_ids) for part in parts))
    return New.like(
        max(parts, key=lambda part: part.revision.final),
        passage,
        spans=[span for part in parts for span in part.spans],
        # A draft that says nothing of pairs leaves the rules' finds in the half that nobody has seen.
        definitions=[one for own in known for one in own] if len(known) == 2 or any(known) else None,
        label_set=label_set_of(project, seen),
        **changes,
    )


@transaction.atomic
def split_passage(*, passage: Passage, user: User, at: int) -> tuple[Passage, Passage]:
    project = passage.project
    first = next(iter(locked([passage.pk])), None)
    if first is None or not first.start < at < first.end:
        raise BynameError("The place to split is not inside the passage.")
    text, start, tokens = first.text, first.start, first.tokens
    work = current_work([first.pk])[first.pk]
    marked = [span.range for content in work for span in content.spans]
    marked += [pair.abbreviation for content in work for pair in content.pairs or []]
    if any(low < at < high for low, high in [*marked, *(tokens or [])]) or not on_token_borders(text, at - start):
        raise BynameError("That would cut a word, or someone's span, in two.")
    parts = []
    for low, high in (0, at - start), (at - start, len(text)):
        inside = [edge - start for part in marked if contains((start + low, start + high), part) for edge in part]
        if (trimmed := trim(text, low, high))[0] == trimmed[1]:
            raise BynameError("There would be no text on one side.")
        parts.append((start + min([trimmed[0], *inside]), start + max([trimmed[1], *inside])))
    second = Passage.objects.get(pk=first.pk)
    second.pk, second._state.adding = None, True
    _retire(first)
    for one, part in zip((first, second), parts, strict=True):
        own = tokens and [token for token in tokens if contains(part, (token[0], token[1]))]
        _set_range(one, part, text[part[0] - start : part[1] - start], own)
    first.found_pairs.filter(short_start__gte=at).update(passage=second)
    for suggestion in first.suggestions.all():
        spans, pairs = suggestion.spans, suggestion.pairs
        for one in (first, second):
            suggestion.spans = [span for span in spans if contains(one.range, (span["start"], span["end"]))]
            suggestion.pairs, suggestion.passage = [pair for pair in pairs if contains(one.range, pair[1])], one
            suggestion.save()
            suggestion.pk, suggestion._state.adding = None, True
    _count(first, 1)
    new = [_share(content, one) for one in (first, second) for content in work]
    add_revisions(project, [first, second], new, label_ids(project), user.pk)
    return _fresh(first, project), _fresh(second, project)


def _share(content: Content, passage: Passage) -> New:
    definitions = content.definitions and [
        one for one in content.definitions if one.pair and contains(passage.range, one.pair.abbreviation)
    ]
    spans = [span for span in content.spans if contains(passage.range, span.range)]
    return New.like(content, passage, spans=spans, definitions=definitions)


def _fresh(passage: Passage, project: Project) -> Passage:
    passage.refresh_from_db()
    passage.project = project
    return passage
