"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention and relation."""

from collections.abc import Iterator

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats.flags import named_values
from models_ml.formats.source import Source
from models_ml.formats.standoff.mentions import Mention, Tie, annotated, place, stands_in
from models_ml.records import Range, Record, check_name
from models_ml.wording import gettext, gettext_noop

_TEXT = regex.compile(r"\s*+([^|\s,;]++)\|([taTA])\|(.*)", regex.DOTALL)
LETTER = regex.compile(r"\p{L}")  # a relation has its type where a mention has its start
# The seventh cell of a mention is for the parts of a composite one, so Byname's attributes are in the eighth.
_ATTRIBUTES = 7


def resembles(lines: list[str]) -> bool:
    return any((match := _TEXT.match(line)) and match[2] in "tT" for line in lines[:10])


def read(source: Source) -> Iterator[Record | Problem]:
    block: list[tuple[int, str]] = []
    for number, line in source.lines_and_gaps():
        if not line.strip():
            continue
        match = _TEXT.match(line)
        if block and match and match[2] in "tT":
            yield from _document(source, block)
            block = []
        block.append((number, line.rstrip("\r\n")))
    if block:
        yield from _document(source, block)


def _document(source: Source, block: list[tuple[int, str]]) -> list[Record | Problem]:
    parts = [match for _, line in block if (match := _TEXT.match(line))]
    number = first = block[0][0]
    if not parts:
        return [source.problem(number, gettext("expected a line that starts with id|t|"))]
    key, original = parts[0][1], "\n".join(line for _, line in block)
    mentions, ties = [], []
    try:
        for number, line in block:
            match = _TEXT.match(line)
            cells = [match[1]] if match else [cell.strip() for cell in line.strip().split("\t")]
            if check_name(gettext_noop("the id"), cells[0]) != key:
                raise BynameError(
                    gettext("expected a tab-separated line of document {key}, found {line!r:.60}").format(
                        key=key, line=line
                    )
                )
            if len(cells) > 2 and LETTER.search(cells[1]):
                ties.append(_relation(source, cells))
            elif not match:
                mentions.append(_mention(source, cells, number))
    except BynameError as error:
        return [source.problem(number, str(error), record=original)]
    record = Record(_text([part[3] for part in parts], mentions), key, line=first)
    place(source, record.text, mentions, loosely=True)
    return annotated(source, record, mentions, with_bare_concepts(_with_span_ends(ties, mentions), mentions), original)


def _text(parts: list[str], mentions: list[Mention]) -> str:
    """Spaces at the end of a title count in the offsets, unless an editor added them later."""

    def fit(text: str) -> int:
        return sum(stands_in(text, mention.parts, mention.quoted, loosely=True) for mention in mentions)

    whole, bare = (" ".join([own[0], *filter(None, own[1:])]) for own in (parts, [part.rstrip() for part in parts]))
    return bare if bare != whole and fit(bare) > fit(whole) else whole


def _mention(source: Source, cells: list[str], line: int) -> Mention:
    if len(cells) < 5 or not all(cell.isdecimal() and len(cell) < 12 for cell in cells[1:3]):
        raise BynameError(gettext("a mention needs an id, start, end, text and type, separated by tabs"))
    attributes = named_values(cells[_ATTRIBUTES]) if len(cells) > _ATTRIBUTES else {}
    source.note(gettext_noop("cells after a mention's concept, not used"), sum(map(bool, cells[6:])) - bool(attributes))
    concept = check_name(gettext_noop("the concept"), cells[5]) if len(cells) > 5 and cells[5] else None
    parts, label = [(int(cells[1]), int(cells[2]))], check_name(gettext_noop("the type"), cells[4])
    return Mention(parts, cells[3], label, line, concept, attributes=attributes)


def _relation(source: Source, cells: list[str]) -> Tie:
    source.note(
        gettext_noop("cells after a relation's two concepts, such as its novelty, not used"), sum(map(bool, cells[4:]))
    )
    head, tail = (cell and check_name(gettext_noop("the concept"), cell) for cell in [*cells, ""][2:4])
    return head, tail, cells[1]


def span_end(label: str, place: Range) -> str:
    """A relation's end that is one mention. It has the shape of PubTator 3's `Gene|672`, with offsets for the id."""
    return f"{label}|{place[0]}-{place[1]}"


def _with_span_ends(ties: list[Tie], mentions: list[Mention]) -> list[Tie]:
    if not ties:
        return ties
    by_end: dict[object, Mention] = {span_end(mention.label, mention.parts[0]): mention for mention in mentions}
    return [(by_end.get(head, head), by_end.get(tail, tail), kind) for head, tail, kind in ties]


def with_bare_concepts(ties: list[Tie], mentions: list[Mention]) -> list[Tie]:
    """PubTator 3 puts the type before a relation's concept, as in `Gene|672`, but not before a mention's."""
    concepts, labels = {mention.concept for mention in mentions}, {mention.label for mention in mentions}

    def bare(end: Mention | str | None) -> Mention | str | None:
        if not isinstance(end, str) or end in concepts:
            return end
        label, _, concept = end.partition("|")
        return concept if concept and (concept in concepts or label in labels) else end

    return [(bare(head), bare(tail), kind) for head, tail, kind in ties]
