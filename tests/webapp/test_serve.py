import os
import signal
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import corpus, jsonl
from tests.servers import Server
from tests.services import eventually

pytestmark = pytest.mark.slow

CONTENT = jsonl(*corpus(12), {"id": "new", "text": "We left Oslo early."})
DATA_FILES = ("byname/py.typed", "models_ml/py.typed", "models_ml/data/licences.toml")


def go_round_the_loop(server):
    pk = server.project(CONTENT)
    job = server.finished(server.api("POST", f"projects/{pk}/trainings/", {"encoder": "none", "epochs": 20}))
    assert job["state"] == "done", job
    passage = server.api("POST", f"projects/{pk}/next/")
    assert [(span["start"], span["label"], span["source"]) for span in passage["spans"]] == [(8, "LOC", "model")]
    server.api("PUT", f"passages/{passage['id']}/annotation/", passage | {"status": "accepted"})
    assert server.export(pk)[-1]["id"] == "new"


def group_is_gone(server):
    try:
        os.killpg(server.process.pid, 0)
    except ProcessLookupError:
        return True


def test_the_installed_wheel_runs_the_loop_outside_the_checkout(tmp_path):
    checkout = Path(__file__).parents[2]
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=checkout, check=True
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    install = ["install", "--quiet", "--no-deps", "--no-index", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    # Borrow the dependencies, but not the editable install that points at the checkout.
    (next(tmp_path.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(site.getsitepackages()[0])
    server = Server(tmp_path, [tmp_path / "env/bin/byname"])
    server.add_user()
    with server.start("serve", "--demo"):
        assert server.api("GET", "projects/")[0]["name"].startswith("Demo")
        for path in ("byname.css", "review/main.js", "admin/css/base.css", "django_htmx/htmx-2.min.js"):
            assert server.fetch(f"/static/{path}")
        go_round_the_loop(server)
        script = f"import byname; print(list(byname.Client('{server.url}', '{server.token}').project('Test').export()))"
        exported = subprocess.run([python, "-I", "-c", script], capture_output=True, text=True)
        assert "We left Oslo early." in exported.stdout, exported.stderr
    assert all(next(tmp_path.glob("env/lib/*/site-packages")).joinpath(name).exists() for name in DATA_FILES)


@pytest.mark.parametrize("ctrl_c", [True, False], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_stops_every_process_even_in_a_training(tmp_path, ctrl_c):
    with Server.with_user(tmp_path) as server:
        server.start()
        job = server.api("POST", f"projects/{server.project(CONTENT)}/trainings/", {"encoder": "none", "epochs": 1000})
        eventually(lambda: server.api("GET", f"jobs/{job['id']}/")["step"] == "Training")
        (os.killpg if ctrl_c else os.kill)(server.process.pid, signal.SIGINT if ctrl_c else signal.SIGTERM)
        assert server.process.wait(20) == 0
        assert eventually(lambda: group_is_gone(server), 10)
    assert "Traceback" not in server.log


def living(server):
    """The processes in its group. One that has ended may wait for an init that never collects it."""
    listing = subprocess.run(["ps", "-A", "-o", "pgid=,stat=,args="], capture_output=True, text=True, check=True)
    rows = (line.split(maxsplit=2) for line in listing.stdout.splitlines())
    return [command for group, state, command in rows if int(group) == server.process.pid and state[0] != "Z"]


def test_the_children_of_a_killed_launcher_end_and_free_its_port(tmp_path):
    with Server.with_user(tmp_path) as server:
        server.start()
        job = server.api("POST", f"projects/{server.project(CONTENT)}/trainings/", {"encoder": "none", "epochs": 1000})
        eventually(lambda: server.api("GET", f"jobs/{job['id']}/")["step"] == "Training")
        assert len(living(server)) >= 6  # itself, the web server, and two workers with a job's process each
        server.process.kill()
        assert eventually(lambda: not living(server), 30)
        assert "Traceback" not in server.log
        assert server.start("web").api("GET", "projects/")


def test_a_port_in_use_is_one_clear_line(tmp_path):
    with Server(tmp_path).start("web") as server:
        assert "/setup/" in server.log
        second = server.run("serve", "--port", server.port)
    assert second.returncode == 1
    assert [line[:24] for line in second.stderr.splitlines()] == ["byname: cannot listen on"]
