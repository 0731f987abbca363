"""The client against a stand-in on loopback, which answers as troubled servers and proxies do."""

import gzip
import json
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler

import numpy
import pytest

import byname
from byname import BynameError, JobError, Record, Relation, ServerError, Span, _http

LINES = b"".join(json.dumps({"id": number, "text": "Lima grew."}).encode() + b"\n" for number in range(500))
PROJECT = {"id": 1, "name": "Test"}
JOB = {"id": 5, "kind": "export", "state": "running", "progress": 40, "step": "Exporting", "report": {}}
JOB |= {"error": "", "file": None}


def raw(status=200, body=b"", **headers):
    lines = (f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Status\r\nConnection: close\r\n{''.join(lines)}\r\n".encode() + body


def reply(value, status=200):
    return raw(status, body := json.dumps(value).encode(), Content_Length=len(body))


def chunked(body, end=b"0\r\n\r\n", **headers):
    return raw(body=b"%x\r\n%b\r\n%b" % (len(body), body, end), Transfer_Encoding="chunked", **headers)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, body))
        answer = self.server.script.pop(0)
        answer(self) if callable(answer) else self.wfile.write(answer)

    do_POST = do_GET


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(_http, "FIRST_WAIT", 0)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler) as stand_in:
        stand_in.script, stand_in.requests = [], []
        stand_in.url = f"http://127.0.0.1:{stand_in.server_address[1]}"
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        yield stand_in
        stand_in.shutdown()


@pytest.fixture
def client(server):
    return byname.Client(f"{server.url}/api/v1/", "token\n", progress=False)


@pytest.fixture
def project(server, client):
    server.script.append(reply(PROJECT))
    opened = client.project(1)
    assert server.requests.pop()[1] == "/api/v1/projects/1/"
    return opened


def gzip_cut_after_a_line():
    packer = gzip.zlib.compressobj(wbits=31)
    return packer.compress(LINES) + packer.flush(gzip.zlib.Z_SYNC_FLUSH)


CUTS = {
    "no last chunk": chunked(LINES, end=b""),
    "shorter than announced": raw(body=LINES, Content_Length=len(LINES) + 1),
    "a proxy ends a cut gzip stream tidily": chunked(gzip_cut_after_a_line(), Content_Encoding="gzip"),
    "half a line": chunked(LINES[:-5]),
    "no sign of the end": raw(body=LINES),
}


@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_off_export_is_an_error(server, project, cut):
    server.script += [CUTS[cut], chunked(gzip.compress(LINES), Content_Encoding="gzip")]
    with pytest.raises(ServerError, match=r"cut off|no sign"):
        list(project.export())
    assert [record.id for record in project.export()] == list(range(500))


def test_an_export_streams_and_does_not_wait_for_a_slow_loop(server, project):
    first_is_read, all_is_sent = threading.Event(), threading.Event()
    large = json.dumps({"text": "x" * (1 << 20)}).encode() + b"\n"

    def answer(handler):
        handler.wfile.write(chunked(LINES, end=b""))
        first_is_read.wait(30)
        for _ in range(40):  # more than sockets hold
            handler.wfile.write(b"%x\r\n%b\r\n" % (len(large), large))
        handler.wfile.write(b"0\r\n\r\n")
        all_is_sent.set()

    server.script.append(answer)
    records = project.export()
    assert (next(records).id, all_is_sent.is_set()) == (0, False)
    first_is_read.set()
    assert all_is_sent.wait(30)
    assert sum(1 for _ in records) == 539


def test_a_cut_off_download_leaves_the_file_that_was_there(server, client, tmp_path):
    named = {"Content_Disposition": 'attachment; filename="../model.zip"'}
    server.script += [reply(JOB | {"state": "done", "file": "/file/"})]
    server.script += [raw(body=b"whole", Content_Length=5, **named), raw(body=b"ha", Content_Length=4, **named)]
    job = client.job(5)
    assert job.download(tmp_path) == tmp_path / "model.zip"
    with pytest.raises(ServerError, match="cut off"):
        job.download(tmp_path)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("model.zip", b"whole")]


@pytest.mark.parametrize("trouble", [b"", raw(502, b"<h1>Bad Gateway</h1>"), reply({"detail": "Busy."}, 503)])
def test_a_read_is_tried_again_and_a_write_never(server, client, trouble):
    server.script += [trouble, trouble, reply([PROJECT]), trouble]
    assert [project.name for project in client.projects()] == ["Test"]
    with pytest.raises(ServerError, match=r"may have been carried out|HTTP 502|Busy"):
        client.create_project("New")
    assert [method for method, *_ in server.requests] == ["GET"] * 3 + ["POST"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (raw(301, Location="/elsewhere/"), "redirects to /elsewhere/"),
        (raw(200, b"<h1>Welcome</h1>", Content_Type="text/html"), "text/html, not JSON"),
        (
            reply({"name": ["Too long."], "labels": {"0": ["Blank."]}}, 400),
            r"name: Too long. labels: 0: Blank. \(HTTP 400",
        ),
        (lambda _: time.sleep(0.4), "did not answer within 0.2 seconds. The request may have been carried out"),
    ],
)
def test_errors_say_what_happened(server, answer, message):
    server.script.append(answer)
    with pytest.raises(ServerError, match=message):
        byname.Client(server.url, "token", timeout=0.2 if callable(answer) else 30).create_project("New")
    assert len(server.requests) == 1


def test_a_server_that_is_not_running_is_named(server, client):
    server.shutdown()
    server.server_close()
    with pytest.raises(ServerError, match=r"cannot be reached. Is Byname running there\?$"):
        client.create_project("New")


def test_a_wait_shows_progress_and_outlasts_a_restart(server, capsys):
    server.script += [reply(JOB), *[raw(502)] * 4, reply(JOB | {"state": "done", "progress": 100})]
    assert byname.Client(server.url, "token").job(5).wait().state == "done"
    bar = capsys.readouterr().err
    assert "Export  40%" in bar and "Exporting" in bar and "100%" in bar


@pytest.mark.parametrize(
    ("later", "message"),
    [
        ({"state": "failed", "error": "Disk full."}, "failed: Disk full"),
        ({"state": "cancelled"}, "cancelled"),
        ({}, "still running"),
    ],
)
def test_a_job_that_is_not_done_raises(server, client, later, message):
    server.script += [reply(JOB), reply(JOB | later)]
    with pytest.raises(JobError, match=message) as raised:
        client.job(5).wait(timeout=0)
    assert raised.value.job.id == 5


def test_what_cannot_be_sent_is_refused_before_anything_is(server, project, tmp_path):
    loose = Record("Lima grew.", spans=[Span(0, 4, "LOC")], relations=[Relation((0, 4), (5, 9), "did")])
    attempts = {
        "Did you mean epochs": lambda: project.train(epoch=3),
        "record 2: each end of a relation": lambda: project.import_records(["Fine.", loose]),
        "record 1: JSON cannot hold a set": lambda: project.import_records([Record("A.", meta={"tags": {1}})]),
        "record 1: it is a int": lambda: project.import_records([5]),
        "no records": lambda: project.import_records(iter([])),
        "missing.txt: No such file": lambda: project.import_files(tmp_path / "missing.txt"),
        "holds no files": lambda: project.import_files(tmp_path),
        "address must be like": lambda: byname.Client("127.0.0.1:8000", "token"),
    }
    for message, attempt in attempts.items():
        with pytest.raises(BynameError, match=message):
            attempt()
    assert server.requests == []


def test_a_list_that_may_be_incomplete_and_a_model_that_did_not_take_over_are_mentioned(server, client, project):
    server.script += [reply({"results": [{"id": 1}], "next": None, "current": False})]
    server.script += [reply(JOB | {"state": "done", "report": {"rejected": "It scored worse.", "notes": []}}, 202)]
    with pytest.warns(match="catching up"):
        assert list(client.pages("projects/1/entities/")) == [{"id": 1}]
    with pytest.warns(match="did not take over. It scored worse"):
        project.train()


def test_numpys_numbers_are_sent_as_numbers(server, project):
    server.script.append(reply(JOB, 202))
    span = Span(numpy.int64(0), numpy.int64(4), "LOC", confidence=numpy.float32(0.5))
    project.push_predictions("Mine", [Record("Lima grew.", spans=[span])], wait=False)
    assert b'{"start": 0, "end": 4, "label": "LOC", "confidence": 0.5}' in server.requests[0][2]
