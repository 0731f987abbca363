"""Where work gets the relations and attributes that it does not mention. Saying nothing of them takes none away."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from annotator.models import Annotator
from annotator.queries.visible import handed_over, visible_work
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion, Piece, Standing, Stretch
from models_ml.completing import completed
from models_ml.content import Content


def completed_gold(standing: Standing, merged: Mapping[str, str]) -> list[Piece]:
    return _with_what_others_add(standing, standing.gold(), merged)


def completed_work(state: PassageState, viewer: Annotator) -> list[Piece]:
    """The work that they may see. A reviewer sees the gold of a finished passage as it is exported."""
    work = visible_work(state, viewer)
    if state.flags.open or not viewer.project.can_review:
        return work
    return _with_what_others_add(state.standing, work, state.vocabulary.merged)


def work_shown(state: PassageState, viewer: Annotator) -> Content:
    work = completed_work(state, viewer)
    return Content.join([piece.content for piece in (*work, *handed_over(state, work))])


def _with_what_others_add(standing: Standing, pieces: list[Piece], merged: Mapping[str, str]) -> list[Piece]:
    """Of people who agree on the spans, the last is the gold. The others may have said more, and the later counts."""
    if not (agreed := [stretch for stretch in standing.stretches if len(stretch.people) > 1]):
        return pieces
    words = [word for word in _acceptances(agreed) if word.content.moved or not word.content.is_plain]
    for index, (opinion, content) in enumerate(pieces if words else ()):
        others = [one.content for word in words for one in standing.pieces(partial(_if_agreeing, word, opinion))]
        moved = (*content.moved, *(move for other in others for move in other.moved))
        pieces[index] = Piece(opinion, replace(completed(content, others, merged), moved=moved))
    return pieces


def _acceptances(stretches: Sequence[Stretch]) -> list[Opinion]:
    """Newest first."""
    words = {word for stretch in stretches for word in stretch.people}
    return sorted(words, key=lambda word: (word.act, word.id), reverse=True)


def _if_agreeing(word: Opinion, gold: Opinion, stretch: Stretch) -> Opinion | None:
    return word if stretch.gold is gold and not stretch.ruling and word in stretch.people[:-1] else None


def sides_of_conflict(state: PassageState, own: Content, ruling: Content) -> list[Content]:
    """What a reviewer had to choose from, with their own work. Those whose spans are most like the ruling's lead."""
    standing, merged = state.standing, state.vocabulary.merged
    disputed = [stretch for stretch in standing.stretches if stretch.conflict]
    if not disputed:
        return []

    def distance(side: Content) -> int:
        given, ruled = (
            {claim for one in disputed for claim in work.claims(one.range, merged)} for work in (side, ruling)
        )
        return len(given ^ ruled)

    def side_of(word: Opinion) -> Content:
        pieces = standing.pieces(lambda stretch: word if stretch.conflict and word in stretch.people else None)
        return Content.join([piece.content for piece in pieces])

    return sorted([own, *map(side_of, _acceptances(disputed))], key=distance)
