"""Why a passage is shown, as a code with values, so that it can be stored now and worded later."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

WORDING = {
    "random": gettext_noop("Picked at random"),
    "unsure": gettext_noop("The model is unsure about “{word}”"),
    "unsure-relation": gettext_noop("The model is unsure about a relation of the type {name}"),
    "unsure-attribute": gettext_noop("The model is unsure about the attribute {name}"),
    "unsure-structure": gettext_noop("The model may have missed a relation or an inner span, or found one too many"),
    "sure": gettext_noop("The model is fairly sure of this one"),
    "rare-label": gettext_noop("It may hold a {label}, of which there are few"),
    "disputed": gettext_noop("The suggesters disagree about “{name}”"),
    "read-otherwise": gettext_noop("The model reads “{name}” as {label}"),
    "no-entity": gettext_noop("The model sees no entity in “{name}”"),
    "usually-labelled": gettext_noop("“{name}” is labelled {label} in {count} other places"),
    "usually-unlabelled": gettext_noop("“{name}” is not labelled in {count} other places"),
    "held-out": gettext_noop("Held out at random, to measure the model"),
    "unassisted": gettext_noop("Shown without suggestions, to measure what they do"),
    "defines": gettext_noop("It defines an abbreviation"),
    "uses": gettext_noop("It uses an abbreviation"),
    "conflict": gettext_noop("The annotators disagree"),
    "unasked": gettext_noop("Not yet reviewed for {names}"),
    "new-label": gettext_noop("Accepted before there was a label {labels}"),
    "merged": gettext_noop("Reviewed for only one of the labels that became {label}"),
}
QUOTED = 40  # characters of a word or name


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    values: Mapping[str, str | int] = field(default_factory=dict)

    def __str__(self) -> str:
        """The first release stored whole sentences where the code now is, and those show as they are."""
        return _(WORDING[self.code]).format_map(self.values) if self.code in WORDING else self.code
