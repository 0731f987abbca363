"""JSON in each tool's dialect, and spaCy's DocBin."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import regex

from models_ml.errors import BynameError
from models_ml.formats.dialects import (
    argilla,
    dataturks,
    docbin,
    doccano,
    entities,
    hugging_face,
    jsonl,
    label_studio,
    prodigy,
    spacy_json,
    spacy_v2,
)
from models_ml.formats.dialects.json_entries import first_items, is_tuple
from models_ml.formats.registry import JSON_LINES, Reader, Writer
from models_ml.formats.source import Source
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

Claim = Callable[[dict[str, Any]], bool]  # whether an item is in a dialect

READERS = {
    "jsonl": Reader(gettext_noop("JSON Lines or a JSON array"), jsonl.read),
    "prodigy": Reader("Prodigy", prodigy.read),
    "doccano": Reader("doccano", doccano.read),
    "label-studio": Reader(gettext_noop("Label Studio"), label_studio.read),
    "spacy": Reader(gettext_noop("spaCy DocBin"), docbin.read, binary=True),
    "huggingface": Reader(gettext_noop("Hugging Face tokens and ner_tags"), hugging_face.read),
    "entities": Reader(gettext_noop("JSON with a list of entities, as from Rasa, CMeEE or CLUENER"), entities.read),
    "spacy-json": Reader(gettext_noop("spaCy's Doc.to_json"), spacy_json.read_docs),
    "spacy-tuples": Reader(gettext_noop("spaCy's training tuples, or ner-annotator"), spacy_json.read_tuples),
    "spacy-v2": Reader(gettext_noop("spaCy 2's training JSON"), spacy_v2.read),
    "dataturks": Reader("Dataturks", dataturks.read),  # untranslated: a product
    "argilla": Reader("Argilla", argilla.read),
}
WRITERS = {
    "jsonl": Writer(gettext_noop("JSON Lines, which holds everything"), jsonl.write, "jsonl", JSON_LINES),
    "doccano": Writer("doccano", doccano.write, "jsonl", JSON_LINES),
    "label-studio": Writer(gettext_noop("Label Studio"), label_studio.write, "json", "application/json"),
    "prodigy": Writer("Prodigy", prodigy.write, "jsonl", JSON_LINES),
    "spacy": Writer(gettext_noop("spaCy DocBin"), docbin.write, "spacy", "application/octet-stream"),
    "huggingface": Writer(gettext_noop("Hugging Face tokens and ner_tags"), hugging_face.write, "jsonl", JSON_LINES),
}
_JSON = regex.compile(r'\s*+(\[\s*+)?\{\s*+(["\']|$)|\s*+\[\s*+\]\s*+$')
_OPEN_CELL = regex.compile(r'(?m)(^|[,;\t|])"\[[ \r]*+$')  # of a table, with JSON on the lines that follow
_EMPTY_ENTRIES = r"((null|\[\s*+\]|\{\s*+\})[\s,]*+)*+"
_TUPLE = r'(\[\s*+)?"([^"\\]|\\.)*+"\s*+,\s*+(\{\s*+["}]|\[\s*+[\[\]{])'
_LIST_FIRST = regex.compile(rf'\s*+{_EMPTY_ENTRIES}\[\s*+{_EMPTY_ENTRIES}(\{{\s*+"|{_TUPLE})')
_PYTHON_TUPLES = regex.compile(r"""\s*+(\w++\s*+=\s*+)?\[?\s*+[\[(]\s*+["'].*?["']\s*+,\s*+\{\s*+["']entities["']""")
_OWN_LISTS = {"pairs", "reviewed", "annotations", "suggestions", "tokens", "sentences"}


def _is_own(item: dict[str, Any]) -> bool:
    spans = item.get("spans")
    if not isinstance(spans, list) or prodigy.resembles_unanswered(item):
        return False
    first = next((span for span in spans if span), None)
    has_own_keys = isinstance(first, dict) and {"start", "end", "label"} <= {key.strip().lower() for key in first}
    return first is None or not entities.resembles(item) or (has_own_keys and "text" in item)


# An item belongs to the first that claims it, so those with the surest marks come first.
_DIALECTS: dict[str, Claim] = {
    "label-studio": label_studio.resembles,
    "prodigy": prodigy.resembles,
    "huggingface": hugging_face.resembles,
    "argilla": argilla.resembles,
    "doccano": doccano.resembles,
    "spacy-json": spacy_json.resembles_doc,
    "spacy-v2": spacy_v2.resembles,
    "dataturks": dataturks.resembles,
    "jsonl": _is_own,
    "entities": lambda item: entities.resembles(item) and not ("spans" in item and prodigy.resembles_unanswered(item)),
}
# These count only where no item says more.
_UNLABELLED: dict[str, Claim] = {"prodigy": prodigy.resembles_unanswered, "doccano": doccano.resembles_unlabelled}


def recognise_bytes(source: Source) -> str | None:
    return "spacy" if docbin.resembles(source.start) else None


def recognise(source: Source) -> str | None:
    opening = "".join(line[:1_000_000] for line in source.head[:8])
    is_in_a_cell = _OPEN_CELL.search("".join(source.head[:3])[:100_000]) and not _JSON.match(opening)
    is_json = (any(map(_JSON.match, source.head[:3])) and not is_in_a_cell) or _LIST_FIRST.match(opening)
    if not is_json and _PYTHON_TUPLES.match(opening):
        raise source.unreadable(None, _("these are spaCy's training tuples as Python code; save them with json.dump"))
    if not is_json and source.suffix not in (".jsonl", ".ndjson"):
        return None
    items = first_items(source)
    objects = [entities.with_plain_keys(item) for item in items if isinstance(item, dict)]
    if sum(map(is_tuple, items)) > sum(map(bool, objects)):
        return "spacy-tuples"
    name = _commonest(objects, _DIALECTS) or _commonest(objects, _UNLABELLED) or "jsonl"
    return "entities" if name == "jsonl" and _counts_otherwise(objects) else name


def _commonest(items: list[dict[str, Any]], claims: dict[str, Claim]) -> str | None:
    """Byname's own records win a tie."""
    votes = Counter(next((name for name, resembles in claims.items() if resembles(item)), "") for item in items)
    return max(filter(None, votes), key=lambda name: (votes[name], name == "jsonl"), default=None)


def _counts_otherwise(items: list[dict[str, Any]]) -> bool:
    """Whether spans in Byname's shape are some other program's, as the text that they quote shows."""
    if any(item.get(key) for item in items for key in _OWN_LISTS):
        return False
    with suppress(BynameError, *jsonl.SURPRISES):
        return any(any(jsonl.misquoted(item)) for item in items)
    return False
