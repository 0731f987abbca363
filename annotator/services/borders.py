"""Joining and splitting passages."""

from django.utils.translation import gettext as _

from annotator.models import Annotator, Passage
from annotator.services.annotations import held_passage
from annotator.store import borders
from annotator.store.locks import writing
from annotator.store.passages import PassageState
from models_ml.errors import BynameError
from models_ml.records import Range, contains
from models_ml.text import on_token_borders, trim

LONGEST_JOIN = 20_000  # characters


def join_passages(passage: int, annotator: Annotator, side: str = "after") -> int:
    """Gives the id of the whole, which is that of whichever came first."""
    project = annotator.project
    with writing(project.pk):
        state = held_passage(project.pk, passage)
        first, second = sorted((state, held_passage(project.pk, _neighbour(state, side))), key=lambda one: one.range)
        if second.range[1] - first.range[0] > LONGEST_JOIN:
            raise BynameError(_("A join may make a passage of at most {most:,} characters.").format(most=LONGEST_JOIN))
        borders.join(project, first, second, annotator.user_id)
    return first.id


def _neighbour(state: PassageState, side: str) -> int:
    others = Passage.objects.filter(document=state.document).values_list("pk", flat=True)
    if side == "after":
        nearest = others.filter(start__gt=state.range[0]).order_by("start").first()
    else:
        nearest = others.filter(start__lt=state.range[0]).order_by("-start").first()
    if nearest is None:
        raise BynameError(
            _("No passage comes after this one.") if side == "after" else _("No passage comes before this one.")
        )
    return nearest


def split_passage(passage: int, annotator: Annotator, at: int) -> tuple[int, int]:
    """`at` is where the second begins. Gives the ids of both."""
    project = annotator.project
    with writing(project.pk):
        state = held_passage(project.pk, passage)
        return borders.split(project, state, _halves(state, at), annotator.user_id)


def _halves(state: PassageState, at: int) -> tuple[Range, Range]:
    start, end = state.range
    if not start < at < end:
        raise BynameError(_("The place to split is not inside the passage."))
    contents = [opinion.content for opinion in state.standing.current()]
    marked = [span.range for content in contents for span in content.spans]
    marked += [span.range for span in state.verdicts.accepted]
    marked += [pair.abbreviation for content in contents for pair in content.pairs]
    is_cut = any(low < at < high for low, high in [*marked, *(state.tokens or [])])
    if is_cut or not on_token_borders(state.text, at - start):
        raise BynameError(_("That would cut a word, or someone's span, in two."))
    return _trimmed(state, (start, at), marked), _trimmed(state, (at, end), marked)


def _trimmed(state: PassageState, half: Range, marked: list[Range]) -> Range:
    """Without the white space at its ends, unless a span takes that in."""
    offset = state.range[0]
    start, end = (offset + border for border in trim(state.text, half[0] - offset, half[1] - offset))
    if start == end:
        raise BynameError(_("There would be no text on one side."))
    inside = [border for part in marked if contains(half, part) for border in part]
    return min([start, *inside]), max([end, *inside])
