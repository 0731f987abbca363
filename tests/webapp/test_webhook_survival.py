"""No event is lost when a real worker is killed, and a restored copy tells nobody."""

import os
import signal
import time

import pytest

from tests.receiver import Receiver, hang
from tests.samples import jsonl
from tests.servers import QUICK_PASSWORDS, Server
from tests.services import eventually

pytestmark = pytest.mark.slow

ENVIRONMENT = {"BYNAME_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1", "BYNAME_WEBHOOK_TIMEOUT": "2", "HF_HUB_OFFLINE": "1"}
DOCUMENTS, KILLS = 15, 3


def add_webhook(server, pk, receiver, *events):
    webhook = server.api("POST", f"projects/{pk}/webhooks/", {"url": receiver.url, "events": events})
    return f"projects/{pk}/webhooks/{webhook['id']}/", webhook["secret"]


def accept_all(server, pk):
    while passage := server.api("POST", f"projects/{pk}/next/"):
        server.api("PUT", f"passages/{passage['id']}/annotation/", passage | {"status": "accepted"})


def test_no_event_is_lost_when_the_worker_is_killed_during_delivery(tmp_path):
    killed = []

    def kill_the_worker(handler):
        """It has sent this message, which the receiver now drops."""
        killed.append(worker.pid)
        dropped.add(len(receiver.received) - 1)
        os.kill(worker.pid, signal.SIGKILL)
        worker.wait()

    dropped = set()
    script = [*[204] * 4, kill_the_worker] * KILLS
    with Server.with_user(tmp_path, **ENVIRONMENT) as server, Receiver(*script) as receiver:
        worker = server.spawn("worker", "--queues", "short")
        content = jsonl(*({"id": number, "text": f"Lima has {number} ships."} for number in range(DOCUMENTS)))
        pk = server.start("web").project(content)
        path, secret = add_webhook(server, pk, receiver, "passage.accepted", "document.finished")
        accept_all(server, pk)
        for _ in range(KILLS):
            assert worker.wait(120) == -signal.SIGKILL
            worker = server.spawn("worker", "--queues", "short")
        eventually(lambda: not server.api("GET", path)["pending"], pause=0.2)
        log = server.api("GET", f"{path}deliveries/")["results"]
    kept = [message for index, message in enumerate(receiver.received) if index not in dropped]
    events = [(payload["type"], payload["data"]["document"]) for payload in (one.verified(secret) for one in kept)]
    assert sorted(events) == [
        (kind, key) for kind in ("document.finished", "passage.accepted") for key in range(DOCUMENTS)
    ]
    assert [message.id for message in kept] == [row["message_id"] for row in reversed(log)]
    repeated = {row["message_id"] for row in log if len(row["attempts"]) == 2}
    assert (len(set(killed)), repeated) == (KILLS, {receiver.received[index].id for index in dropped})


def test_a_receiver_that_hangs_holds_up_no_job_and_a_restored_copy_is_silent(tmp_path):
    for name in "original", "copy":
        (tmp_path / name).mkdir()
    patient = ENVIRONMENT | {"BYNAME_WEBHOOK_TIMEOUT": "600"}
    with Server.with_user(tmp_path / "original", **patient) as server, Receiver(hang) as receiver:
        server.spawn("worker", "--queues", "short")
        pk = server.start("web").project()
        path, secret = add_webhook(server, pk, receiver, "job.finished")
        for text in "One.", "Two.":
            assert server.finished(server.upload(pk, jsonl({"text": text})))["state"] == "done"
            eventually(lambda: receiver.received)
        assert (len(receiver.received), server.api("GET", path)["pending"]) == (1, 2)
        assert server.run("backup", tmp_path / "backup.zip").returncode == 0
        with Server(tmp_path / "copy", **ENVIRONMENT, **QUICK_PASSWORDS) as copy:
            assert (restored := copy.run("restore", tmp_path / "backup.zip")).returncode == 0, restored.stderr
            copy.token = server.token
            copy.spawn("worker", "--queues", "short")
            copy.start("web").finished(copy.upload(pk, jsonl({"text": "Three."})))
            time.sleep(1)  # two of the worker's looks
            assert (len(receiver.received), "restored" in copy.api("GET", path)["why_off"]) == (1, True)
            copy.api("PATCH", path, {"enabled": True})
            eventually(lambda: not copy.api("GET", path)["pending"], 60)
    first, again, second = receiver.received
    assert (again.id, second.verified(secret)["type"]) == (first.id, "job.finished")
