"""Records and files as a multipart form. It is built on disk, so that a large corpus takes no memory."""

import secrets
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

from urllib3.fields import RequestField

from byname._http import Upload, as_json
from models_ml.errors import BynameError
from models_ml.formats.fields import from_json, to_json
from models_ml.records import Record

AnyPath = str | PathLike[str]
AnyRecord = Record | str | Mapping[str, Any]  # a record, its text alone, or its JSON


class Form:
    def __init__(self, body: IO[bytes]) -> None:
        self._body, self._boundary = body, secrets.token_hex(16)

    def add_fields(self, fields: Mapping[str, object]) -> None:
        for name, value in fields.items():
            # An empty list is sent as a blank, since one that is left out would mean the default.
            for item in (value or [""]) if isinstance(value, list | tuple) else [value]:
                with self._part(name) as part:
                    part.write((item if isinstance(item, str) else as_json(item)).encode())

    def add_records(self, records: Iterable[AnyRecord] | AnyRecord) -> None:
        self.add_fields({"format": "jsonl", "encoding": "utf-8"})
        number = 0
        with self._part("file", "records.jsonl") as part:
            for number, record in enumerate([records] if isinstance(records, Record | str | Mapping) else records, 1):
                try:
                    part.write(f"{as_json(_json_of(record))}\n".encode())
                except BynameError as error:
                    raise BynameError(f"Nothing was sent, because of record {number}: {error}.") from error
        if not number:
            raise BynameError("There are no records to send. An iterator that has been read is empty.")

    def add_path(self, path: Path) -> None:
        try:
            if path.is_dir():
                self._add_folder(path)
                return
            text = path.with_suffix(".txt")
            for file in [path, text] if path.suffix.lower() == ".ann" and text.is_file() else [path]:
                with file.open("rb") as source, self._part("file", file.name) as part:
                    shutil.copyfileobj(source, part)
        except OSError as error:
            raise BynameError(f"Nothing was sent. {error.filename or path}: {error.strerror}.") from error

    def _add_folder(self, folder: Path) -> None:
        """As a zip, which keeps its files' paths, and may hold more of them than a form."""
        from models_ml.formats.bundles import visible_files

        if not (files := visible_files(folder)):
            raise BynameError(f"Nothing was sent. {folder} holds no files.")
        with tempfile.TemporaryFile() as packed:
            with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
                for file in files:
                    archive.write(file, file.relative_to(folder))
            packed.seek(0)
            with self._part("file", f"{folder.resolve().name}.zip") as part:
                shutil.copyfileobj(packed, part)

    @contextmanager
    def _part(self, name: str, file_name: str | None = None) -> Iterator[IO[bytes]]:
        field = RequestField(name, b"", file_name)
        field.make_multipart()
        self._body.write(f"--{self._boundary}\r\n{field.render_headers()}".encode(errors="replace"))
        yield self._body
        self._body.write(b"\r\n")

    def finished(self) -> Upload:
        self._body.write(f"--{self._boundary}--\r\n".encode())
        self._body.seek(0)
        return Upload(self._body, f"multipart/form-data; boundary={self._boundary}")


@contextmanager
def new_form(fields: Mapping[str, object]) -> Iterator[Form]:
    with tempfile.TemporaryFile() as body:
        form = Form(body)
        form.add_fields(fields)
        yield form


def _json_of(record: AnyRecord) -> Mapping[str, Any]:
    if isinstance(record, str):
        return {"text": record}
    if isinstance(record, Mapping):
        return record
    if not isinstance(record, Record):
        raise BynameError(f"it is a {type(record).__name__}, and no Record, text or dictionary")
    data = to_json(record)
    if record.relations:
        _check_relations(data)
    return data


def _check_relations(data: Mapping[str, Any]) -> None:
    """The server would take relations that do not fit the spans for another tool's, and keep them as metadata."""
    try:
        read_back = from_json(data)
    except BynameError:  # the server will reject this one record, and say why
        return
    if read_back.relations is None:
        raise BynameError("each end of a relation must be the offsets of one of its spans, or a concept's id")
