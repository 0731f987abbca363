"""Throwaway PostgreSQL and Redis on loopback. `python -m tests.services COMMAND` runs a command against them."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=300, pause=0.05):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, psycopg.OperationalError):
            if result := check():
                return result
        time.sleep(pause)
    raise TimeoutError(check)


def _program(name):
    places = [*map(str, Path("/usr/lib/postgresql").glob("*/bin")), *os.get_exec_path(), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(places)) or sys.exit(f"{name} is not installed")


class Service:
    def __init__(self):
        self.port, self.process, self.options = free_port(), None, {}

    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
        )
        eventually(self.answers)
        return self

    def answers(self):
        return socket.create_connection(("127.0.0.1", self.port)).close() is None

    def stop(self):
        if self.process:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


class Redis(Service):
    def __init__(self):
        super().__init__()
        self.command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}/0"


class PostgreSQL(Service):
    def __init__(self, durable=False):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.options = {"cwd": self.folder.name}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder.name, "postgres")
            self.options["user"] = "postgres"
        setup = [_program("initdb"), "-D", "data", "-U", "byname", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **self.options)
        self.command = [_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.command += [] if durable else ["-F"]
        self.url = f"postgres://byname@127.0.0.1:{self.port}/postgres"

    def answers(self):
        return psycopg.connect(self.url).close() is None


class PgBouncer(Service):
    """With its usual settings, in front of one database."""

    def __init__(self, url, mode):
        super().__init__()
        self.folder, target = tempfile.TemporaryDirectory(), urlsplit(url)
        settings = f"listen_addr=127.0.0.1\nlisten_port={self.port}\nunix_socket_dir=\nauth_type=any\npool_mode={mode}"
        database = f"host=127.0.0.1 port={target.port} user=byname dbname={target.path[1:]}"
        Path(self.folder.name, "ini").write_text(f"[databases]\npooled={database}\n[pgbouncer]\n{settings}\n")
        self.options = {"cwd": self.folder.name}
        if os.geteuid() == 0:  # it too refuses to run as root
            shutil.chown(self.folder.name, "postgres")
            self.options["user"] = "postgres"
        self.command = [_program("pgbouncer"), "ini"]
        self.url = f"postgres://byname@127.0.0.1:{self.port}/pooled"

    def stop(self):
        self.process.kill()  # any gentler signal waits for its clients
        self.process.wait()


class Nginx(Service):
    def __init__(self, folder, blocks):
        """`blocks` gives the configuration's upstreams and servers, from the port to listen on."""
        super().__init__()
        paths = (f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        http = f"access_log off; {' '.join(paths)}\n{blocks(self.port)}"
        (folder / "nginx.conf").write_text(f"daemon off; master_process off; pid pid; events {{}} http {{ {http} }}")
        self.command = [_program("nginx"), "-p", folder, "-e", folder / "errors", "-c", "nginx.conf"]


def new_database(url, copy_of="template1"):
    """The URL of a new database on the same server. `copy_of` is another's name or URL."""
    name = f"byname_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
    return f"{url.rpartition('/')[0]}/{name}"


if __name__ == "__main__":
    with PostgreSQL() as database, Redis() as broker:
        given = {"TEST_DATABASE_URL": database.url, "TEST_BROKER_URL": broker.url}
        status = subprocess.run(sys.argv[1:], env=os.environ | given).returncode
    sys.exit(status)
