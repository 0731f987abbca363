"""spaCy's DocBin. spaCy is an optional extra that imports torch, so the web process never calls these."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.fields import from_json, pair_json
from models_ml.formats.limits import most_unpacked
from models_ml.formats.losses import count_lost
from models_ml.formats.parts import reviewed_parts
from models_ml.formats.source import Source
from models_ml.passages import passages_of, tokens_of
from models_ml.records import Record, merge_overlapping
from models_ml.text import split_tokens
from models_ml.wording import gettext, gettext_noop

_ALL_SPANS = "sc"  # the group that spaCy's span categoriser reads; `ents` cannot nest


def resembles(start: bytes) -> bool:
    try:
        return b"version" in zlib.decompressobj().decompress(start, 64)
    except zlib.error:
        return False


def _spacy() -> Any:
    try:
        import spacy.tokens
    except ImportError:
        raise BynameError(
            gettext("this format needs spaCy: in Byname's folder, run .venv/bin/pip install '.[spacy]'")
        ) from None
    return spacy


def read(source: Source) -> Iterator[Record | Problem]:
    spacy = _spacy()
    with source.plain() as stream:
        content = stream.read()
    try:
        if len(zlib.decompressobj().decompress(content, most := most_unpacked(len(content)))) == most:
            raise ValueError(gettext("it unpacks to more than any real corpus would"))
        docs = list(spacy.tokens.DocBin(store_user_data=True).from_bytes(content).get_docs(spacy.vocab.Vocab()))
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise source.unreadable(
            None, gettext("the DocBin cannot be opened: {error!s:.100}").format(error=error)
        ) from None
    for number, doc in enumerate(docs, 1):
        _count_unused(source, doc)
        data = _to_json(doc)
        try:
            yield from_json(data)
        except BynameError as error:
            entry = json.dumps(data, ensure_ascii=False, skipkeys=True, default=str)
            yield source.problem(
                None, gettext("document {number}: {error}").format(number=number, error=error), record=entry
            )


def _count_unused(source: Source, doc: Any) -> None:
    for name, group in doc.spans.items():
        if name != _ALL_SPANS:
            source.leave_out(file_parts.SPAN_GROUP, name, len(group))
    for key in doc.user_data.keys() - {"byname"}:
        source.leave_out(file_parts.KEY, str(key))
    source.leave_out(file_parts.KEY, "cats", len(doc.cats))
    for name in ("TAG", "POS", "MORPH", "LEMMA", "DEP"):
        source.leave_out(file_parts.TOKEN_KEY, name.lower(), len(doc) if doc.has_annotation(name) else 0)


def _to_json(doc: Any) -> dict[str, Any]:
    own = doc.user_data.get("byname") or {}
    spans = [
        {"start": span.start_char, "end": span.end_char, "label": span.label_, "concept": span.kb_id_}
        for span in sorted((*doc.ents, *doc.spans.get(_ALL_SPANS, ())), key=lambda span: (span.start, span.end))
    ]
    data = {"id": own.get("id"), "text": doc.text, "meta": own.get("meta")}
    pairs = [{key: list(half) for key, half in pair.items()} for pair in own.get("pairs") or ()]
    if doc.has_annotation("ENT_IOB", require_complete=True) or _ALL_SPANS in doc.spans:
        return data | {"spans": spans, "pairs": pairs or None}
    return data | {"suggestions": spans or None}  # some tokens are marked as unknown


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[bytes]:
    spacy = _spacy()
    vocabulary, docs = spacy.vocab.Vocab(), spacy.tokens.DocBin(store_user_data=True)
    for record in records:
        count_lost(record, lost, holds={"pairs", "concepts", "metadata"})
        for part in reviewed_parts(record, lost, holds=()):
            doc = _doc(spacy, vocabulary, part)
            spans = [
                doc.char_span(*one.range, one.label, one.concept or 0, alignment_mode="expand")
                for one in part.spans or []
            ]
            doc.spans[_ALL_SPANS] = spans = [span for span in spans if span is not None]
            doc.set_ents(spacy.util.filter_spans(spans), default="outside")
            lost[gettext_noop("nested spans in ents (they are in spans['sc'])")] += len(spans) - len(doc.ents)
            pairs = [{key: pair_json(pair)[key] for key in ("full", "abbreviation")} for pair in part.pairs or []]
            doc.user_data["byname"] = {"id": part.id, "meta": part.meta, "pairs": pairs}
            docs.add(doc)
    yield docs.to_bytes()


def _doc(spacy: Any, vocabulary: Any, record: Record) -> Any:
    """With exactly the record's text: any white space but one space after a word is a token too."""
    text, passages = record.text, passages_of(record)
    borders = {at for span in record.spans or [] for at in span.range}
    tokens = split_tokens(merge_overlapping(one for part in passages for one in tokens_of(record, part)), borders)
    ends, openings = {end for _, end in tokens} - {span.start for span in record.spans or []}, dict(passages)
    closings = {span.end for span in record.spans or []}
    words: list[str] = []
    spaces: list[bool] = []
    starts = []
    for start, end in pairwise(sorted({0, len(text), *borders, *(at for token in tokens for at in token)})):
        if start in ends and text[start] == " " and (end > start + 1 or end not in closings):
            spaces[-1], start = True, start + 1
        if start < end:
            words.append(text[start:end])
            spaces.append(False)
            starts.append(start in openings or len(words) == 1)
    return spacy.tokens.Doc(vocabulary, words, spaces, sent_starts=starts)
