"""The terms of the data and default models that Byname ships or fetches, from `data/licences.toml`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

STARTER_GRAPH_SOURCES = ("geonames", "iso-codes")


@dataclass(frozen=True)
class Terms:
    title: str
    use: str
    licence: str | None = None  # an SPDX id; None where none is stated
    url: str | None = None

    def as_row(self) -> str:
        """For a Markdown table of what it is, what it is used as, and its licence."""
        name = f"[{self.title}]({self.url})" if self.url else self.title
        return f"| {name} | {self.use} | {self.licence or 'not stated'} |"  # untranslated: for a wheel's card


@cache
def known_terms() -> Mapping[str, Terms]:
    """An encoder's key is its name on the Hub. One that is not here is no default, and has terms of its own."""
    entries = tomllib.loads(files("models_ml").joinpath("data/licences.toml").read_text("utf-8"))
    return {key: Terms(**entry) for key, entry in entries.items()}
