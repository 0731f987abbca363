"""A text with a list of entities, as Rasa, CMeEE, CLUENER and countless scripts write it."""

from collections.abc import Hashable, Iterator
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects import placing
from models_ml.formats.dialects.drafts import Draft, Mention, Tool, Work, text_of
from models_ml.formats.dialects.json_entries import EMPTY
from models_ml.formats.dialects.json_unused import count_keys
from models_ml.formats.dialects.mentions import Mentions, are_mentions
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.text import on_token_borders
from models_ml.wording import gettext, gettext_noop

_TEXT_KEYS = (
    *("text", "content", "sentence", "originaltext", "full_text", "source_text", "raw_text"),
    *("document", "context", "utterance", "body", "data"),
)
_SPAN_KEYS = (
    *("entities", "label", "labels", "spans", "ents", "annotations", "annotation", "mentions"),
    *("entity_list", "entity_mentions", "named_entities", "entity", "ner", "tags", "denotations"),
)
_KNOWN_KEYS = {*_TEXT_KEYS, *_SPAN_KEYS, "id", "meta", "relations"}
_ENDS = (("from_id", "to_id"), ("head", "tail"), ("subj", "obj"))
_COUNTS_TOKENS = gettext_noop(
    'its spans seem to count "tokens"; give a text with offsets in characters, or a tag for each token'
)
_RELATION_TYPES = ("type", "label", "relation", "pred")


def with_plain_keys(item: Any) -> dict[str, Any]:
    """With the keys that mean something here in lower case."""
    if not isinstance(item, dict):
        raise BynameError(gettext("a record must be a JSON object, in curly brackets"))
    return {
        plain if (plain := key.strip().lower()) in _KNOWN_KEYS and plain not in item else key: value
        for key, value in item.items()
    }


def text_key(item: dict[str, Any], source: Source) -> str:
    key = source.options.text_column or next((key for key in _TEXT_KEYS if key in item), "text")
    if key not in item:
        texts = ", ".join(name for name, value in item.items() if isinstance(value, str)) or gettext("it has none")
        raise BynameError(
            gettext("no field is called {key}; name one of these as the text column: {texts:.200}").format(
                key=key, texts=texts
            )
        )
    return key


def span_key(item: dict[str, Any]) -> str | None:
    """The first that holds spans."""
    return next((key for key in _SPAN_KEYS if key in item and are_mentions(item[key])), None)


def empty_span_key(item: dict[str, Any]) -> str | None:
    """In an item with no spans, the key that says so. One that should hold some and cannot be read is an error."""
    for key in ("entities", "label", "labels", "spans", "ents"):
        given = item.get(key)
        if isinstance(given, list) and (odd := [one for one in given if one and isinstance(one, list | dict)]):
            raise BynameError(
                gettext("each span needs a start, an end and a label, and one is {span!r:.80}").format(span=odd[0])
            )
    lists = (key for key in _SPAN_KEYS if isinstance(item.get(key), list | dict))
    return next((key for key in lists if all(one in EMPTY for one in item[key])), None)


def resembles(item: dict[str, Any]) -> bool:
    return span_key(item) is not None


def draft_of(given: Any, source: Source) -> Draft | None:
    item = with_plain_keys(given)
    if "tokens" in item and not source.options.text_column and item.keys().isdisjoint(_TEXT_KEYS):
        raise BynameError(gettext(_COUNTS_TOKENS))
    source.use(gettext_noop("text key"), name := text_key(item, source))
    text, key = text_of(item.pop(name)), span_key(item) or empty_span_key(item)
    draft = Draft({"text": text, "id": item.pop(source.options.id_column or "id", None)})
    if key and not (item.get("entities") and not are_mentions(item[key])):  # mere names under "entities" are not none
        source.use(gettext_noop("span key"), key)
        draft.may_include_ends = isinstance(item[key], list) and any(map(_has_an_index, item[key][:1]))
        draft.work = Work(Mentions(source, text).of(spans := item.pop(key)))
        _check_unit(text, item.get("tokens"), draft.work.mentions)
        link(source, draft.work, item, len(spans))
    own_meta = item.pop("meta") if isinstance(item.get("meta"), dict) else {}
    count_keys(source, {key: item[key] for key in own_meta if key in item}, ())
    draft.fields["meta"] = item | own_meta
    return draft if text or (draft.work and draft.work.mentions) else None


def _has_an_index(span: object) -> bool:
    return isinstance(span, dict) and "end_idx" in span


def _check_unit(text: str, tokens: object, mentions: list[Mention]) -> None:
    marks = [mention.mark for mention in mentions if mention.mark.quoted is None]
    if not isinstance(tokens, list) or not marks or any(mark.end > len(tokens) for mark in marks):
        return
    if not any(on_token_borders(text, mark.start, mark.end) for mark in marks):
        raise BynameError(gettext(_COUNTS_TOKENS))


def link(source: Source, work: Work, item: dict[str, Any], listed: int) -> None:
    """Move the item's relations into the work, unless their shape is not known. It had `listed` entries for spans."""
    given = item.get("relations")
    if not isinstance(given, list):
        return
    shaped = [(relation, _relation_keys(relation)) for relation in given if relation not in EMPTY]
    if not all(keys for _, keys in shaped):
        return
    if shaped and len(work.mentions) == listed and all(mention.key is None for mention in work.mentions):
        work.mentions = [mention._replace(key=index) for index, mention in enumerate(work.mentions)]
    links = [(_end(one[head]), _end(one[tail]), str(one[kind] or "")) for one, (head, tail, kind) in shaped]
    known = {end for mention in work.mentions for end in (mention.key, mention.mark[:2])} if links else set()
    if any(keys[0] == "head" and not known.issuperset(link[:2]) for (_, keys), link in zip(shaped, links, strict=True)):
        return  # heads and tails that are names, or that count tokens
    work.links = links
    source.note(gettext_noop("empty entries"), len(item.pop("relations")) - len(links))
    for relation, keys in shaped:
        count_keys(source, relation, {*keys, "id"}, file_parts.RELATION_KEY)


def _relation_keys(relation: object) -> tuple[str, ...]:
    """Of its head, its tail and its type, or none."""
    if not isinstance(relation, dict) or not (kind := next((key for key in _RELATION_TYPES if key in relation), "")):
        return ()
    given = (keys for keys in _ENDS if all(_end(relation.get(key)) is not None for key in keys))
    return next(((head, tail, kind) for head, tail in given), ())


def _end(given: object) -> Hashable:
    if isinstance(given, list) and len(given) == 2 and all(type(offset) is int for offset in given):
        return tuple(given)
    return given if isinstance(given, str | int | float) else None


def read(source: Source) -> Iterator[Record | Problem]:
    return placing.read(source, Tool(draft_of, ends_vary=True))
