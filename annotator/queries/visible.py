"""Whose work on a passage someone may see, and whether theirs is wanted there."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from annotator.models import Annotator
from annotator.shapes.records import SpanJson, relation_json
from annotator.shapes.review import Passage, RevisionJson, Unasked
from annotator.store.passages import PassageState
from annotator.store.queue import Claim
from annotator.store.settling import Opinion, Piece, Stretch
from annotator.store.vocabulary import Vocabulary
from models_ml.content import Content
from models_ml.moves import followed
from models_ml.records import ACCEPTED, SKIPPED, Range, Span, overlaps
from models_ml.relations import attached, end_labels, renamed


def visible_work(state: PassageState, viewer: Annotator) -> list[Piece]:
    """An annotator sees their own and what was imported. A reviewer sees the gold too, where no more is wanted."""

    def choose(stretch: Stretch) -> Opinion | None:
        own, gold = stretch.latest.get(viewer.pk), stretch.gold
        if own and own.status == SKIPPED and not own.content.spans:  # a bare skip says nothing about the spans
            own = None
        is_closed = stretch.settled or len(stretch.people) >= state.wanted
        if gold and viewer.project.can_review and is_closed and not (own and own.act > gold.act):
            return gold
        return own or (gold if gold and not gold.name else None)

    return state.standing.pieces(choose)


def handed_over(state: PassageState, work: Sequence[Piece]) -> list[Piece]:
    """What a colleague accepted in the other half of a joined passage, if no second opinion is wanted there.

    It is offered to whoever takes the whole, who would otherwise put it into conflict unseen. A ruling needs no
    such care, and is kept from annotators.
    """
    if state.wanted > 1 or len(state.standing.stretches) == 1:
        return []
    seen = [part for piece in work for part in piece.content.ranges]
    return state.standing.pieces(
        lambda stretch: None if stretch.ruling or reaches(stretch.range, seen) else stretch.gold
    )


def reaches(place: Range, ranges: Iterable[Range]) -> bool:
    return any(overlaps(place, part) for part in ranges)


def _has_accepted(state: PassageState, viewer: Annotator) -> bool:
    return any(word.annotator == viewer.pk for stretch in state.standing.stretches for word in stretch.people)


def others_have_accepted(state: PassageState, viewer: Annotator) -> bool:
    return any(
        opinion.name and opinion.status == ACCEPTED and opinion.annotator != viewer.pk for opinion in state.opinions
    )


def is_finished_by_others(state: PassageState, viewer: Annotator) -> bool:
    """It has all the opinions that it wants, and none is theirs. One more could only put it into conflict."""
    return not state.flags.open and others_have_accepted(state, viewer) and not _has_accepted(state, viewer)


def why_unasked(state: PassageState, viewer: Annotator, claim: Claim | None) -> Unasked | None:
    """`claim` is theirs on it, if it is open."""
    if state.flags.open:
        return None if claim in (None, Claim.HELD, Claim.FREE) or _has_accepted(state, viewer) else _UNASKED[claim]
    if viewer.project.can_review and others_have_accepted(state, viewer):
        return None if state.standing.conflict else "settled"
    if is_finished_by_others(state, viewer):
        return "finished"
    return None if _has_accepted(state, viewer) else "settled"


_UNASKED: dict[Claim | None, Unasked] = {Claim.TAKEN: "taken", Claim.RESERVED: "assigned"}


def label_ids(spans: Iterable[SpanJson], vocabulary: Vocabulary) -> dict[str, int]:
    keys = vocabulary.keys
    return {name: int(keys[name]) for span in spans if (name := span["label"]) and name in keys}


def show_declared(reply: Passage | RevisionJson, vocabulary: Vocabulary) -> None:
    if declared := vocabulary.declared:
        reply["relation_ids"] = {row.name: row.id for row in declared.types.values() if not row.of_document}
        reply["attribute_ids"] = declared.attribute_ids


def show_relations(
    reply: Passage | RevisionJson, state: PassageState, content: Content, names: Mapping[str, str]
) -> None:
    """Without those that have lost an end in this passage, so that the reply can be saved as it is."""
    vocabulary = state.vocabulary
    relations = followed(content.relations, content.spans, content.moved, vocabulary.merged)
    relations = attached(renamed(relations, names), content.named_spans(names), state.range)
    relations, keys = vocabulary.declared.to_names.relations(relations), vocabulary.keys
    reply["relations"] = list(map(relation_json, relations))
    reply["label_ids"].update({name: int(keys[name]) for name in end_labels(relations) if name in keys})


def shown_spans(content: Content, names: Mapping[str, str], vocabulary: Vocabulary) -> list[Span]:
    """Under these names for their labels, and the present names of their attributes."""
    return vocabulary.declared.to_names.spans(content.spelled_out().named_spans(names))


def saved_spans(content: Content, names: Mapping[str, str], vocabulary: Vocabulary) -> list[Span]:
    """An import leaves the source out, to keep its rows small."""
    return [span if span.source else replace(span, source="import") for span in shown_spans(content, names, vocabulary)]
