"""A project's lists and links in its models: learned from, taken away with them, and erased."""

from dataclasses import replace

import pytest

from annotator.models import ModelVersion, Passage, Project
from annotator.services.trainings import train_if_due
from models_ml.neural.folders import load
from tests.annotator.suggesters import add_list
from tests.samples import corpus, marked


def downloaded(caller, tmp_path):
    version = ModelVersion.objects.first()
    job = caller.run(caller.post(f"{caller.base}/models/{version.pk}/archive/", {}))
    (tmp_path / "model.zip").write_bytes(caller.file(job))
    return load(tmp_path / "model.zip")


def test_a_download_has_the_list_under_the_labels_present_names(ada, tmp_path):
    ada.add(*corpus(8))
    add_list(ada, "Lima,LOC", "Oslo,LOC", "zanzibar,LOC")
    label = Project.objects.get().labels.get(name="LOC")
    ada.patch(f"{ada.base}/labels/{label.pk}/", {"name": "place"})
    assert ada.train()["state"] == "done"
    (record,) = downloaded(ada, tmp_path).tag("Staff of zanzibar stayed.")
    assert [(span.start, span.end, span.label) for span in record.spans] == [(9, 17, "place")]


def test_a_first_model_practises_on_what_a_list_matches_in_the_rest_of_its_documents(ada):
    begun = marked("We left [Lima|LOC] today. " + "We left Oslo today. " * 5)
    ada.add(replace(begun, reviewed=[(0, 19)]))
    add_list(ada, "Lima,LOC", "Oslo,LOC")
    assert ada.train(epochs=1)["state"] == "done"
    assert ModelVersion.objects.get().report["practised_passages"] == 5


def test_a_new_list_brings_a_new_model_though_no_work_is_new(ada):
    ada.add(*corpus(8), {"text": "We left Lima."})
    ada.train(epochs=1)
    ada.patch(f"{ada.base}/", {"auto_train": True})
    add_list(ada, "Lima,LOC")
    train_if_due(Project.objects.get())
    ada.run_waiting()
    assert ["matchers" in version.report for version in ModelVersion.objects.order_by("pk")] == [False, True]


@pytest.mark.parametrize(("strategy", "is_raised"), [("least-confidence", True), ("random", False)])
def test_a_passage_on_which_the_model_and_a_list_disagree_says_so(ada, strategy, is_raised):
    ada.patch(f"{ada.base}/", {"strategy": strategy})
    ada.add(*corpus(8), {"text": "We left Lima today."}, {"text": "We left Oslo today."})
    ada.train(epochs=15)
    add_list(ada, "Lima,ORG")
    ada.patch(f"{ada.base}/models/{ModelVersion.objects.get().pk}/", {"active": True})
    ada.run_waiting()
    disputed = Passage.objects.filter(reason="disputed").values_list("text", flat=True)
    assert list(disputed) == ["We left Lima today."] * is_raised


def test_links_reach_predictions_and_downloads_and_go_with_their_document(ada, tmp_path):
    linked = {
        "id": "linked",
        "text": "We left Lima.",
        "spans": [{"start": 8, "end": 12, "label": "LOC", "concept": "Q1"}],
    }
    ada.add(*corpus(8), marked("Staff of [Oslo|LOC] stayed."))
    ada.patch(f"{ada.base}/", {"holdout": 0.9})
    ada.add(linked)
    ada.train(epochs=15)
    text = "We left Lima today. We left Oslo today."
    (record,) = ada.run(ada.post(f"{ada.base}/predictions/", {"text": text}))["report"]["records"]
    assert [span.get("concept") for span in record["spans"]] == ["Q1", None]
    assert [span.concept for span in next(downloaded(ada, tmp_path).tag(text)).spans] == ["Q1", None]
    assert Passage.objects.get(document__key="linked").held_out
    assert ada.delete(f"{ada.base}/documents/linked/").json()["models"] == [1]
