"""Real processes on loopback: Byname itself, PostgreSQL and Redis."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

BYNAME = [sys.executable, "-m", "webapp"]
PASSWORD = "long-password"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := check():
                return result
        time.sleep(0.1)
    raise TimeoutError(check)


class Server:
    def __init__(self, folder, command=BYNAME, **environment):
        self.folder, self.command, self.port = folder, command, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = {
            "BYNAME_DATA_DIR": str(folder / "data"),
            "DJANGO_SETTINGS_MODULE": "webapp.settings",
            "DATABASE_URL": "",
        }
        self.environment = os.environ | own | {"BYNAME_PASSWORD": PASSWORD} | environment
        self.token = None

    def run(self, *arguments):
        options = {"env": self.environment, "cwd": self.folder, "capture_output": True, "text": True}
        return subprocess.run([*self.command, *map(str, arguments)], **options)

    def add_user(self):
        self.token = self.run("adduser", "ada", "--admin").stdout.split()[-1]

    def start(self, *arguments):
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, *(arguments or ["serve"]), "--port", str(self.port)],
                env=self.environment,
                cwd=self.folder,
                stderr=log,
                start_new_session=True,
            )
        eventually(lambda: self.process.poll() is not None or self.fetch("/healthz"))
        assert self.process.poll() is None, self.log
        return self

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def fetch(self, path, method="GET", data=None, kind="application/json"):
        headers = {"Authorization": f"Token {self.token}", "Content-Type": kind}
        with urllib.request.urlopen(urllib.request.Request(self.url + path, data, headers, method=method)) as reply:
            return reply.read()

    def api(self, method, path, body=None):
        return json.loads(self.fetch(f"/api/v1/{path}", method, json.dumps(body or {}).encode()) or "null")

    def finished(self, job):
        return eventually(lambda: (now := self.api("GET", f"jobs/{job['id']}/"))["finished"] and now)

    def project(self, content, labels=("ORG", "LOC"), treat_as="accepted"):
        """A new project with one imported file."""
        pk = self.api("POST", "projects/", {"name": "Test", "labels": list(labels)})["id"]
        head = '--cut\r\nContent-Disposition: form-data; name="{}\r\n\r\n'.format
        body = (head('treat_as"') + f"{treat_as}\r\n" + head('file"; filename="a.jsonl"')).encode() + content
        reply = self.fetch(
            f"/api/v1/projects/{pk}/imports/",
            "POST",
            body + b"\r\n--cut--\r\n",
            "multipart/form-data; boundary=cut",
        )
        assert self.finished(json.loads(reply))["state"] == "done"
        return pk

    def export(self, pk):
        return [json.loads(line) for line in self.fetch(f"/api/v1/projects/{pk}/export/jsonl/").splitlines()]


def _program(name):
    found = shutil.which(
        name,
        path=os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), *os.get_exec_path()]),
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@contextmanager
def _running(command, port, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
            yield
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def redis():
    port = free_port()
    with _running([_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port):
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def postgresql():
    port, initdb = free_port(), _program("initdb")
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "postgres")
            options["user"] = "postgres"
        setup = [initdb, "-D", "data", "-U", "byname", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        with _running(
            [_program("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""],
            port,
            **options,
        ):
            eventually(
                lambda: subprocess.run([_program("pg_isready"), "-qh", "127.0.0.1", "-p", str(port)]).returncode == 0
            )
            yield f"postgres://byname@127.0.0.1:{port}/postgres"
