"""The tagging server: its routes and limits, its batches, and the real command."""

import io
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from wsgiref.util import setup_testing_defaults

import jsonschema_rs
import pytest
import requests

from models_ml.neural import folders
from models_ml.records import Record
from models_ml.serving import batching
from models_ml.serving.app import TaggingApp
from models_ml.serving.batching import Batcher
from models_ml.serving.requests import MOST_BYTES, MOST_CHARACTERS, MOST_TEXTS, Refused
from models_ml.serving.schema import OPENAPI
from tests.models_ml.tiny_models import tiny_model
from tests.samples import corpus

TEXT = "The River Trade Office (RTO) opened in Lima."


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("served"), records=corpus(8), epochs=8)


@pytest.fixture(scope="module")
def call(tagger):
    app = TaggingApp(tagger)

    def call(body=b"", method="POST", path="/tag"):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        environ = {"REQUEST_METHOD": method, "PATH_INFO": path, "CONTENT_LENGTH": str(len(body))}
        setup_testing_defaults(environ)
        statuses = []
        reply = b"".join(app(environ | {"wsgi.input": io.BytesIO(body)}, lambda status, _: statuses.append(status)))
        return int(statuses[0].split()[0]), json.loads(reply)

    return call


def test_it_answers_a_record_for_each_text_as_its_schema_says(call):
    status, reply = call({"texts": [TEXT, "", "\ud800\0 We left Lima today."]})
    assert status == 200
    first, empty, odd = reply["records"]
    assert [span["label"] for span in first["spans"]] == ["ORG", "ORG", "LOC"]
    assert (empty["spans"], odd["text"]) == ([], "\ufffd\ufffd We left Lima today.")
    assert first["spans"][-1]["entity"] == odd["spans"][-1]["entity"]
    jsonschema_rs.validate({"$ref": "#/components/schemas/Records", "components": OPENAPI["components"]}, reply)
    assert call({"text": TEXT})[1]["records"][0]["pairs"] == first["pairs"] != []
    assert call({"texts": []}) == (200, {"records": []})
    assert call(method="GET", path="/healthz") == (200, {"status": "ok", "labels": ["LOC", "ORG"]})
    assert call(method="GET", path="/openapi.json") == (200, OPENAPI)


@pytest.mark.parametrize(
    ("request_", "status", "reason"),
    [
        ({"body": b"text=Lima"}, 400, "not JSON"),
        ({"body": b"[" * 100_000}, 400, "not JSON"),
        ({"body": '{"text": "Köln"}'.encode("latin-1")}, 400, "UTF-8"),
        ({"body": ["Lima"]}, 400, "one key"),
        ({"body": {"text": "a", "texts": ["b"]}}, 400, "one key"),
        ({"body": {"text": None}}, 400, "a string"),
        ({"body": {"texts": "Lima"}}, 400, "a list"),
        ({"body": {"texts": ["a"] * (MOST_TEXTS + 1)}}, 413, "1,000 texts"),
        ({"body": {"texts": ["a" * MOST_CHARACTERS, "a"]}}, 413, "200,000 characters"),
        ({"body": b" " * (MOST_BYTES + 1)}, 413, "4 MB"),
        ({"method": "GET"}, 405, "POST"),
        ({"path": "/"}, 404, "POST /tag"),
    ],
)
def test_a_bad_request_is_told_why(call, request_, status, reason):
    answered, reply = call(**request_)
    assert answered == status
    assert reason in reply["detail"]


class Held:
    """A batcher whose model is busy with a first request until it is let go."""

    def __init__(self, pool):
        self.pool, self.batches, self.go = pool, [], threading.Event()
        self.batcher = Batcher(self.tag)
        pool.submit(self.batcher.tag, ["first"])
        self.wait_until(lambda: self.batches)

    def tag(self, texts):
        self.batches.append(texts)
        self.go.wait(30)
        if "bad" in texts:
            raise ValueError("bad")
        return map(Record, texts)

    def send(self, *texts):
        before, future = len(self.batcher._turns), self.pool.submit(self.batcher.tag, texts)
        self.wait_until(lambda: len(self.batcher._turns) > before)
        return future

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.001)


def test_waiting_requests_share_a_batch_and_a_bad_one_spoils_no_other():
    with ThreadPoolExecutor(4) as pool:
        held = Held(pool)
        good, bad, last = held.send("a", "b"), held.send("bad"), held.send("c")
        held.go.set()
    assert held.batches[:2] == [["first"], ["a", "bad", "c", "b"]]
    assert [record.text for record in good.result() + last.result()] == ["a", "b", "c"]
    assert isinstance(bad.exception(), ValueError)


def test_a_long_request_takes_turns_with_others_and_too_many_are_refused(monkeypatch):
    monkeypatch.setattr(batching, "BATCH_CHARACTERS", 2)
    monkeypatch.setattr(batching, "MOST_REQUESTS", 3)
    with ThreadPoolExecutor(3) as pool:
        held = Held(pool)
        held.send(*"abcde"), held.send("z")
        with pytest.raises(Refused, match="3 requests are waiting"):
            held.batcher.tag(["more"])
        held.go.set()
    assert held.batches[1:] == [["a", "z"], ["b", "c"], ["d", "e"]]
    assert held.batcher.tag(["more"]) == [Record("more")]


@pytest.mark.slow
def test_the_command_serves_on_loopback_and_ends_when_told(tagger, tmp_path):
    folders.save(tagger, tmp_path / "model")
    command = [sys.executable, "-m", "webapp", "serve-model", tmp_path / "model", "--port", "0"]
    environment = os.environ | {"BYNAME_DATA_DIR": str(tmp_path / "data")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            texts = [f"{number}. {TEXT}" for number in range(24)]
            with ThreadPoolExecutor(12) as pool:
                replies = list(pool.map(lambda text: requests.post(address, json={"text": text}, timeout=60), texts))
            assert [reply.json()["records"][0]["text"] for reply in replies] == texts
            large = requests.post(address, data=b" " * 2 * MOST_BYTES, timeout=60)
            broken = requests.post(address, headers={"Transfer-Encoding": "gzip"}, timeout=60)
            assert (large.status_code, list(large.json())) == (413, ["detail"])
            assert (broken.status_code, list(broken.json())) == (501, ["detail"])
        finally:
            server.terminate()
    assert server.returncode == 0
    assert not (tmp_path / "data").exists()
