"""Stored suggestions, which are kept apart from people's work."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from annotator.models import Suggestion
from annotator.store import sql
from annotator.store.packing import compact_json, pack, unpack
from models_ml.content import Content
from models_ml.records import Range

_COLUMNS = (
    "s.id",
    "s.passage_id",
    "s.source",
    "s.model_version_id",
    "s.annotator_id",
    "s.edition_id",
    "s.hindsight",
    "s.content",
)
# Those of a bulk change come and go with it.
_IN_FORCE = """FROM annotator_suggestion s LEFT JOIN annotator_changeset k ON k.id = s.change_set_id
WHERE coalesce(k.complete AND NOT k.undone, TRUE)"""
_PAGE = 5000


class Suggested(NamedTuple):
    id: int
    passage: int
    source: str
    model_version: int | None
    annotator: int | None  # if it is for them alone
    edition: int | None  # if it is an added suggester's
    hindsight: bool
    content: Content


class NewSuggestion(NamedTuple):
    passage_id: int
    source: str
    content: str  # from `packed`
    model_version_id: int | None = None
    change_set_id: int | None = None
    annotator_id: int | None = None
    edition_id: int | None = None
    hindsight: bool = False


def packed(content: Content) -> str:
    return compact_json(pack(content))


def add(new: Sequence[NewSuggestion]) -> None:
    sql.insert(Suggestion, new)


def query_for(passages: Collection[int]) -> sql.Query:
    return sql.Query(_COLUMNS, f"{_IN_FORCE} AND s.passage_id IN ({sql.listed(passages)})")


def of_passages(passages: Collection[int]) -> list[Suggested]:
    return from_rows(sql.together(query_for(passages))[0])


def from_rows(rows: Iterable[sql.Row]) -> list[Suggested]:
    return [Suggested(*row[:-1], unpack(json.loads(row[-1]))) for row in sorted(rows)]  # type: ignore[call-arg]


def of_the_model(documents: Collection[int]) -> list[Suggested]:
    """Less what people are not to see, because it is held out."""
    own = f"""SELECT p.id FROM annotator_passage p JOIN annotator_project j ON j.id = p.project_id
    WHERE p.document_id IN ({sql.listed(documents)}) AND NOT (p.held_out AND j.blind_holdout)"""
    query = f"SELECT {', '.join(_COLUMNS)} {_IN_FORCE} AND s.source = %s AND s.passage_id IN ({own})"
    return from_rows(sql.rows(query, [Suggestion.Source.MODEL.value]))


def outside_import(project: int, change: int) -> Iterator[Suggested]:
    """All that people, files and added suggesters have suggested in the project's other documents."""
    query = f"""SELECT {", ".join(_COLUMNS)} {_IN_FORCE} AND s.source NOT IN (%s, %s, %s) AND s.id > %s
    AND EXISTS (SELECT 1 FROM annotator_passage p JOIN annotator_document d ON d.id = p.document_id
        JOIN annotator_changeset c ON c.id = d.change_set_id
        WHERE p.id = s.passage_id AND p.project_id = %s AND c.complete AND c.id <> %s) ORDER BY s.id LIMIT {_PAGE}"""
    models = [
        source.value for source in (Suggestion.Source.MODEL, Suggestion.Source.FORECAST, Suggestion.Source.REVISIT)
    ]
    last = 0
    while page := from_rows(sql.rows(query, [*models, last, project, change])):
        yield from page
        last = page[-1].id


def remove_of_the_model(passages: Collection[int], source: str = Suggestion.Source.MODEL.value) -> None:
    statement = f"DELETE FROM annotator_suggestion WHERE source = %s AND passage_id IN ({sql.listed(passages)})"
    sql.write(statement, [source])


def keep_as_forecasts(passages: Collection[int]) -> None:
    """What the model said of them before it learned them, which is about to give way to what it says now."""
    which = f"source = %s AND NOT hindsight AND passage_id IN ({sql.listed(passages)})"
    sources = [Suggestion.Source.FORECAST.value, Suggestion.Source.MODEL.value]
    sql.write(f"UPDATE annotator_suggestion SET source = %s WHERE {which}", sources)


def remove_of_change(change: int, passages: Collection[int]) -> None:
    statement = f"DELETE FROM annotator_suggestion WHERE change_set_id = %s AND passage_id IN ({sql.listed(passages)})"
    sql.write(statement, [change])


def move(source: int, target: int) -> None:
    Suggestion.objects.filter(passage=source).update(passage=target)


def divide(passage: int, parts: Mapping[int, Range]) -> None:
    """Share a passage's suggestions between the passages that it was split into."""
    old = list(Suggestion.objects.filter(passage=passage).order_by("pk"))
    Suggestion.objects.filter(passage=passage).delete()
    add(
        [
            NewSuggestion(
                pk,
                row.source,
                packed(unpack(row.content).clip(part)),
                row.model_version_id,
                row.change_set_id,
                row.annotator_id,
                row.edition_id,
                row.hindsight,
            )
            for row in old
            for pk, part in parts.items()
        ]
    )
