"""The Wikidata JSON dump, read as a stream."""

import json
import re
from collections.abc import Iterator
from typing import Any

from models_ml.errors import Problem
from models_ml.formats.source import Source
from models_ml.graphs.facts import WIKIDATA_TYPES, Entity, Fact, Triple
from models_ml.wording import gettext as _

_START = re.compile(r'\s*+\[?\s*+\{\s*+"')


def resembles(source: Source) -> bool:
    return any(map(_START.match, source.head[:2]))


def read(source: Source, language: str) -> Iterator[Fact | Problem]:
    """The dump's layout: a JSON array with an item a line."""
    for number, line in source.lines_and_gaps():
        if (line := line.strip().removesuffix(",")) in ("", "[", "]"):
            continue
        try:
            yield from list(_item(json.loads(line), language))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            yield source.problem(number, _("expected one Wikidata item on a line: {error!r:.80}").format(error=error))


def _item(item: dict[str, Any], language: str) -> Iterator[Fact]:
    labels, aliases = item.get("labels") or {}, item.get("aliases") or {}  # an empty one is written []
    codes = language, "mul", "en"
    names = [labels[code]["value"] for code in codes if code in labels]
    names += [alias["value"] for code in codes for alias in aliases.get(code, [])]
    yield Entity(_text(item["id"]), _text(names[0]) if names else "", tuple(map(_text, names[1:])))
    for relation, claims in (item.get("claims") or {}).items():
        for claim in claims:
            value = claim["mainsnak"].get("datavalue", {})
            if value.get("type") == "wikibase-entityid" and claim.get("rank") != "deprecated":
                tail = value["value"].get("id") or f"Q{value['value']['numeric-id']}"
                yield Triple(item["id"], WIKIDATA_TYPES.get(relation, relation), _text(tail))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(_("{value!r:.40} is not a string").format(value=value))
    return value
