"""Byname itself, as real processes on loopback."""

import atexit
import copy
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import suppress
from functools import cache
from pathlib import Path

import requests

from tests.services import Redis, eventually, free_port, new_database

BYNAME = [sys.executable, "-m", "webapp"]
PASSWORD = "long-password"
ON_SERVERS = bool(os.environ.get("TEST_DATABASE_URL"))
QUICK_PASSWORDS = {"DJANGO_SETTINGS_MODULE": "tests.server_settings", "PYTHONPATH": str(Path(__file__).parents[1])}


def kill(process):
    """With its children, and no warning."""
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@cache
def _template():
    """An installation that is migrated and has its administrator, to be copied and never started."""
    folder = Path(tempfile.mkdtemp(prefix="byname-template-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    template = Server(folder, **QUICK_PASSWORDS)
    template.add_user()
    return template


class Server:
    """On SQLite and the filesystem broker; or, under `make test-servers`, on a new database and a Redis of its own."""

    def __init__(self, folder, command=BYNAME, **environment):
        self.folder, self.command, self.port = folder, command, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        own = {"BYNAME_DATA_DIR": str(folder / "data"), "DJANGO_SETTINGS_MODULE": "webapp.settings"}
        self.environment = os.environ | own | {"BYNAME_PASSWORD": PASSWORD} | environment
        if ON_SERVERS and "DATABASE_URL" not in environment:
            self.environment["DATABASE_URL"] = new_database(os.environ["TEST_DATABASE_URL"])
        self.redis = Redis() if ON_SERVERS else None
        if self.redis:
            self.environment["CELERY_BROKER_URL"] = self.redis.url
        self.token = None
        self.processes = []

    @classmethod
    def with_user(cls, folder, **environment):
        """As `add_user()` leaves a new server, but copied, which saves seconds; and it hashes passwords quickly."""
        template = _template()
        shutil.copytree(template.folder / "data", folder / "data")
        database = template.environment["DATABASE_URL"]
        if ON_SERVERS:
            database = new_database(os.environ["TEST_DATABASE_URL"], copy_of=database)
        server = cls(folder, DATABASE_URL=database, **QUICK_PASSWORDS | environment)
        server.token = template.token
        return server

    def run(self, *arguments):
        options = {"env": self.environment, "cwd": self.folder, "capture_output": True, "text": True}
        return subprocess.run([*self.command, *map(str, arguments)], **options)

    def add_user(self):
        result = self.run("adduser", "ada", "--admin")
        assert result.returncode == 0, result.stderr
        self.token = result.stdout.split()[-1]

    def spawn(self, *arguments):
        if self.redis and not self.processes:
            self.redis.start()
        with (self.folder / "log").open("a") as log:
            options = {"env": self.environment, "cwd": self.folder, "stderr": log, "start_new_session": True}
            self.processes.append(subprocess.Popen([*self.command, *map(str, arguments)], **options))
        return self.processes[-1]

    def start(self, *arguments):
        self.process = self.spawn(*(arguments or ["serve"]), "--port", self.port)
        eventually(lambda: self.process.poll() is not None or self.fetch("/healthz"))
        assert self.process.poll() is None, self.log
        return self

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            kill(process)
        if self.redis:
            self.redis.stop()

    def fetch(self, path, method="GET", data=None, kind="application/json", language="en"):
        headers = {"Authorization": f"Token {self.token}", "Content-Type": kind, "Accept-Language": language}
        with urllib.request.urlopen(urllib.request.Request(self.url + path, data, headers, method=method)) as reply:
            return reply.read()

    def api(self, method, path, body=None):
        return json.loads(self.fetch(f"/api/v1/{path}", method, json.dumps(body or {}).encode()) or "null")

    def finished(self, job):
        return eventually(lambda: (now := self.api("GET", f"jobs/{job['id']}/"))["finished"] and now)

    def upload(self, pk, content, treat_as="accepted"):
        head = '--cut\r\nContent-Disposition: form-data; name="{}\r\n\r\n'.format
        body = (head('treat_as"') + f"{treat_as}\r\n" + head('file"; filename="a.jsonl"')).encode() + content
        kind = "multipart/form-data; boundary=cut"
        return json.loads(self.fetch(f"/api/v1/projects/{pk}/imports/", "POST", body + b"\r\n--cut--\r\n", kind))

    def project(self, content=None, labels=("ORG", "LOC"), treat_as="accepted", **settings):
        """A new project, with one imported file."""
        settings = {"name": "Test", "labels": list(labels), "auto_train": False, "holdout": 0, **settings}
        pk = self.api("POST", "projects/", settings)["id"]
        assert content is None or self.finished(self.upload(pk, content, treat_as))["state"] == "done"
        return pk

    def colleague(self, pk, name, role="annotator"):
        """This server as someone else, who joins by an invitation. Their password is `PASSWORD` too."""
        link, other = self.api("POST", f"projects/{pk}/invitations/", {"role": role})["link"], copy.copy(self)
        with requests.Session() as browser:
            browser.get(link)
            form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
            browser.post(link, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}, allow_redirects=False)
            other.token = browser.post(
                f"{self.url}/api/v1/tokens/", headers={"X-CSRFToken": browser.cookies["csrftoken"]}
            ).json()["token"]
            other.cookies = [{"name": key, "value": value, "url": self.url} for key, value in browser.cookies.items()]
        return other

    def export(self, pk):
        return [json.loads(line) for line in self.fetch(f"/api/v1/projects/{pk}/export/jsonl/").splitlines()]
