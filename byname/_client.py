"""The client of a Byname server."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self, Unpack

from byname._http import Connection
from byname._jobs import Job
from byname._project import Project
from byname._shapes import Json, ProjectSettings, checked
from models_ml.errors import BynameError
from models_ml.scheme import Attribute, RelationType

DEFAULT_URL = "http://127.0.0.1:8000"


class Client:
    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float = 60, progress: bool = True
    ) -> None:
        """`url` and `token` default to the variables BYNAME_URL and BYNAME_TOKEN.

        `timeout` is the longest silence of the server, in seconds. `progress` shows a bar while a job is waited for.
        """
        token = (token or os.environ.get("BYNAME_TOKEN", "")).strip()
        if not token:
            raise BynameError("Give a token, or set BYNAME_TOKEN. The Account page makes one.")
        self._connection = Connection((url or os.environ.get("BYNAME_URL") or DEFAULT_URL).strip(), token, timeout)
        self._shows_progress = progress

    def __repr__(self) -> str:
        return f"<Client of {self._connection.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def projects(self) -> list[Project]:
        """Yours, newest first."""
        return [self._project(reply) for reply in self.request("GET", "projects/")]

    def project(self, id_or_name: int | str) -> Project:
        if not isinstance(id_or_name, str):
            return self._project(self.request("GET", f"projects/{id_or_name}/"))
        named = [project for project in self.projects() if project.name == id_or_name]
        if not named:
            raise BynameError(f"You have no project called {id_or_name!r}.")
        if len(named) > 1:
            ids = ", ".join(str(project.id) for project in named)
            raise BynameError(f"Several of your projects are called {id_or_name!r}. Give one of their ids: {ids}.")
        return named[0]

    def create_project(
        self,
        name: str,
        labels: Iterable[str] = (),
        *,
        relation_types: Iterable[RelationType] = (),
        attributes: Iterable[Attribute] = (),
        **settings: Unpack[ProjectSettings],
    ) -> Project:
        """If the server refuses one of its relation types or attributes, no project is left."""
        body = {"name": name, "labels": _names(labels), **checked(settings, ProjectSettings)}
        project = self._project(self.request("POST", "projects/", body))
        try:
            self._declare(project, list(relation_types), list(attributes))
        except BynameError:
            with suppress(BynameError):  # the first error is the one to tell
                self.request("POST", f"projects/{project.id}/erase/", {"confirm": project.name})
            raise
        return project

    def _declare(self, project: Project, relation_types: list[RelationType], attributes: list[Attribute]) -> None:
        if not (relation_types or attributes):
            return
        known = {label["name"]: label["id"] for label in self.request("GET", f"projects/{project.id}/labels/")}

        def ids(labels: Iterable[str]) -> list[int]:
            if missing := set(_names(labels)) - known.keys():
                raise BynameError(f"The project has no label called {min(missing)}.")
            return [known[label] for label in _names(labels)]

        for kind in relation_types:
            body: Json = {"name": kind.name, "directed": kind.directed, "of_document": kind.of_document}
            ends = {"heads": ids(kind.heads), "tails": ids(kind.tails)}
            self.request("POST", f"projects/{project.id}/relation-types/", body | ends)
        for attribute in attributes:
            body = {"name": attribute.name, "labels": ids(attribute.labels), "choices": list(attribute.choices)}
            default = {"default": attribute.default} if attribute.default else {}
            self.request("POST", f"projects/{project.id}/attributes/", body | default)

    def job(self, id: int) -> Job:
        return Job(self._connection, self.request("GET", f"jobs/{id}/"), self._shows_progress)

    def request(self, method: str, path: str, json: object = None, query: Mapping[str, object] | None = None) -> Any:
        """The JSON of any route. `path` is what follows /api/v1/."""
        return self._connection.ask(method.upper(), path, json, query)

    def pages(self, path: str, **query: object) -> Iterator[Json]:
        """Every row of a route that lists things, such as `projects/2/entities/`."""
        return self._connection.pages(path, query)

    def _project(self, reply: Json) -> Project:
        return Project(self._connection, reply, self._shows_progress)


def _names(labels: Iterable[str]) -> list[str]:
    """One name alone is not a list of its letters."""
    return [labels] if isinstance(labels, str) else list(labels)
