"""Hugging Face's layout for token classification: JSON Lines with `tokens` and `ner_tags`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats.dialects import jsonl
from models_ml.formats.fields import to_json
from models_ml.formats.losses import count_lost
from models_ml.formats.source import Source
from models_ml.formats.tagged.conll import record_from, tagged_passages
from models_ml.records import Record
from models_ml.tags import parse_tag, to_iob2
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop, ngettext

_TAG_KEYS = ("ner_tags", "tags", "labels", "ner")


def resembles(item: dict[str, Any]) -> bool:
    tokens = item.get("tokens")
    words = isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)
    lists = (item[key] for key in _TAG_KEYS if isinstance(item.get(key), list))
    return words and any(not tags or not isinstance(tags[0], list | dict) for tags in lists)


def _to_json(item: dict[str, Any], source: Source) -> dict[str, Any] | None:
    key = next((key for key in _TAG_KEYS if key in item), _TAG_KEYS[0])
    words, names = item["tokens"], source.options.tag_names
    if len(words) != len(item[key]):
        tokens, count = (
            ngettext("{count:,} token", "{count:,} tokens", len(words)).format(count=len(words)),
            len(item[key]),
        )
        raise BynameError(
            ngettext("it has {tokens} and {count:,} tag", "it has {tokens} and {count:,} tags", count).format(
                tokens=tokens, count=count
            )
        )
    rows = []
    for word, value in zip(words, item[key], strict=True):
        if isinstance(value, int) and not 0 <= value < len(names):
            raise BynameError(
                _("the tag {value} is a number; give the tag names in order, as in O,B-PER,I-PER").format(value=value)
            )
        if (tag := parse_tag(names[value] if isinstance(value, int) else value, with_role=False)) is None:
            raise BynameError(_("expected a tag such as O or B-ORG, found {value!r:.40}").format(value=value))
        rows += [([word + ""], tag)] if word else []
    meta = {name: value for name, value in item.items() if name not in ("id", "tokens", key)}
    source.note(gettext_noop("empty tokens, left out"), len(words) - len(rows))
    return to_json(record_from([rows])) | {"id": item.get("id"), "meta": meta} if rows else None


def read(source: Source) -> Iterator[Record | Problem]:
    return jsonl.read(source, _to_json)


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    """A row for each reviewed passage, with IOB2 tags by name."""
    for number, record in enumerate(records, 1):
        count_lost(record, lost)
        for tokens, tags in tagged_passages(record, record.spans or [], lost):
            key = f"{number if record.id is None else record.id}#{tokens[0][0]}"
            words = [record.text[start:end] for start, end in tokens]
            yield jsonl.line_of({"id": key, "tokens": words, "ner_tags": [str(to_iob2(tag)) for tag in tags]})
