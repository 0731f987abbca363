"""The client against a real web process and worker."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import byname
from byname import Attribute, BynameError, JobError, Record, Relation, RelationType, ServerError, Span, _http
from tests.samples import corpus, jsonl

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::UserWarning")]

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def client(shared_server):
    with byname.Client(shared_server.url, shared_server.token, progress=False) as opened:
        yield opened


@pytest.fixture
def project(client):
    return client.create_project("From Python", ["ORG", "LOC"], auto_train=False, holdout=0)


def run_the_readmes_lines(server, python, folder, **environment):
    (lines,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    assert len(lines.splitlines()) <= 10
    (folder / "labelled.jsonl").write_bytes(jsonl(*corpus(30)))
    (folder / "filings").mkdir()
    (folder / "filings/new.txt").write_text("We left Oslo early.")
    environment = os.environ | {"BYNAME_URL": server.url, "BYNAME_TOKEN": server.token} | environment
    result = subprocess.run([python, "-c", lines], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    *exported, tagged = result.stdout.splitlines()
    assert len(exported) == 31 and "Span(start=8, end=12, label='LOC'" in exported[-1]
    assert "Span(start=16, end=21, label='LOC'" in tagged
    assert "Training 100%" in result.stderr and "Warning" not in result.stderr


def test_the_readmes_lines_run(shared_server, tmp_path):
    run_the_readmes_lines(shared_server, sys.executable, tmp_path, PYTHONPATH=str(CHECKOUT))


def test_records_come_back_as_they_went_with_relations_and_attributes(client):
    project = client.create_project(
        "Owners",
        ["ORG", "LOC"],
        relation_types=[RelationType("in", heads={"ORG"}, tails={"LOC"})],
        attributes=[Attribute("status", {"ORG"}, ("public", "private"), "public"), Attribute("former", {"ORG"})],
    )
    declared = client.request("GET", f"projects/{project.id}/attributes/")
    assert [(one["name"], one["default"]) for one in declared] == [("status", "public"), ("former", False)]
    spans = [Span(2, 12, "ORG", attributes=(("former", True), ("status", "private"))), Span(19, 21, "LOC")]
    text = "🚢 Tide Board is in 北京.\u2028\r\n"
    sent = Record(text, "a/b?c #1%", spans, meta={"year": 1}, relations=[Relation((2, 12), (19, 21), "in")])
    project.import_records([sent, "Only text.", {"id": 3, "text": "As JSON."}])
    for record in *project.export(), project.record(sent.id):
        assert (record.id, record.text, record.meta, record.relations) == (sent.id, text, sent.meta, sent.relations)
        assert [replace(span, role=None) for span in record.spans] == spans
    assert [record.text for record in project.export(status="unreviewed")] == ["Only text.", "As JSON."]


def test_a_refused_declaration_leaves_no_project(client):
    for types in [RelationType("in", heads={"PER"})], [RelationType("in"), RelationType("in")]:
        with pytest.raises(BynameError, match=r"PER|already"):
            client.create_project("Half made", ["ORG"], relation_types=types)
    with pytest.raises(BynameError, match="no project called"):
        client.project("Half made")


def test_an_imports_problems_are_not_hidden(project, tmp_path):
    good, bad = Record("Lima grew.", "good"), Record("Oslo.", "bad", [Span(0, 40, "LOC")])
    with pytest.raises(JobError, match=r"left out 1 record, and kept the rest.*line 2: span 0-40") as raised:
        project.import_records([good, bad])
    assert [row["id"] for row in project.documents()] == ["good"]
    assert "Oslo." in raised.value.job.download(tmp_path / "rejected.jsonl").read_text()
    with pytest.warns(match="left out 1 record"):
        assert project.import_records([good, bad], strict=False).report["already_there"] == 1
    with pytest.raises(JobError, match="Nothing was imported"):
        project.import_records([bad], strict=False)
    labelled = replace(good, spans=[Span(0, 4, "GPE")])
    with pytest.warns(match="known_documents='work'"):
        project.import_records([labelled])
    project.import_records([labelled], known_documents="work", label_map={"GPE": "LOC"})
    assert [span.label for span in project.record("good").spans] == ["LOC"]


def test_files_and_folders_go_with_their_options(project, tmp_path):
    for name in "2023", "2024":
        (folder := tmp_path / "brat" / name).mkdir(parents=True)
        (folder / "doc.txt").write_text(f"Lima in {name}.")
        (folder / "doc.ann").write_text("T1\tLOC 0 4\tLima\n")
    assert project.import_files(tmp_path / "brat").report["documents"] == 2
    (table := tmp_path / 'Zü "rich".csv').write_text("key;body;year\nz;Zürich grew.;1999\n", "cp1252")
    with pytest.warns(match="'year', not used") as warned:
        project.import_files(str(table), text_column="body", id_column="key", meta_columns=[], encoding="cp1252")
    assert warned[0].filename == __file__
    assert (project.record("z").text, project.record("z").meta) == ("Zürich grew.", {})


def test_predictions_are_pushed_and_replaced(client, project):
    project.import_records([Record("Lima grew.", "n1")])
    with pytest.warns(match="lacks the labels PLACE"), pytest.warns(match="left out: 1"):
        project.push_predictions("Old", [Record("Lima grew.", "n1", [Span(0, 4, "PLACE"), Span(5, 9, "ORG")])])
    project.push_predictions("Old", [Record("Lima grew.", "n1", [Span(0, 4, "PLACE")])], label_map={"PLACE": "LOC"})
    (span,) = client.request("POST", f"projects/{project.id}/next/")["spans"]
    assert (span["label"], span["suggesters"]) == ("LOC", ["Old"])
    with pytest.raises(JobError, match="n2"):
        project.push_predictions("Old", [Record("Lima grew.", "n1", []), Record("Oslo.", "n2", [])])


def test_every_kind_of_list_is_paged_to_its_end(client, project, monkeypatch):
    project.import_records(records := corpus(7))
    for name in "abc":
        client.request(
            "POST",
            f"projects/{project.id}/webhooks/",
            {"url": f"https://{name}.invalid", "events": ["model.activated"]},
        )
    routes = "documents/", "search/?q=the", "entities/", "glossary/", "activity/", "labels/", "webhooks/"
    whole = {route: list(client.pages(f"projects/{project.id}/{route}")) for route in routes}
    monkeypatch.setattr(_http, "PAGE", 2)
    for route in routes:
        assert list(client.pages(f"projects/{project.id}/{route}")) == whole[route], route
        assert len(whole[route]) >= 2, route
    assert [row["id"] for row in project.documents(order="newest")] == [record.id for record in reversed(records)]


def test_a_model_is_trained_used_and_taken_away(project, tmp_path):
    with pytest.raises(BynameError, match="no active model"):
        project.download_wheel(tmp_path)
    project.import_records(corpus(12))
    assert project.train(epochs=20).report["model_version"] == project.models()[0]["number"] == 1
    assert [(span.range, span.label) for span in project.tag("We left Oslo early.")[0].spans] == [((8, 12), "LOC")]
    assert re.fullmatch(r"\w+-[\w.]+-py3-none-any\.whl", project.download_wheel(tmp_path / "dist").name)


def test_errors_carry_the_servers_reason(shared_server, client, project):
    with pytest.raises(ServerError, match=r"holdout: .*0\.9") as raised:
        client.create_project("Wrong", holdout=5)
    assert raised.value.status == 400
    with pytest.raises(ServerError, match=r"(?i)token.*HTTP 401"):
        byname.Client(shared_server.url, "wrong").projects()
    with pytest.raises(ServerError, match=r"(?i)accept.*HTTP 400"):
        project.train()
    with pytest.raises(ServerError, match="HTTP 404"):
        project.record("missing")
