import hashlib
import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from models_ml.formats.catalogue import WRITERS
from tests.samples import corpus, marked


@pytest.mark.parametrize("format", WRITERS)
def test_any_export_imports_again(ada, caller, format):
    ada.add(*corpus(2), {"text": "Never reviewed."})
    job = ada.run(ada.post(f"{ada.base}/exports/", {"format": format}))
    bo = caller("bo").start(labels=[])
    assert bo.add(content=ada.file(job), name="unnamed")["report"]["rejected"] == 0
    assert (sorted(bo.spans()), bo.next()) == (sorted(ada.spans()), None)


def test_filters(ada):
    ada.add(marked("[Lima|LOC] and [Acme|ORG].", id="a"), {"id": "b", "text": "Open."})
    today = timezone.now().date()
    assert [len(record["spans"]) for record in ada.export(label="LOC", since=today, until=today)] == [1]
    assert ada.export(since=today + timedelta(1)) == []
    assert [[record["id"] for record in ada.export(status=status)] for status in ("unreviewed", "all")] == [
        ["b"],
        ["a", "b"],
    ]
    assert (
        ada.get(f"{ada.base}/export/spacy/").status_code
        == ada.get(f"{ada.base}/export/csv/?split=0,0&part=dev").status_code
        == 400
    )


def test_a_split_is_by_document_and_stays_as_the_project_grows(ada):
    def parts():
        job = ada.run(ada.post(f"{ada.base}/exports/", {"format": "jsonl", "split": "60,20,20"}))
        archive = zipfile.ZipFile(io.BytesIO(ada.file(job)))
        return [[json.loads(line)["id"] for line in archive.open(f"{name}.jsonl")] for name in ("train", "dev", "test")]

    ada.add(*corpus(40))
    before = parts()
    ada.add(*corpus(10, seed=1))
    after = parts()
    assert [part[: len(old)] for part, old in zip(after, before, strict=True)] == before
    assert (len({key for part in after for key in part}), sum(map(len, after)), min(map(len, before)) > 2) == (
        50,
        50,
        True,
    )
    assert [record["id"] for record in ada.export(split="60,20,20", part="dev")] == after[1]


def test_a_snapshot_keeps_its_bytes_and_can_be_compared_and_trained_on(ada):
    def fetch(tail):
        return b"".join(ada.get(f"{ada.base}/snapshots/{tail}/").streaming_content)

    ada.patch(f"{ada.base}/", {"guidelines": "Ports are places.", "holdout": 0.25})
    ada.add(*corpus(4))
    first = ada.run(ada.post(f"{ada.base}/snapshots/", {"name": "v1"}))["report"]
    conll = fetch(f"{first['snapshot']}/export/conll")
    ada.post(f"{ada.base}/changes/", {"label": "LOC", "action": "delete"})
    second = ada.run(ada.post(f"{ada.base}/snapshots/", {"name": "v2"}))["report"]
    assert hashlib.sha256(fetch(f"{first['snapshot']}/export/jsonl")).hexdigest() == first["sha256"] != second["sha256"]
    assert fetch(f"{first['snapshot']}/export/conll") == conll
    assert all(
        part in fetch(f"{first['snapshot']}/sheet").decode() for part in ("- LOC: 8", "Ports are", first["sha256"])
    )
    difference = ada.get(f"{ada.base}/snapshots/{first['snapshot']}/compare/{second['snapshot']}/").json()
    assert (difference["labels"], difference["passages_removed"]) == ({"LOC": {"added": 0, "removed": 8}}, 0)
    report = ada.train(snapshot=first["snapshot"], epochs=1)["report"]
    assert (report["spans"]["LOC"], report["scores"]["passages"]) == (6, 3)
    assert ada.post(f"{ada.base}/snapshots/", {"name": "v1"}).status_code == 400


def test_a_preview_stores_nothing_and_labels_can_be_mapped(ada):
    content = b'{"text": "Lima met Ana.", "label": [[0, 4, "GPE"], [9, 12, "PER"]]}\n'
    content += b'{"text": "Hm.", "label": []}\n{"label": []}'
    preview = ada.post(
        f"{ada.base}/imports/preview/", {"file": SimpleUploadedFile("x", content)}, format="multipart"
    ).json()
    assert (preview["formats"], preview["labels"], preview["problems"][0]["line"]) == (
        ["doccano"],
        {"GPE": 1, "PER": 1},
        3,
    )
    assert ada.export(status="all") == []
    job = ada.add(content=content, label_map='{"GPE": "LOC", "PER": null}')
    assert (ada.spans(), job["report"]["notes"]) == ([("Lima", "LOC")], {"records with no spans, left unreviewed": 1})
    assert json.loads(ada.file(job))["record"] == '{"label": []}'


def test_pasted_text_and_records_that_the_user_says_were_checked(ada):
    ada.run(ada.post(f"{ada.base}/imports/", {"text": "One\nTwo", "format": "lines"}, format="multipart"))
    ada.add({"text": "Hm.", "label": []}, empty_is_reviewed=True)
    assert [(record["text"], record.get("spans")) for record in ada.export(status="all")] == [
        ("One", None),
        ("Two", None),
        ("Hm.", []),
    ]
