"""Plain SQL, where building model objects or querysets would cost more than the database does."""

import json
from collections.abc import Iterable, Mapping, Sequence, Sized
from functools import cache
from typing import Any, TypeVar

from django.db import connection, models
from django.utils import timezone

Model = TypeVar("Model", bound=models.Model)


def rows(query: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        return list(cursor.fetchall()) if cursor.description else []


def select(model: type[Model], rest: str, values: Sequence[Any], **extra: str) -> list[Model]:
    """As `raw`. `rest` follows FROM, where the model's table is `t`; each of `extra` becomes an attribute."""
    names, columns, converters = _layout(model)
    found = []
    query = f"SELECT {', '.join([columns, *extra.values()])} FROM {model._meta.db_table} t {rest}"
    for row in map(list, rows(query, values)):
        for index, convert, column in converters:
            row[index] = convert(row[index], column, connection)
        found.append(model.from_db(connection.alias, names, row[: len(names)]))
        vars(found[-1]).update(zip(extra, row[len(names) :], strict=True))
    return found


@cache
def _layout(model: Any) -> tuple[list[str], str, list[tuple[int, Any, Any]]]:
    fields = model._meta.concrete_fields
    converters = [
        (index, convert, column)
        for index, column in enumerate(field.cached_col for field in fields)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    return [field.attname for field in fields], ", ".join(f't."{field.column}"' for field in fields), converters


def marks(values: Sized) -> str:
    """What goes between the brackets of IN."""
    return ", ".join(["%s"] * len(values)) or "NULL"


def listed(ids: Iterable[int]) -> str:
    """The same with the ids written out, which is quicker."""
    return ", ".join(str(int(pk)) for pk in ids) or "NULL"


def insert(model: type[models.Model], new: Sequence[Mapping[str, Any]]) -> list[int]:
    """As `bulk_create`, from dictionaries with the same keys, and gives the ids. Call it in a transaction."""
    if not new:
        return []
    fields = stored_fields(model)[1:]
    columns = []
    for field in fields:
        if field.attname in new[0]:
            columns.append(prepared(field, [row[field.attname] for row in new]))
        else:
            default = timezone.now() if getattr(field, "auto_now_add", False) else field.get_default()
            columns.append(prepared(field, [default]) * len(new))
    if len(new) <= 10:  # one statement, where copying takes several
        tuples = ", ".join([f"({marks(fields)})"] * len(new))
        values = [value for row in zip(*columns, strict=True) for value in row]
        return sorted(
            pk for (pk,) in rows(f"INSERT INTO {_target(model, fields)} VALUES {tuples} RETURNING id", values)
        )
    ids = _next_ids(model._meta.db_table, len(new))
    copy(model, list(zip(ids, *columns, strict=True)))
    return ids


def stored_fields(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.fields if not getattr(field, "generated", False)]


def prepared(field: Any, values: list[Any]) -> list[Any]:
    if isinstance(field, models.JSONField):
        return [None if value is None else json.dumps(value) for value in values]
    if isinstance(field, models.DateTimeField):
        return [field.get_db_prep_save(value, connection) for value in values]
    return values


def copy(model: type[models.Model], values: Sequence[Sequence[Any]]) -> None:
    """Rows of prepared values, in the order of `stored_fields`."""
    fields = stored_fields(model)
    target = _target(model, fields)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.cursor.copy(f"COPY {target} FROM STDIN") as stream:
                for row in values:
                    stream.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks(fields)})", values)


def update(model: type[models.Model], columns: Sequence[str], values: Sequence[Sequence[Any]], key: str = "id") -> None:
    """Each row of values ends in its key."""
    assignments = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    query = f"UPDATE {model._meta.db_table} SET {assignments} WHERE {key} = %s"
    if len(values) == 1:
        rows(query, values[0])
    elif values:
        with connection.cursor() as cursor:
            cursor.executemany(query, values)


def analyze() -> None:
    """After a large import. Until PostgreSQL gets round to it, it would sort a whole queue to find its head."""
    if connection.vendor == "postgresql":
        rows(
            "ANALYZE annotator_document (id, project_id, change_set_id), annotator_span (revision_id, label_id, gold),"
            " annotator_passage (id, project_id, document_id, open, held_out, accepted, conflict, flagged),"
            " annotator_revision (id, passage_id, annotator_id, gold, standing), annotator_entry, annotator_changeset"
        )


def _target(model: type[models.Model], fields: Sequence[Any]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(model._meta.db_table)} ({', '.join(quote(field.column) for field in fields)})"


def _next_ids(table: str, count: int) -> list[int]:
    if connection.vendor == "postgresql":
        sequence = rows("SELECT pg_get_serial_sequence(%s, 'id')", [table])[0][0]
        found = rows("SELECT nextval(%s::regclass) FROM generate_series(1, %s::int)", [sequence, count])
        return [pk for (pk,) in found]
    # SQLite has one writer at a time, and moves its sequence past any id that is inserted.
    last = rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])[0][0]
    return list(range(last + 1, last + 1 + count))
