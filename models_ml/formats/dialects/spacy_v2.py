"""spaCy 2's training JSON. Each paragraph is a record, with sentences of tagged tokens and perhaps its raw text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects import jsonl
from models_ml.formats.dialects.drafts import text_of
from models_ml.formats.dialects.json_entries import EMPTY
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.fields import span_json
from models_ml.formats.source import Source
from models_ml.records import Range, Record, Span
from models_ml.tags import OUTSIDE, Tag, parse_tag, to_spans
from models_ml.text import trim
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

Token = dict[str, Any]
_UNKNOWN = (None, "", "-")
_SPACE = regex.compile(r"\s*")


def resembles(item: dict[str, Any]) -> bool:
    sentences = item.get("sentences")
    first = sentences[0] if isinstance(sentences, list) and sentences else None
    return "text" not in item and isinstance(first, dict) and "tokens" in first


def read(source: Source) -> Iterator[Record | Problem]:
    return jsonl.read(source, _to_json)


def _to_json(paragraph: dict[str, Any], source: Source) -> dict[str, Any] | None:
    if paragraph.get("paragraphs") == []:
        return None
    sentences = [_tokens(source, sentence) for sentence in filled(source, paragraph["sentences"])]
    tokens = [token for sentence in sentences for token in sentence]
    text = paragraph.get("raw") or ""
    if (places := _places(text_of(text), tokens)) is None:
        source.note(gettext_noop("raw texts that their tokens do not spell, not used"), bool(text))
        text = "".join(token["orth"] + (" " if token.get("space", True) else "") for token in tokens).removesuffix(" ")
        places = _places(text, tokens) or []
    if not text:
        return None
    meta = {key: value for key, value in paragraph.items() if key not in ("raw", "sentences") and value not in EMPTY}
    data = {"text": text, "meta": meta, "tokens": [place for place in places if place[0] < place[1]]}
    data |= _labels(source, text, sentences, places)
    if "spans" in data and meta.pop("entities", None):  # the same again, by their offsets
        source.leave_out(file_parts.KEY, "entities")
    return data


def _tokens(source: Source, sentence: dict[str, Any]) -> list[Token]:
    count_keys(source, sentence, ("tokens",), file_parts.SENTENCE_KEY)
    tokens = filled(source, sentence["tokens"])
    for token in tokens:
        count_keys(source, token, ("id", "orth", "ner", "space"), file_parts.TOKEN_KEY)
    return tokens


def _places(text: str, tokens: list[Token]) -> list[Range] | None:
    """Where each stands, if together they spell the text. White space, which spaCy makes a token, gets no width."""
    places, end = [], 0
    for token in tokens:
        word = text_of(token["orth"]).strip()
        start = gap.end() if word and (gap := _SPACE.match(text, end)) else end
        if not text.startswith(word, start):
            return None
        end = start + len(word)
        places.append((start, end))
    return None if tokens and text[end:].strip() else places


def _labels(source: Source, text: str, sentences: list[list[Token]], places: list[Range]) -> dict[str, Any]:
    """A sentence in which a token's tag is unknown has not been reviewed."""
    ranges: list[Range] = []
    reviewed: list[Range] = []
    spans: list[Span] = []
    guesses: list[Span] = []
    unread = iter(places)
    for sentence in sentences:
        own = list(islice(unread, len(sentence)))
        if not own or (whole := trim(text, own[0][0], own[-1][1]))[0] >= whole[1]:
            continue
        tags = [_tag(token.get("ner")) for token in sentence]
        tagged = to_spans(own, [tag or OUTSIDE for tag in tags])
        trimmed = [Span(*trim(text, *span.range), span.label) for span in tagged]
        found = [span for span in trimmed if span.start < span.end]
        source.note(gettext_noop("spans of white space alone, left out"), len(tagged) - len(found))
        ranges.append(whole)
        if None in tags:
            source.note(gettext_noop("sentences with tokens whose tag is unknown, left unreviewed"))
            guesses += found
        else:
            reviewed.append(whole)
            spans += found
    data = {"sentences": ranges or None, "suggestions": list(map(span_json, guesses)) or None}
    if not reviewed:
        return data
    return data | {"spans": list(map(span_json, spans)), "reviewed": None if reviewed == ranges else reviewed}


def _tag(value: Any) -> Tag | None:
    if value in _UNKNOWN:
        return None
    if (tag := parse_tag(str(value), with_role=False)) is None:
        raise BynameError(_("expected a tag such as O or U-ORG, found {value!r:.40}").format(value=value))
    return tag
