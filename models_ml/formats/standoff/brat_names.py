"""brat allows only `[a-zA-Z0-9_-]` in a name, and wants each declared in its configuration files."""

import re
from collections import Counter
from collections.abc import Iterator

from models_ml.formats.links import PAIR_RELATION
from models_ml.records import ROLES
from models_ml.wording import gettext_noop

ROLE = "Role"  # untranslated: part of the file
# Any other character is spelt by its code, as `_x00E9_`. So is an underscore that could be taken for the start of one.
_FORBIDDEN = re.compile(r"[^a-zA-Z0-9_-]|_(?=x[0-9A-F]{4})")
_SPELT = re.compile(r"_x((?:10|[1-9A-F])?[0-9A-F]{4})_")
_OVERLAP = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"


def restored(name: str) -> str:
    return _SPELT.sub(lambda match: chr(int(match[1], 16)), name) if "_x" in name else name


def _spelt(name: str, forbidden: re.Pattern[str] = _FORBIDDEN) -> str:
    return forbidden.sub(lambda match: f"_x{ord(match[0]):04X}_", name)


class Configuration:
    """Gives each name its spelling, and remembers it for the files that declare it."""

    def __init__(self, lost: Counter[str]) -> None:
        self._lost = lost
        self._spellings: dict[str, str] = {}
        self._taken: set[str] = set()
        self._entities: set[str] = set()
        self._relations = {PAIR_RELATION}
        self._attributes: dict[str, dict[str, None]] = {ROLE: dict.fromkeys(ROLES)}

    def entity(self, label: str) -> str:
        self._entities.add(spelling := self._spelling(label))
        return spelling

    def relation(self, label: str) -> str:
        self._relations.add(spelling := self._spelling(label))
        return spelling

    def attribute(self, name: str, value: str | bool) -> tuple[str, str]:
        """A flag has no value."""
        values = self._attributes.setdefault(spelling := self._spelling(name), {})
        if isinstance(value, bool):
            return spelling, ""
        values[choice := _spelt(value)] = None
        return spelling, choice

    def _spelling(self, name: str) -> str:
        """A space becomes an underscore, unless that would make two names one."""
        if name not in self._spellings:
            spelling = _spelt(re.sub(r"\s", "_", name))
            if spelling in self._taken:
                spelling = _spelt(name, re.compile(r"[^a-zA-Z0-9-]"))
            self._spellings[name] = spelling
            self._taken.add(spelling)
        self._lost[gettext_noop("spaces in labels")] += restored(self._spellings[name]) != name
        return self._spellings[name]

    def files(self) -> Iterator[tuple[str, list[str]]]:
        relations = [f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in sorted(self._relations)]
        attributes = [
            f"{name}\tArg:<ENTITY>" + (f", Value:{'|'.join(values)}" if values else "")
            for name, values in self._attributes.items()
        ]
        lines = ["[entities]", *sorted(self._entities), "[relations]", *relations, _OVERLAP, "[events]", "[attributes]"]
        yield "annotation.conf", [f"{line}\n" for line in (*lines, *attributes)]
        shown = [
            f"{spelling} | {' '.join(name.replace('|', '/').split())}\n"
            for name, spelling in self._spellings.items()
            if spelling != name
        ]
        if shown:
            yield "visual.conf", ["[labels]\n", *shown, "[drawing]\n"]
