"""The phrases that reports are made of, and how they are put into the reader's language.

A report counts its notes and losses under English phrases, which programs read as keys. They are therefore stored in
English whoever asked for the job, and translated only when a page shows them. A fixed phrase is marked with
`gettext_noop` where it is used. One with a value in it is a template here, by which it is recognised again.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from string import Formatter

from models_ml.wording import gettext, gettext_noop

UNUSED_VALUES = gettext_noop("values of the {kind} {name!r:.60}, not used")
OTHER_UNUSED_VALUES = gettext_noop("values of other {kind}s, not used")
UNUSED_PATTERNS = gettext_noop("patterns that use {attribute}, left out")
LOST_META_KEY = gettext_noop("values of the metadata key {key!r:.60}")
KEY_OF_DOCCANO = gettext_noop("metadata under the key {key!r}, which doccano uses")
KEY_OF_THE_TASK = gettext_noop("metadata under the key {key!r}, which the task uses")
TOO_MANY_TYPES = gettext_noop("relations of more than the {most} types that a project may have, left out")
TOO_MANY_ATTRIBUTES = gettext_noop("attributes beyond the {most} that a project may have, left out")
TOO_MANY_CHOICES = gettext_noop("attributes with more than the {most} choices that one may have, left out")
TOO_LONG_TO_SEND = gettext_noop("passages of over {most:,} characters, not sent")

# A model keeps its notes, and everybody in the project reads them.
TRAINED_WITHOUT_GPU = gettext_noop("Trained on the processor, because the GPU could not be used: {cause}")
TRAINED_WITHOUT_ENCODER = gettext_noop("Trained on word and character embeddings alone, because {cause}")
ENCODER_CANNOT_READ = gettext_noop(
    "The encoder {name} cannot read {share:.0%} of this text. Choose one for its language."
)
TYPE_NOT_LEARNED = gettext_noop(
    "The relation type {name} was not learned, because none of its relations joins two entities that "
    "have mentions, or two labelled spans that are near each other."
)
ATTRIBUTE_NOT_LEARNED = gettext_noop(
    "The attribute {name} was not learned, because its examples all have the same value."
)
STARTER_GRAPH_NAME = gettext_noop("Places and countries")
UNEXPECTED_ERROR = gettext_noop("{error}. The worker's log has the details.")

_TEMPLATES = (
    UNUSED_VALUES,
    OTHER_UNUSED_VALUES,
    UNUSED_PATTERNS,
    LOST_META_KEY,
    KEY_OF_DOCCANO,
    KEY_OF_THE_TASK,
    TOO_MANY_TYPES,
    TOO_MANY_ATTRIBUTES,
    TOO_MANY_CHOICES,
    TOO_LONG_TO_SEND,
    TRAINED_WITHOUT_GPU,
    TRAINED_WITHOUT_ENCODER,
    ENCODER_CANNOT_READ,
    TYPE_NOT_LEARNED,
    ATTRIBUTE_NOT_LEARNED,
    UNEXPECTED_ERROR,
)

# The aspect under which a table's reader names the column that it took for each part.
COLUMN_ASPECTS = {
    "aliases": gettext_noop("aliases column"),
    "annotation_id": gettext_noop("annotation id column"),
    "annotator": gettext_noop("annotator column"),
    "concept": gettext_noop("concept column"),
    "end": gettext_noop("end column"),
    "full_name": gettext_noop("full name column"),
    "id": gettext_noop("id column"),
    "label": gettext_noop("label column"),
    "mention": gettext_noop("mention column"),
    "passage_start": gettext_noop("passage start column"),
    "role": gettext_noop("role column"),
    "spans": gettext_noop("spans column"),
    "start": gettext_noop("start column"),
    "status": gettext_noop("status column"),
    "tags": gettext_noop("tags column"),
    "term": gettext_noop("term column"),
    "text": gettext_noop("text column"),
    "tokens": gettext_noop("tokens column"),
}

COUNTED_WITH = gettext_noop("{unit}, with {habit}")
TAGS_AS_IN = gettext_noop("as in {example}")
UNTYPED_TAGS_AS_IN = gettext_noop("as in {example}, labelled {label}")
TOKENS_WITHOUT_PREFIX = gettext_noop("without the {prefix} that each starts with")
LABEL_RENAMED = gettext_noop("{label} as {name}")
LABEL_LEFT_OUT = gettext_noop("{label} left out")

# The aspects whose values are Byname's words, with their templates. The others' are names from the user's file.
_WORDED_ASPECTS: dict[str, Sequence[str]] = {
    "between aliases": (),
    "format": (),
    "labels": (LABEL_LEFT_OUT, LABEL_RENAMED),
    "layout": (),
    "offsets": (COUNTED_WITH,),
    "separator": (),
    "tags": (UNTYPED_TAGS_AS_IN, TAGS_AS_IN),
    "tokens": (TOKENS_WITHOUT_PREFIX,),
}
_PHRASE_FIELDS = frozenset({"attribute", "habit", "kind", "unit"})  # they hold a phrase of Byname's, not a user's text


def in_words(phrase: str, templates: Sequence[str] = _TEMPLATES) -> str:
    """A stored English phrase, in the active language. One that this release does not know stays as it is."""
    for template in templates:
        if match := _pattern(template).fullmatch(phrase):
            values = {
                name: in_words(value, templates) if name in _PHRASE_FIELDS else value
                for name, value in match.groupdict().items()
            }
            # The values were formatted when the phrase was made.
            return "".join(text + values.get(name or "", "") for text, name, *_ in Formatter().parse(gettext(template)))
    return gettext(phrase)


def used_in_words(used: Mapping[str, Sequence[str]]) -> list[tuple[str, list[str]]]:
    """A report's `used`, which says how its files were read."""
    worded = []
    for aspect, values in used.items():
        if aspect in _WORDED_ASPECTS:
            values = [in_words(value, _WORDED_ASPECTS[aspect]) for value in values]
        worded.append((gettext(aspect), list(values)))
    return worded


@cache
def _pattern(template: str) -> re.Pattern[str]:
    parts = []
    for text, name, _, conversion in Formatter().parse(template):
        parts.append(re.escape(text))
        if name:
            opening = "['\"]" if conversion == "r" else ""
            parts.append(f"(?P<{name}>{opening}.*?)")
    return re.compile("".join(parts), re.DOTALL)
