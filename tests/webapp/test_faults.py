"""Real processes, broken on purpose. Every acknowledged save must be there, and every job must end."""

import os
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

import psycopg
import pytest

from tests.samples import corpus, jsonl
from tests.servers import ON_SERVERS, Server, kill
from tests.services import PostgreSQL, eventually

pytestmark = pytest.mark.slow

LABELLED = jsonl(*corpus(12))
SPAN = {"start": 0, "end": 4, "label": "LOC"}
on_servers = pytest.mark.skipif(not ON_SERVERS, reason="run by make test-servers")


def lines(count):
    return jsonl(*({"id": number, "text": f"Lima has {number} ships."} for number in range(count)))


@contextmanager
def running(server):
    """The web server and a worker, each to be killed alone. No hub can be reached."""
    server.environment |= {"BYNAME_SWEEP_SECONDS": "0.4", "HF_HOME": str(server.folder / "hub"), "HF_HUB_OFFLINE": "1"}
    with server:
        server.worker = server.spawn("worker")
        yield server.start("web")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(Server.with_user(tmp_path_factory.mktemp("faults"))) as server:
        yield server


def train(server, pk, **options):
    return server.api("POST", f"projects/{pk}/trainings/", {"epochs": 3, **options})


def reach(server, job, step):
    eventually(lambda: server.api("GET", f"jobs/{job['id']}/")["step"].startswith(step), pause=0.01)


def kill_worker(server):
    kill(server.worker)
    server.worker = server.spawn("worker")


@contextmanager
def saving(server, pk):
    """Saves without a pause, and at the end checks that each that was acknowledged is there."""
    acknowledged, done = [], threading.Event()

    def work():
        while not done.wait(0.005):
            with suppress(OSError, HTTPException):
                passage = server.api("POST", f"projects/{pk}/next/")
                server.api(
                    "PUT",
                    f"passages/{passage['id']}/annotation/",
                    {"revision": 0, "status": "accepted", "spans": [SPAN]},
                )
                acknowledged.append(passage["document"])

    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        try:
            eventually(lambda: len(acknowledged) > 5)
            yield
            before = len(acknowledged)
            eventually(lambda: len(acknowledged) > before + 5)
        finally:
            done.set()
        working.result()
    assert set(acknowledged) <= {record["id"] for record in server.export(pk) if record["spans"] == [SPAN]}
    assert len(acknowledged) == len(set(acknowledged))


def test_the_web_process_is_killed_during_saves(server):
    with saving(server, server.project(lines(1000))):
        kill(server.process)
        server.start("web")


def test_a_worker_is_killed_during_an_import(server):
    job = server.upload(pk := server.project(), lines(12_000))
    eventually(lambda: server.api("GET", f"jobs/{job['id']}/")["progress"] > 10, pause=0.01)
    kill_worker(server)
    assert (server.api("GET", f"projects/{pk}/progress/")["documents"], server.api("POST", f"projects/{pk}/next/")) == (
        0,
        None,
    )
    report = server.finished(job)["report"]
    assert (
        report["documents"],
        report["already_there"],
        server.api("GET", f"projects/{pk}/progress/")["passages"],
    ) == (12_000, 0, 12_000)


def test_a_worker_is_killed_while_it_trains_and_again_while_it_pushes_predictions(server):
    job = train(server, pk := server.project(LABELLED + lines(3000)), epochs=20)
    for step in ("Training", "Suggesting"):
        reach(server, job, step)
        kill_worker(server)
        assert not any(version["active"] for version in server.api("GET", f"projects/{pk}/models/"))
        assert server.api("POST", f"projects/{pk}/next/")["model_version"] is None
    assert server.finished(job)["report"]["predicted"] == 3000
    assert (
        server.api("POST", f"projects/{pk}/next/")["model_version"]
        == server.api("GET", f"projects/{pk}/models/")[0]["id"]
    )


def test_a_message_is_delivered_twice(server):
    job = server.upload(server.project(), lines(2000))
    code = f"import webapp.celery as c; [c.app.send_task('byname.run_job', [{job['id']}], queue='short') for _ in 'ab']"
    subprocess.run([server.command[0], "-c", code], env=server.environment, check=True)
    first = server.finished(job)
    server.project(lines(1))  # comes after both in the queue
    assert (first["report"]["documents"], server.api("GET", f"jobs/{job['id']}/")) == (2000, first)


def test_an_encoder_that_cannot_be_downloaded(server):
    job = server.finished(train(server, server.project(LABELLED), encoder="example/missing"))
    assert (job["state"], "the encoder example/missing could not be loaded" in job["error"]) == ("failed", True)


def test_a_damaged_cache_and_a_damaged_model(server):
    server.finished(train(server, pk := server.project(LABELLED + lines(3))))
    for file in (server.folder / "data").glob("vectors/cache.db*"):
        file.write_bytes(b"not a database" * 100)
    (weights,) = (server.folder / "data/files/projects" / str(pk)).rglob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:500])
    assert "damaged" in server.finished(server.api("POST", f"projects/{pk}/predictions/", {"text": "Lima."}))["error"]
    assert server.api("POST", f"projects/{pk}/next/")["model_version"]
    assert server.finished(train(server, pk))["state"] == "done"


def test_a_label_that_is_merged_during_a_training_is_suggested_as_the_one_it_became(server):
    pk = server.project(LABELLED + jsonl({"text": "We left Oslo early."}))
    org, loc = (label["id"] for label in server.api("GET", f"projects/{pk}/labels/"))
    reach(server, job := train(server, pk, epochs=40), "Training")
    server.api("POST", f"projects/{pk}/labels/{loc}/merge/", {"into": org})
    assert server.api("GET", f"jobs/{job['id']}/")["step"] == "Training", "the merge came too late to show anything"
    assert server.finished(job)["state"] == "done"
    spans = server.api("POST", f"projects/{pk}/next/")["spans"]
    assert [(span["start"], span["end"], span["label"], span["source"]) for span in spans] == [(8, 12, "ORG", "model")]


def test_a_project_is_erased_during_a_training(server):
    server.finished(train(server, pk := server.project(LABELLED + lines(3))))
    folder = server.folder / "data/files/projects" / str(pk)
    assert list(folder.rglob("*.*"))
    reach(server, train(server, pk, epochs=1000), "Training")
    server.api("POST", f"projects/{pk}/erase/", {"confirm": "Test"})
    assert server.finished(train(server, server.project(LABELLED)))["state"] == "done"
    assert not list(folder.rglob("*.*"))


def test_a_full_disk(server):
    pk = server.project(LABELLED + lines(3))
    folder = server.folder / "data/files/projects" / str(pk)
    if os.geteuid() or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", folder]).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        with pytest.raises(HTTPError) as refusal:
            server.upload(pk, lines(5000))
        assert b"disk is full" in refusal.value.read()
        assert "disk is full" in server.finished(train(server, pk))["error"]
        assert (server.api("GET", f"projects/{pk}/models/"), len(server.export(pk))) == ([], 12)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
    assert server.finished(train(server, pk))["state"] == "done"


@on_servers
def test_redis_is_restarted_empty(server):
    kill(server.worker)
    lost = server.upload(server.project(), lines(5))
    server.redis.stop()
    unsent = server.upload(server.project(), lines(5))
    server.redis.start()
    server.worker = server.spawn("worker")
    assert [server.finished(job)["state"] for job in (lost, unsent)] == ["done", "done"]
    server.redis.stop()  # and under a worker that is connected
    server.redis.start()
    assert server.finished(server.upload(server.project(), lines(5)))["state"] == "done"


@on_servers
def test_redis_is_away_as_a_job_ends(server):
    job = train(server, server.project(jsonl(*corpus(12))), encoder="none")
    eventually(lambda: server.api("GET", f"jobs/{job['id']}/")["state"] != "queued", pause=0.01)
    logged = len(server.log)
    server.redis.stop()
    assert server.finished(job)["state"] == "done"
    eventually(lambda: "Cannot connect to redis" in server.log[logged:], 60)
    server.redis.start()
    assert server.finished(server.upload(server.project(), lines(5)))["state"] == "done"


@on_servers
def test_postgresql_is_restarted(tmp_path):
    with PostgreSQL() as database, running(Server(tmp_path, DATABASE_URL=database.url)) as server:
        server.add_user()
        busy = server.project(lines(1000))
        job = server.upload(pk := server.project(), lines(12_000))
        with saving(server, busy):
            eventually(lambda: server.api("GET", f"jobs/{job['id']}/")["progress"] > 10, pause=0.01)
            database.stop()
            database.start()
        assert (
            server.finished(job)["report"]["documents"]
            == server.api("GET", f"projects/{pk}/progress/")["documents"]
            == 12_000
        )
        assert "ships" not in server.log


def test_twenty_clients_drain_a_queue_and_each_passage_gets_exactly_three(server):
    pk = server.project(lines(40), annotators_per_passage=3)

    def drain(client):
        ready.wait()
        while passage := client.api("POST", f"projects/{pk}/next/"):
            client.api(
                "PUT", f"passages/{passage['id']}/annotation/", {"revision": 0, "status": "accepted", "spans": [SPAN]}
            )

    ready = threading.Barrier(20, timeout=120)
    with ThreadPoolExecutor(20) as pool:
        clients = list(pool.map(lambda number: server.colleague(pk, f"person{number}"), range(20)))
        list(pool.map(drain, clients))
    assert Counter(len(record["annotations"]) for record in server.export(pk)) == {3: 40}


def database_files(server):
    """PostgreSQL's tables and indexes, written out. Its write-ahead log is beyond an application's reach."""
    if not ON_SERVERS:
        return []
    with psycopg.connect(server.environment["DATABASE_URL"], autocommit=True) as connection:
        connection.execute("CHECKPOINT")
        query = "SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database"
        query += " WHERE datname = current_database()"
        return list(Path(connection.execute(query).fetchone()[0]).iterdir())


def gather_statistics(server):
    """PostgreSQL samples each column's values at a moment of its own choosing. This makes it now."""
    if ON_SERVERS:
        with psycopg.connect(server.environment["DATABASE_URL"], autocommit=True) as connection:
            connection.execute("ANALYZE")


def compact(server):
    """SQLite overwrites what it deletes, so only PostgreSQL needs the administrator's command."""
    if ON_SERVERS:
        assert server.run("compact").returncode == 0


def files_with(server, marker):
    files = [file for file in (server.folder / "data").rglob("*") if file.is_file()] + database_files(server)
    return [file.name for file in files if marker in file.read_bytes().lower()]


@on_servers
@pytest.mark.parametrize("other", ["reads this database", "writes to another"])
def test_compacting_outlasts_an_older_transaction_and_clears_tables_that_are_now_empty(tmp_path, other):
    with running(Server.with_user(tmp_path)) as server:
        pk = server.project(jsonl({"text": "The Qwvut Safety Office (QSO) waits."}, {"text": "Qwvut left."}))
        gather_statistics(server)
        reads = other == "reads this database"
        with psycopg.connect(server.environment["DATABASE_URL" if reads else "TEST_DATABASE_URL"]) as older:
            older.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            older.execute("SELECT 1" if reads else "SELECT pg_current_xact_id()")
            server.api("POST", f"projects/{pk}/erase/", {"confirm": "Test"})
            compacting = server.spawn("compact")
            eventually(lambda: "Waiting for older transactions" in server.log or compacting.poll() is not None)
            assert str(older.info.backend_pid) in server.log.partition("Waiting for older transactions")[2]
        assert (compacting.wait(), files_with(server, b"qwvut")) == (0, [])
        assert len(server.export(server.project(LABELLED))) == 12


def test_what_is_erased_is_nowhere_on_disk(server):
    holders = partial(files_with, server)
    secret = {
        "id": "s",
        "text": "The Zyxwv Safety Office (ZSO) left Lima.",
        "spans": [{"start": 4, "end": 23, "label": "ORG"}],
    }
    pk = server.project(LABELLED + jsonl(secret, {"id": "t", "text": "Qwvut waits."}))
    for path, body in ("snapshots", {"name": "v1"}), ("exports", {"format": "jsonl"}), ("trainings", {"epochs": 1}):
        server.finished(server.api("POST", f"projects/{pk}/{path}/", body))
    assert server.run("backup", "all.zip").returncode == 0
    gather_statistics(server)
    assert len(holders(b"zyxwv")) >= 4
    touched = server.api("DELETE", f"projects/{pk}/documents/s/")
    assert touched == {"models": [1], "snapshots": ["v1"], "backups": [str(server.folder / "all.zip")]}
    compact(server)
    assert (holders(b"zyxwv"), len(server.export(pk)), bool(holders(b"qwvut"))) == ([], 12, True)
    server.api("POST", f"projects/{pk}/erase/", {"confirm": "Test"})
    compact(server)
    assert holders(b"qwvut") == []
