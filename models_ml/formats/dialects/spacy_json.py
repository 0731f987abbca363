"""spaCy's `Doc.to_json`, and its training tuples, which ner-annotator writes too."""

from collections.abc import Iterator
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects import entities, placing
from models_ml.formats.dialects.drafts import Draft, Tool, Work, text_of
from models_ml.formats.dialects.json_entries import is_tuple
from models_ml.formats.dialects.json_unused import count_keys, filled
from models_ml.formats.dialects.mentions import Mentions
from models_ml.formats.fields import offset_of
from models_ml.formats.offsets import CODE_POINTS
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.wording import gettext as _

_EXAMPLE = '["Lima", {"entities": [[0, 4, "LOC"]]}]'
_ALL_SPANS = "sc"  # the group that spaCy's span categoriser reads


def resembles_doc(item: dict[str, Any]) -> bool:
    has_spans = isinstance(item.get("ents"), list) or isinstance(item.get("spans"), dict)
    tokens = item.get("tokens")
    return has_spans and isinstance(tokens, list) and all(isinstance(token, dict) for token in tokens)


def read_docs(source: Source) -> Iterator[Record | Problem]:
    return placing.read(source, Tool(_doc, [CODE_POINTS]))


def read_tuples(source: Source) -> Iterator[Record | Problem]:
    return placing.read(source, Tool(_tuple, ends_vary=True))


def _doc(given: Any, source: Source) -> Draft | None:
    item = entities.with_plain_keys(given)
    text = text_of(item.pop("text"))
    fields = {"text": text, "id": item.pop("id", None)}
    for theirs, ours, kind in (
        ("tokens", "tokens", file_parts.TOKEN_KEY),
        ("sents", "sentences", file_parts.SENTENCE_KEY),
    ):
        parts = filled(source, item.pop(theirs, None))
        ranges = [(offset_of(part["start"]), offset_of(part["end"])) for part in parts]
        fields[ours] = [(start, end) for start, end in ranges if text[start:end].strip()] or None
        for part in parts:
            count_keys(source, part, ("id", "start", "end"), kind)
    spans = _with_groups(source, item.pop("ents", None), item.pop("spans", None))
    work = None if spans is None else Work(list(dict.fromkeys(Mentions(source, text).of(spans))))
    return Draft(fields | {"meta": item}, work) if text or spans else None


def _tuple(item: Any, source: Source) -> Draft | None:
    if not is_tuple(item):
        raise BynameError(_("expected a text and its labels, as in {example}").format(example=_EXAMPLE))
    text, about = item[0], entities.with_plain_keys(item[1]) if isinstance(item[1], dict) else {"entities": item[1]}
    if isinstance(about.get("spans"), dict):
        about["entities"] = _with_groups(source, about.get("entities"), about.pop("spans"))
    count_keys(source, {"text": about.pop("text", None)}, ())
    return entities.draft_of({source.options.text_column or "text": text} | about, source)


def _with_groups(source: Source, ents: list[Any] | None, groups: dict[str, list[Any]] | None) -> list[Any] | None:
    """The entities, and the spans of the usual group or else of the only one that a text with no entities has."""
    groups = groups or {}
    chosen = next(iter(groups)) if len(groups) == 1 and not ents else _ALL_SPANS
    for name, spans in groups.items():
        if name != chosen:
            source.leave_out(file_parts.SPAN_GROUP, name, len(spans))
    return [*(ents or []), *groups[chosen]] if chosen in groups else ents
