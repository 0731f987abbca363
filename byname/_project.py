"""One project on a server."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack, cast
from urllib.parse import quote

from byname._downloads import records_in
from byname._http import Connection
from byname._jobs import Job
from byname._shapes import (
    DocumentFilters,
    DocumentRow,
    ExportFilters,
    FileImportOptions,
    ImportOptions,
    Json,
    ModelRow,
    PushOptions,
    TrainingOptions,
    checked,
)
from byname._uploads import AnyPath, AnyRecord, new_form
from models_ml.errors import BynameError
from models_ml.formats.fields import from_json
from models_ml.records import Record


class Project:
    """A method that gives a `Job` waits for it, unless `wait` is false.

    If the job leaves a record out, it keeps the rest, and the wait raises `JobError`. With `strict=False` it warns.
    """

    def __init__(self, connection: Connection, reply: Json, shows_progress: bool) -> None:
        self._connection, self._shows_progress = connection, shows_progress
        self.id: int = reply["id"]
        self.name: str = reply["name"]
        self._path = f"projects/{self.id}/"

    def __repr__(self) -> str:
        return f"<Project {self.id}: {self.name}>"

    def labels(self) -> list[str]:
        return list(self._connection.ask("GET", self._path)["labels"])

    def import_records(
        self,
        records: Iterable[AnyRecord],
        *,
        wait: bool = True,
        strict: bool = True,
        **options: Unpack[ImportOptions],
    ) -> Job:
        """Each is a `Record`, a text, or a record's JSON. The same records again add nothing."""
        with new_form(checked(options, ImportOptions)) as form:
            form.add_records(records)
            return self._start("imports/", form.finished(), wait, strict)

    def import_files(
        self, *paths: AnyPath, wait: bool = True, strict: bool = True, **options: Unpack[FileImportOptions]
    ) -> Job:
        """Files, zips or folders, in any format that Byname reads."""
        with new_form(checked(options, FileImportOptions)) as form:
            for path in paths:
                form.add_path(Path(path))
            return self._start("imports/", form.finished(), wait, strict)

    def push_predictions(
        self,
        name: str,
        records: Iterable[AnyRecord],
        *,
        wait: bool = True,
        strict: bool = True,
        **options: Unpack[PushOptions],
    ) -> Job:
        """Another model's spans for the project's documents, as a suggester. The same `name` again replaces them."""
        with new_form({"name": name, "kind": "pushed", **checked(options, PushOptions)}) as form:
            form.add_records(records)
            return self._start("suggesters/", form.finished(), wait, strict)

    def train(self, *, wait: bool = True, **options: Unpack[TrainingOptions]) -> Job:
        """Once it is done, the new model is the active one, and the job's report has its `scores`."""
        return self._start("trainings/", checked(options, TrainingOptions), wait)

    def tag(self, texts: Iterable[str]) -> list[Record]:
        """With the active model, on the server. Nothing is added to the project."""
        job = self._start("predictions/", {"texts": [texts] if isinstance(texts, str) else list(texts)})
        return [from_json(record) for record in job.report["records"]]

    def documents(self, **filters: Unpack[DocumentFilters]) -> Iterator[DocumentRow]:
        """All that match. A page is fetched when the loop reaches it."""
        rows = self._connection.pages(f"{self._path}documents/", checked(filters, DocumentFilters))
        return cast(Iterator[DocumentRow], rows)

    def record(self, id: str | int) -> Record:
        """One document with its gold labels, by your own id for it, which webhooks give as `document`."""
        reply = self._connection.ask("GET", f"{self._path}documents/{quote(str(id), safe='')}/")
        return from_json({key: value for key, value in reply.items() if key not in ("document_id", "assignees")})

    def export(self, **filters: Unpack[ExportFilters]) -> Iterator[Record]:
        """The corpus, as it arrives. If the server stops before the end, the loop raises `ServerError`."""
        query = checked(filters, ExportFilters)
        return records_in(self._connection.send("GET", f"{self._path}export/jsonl/", query=query, stream_as="gzip"))

    def models(self) -> list[ModelRow]:
        """Newest first."""
        return list(self._connection.ask("GET", f"{self._path}models/"))

    def download_model(self, path: AnyPath, number: int | None = None, *, with_encoder: bool = False) -> Path:
        """A zip for `byname.load`, of the active model unless a `number` is given."""
        return self._start(f"models/{self._model_id(number)}/archive/", {"with_encoder": with_encoder}).download(path)

    def download_wheel(self, folder: AnyPath = ".", number: int | None = None) -> Path:
        """The model as a package that needs no torch. It keeps its own name, since pip goes by that."""
        return self._start(f"models/{self._model_id(number)}/package/", {}).download(f"{Path(folder)}/")

    def _model_id(self, number: int | None) -> int:
        for model in self.models():
            if model["active"] if number is None else model["number"] == number:
                return model["id"]
        missing = "active model" if number is None else f"model with the number {number}"
        raise BynameError(f"The project {self.name} has no {missing}.")

    def _start(self, route: str, body: object, wait: bool = True, strict: bool = True) -> Job:
        reply = self._connection.ask("POST", self._path + route, body)
        job = Job(self._connection, reply, self._shows_progress, strict)
        return job.wait() if wait else job
