"""What is past a limit is refused with the limit, and changes nothing."""

import pytest

from annotator.models import Entry, Revision
from annotator.services import cutting, documents, labels
from models_ml import content_checks
from models_ml.content_checks import MAX_PAIR_NAME, MAX_SPANS


def pair(full_length, number=0):
    return {"full": [10 + number, 10 + number + full_length], "abbreviation": [0, 3]}


@pytest.mark.parametrize(
    ("work", "limit"),
    [
        ({"pairs": [pair(MAX_PAIR_NAME + 1)]}, "1,000 characters"),
        ({"pairs": [pair(MAX_PAIR_NAME, number) for number in range(101)]}, "100,000 in all"),
        ({"pairs": [pair(1, number) for number in range(2001)]}, "2,000 pairs"),
        ({"spans": [{}] * (MAX_SPANS + 1)}, "20,000"),
        ({"reviewed_for": ["x"] * 10_001}, "10,000"),
    ],
)
def test_a_save(ada, work, limit):
    ada.add({"text": "Abc is it. " + "Long words follow. " * 200})
    passage = min(ada.queue(), key=lambda passage: passage["start"])
    refusal = ada.save(passage, **work)
    assert (refusal.status_code, limit in refusal.content.decode()) == (400, True)
    assert (Revision.objects.count(), Entry.objects.count()) == (0, 0)
    assert ada.save(passage, pairs=[pair(MAX_PAIR_NAME)]).status_code == 200


def test_what_is_stored_past_a_limit_can_be_saved_again(ada, monkeypatch):
    ada.add({"text": "Abc is a long name."})
    passage = ada.next()
    ada.save(passage, pairs=[pair(8)])
    monkeypatch.setattr(content_checks, "MAX_PAIR_NAME", 4)
    assert ada.save(ada.view(passage), spans=[{"start": 0, "end": 3, "label": "ORG"}]).status_code == 200


def test_a_record_with_too_long_a_passage_or_pair_costs_only_itself(ada):
    long_sentence = {"text": "x" * (cutting.LONGEST_PASSAGE + 1), "sentences": [[0, cutting.LONGEST_PASSAGE + 1]]}
    long_pair = {"text": "Abc is it. " + "Words. " * 200, "spans": [], "pairs": [pair(MAX_PAIR_NAME + 1)]}
    report = ada.add(long_sentence, long_pair, {"text": "Fine."})["report"]
    first, second = (problem["cause"] for problem in report["problems"])
    assert (report["documents"], "100,000 characters" in first, "1,000 characters" in second) == (1, True, True)


def test_labels(ada, monkeypatch):
    for module in (labels, documents):
        monkeypatch.setattr(module, "MAX_LABELS", 3)
    spans = [{"start": 0, "end": 1, "label": name} for name in "AB"]
    assert "at most 3 labels" in ada.add({"text": "x", "spans": spans})["error"]
    assert "at most 3 labels" in ada.patch(f"{ada.base}/", {"labels": ["A", "B"]}).json()["detail"]
    assert [ada.post(f"{ada.base}/labels/", {"name": name}).status_code for name in "AB"] == [201, 400]


def test_annotators(ada, monkeypatch):
    monkeypatch.setattr(documents, "MAX_ANNOTATORS", 2)
    job = ada.add({"text": "x", "annotations": [{"annotator": name, "spans": []} for name in "abc"]})
    assert ("at most 2 annotators" in job["error"], ada.export(status="all")) == (True, [])


def test_an_import_that_fails_late_adds_no_label(ada, monkeypatch):
    monkeypatch.setattr("annotator.services.imports.BATCH_RECORDS", 1)
    monkeypatch.setattr(documents, "MAX_LABELS", 3)
    job = ada.add(*({"text": name, "spans": [{"start": 0, "end": 1, "label": name}]} for name in "AB"))
    assert (job["state"], ada.get(f"{ada.base}/").json()["labels"]) == ("failed", ["ORG", "LOC"])
