"""What importing a packaged model gives."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from models_ml.errors import BynameError
from models_ml.records import Pair, Record, Relation, Span

if TYPE_CHECKING:
    from models_ml.packaged.model import OnnxModel

__all__ = ["BynameError", "Pair", "Record", "Relation", "Span", "load", "tag", "to_json"]

MODEL = "model"  # the folder at the top of the package


# Each function imports what it needs, since spaCy imports every installed component whenever it starts.
@cache
def load() -> "OnnxModel":
    """The model, with `tag(text_or_records)` and `evaluate(records)` as `byname.load` gives them."""
    from models_ml.packaged.model import open_model

    return open_model(Path(__file__).parents[1] / MODEL)


def tag(texts: str | Record | Iterable[str | Record], given_spans: bool = False) -> list[Record]:
    """A record for each text, as `byname tag` prints them. Mentions of one thing have one `entity` throughout."""
    from models_ml.entities.corpus import with_entities

    tagged = list(load().tag([texts] if isinstance(texts, Record) else texts, given_spans))
    return tagged if given_spans else with_entities(tagged)


def to_json(record: Record) -> dict[str, Any]:
    from models_ml.formats import fields

    return fields.to_json(record)
