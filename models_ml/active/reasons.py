"""Why a passage is shown, as a code with values, so that it can be stored now and worded later."""

from collections.abc import Mapping
from dataclasses import dataclass, field

WORDING = {
    "random": "Picked at random",
    "unsure": "The model is unsure about “{word}”",
    "unsure-relation": "The model is unsure about a relation of the type {name}",
    "unsure-attribute": "The model is unsure about the attribute {name}",
    "unsure-structure": "The model may have missed a relation or an inner span, or found one too many",
    "sure": "The model is fairly sure of this one",
    "rare-label": "It may hold a {label}, of which there are few",
    "disputed": "The suggesters disagree about “{name}”",
    "read-otherwise": "The model reads “{name}” as {label}",
    "no-entity": "The model sees no entity in “{name}”",
    "usually-labelled": "“{name}” is labelled {label} in {count} other places",
    "usually-unlabelled": "“{name}” is not labelled in {count} other places",
    "held-out": "Held out at random, to measure the model",
    "unassisted": "Shown without suggestions, to measure what they do",
    "defines": "It defines an abbreviation",
    "uses": "It uses an abbreviation",
    "conflict": "The annotators disagree",
    "unasked": "Not yet reviewed for {names}",
    "new-label": "Accepted before there was a label {labels}",
    "merged": "Reviewed for only one of the labels that became {label}",
}
QUOTED = 40  # characters of a word or name


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    values: Mapping[str, str | int] = field(default_factory=dict)

    def __str__(self) -> str:
        """The first release stored whole sentences where the code now is, and those show as they are."""
        return WORDING[self.code].format_map(self.values) if self.code in WORDING else self.code
