"""Behind the real nginx and PgBouncer, and beside a Redis that has stopped answering."""

import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from tests.samples import corpus, jsonl
from tests.servers import ON_SERVERS, QUICK_PASSWORDS, Server, kill
from tests.services import Nginx, PgBouncer, eventually, new_database
from webapp.web_server import THREADS

pytestmark = pytest.mark.slow
on_servers = pytest.mark.skipif(not ON_SERVERS, reason="needs the real servers: make test-servers")
PATIENCE = 30  # seconds; only a frozen server takes so long


def documented_nginx(folder, upstream):
    """The manual's own block, with this test's ports and certificate."""
    (block,) = re.findall(r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs/operations.md").read_text(), re.S)
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", folder / "byname.key", "-out", folder / "byname.pem"]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files], capture_output=True)
    block = re.sub(r"(server 127\.0\.0\.1:\d+; )+", f"server 127.0.0.1:{upstream}; ", block)
    block = block.replace("/etc/ssl", str(folder))
    return Nginx(folder, lambda port: block.replace("listen 443", f"listen 127.0.0.1:{port}"))


@on_servers
def test_behind_nginx_an_export_that_is_cut_off_is_an_error(tmp_path):
    with Server.with_user(tmp_path) as server, documented_nginx(tmp_path, server.port) as nginx:
        server.spawn("worker", "--queues", "short")
        words = os.urandom(20_000).hex(" ", 4)
        pk = server.start("web").project(jsonl(*({"text": f"{n} {words}", "spans": []} for n in range(100))))
        address = f"https://127.0.0.1:{nginx.port}/api/v1/projects/{pk}/export/jsonl/"
        options = {"headers": {"Authorization": f"Token {server.token}"}, "verify": tmp_path / "byname.pem"}
        assert len(requests.get(address, **options).text.splitlines()) == 100
        reply = requests.get(address, stream=True, **options)
        kill(server.process)
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            len(reply.content)


@on_servers
def test_nginx_tells_a_whole_reply_from_one_whose_connection_was_only_closed(tmp_path):
    """As it is when something between the two, such as Docker's port proxy, turns a reset into an orderly close."""
    with (
        socket.create_server(("127.0.0.1", 0)) as upstream,
        ThreadPoolExecutor() as pool,
        documented_nginx(tmp_path, upstream.getsockname()[1]) as nginx,
    ):
        reply = pool.submit(requests.get, f"https://127.0.0.1:{nginx.port}/", verify=tmp_path / "byname.pem")
        with upstream.accept()[0] as connection:
            is_chunked = b"HTTP/1.1\r\n" in connection.recv(65536)
            rest = b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n" if is_chunked else b"\r\nhalf"
            connection.sendall(b"HTTP/1.1 200 OK\r\n" + rest)
        assert isinstance(reply.exception(PATIENCE), requests.exceptions.ChunkedEncodingError)


@on_servers
@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_behind_pgbouncer_it_migrates_imports_saves_exports_and_backs_up(tmp_path, mode):
    database = new_database(os.environ["TEST_DATABASE_URL"])
    with PgBouncer(database, mode) as pool, Server(tmp_path, DATABASE_URL=pool.url, **QUICK_PASSWORDS) as server:
        server.add_user()
        server.spawn("worker", "--queues", "short")
        texts = [{"text": f"The Tide Board {letter} (TB{letter}) left Lima."} for letter in "ABCDEFGH"]
        pk = server.start("web").project(jsonl(*texts))
        for _ in texts:
            passage = server.api("POST", f"projects/{pk}/next/")
            save = {"revision": 0, "status": "accepted", "spans": [{"start": 4, "end": 16, "label": "ORG"}]}
            server.api("PUT", f"passages/{passage['id']}/annotation/", save)
        with ThreadPoolExecutor(THREADS) as clients:
            glossaries = clients.map(server.fetch, [f"/api/v1/projects/{pk}/glossary/export/csv/"] * 12)
            assert [len(glossary.splitlines()) for glossary in glossaries] == [9] * 12
        assert [len(record["spans"]) for record in server.export(pk)] == [1] * 8
        assert server.run("backup", tmp_path / "backup.zip").returncode == 0
        assert "Traceback" not in server.log


@on_servers
@pytest.mark.django_db
def test_a_session_has_its_settings():
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('jit'), current_setting('lock_timeout')")
        assert cursor.fetchone() == ("off", "20s")


@contextmanager
def stopped(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@on_servers
def test_a_redis_that_stops_answering_holds_up_no_request_and_loses_no_job(tmp_path):
    with Server.with_user(tmp_path, BYNAME_SWEEP_SECONDS="0.5") as server:
        worker = server.spawn("worker", "--queues", "short")
        pk = server.start("web").project(jsonl(*corpus(3)))  # so both are connected
        with ThreadPoolExecutor(2 * THREADS) as clients, stopped(server.redis.process):
            asked = [
                clients.submit(server.api, "POST", f"projects/{pk}/exports/", {"format": "jsonl"})
                for _ in range(2 * THREADS)
            ]
            jobs = [request.result(PATIENCE) for request in asked]
            assert b"broker" in clients.submit(server.fetch, "/readyz").result(PATIENCE)
        assert {server.finished(job)["state"] for job in jobs} == {"done"}
        assert worker.poll() is None


@pytest.mark.parametrize(("public", "link"), [("", "http://localhost:{port}"), ("https://b.test/", "https://b.test")])
def test_the_first_administrators_link_opens_outside_a_container(tmp_path, public, link):
    listening_on_loopback = (
        "import webapp.commands.server as s, webapp.cli as c; s.EVERY_INTERFACE = ['127.0.0.1']; c.main()"
    )
    with Server(tmp_path, [sys.executable, "-c", listening_on_loopback], BYNAME_URL=public) as server:
        server.spawn("web", "--port", server.port)
        eventually(lambda: "/setup/" in server.log)
    assert f"administrator at {link.format(port=server.port)}/setup/" in server.log
