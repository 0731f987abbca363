"""Which of a project's labels another tool's labels stand for."""

from collections.abc import Collection, Iterable, Mapping

from models_ml.report_keys import LABEL_LEFT_OUT, LABEL_RENAMED
from models_ml.text import folded

# As CoNLL abbreviates them, and as people write them out.
_SPELLINGS = (
    ("per", "person", "pers"),
    ("org", "organization", "organisation"),
    ("loc", "location"),
    ("misc", "miscellaneous"),
)
_FIRST_SPELLING = {spelling: spellings[0] for spellings in _SPELLINGS for spelling in spellings}


def fitted(own: Iterable[str], wanted: Collection[str], given: Mapping[str, str]) -> dict[str, str]:
    """For each of `own`: what is `given` for it, or the one of `wanted` that only spells it otherwise, or itself."""
    names = {}
    for label in own:
        name = given.get(label, label)
        if name and name not in wanted:
            alike = [one for one in wanted if folded(one) == folded(name)]
            alike = alike or [one for one in wanted if label not in given and _meaning(one) == _meaning(name)]
            name = alike[0] if len(alike) == 1 else name
        names[label] = name
    return names


def _meaning(label: str) -> str:
    return _FIRST_SPELLING.get(folded(label), folded(label))


def changes_in(names: Mapping[str, str]) -> list[str]:
    """In English, for a report's `used`."""
    return [
        (LABEL_RENAMED if name else LABEL_LEFT_OUT).format(label=own, name=name)
        for own, name in names.items()
        if name != own
    ]
