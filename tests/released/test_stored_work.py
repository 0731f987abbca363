"""What a release stored opens today, and says the same. `story` tells what is in it.

On SQLite these tests open the release's data folder; under `make test-servers`, its backup on PostgreSQL.
"""

import zipfile
from importlib.resources import files

import pytest
import requests

from tests.released.client import Client
from tests.released.pins import RELEASES, pinned
from tests.released.readings import (
    differences,
    exports,
    less_blind_doubts,
    outcomes,
    predicted_spans,
    read_all,
    whole_state,
)
from tests.servers import ON_SERVERS, Server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def stored(release):
    return pinned(release, "stored")


def restore(server, release):
    result = server.run("restore", release / "backup.zip")
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def server(release, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("stored"), BYNAME_SWEEP_SECONDS="1") as server:
        if ON_SERVERS:
            restore(server, release)
        else:
            with zipfile.ZipFile(release / "data.zip") as archive:
                archive.extractall(server.folder / "data")
        yield server.start("web")


@pytest.fixture(scope="module")
def readings(server, stored):
    return read_all(server.url, stored["tokens"], stored["projects"])


@pytest.fixture(scope="module")
def manager(server, stored, readings):
    """For tests that change things: the readings have been taken, and a worker runs."""
    server.spawn("worker")
    return Client(server.url, stored["tokens"]["ada"])


@pytest.fixture(scope="module")
def made(manager, stored):
    return outcomes(manager, stored["projects"]["learning"], stored["queued"])


def assert_healthy(server):
    lines = server.run("doctor").stdout.splitlines()
    assert {"database: ok", "models: ok"} <= set(lines)
    assert [line for line in lines if not line.endswith(": ok") and not line.startswith(("workers:", "disk:"))] == []


def test_the_doctor_finds_nothing_wrong(server):
    assert_healthy(server)


def test_its_guidelines_stay_plain_text(server, stored):
    listed = Client(server.url, stored["tokens"]["ada"]).get(f"projects/{stored['projects']['team']}/guidelines/")
    assert (listed[0]["plain"], listed[0]["html"]) == (True, "<p>Label people, places and offices.</p>")


def test_it_exports_the_same(release, readings):
    for name, export in pinned(release, "readings")["exports"].items():
        assert readings["exports"][name] == export, name


@pytest.mark.parametrize(
    "topic",
    [
        "snapshots",
        "passages",
        "history",
        "glossary",
        "progress",
        "activity",
        "queues",
        "search",
        "settings",
        "models",
        "jobs",
    ],
)
def test_it_reads_the_same(release, readings, topic):
    found = list(differences(less_blind_doubts(pinned(release, "readings"))[topic], readings[topic]))
    assert not found, "\n".join(found)


@pytest.mark.skipif(ON_SERVERS, reason="a backup holds no logins")
def test_a_login_still_works(server, stored):
    page = requests.get(f"{server.url}/accounts/tokens/", cookies=stored["session"], allow_redirects=False)
    assert page.status_code == 200
    projects = requests.get(f"{server.url}/api/v1/projects/", cookies=stored["session"]).json()
    assert [project["role"] for project in projects] == ["annotator"]


def undo_all(manager, stored, project):
    pk = stored["projects"][project]
    for change in reversed(stored["undoable"][project]):
        manager.post(f"projects/{pk}/changes/{change['change']}/undo/")
        assert whole_state(manager, pk) == change["before"], change["text"]


@pytest.mark.parametrize("project", ["team", "labels"])
def test_undoing_each_change_brings_back_the_export_before_it(manager, stored, project):
    undo_all(manager, stored, project)


def test_two_bulk_changes_of_the_same_spans_are_undone_in_turn(manager, stored, request):
    if not any(path.name.startswith("0002") for path in files("annotator.migrations").iterdir()):
        reason = "the first schema takes the undoing of one change for newer work, and keeps the other"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True, raises=AssertionError))
    undo_all(manager, stored, "stacked")


def test_a_change_that_was_undone_stays_undone(manager, stored):
    project = f"projects/{stored['projects']['team']}"
    entries = manager.get(f"{project}/activity/?limit=200")
    undone = next(entry["change"] for entry in reversed(entries) if entry["kind"] == "bulk")
    manager.send("POST", f"{project}/changes/{undone}/undo/", 409)


@pytest.mark.parametrize("kind", ["import", "export", "snapshot", "archive", "training"])
def test_a_queued_job_makes_what_it_would_have(made, stored, kind):
    assert made[kind] == stored["outcomes"][kind]


def test_the_model_predicts_the_same_when_queued_and_when_asked_anew(manager, made, stored):
    def renamed(spans):
        """The release gives a label the name that it had in training."""
        return [[start, end, stored["renamed"].get(label, label)] for start, end, label in spans]

    expected = renamed(stored["outcomes"]["prediction"])
    assert expected
    assert renamed(made["prediction"]) == expected
    project = f"projects/{stored['projects']['learning']}"
    manager.patch(f"{project}/models/{manager.get(f'{project}/models/')[-1]['id']}/", active=True)
    job = manager.done(manager.post(f"{project}/predictions/", texts=stored["asked"]))
    assert renamed(predicted_spans(job)) == expected


def test_the_doctor_finds_nothing_wrong_after_new_work(server, made):
    assert_healthy(server)


@pytest.mark.skipif(ON_SERVERS, reason="every test here then starts from the backup")
def test_its_backup_restores_and_exports_the_same(release, stored, tmp_path):
    expected = pinned(release, "readings")["exports"]
    with Server(tmp_path) as server:
        restore(server, release)
        manager = Client(server.start("web").url, stored["tokens"]["ada"])
        for title, pk in stored["projects"].items():
            for name, export in exports(manager, pk):
                assert export == expected[f"{title}: {name}"], (title, name)
