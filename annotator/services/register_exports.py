"""The register as a file: a table, JSON Lines, or a graph that a project can attach."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import Project
from annotator.models.entities import Entity
from annotator.queries.register import entities_of
from annotator.queries.register_rows import EntityRow, MentionRow, entity_rows, mention_rows
from annotator.services.register import catch_up, open_register
from models_ml.entities.generic import generic_term
from models_ml.errors import BynameError
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.dialects.jsonl import line_of
from models_ml.formats.tables.rows import csv_lines
from models_ml.formats.tables.xlsx import xlsx_bytes

KINDS, ROWS = ("xlsx", "csv", "jsonl", "graph"), ("entities", "mentions")
_ALIAS_MARKS = "|;；｜、"  # at which the reader of term lists parts aliases


class RegisterFile(NamedTuple):
    chunks: Iterable[str] | Iterable[bytes]
    media: str
    name: str
    extension: str


def export_register(*, project: Project, kind: str, rows: str, filters: Mapping[str, str]) -> RegisterFile:
    """Of the entities that the filters find. A register that is behind the work is refused, and set to catch up."""
    open_register(project)
    if not (currency := catch_up(project)).is_current:
        job = currency.job.pk if currency.job else None
        raise Conflict(_("The register has not caught up with recent work. Export it once it has."), job=job)
    entities = entities_of(project, **filters)
    if kind == "graph":
        return RegisterFile(
            csv_lines(_graph(project, entities)), "text/csv", f"{project.name} graph", "csv"
        )  # untranslated: a file's name
    header: Sequence[str] = MentionRow._fields if rows == "mentions" else EntityRow._fields
    table: Iterable[Sequence[object]] = (mention_rows if rows == "mentions" else entity_rows)(project, entities)
    chunks: Iterable[str] | Iterable[bytes]
    if kind == "jsonl":
        chunks = (line_of(dict(zip(header, row, strict=True))) for row in table)
    elif kind == "csv":
        chunks = csv_lines(chain([header], map(_cells, table)))
    else:
        chunks = xlsx_bytes(header, map(_cells, table), Counter(), rows.capitalize())
    return RegisterFile(chunks, WRITERS[kind].media, f"{project.name} {rows}", kind)


def _cells(row: Sequence[object]) -> list[object]:
    return list(map(_cell, row))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else None
    return _joined(value) if isinstance(value, list) else value


def _joined(names: Sequence[str]) -> str:
    """As a term list has them: by bars, or as JSON if that would cut a name in two."""
    is_plain = not any(mark in name for name in names for mark in _ALIAS_MARKS) and not "".join(names).startswith("[")
    return "|".join(names) if is_plain else json.dumps(names, ensure_ascii=False)


def _graph(project: Project, entities: QuerySet[Entity]) -> Iterator[Sequence[str]]:
    """One table of nodes, whose types are the labels. A linked entity keeps its concept's id."""
    nodes = (
        (
            row.concept or f"register:{row.id}",
            row.name,
            row.label or "",
            "|".join(alias.replace("|", " ") for alias in row.aliases),
        )
        for row in entity_rows(project, entities, without_held_out=True)
        if not generic_term(row.name)
    )
    if (first := next(nodes, None)) is None:
        raise BynameError(_("There is no entity to make a graph of. It leaves out generic terms and held-out work."))
    return chain([("id", "name", "type", "aliases"), first], nodes)
