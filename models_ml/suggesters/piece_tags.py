"""Spans from the tags that someone else's token classifier gives to word pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from models_ml.errors import BynameError
from models_ml.records import Range, Span
from models_ml.tags import OUTSIDE, Tag, parse_tag, to_spans, token_range
from models_ml.text import UNSPACED, tokenize
from models_ml.wording import gettext as _

UNTYPED = "ENTITY"  # the label of a model whose tags are only B, I and O
_NO_ENTITY = regex.compile(r"[Oo0X_]?|PAD|\[[A-Z]+\]|</?[A-Za-z]+>")  # with the tags of padding and of later pieces
_UNNAMED = regex.compile(r"LABEL_\d+")
_POSITION_LAST = regex.compile(r"(.+)[-_]([BIES])")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_INNER_MARKS = frozenset("-‐.'’&")
_INITIALS = regex.compile(r"(?r)\b\p{L}\.\p{L}\.")  # matched backwards, from the end


class Piece(NamedTuple):
    range: Range
    tag: Tag
    probability: float


def read_tags(names: Sequence[str]) -> list[Tag]:
    """What each of a model's classes means. One with no position, such as `PER`, continues its like."""
    telling = {name for name in names if not _NO_ENTITY.fullmatch(name)}
    if all(_UNNAMED.fullmatch(name) for name in telling):
        raise BynameError(_("its config.json does not say what its classes mean. Name them in id2label, as in B-PER"))
    positioned = {name: tag for name in telling if (tag := _positioned(name))}
    if 2 * len(positioned) <= len(telling):  # E-MAIL among PHONE and NAME is not the end of a MAIL
        positioned = {}
    return [positioned.get(name, Tag("I", name)) if name in telling else OUTSIDE for name in names]


def _positioned(name: str) -> Tag | None:
    if len(name) == 1:
        return parse_tag(f"{name}-{UNTYPED}", with_role=False)
    reversed_form = _POSITION_LAST.fullmatch(name)
    return parse_tag(name, with_role=False) or (Tag(reversed_form[2], reversed_form[1]) if reversed_form else None)


def spans_of(text: str, pieces: Sequence[Piece]) -> list[Span]:
    """Each is as sure as its least sure word."""
    words = _words(text, pieces)
    ranges = [word.range for word in words]
    spans: list[Span] = []
    for span in to_spans(ranges, [word.tag for word in words]):
        first, last = token_range(ranges, span.range)
        start, confidence = span.start, round(min(word.probability for word in words[first:last]), 3)
        if spans and spans[-1].label == span.label and _is_one_name(text, spans[-1].end, words[first]):
            before = spans.pop()
            start, confidence = before.start, min(confidence, before.confidence or 0)
        # The last full stop of "U.S.", unless the model has given it to another span.
        is_open = last < len(words) and words[last].tag == OUTSIDE and words[last].range == (span.end, span.end + 1)
        end = span.end + bool(is_open and _INITIALS.match(text, start, span.end + 1))
        spans.append(Span(start, end, span.label, confidence=confidence))
    return spans


def _is_one_name(text: str, end: int, after: Piece) -> bool:
    """Whether a span that stops at `end` goes on with that word.

    Corpora keep "J." and "Anglo-French" whole, so a model never learns what to say of the marks inside them.
    """
    if end == after.range[0]:
        return not _UNSPACED.search(text, end - 1, end + 1)
    between = text[end : after.range[0]]
    follows_an_initial = between == ". " and text[end - 1].isupper() and not text[max(0, end - 2) : end - 1].isalnum()
    return after.tag.position in "IE" and (between in _INNER_MARKS or follows_an_initial)


def _words(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """The least stretches that cut neither a token nor a piece.

    Each has the tag of its first piece, since most models are trained on no other.
    """
    tokens = tokenize(text)
    words: list[Piece] = []
    for piece in pieces:
        first, last = token_range(tokens, piece.range)
        if first == last or piece.range[0] == piece.range[1]:  # white space
            continue
        start, end = tokens[first][0], tokens[last - 1][1]
        if words and start < words[-1].range[1]:
            word = words.pop()
            words.append(word._replace(range=(word.range[0], max(end, word.range[1]))))
        else:
            words.append(piece._replace(range=(start, end)))
    return words
