"""Running text with a tag after each word, as in `北京/ns` (the People's Daily corpus) or `Oslo/LOCATION`.

WikiNER and spaCy write bars instead, as in `Oslo|NNP|I-LOC`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.limits import MAX_DOCUMENT
from models_ml.formats.source import Source
from models_ml.formats.tagged.styles import Style, are_parts_of_speech, style_of
from models_ml.formats.tagged.words import Sentence, Word, record_of
from models_ml.records import Record, Span
from models_ml.report_keys import TAGS_AS_IN
from models_ml.text import HAN
from models_ml.wording import gettext, gettext_noop

_SPACES = re.compile(r"[ \t\u3000\r\n]+")
_TAG = r"[A-Za-z][\w$.+-]{0,60}|[^\w\s/\]]{1,5}|-[A-Z]{3,4}-"
_TAGGED = re.compile(rf"({_TAG})((?:\][A-Za-z]\w{{0,9}}){{0,5}})")
_BARRED = re.compile(r"(.[^|]*+)(?:\|([^|]{1,40}))?\|(O|[BIESLU]-[^|/]{1,60})")
_CLOSING = re.compile(r"\]/(?=[A-Za-z]\w{0,9}(?:\]|$))")  # later editions write ]/nt
_LINE_ID = re.compile(r"\d{8}(?:-\d{1,9}){3}")
_PINYIN = re.compile(r"(?<=.)\{[a-z]+\d\}$")
_ENTITY = re.compile(r"(nr|ns|nt)[a-z\d]{0,2}")  # with subtypes, such as nsf for a foreign place
_PEKING_TAGS = frozenset("n v w u p d m q r a c t f o nr ns nt nz vn".split())  # noqa: SIM905
_DOUBLE_SURNAMES = frozenset("欧阳 司马 上官 诸葛 司徒 皇甫 东方 夏侯 尉迟 公孙 慕容 令狐 端木 长孙 宇文 南宫".split())  # noqa: SIM905
_MOST_OPEN = 10  # brackets inside each other


class _Piece(NamedTuple):
    word: str
    tag: str
    opens: int  # compounds that start with it
    closes: list[str]  # the tags of those that end with it
    more: tuple[str, ...] = ()


def _piece(text: str) -> _Piece | None:
    if barred := _BARRED.fullmatch(text):
        return _Piece(barred[1], barred[3], 0, [], (barred[2],) if barred[2] else ())
    word, _, rest = _CLOSING.sub("]", text).rpartition("/")
    if not word or not (match := _TAGGED.fullmatch(rest)):
        return None
    bare = word.lstrip("[") or "["
    return _Piece(_PINYIN.sub("", bare), match[1], len(word) - len(bare), match[2].split("]")[1:])


def _first_pieces(source: Source) -> list[_Piece | None]:
    lines = [line for line in source.head if not line.startswith("#")]
    return [_piece(text) for line in lines for text in _SPACES.split(line[:2000])[:100] if text]


def _is_peking(pieces: list[_Piece]) -> bool:
    has_han = any(HAN.search(piece.word) for piece in pieces)
    return has_han and sum(piece.tag[:1] in _PEKING_TAGS for piece in pieces) > 0.6 * len(pieces)


def _style(pieces: list[_Piece]) -> Style | None:
    """Of tags that name entities. The MSRA corpus has o beside Peking's nr, ns and nt, and a whole name in a word."""
    tags = Counter(piece.tag for piece in pieces)
    return None if _is_peking(pieces) or not (tags["O"] or tags["o"]) else style_of(tags)


def share_tagged(source: Source) -> float:
    """Of the words at the start of the file. Paths, dates and and/or do not count, as their tags are in no tag set."""
    if not any("/" in line or ("|" in line and " " in line.strip()) for line in source.head):
        return 0
    found = _first_pieces(source)
    pieces = [piece for piece in found if piece]
    is_known = _is_peking(pieces) or _style(pieces) or are_parts_of_speech([piece.tag for piece in pieces])
    return len(pieces) / len(found) if len(pieces) > 1 and is_known else 0


def read(source: Source) -> Iterator[Record | Problem]:
    """A line is a document."""
    pieces = [piece for piece in _first_pieces(source) if piece]
    is_peking, style = _is_peking(pieces), _style(pieces)
    if is_peking:
        source.use(
            gettext_noop("tags"), gettext_noop("nr, ns and nt are entities; parts of speech stay with the tokens")
        )
    elif style:
        source.use(gettext_noop("tags"), TAGS_AS_IN.format(example=style.kind))
    elif pieces:
        yield source.problem(None, gettext("its tags name no entities, so its text is left to review"), kept=True)
    for number, line in source.lines_and_gaps():
        if not line.strip():
            continue
        if line.startswith("#") and not _piece(line.split(maxsplit=1)[0]):
            source.note(gettext_noop("comment lines, not used"))
            continue
        try:
            if record := _record(source, line, is_peking, style):
                record.line = number
                yield record
        except BynameError as error:
            yield source.problem(number, str(error), record=line)


def _record(source: Source, line: str, is_peking: bool, style: Style | None) -> Record | None:
    if len(line) > MAX_DOCUMENT:
        raise BynameError(
            gettext("a line of tagged words may have at most {limit:,} characters").format(limit=MAX_DOCUMENT)
        )
    pieces = []
    for text in filter(None, _SPACES.split(line)):
        if not (piece := _piece(text)) or (style and not style.tags(piece.tag)):
            raise BynameError(gettext("expected a word with its tag, found {text!r:.60}").format(text=text))
        pieces.append(piece if is_peking else piece._replace(word="[" * piece.opens + piece.word))
    key = pieces.pop(0).word if _LINE_ID.fullmatch(pieces[0].word) else None
    if not pieces:
        source.note(gettext_noop("sentences with no token, left out"))
        return None
    words = [
        Word(one.word, style.tags(one.tag) if style else (), [*one.more] if style else [one.tag]) for one in pieces
    ]
    for word, following in pairwise(words) if is_peking else ():
        word.joins_next = not all(mark.isascii() and mark.isalpha() for mark in (word.form[-1], following.form[0]))
    record = record_of([Sentence(words)])
    record.id = key
    if not style:
        record.spans = _entities(source, pieces, record) if is_peking else None
    return record


def _entities(source: Source, pieces: list[_Piece], record: Record) -> list[Span]:
    spans: list[Span] = []
    opened: list[int] = []
    surname: Span | None = None  # the 1998 corpus tags it apart from the given name
    for piece, (start, end) in zip(pieces, record.tokens or [], strict=True):
        opened += [start] * piece.opens
        if len(opened) > _MOST_OPEN or len(piece.closes) > len(opened):
            raise BynameError(gettext("the square brackets around {word!r:.40} do not match").format(word=piece.word))
        before, surname = surname, None
        if match := _ENTITY.fullmatch(piece.tag):
            if before and match[1] == "nr" and len(piece.word) <= 2 and not piece.opens:
                spans[-1] = Span(before.start, end, "nr")
            else:
                spans.append(Span(start, end, match[1]))
                is_surname = match[1] == "nr" and (len(piece.word) == 1 or piece.word in _DOUBLE_SURNAMES)
                surname = spans[-1] if is_surname and not piece.closes else None
        for tag in piece.closes:
            first = opened.pop()
            if match := _ENTITY.fullmatch(tag):
                spans.append(Span(first, end, match[1]))
            else:
                source.leave_out(file_parts.COMPOUND_TAG, tag)
    if opened:
        raise BynameError(gettext("a compound's square bracket is never closed"))
    return sorted(dict.fromkeys(spans), key=lambda span: (span.start, -span.end))
