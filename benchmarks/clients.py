"""Byname and its peers, each started on loopback in a throwaway folder and driven over REST."""

import io
import json
import os
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil
import requests

from tests.servers import PASSWORD, Server, kill
from tests.services import PostgreSQL, Redis, eventually, free_port

HOUR = 3600


class Client:
    def __init__(self, url: str, token: str = "") -> None:
        self.url, self.http = url, requests.Session()
        self.http.trust_env = False
        self.http.headers.update({"Authorization": f"Token {token}"} if token else {})

    def send(self, method: str, path: str, **options: Any) -> requests.Response:
        csrf = {"X-CSRFToken": self.http.cookies.get("csrftoken") or ""}
        reply = self.http.request(method, self.url + path, headers=csrf, **options)
        if not reply.ok:
            raise RuntimeError(f"{method} {path} gave {reply.status_code}: {reply.text:.300}")
        return reply

    def get(self, path: str, **query: Any) -> Any:
        return self.send("GET", path, params=query).json()

    def post(self, path: str, **body: Any) -> Any:
        return self.send("POST", path, json=body).json()


class Byname(Client):
    def __init__(self, server: Any) -> None:
        super().__init__(f"{server.url}/api/v1/", server.token)
        self.server, self.processes = server, server.processes

    def load(self, pk: int, content: Any, **options: str) -> Any:
        return self.wait(self.send("POST", f"projects/{pk}/imports/", data=options, files={"file": content}).json())

    def wait(self, job: dict[str, Any]) -> Any:
        job = eventually(lambda: (now := self.get(f"jobs/{job['id']}/"))["finished"] and now, HOUR, 0.1)
        if job["state"] != "done":
            raise RuntimeError(job["error"])
        return job["report"]

    def export(self, pk: int, **filters: str) -> int:
        reply = self.send("GET", f"projects/{pk}/export/jsonl/", params=filters, stream=True)
        return sum(chunk.count(b"\n") for chunk in reply.iter_content(1 << 16))

    def next(self, pk: int) -> Any:
        return self.send("POST", f"projects/{pk}/next/").json()

    def save(self, passage: dict[str, Any]) -> None:
        work = {key: passage[key] for key in ("revision", "spans", "pairs")}
        self.send("PUT", f"passages/{passage['id']}/annotation/", json=work | {"status": "accepted"})


class Doccano(Client):
    processes: list[Any]

    def project(self, **options: Any) -> int:
        kind = {"project_type": "SequenceLabeling", "resourcetype": "SequenceLabelingProject"}
        return int(self.post("projects", name="Peer", description="Peer", **kind, **options)["id"])

    def wait(self, task: dict[str, str]) -> None:
        status = eventually(lambda: (now := self.get(f"tasks/status/{task['task_id']}"))["ready"] and now, HOUR, 0.1)
        if status["error"]:
            raise RuntimeError(status["error"])

    def load(self, pk: int, content: bytes, task: str = "SequenceLabeling") -> None:
        upload = self.send("POST", "fp/process/", files={"filepond": ("a.jsonl", content)}).text
        self.wait(self.post(f"projects/{pk}/upload", uploadIds=[upload], format="JSONL", task=task, encoding="utf_8"))

    def export(self, pk: int) -> list[Any]:
        self.wait(task := self.post(f"projects/{pk}/download", format="JSONL"))
        reply = self.send("GET", f"projects/{pk}/download", params={"taskId": task["task_id"]})
        archive = zipfile.ZipFile(io.BytesIO(reply.content))
        return list(map(json.loads, archive.read(archive.namelist()[0]).splitlines()))


@contextmanager
def stack(postgres: bool) -> Iterator[tuple[Path, dict[str, str]]]:
    """A folder, and the settings of new servers if they are wanted. PostgreSQL flushes to disk, as in earnest."""
    with ExitStack() as own:
        folder, settings = Path(own.enter_context(tempfile.TemporaryDirectory())), {}
        if postgres:
            settings["DATABASE_URL"] = own.enter_context(PostgreSQL(durable=True)).url
            settings["CELERY_BROKER_URL"] = own.enter_context(Redis()).url
        yield folder, settings


@contextmanager
def byname(postgres: bool = False) -> Iterator[Byname]:
    with stack(postgres) as (folder, settings), Server(folder, **settings) as server:
        server.add_user()
        server.start().project(b'{"text": "The workers are up."}')
        yield Byname(server)


@contextmanager
def running(commands: Sequence[Sequence[Any]], folder: Path, settings: dict[str, str]) -> Iterator[list[Any]]:
    with (folder / "log").open("w") as log, ExitStack() as own:
        options: dict[str, Any] = {"env": os.environ | settings, "cwd": folder, "stdout": log, "stderr": log}
        processes = [subprocess.Popen(command, start_new_session=True, **options) for command in commands]
        for process in processes:
            own.callback(kill, process)
        yield processes


@contextmanager
def doccano(environment: Path, postgres: bool = False) -> Iterator[Doccano]:
    """Its own `webserver` listens on every interface, so gunicorn serves it, with as many processes as that would."""
    program, address = environment / "bin/doccano", f"127.0.0.1:{free_port()}"
    with stack(postgres) as (folder, settings):
        settings = {key: f"{url}?sslmode=disable" if key == "DATABASE_URL" else url for key, url in settings.items()}
        settings |= {"DOCCANO_HOME": str(folder), "MEDIA_ROOT": str(folder / "media"), "SECRET_KEY": "benchmark"}
        settings.setdefault("DATABASE_URL", f"sqlite:///{folder}/db.sqlite3")
        for step in (["init"], ["createuser", "--username", "ada", "--password", PASSWORD]):
            subprocess.run([program, *step], env=os.environ | settings, check=True, capture_output=True)
        web = [environment / "bin/gunicorn", "--bind", address, "--workers", str(2 * (os.cpu_count() or 1) + 1)]
        web += ["--preload", "--pythonpath", next(environment.glob("lib/*/site-packages/backend")), "config.wsgi"]
        settings |= {"STANDALONE": "True", "DEBUG": "False", "DJANGO_SETTINGS_MODULE": "config.settings.production"}
        with running([web, [program, "task"]], folder, settings) as processes:
            client = Doccano(f"http://{address}/v1/")
            eventually(lambda: client.post("auth/login/", username="ada", password=PASSWORD))
            client.load(client.project(), b'{"text": "The workers are up.", "label": []}')
            client.processes = processes
            yield client


def family(processes: Sequence[Any]) -> list[psutil.Process]:
    return [one for process in processes for top in [psutil.Process(process.pid)] for one in [top, *top.children(True)]]


def idle_megabytes(processes: Sequence[Any]) -> int:
    """Summed PSS, which counts a shared page once."""
    time.sleep(5)
    return int(sum(one.memory_full_info().pss for one in family(processes))) >> 20


def peak_megabytes(processes: Sequence[Any], role: str) -> int:
    """The most that `byname ROLE` and its children were ever resident, summed. Linux only."""
    top = [one for one in family(processes) if " ".join(one.cmdline()).partition(" webapp ")[2].startswith(role)]
    statuses = (Path(f"/proc/{one.pid}/status").read_text() for one in family(top))
    return sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) >> 10
