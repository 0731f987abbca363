import pytest
from django.core.files.storage import default_storage

from annotator.models import Job, ModelVersion, Revision, Suggestion
from models_ml.neural.folders import load
from models_ml.neural.tagger import Tagger
from tests.samples import corpus


@pytest.fixture
def team(caller):
    ada = caller("ada").start(holdout=0.2)
    ada.add(*corpus(20), *({"text": record.text + " Odd Words Here."} for record in corpus(3, seed=1)))
    return ada


def test_a_training_stores_a_version_and_ranks_the_queue(team):
    before = team.export()
    job = team.train(epochs=15)
    assert (job["state"], job["progress"], job["report"]["predicted"]) == ("done", 100, 12)
    version = ModelVersion.objects.get()
    assert version.scores["support"] == 4 * 5
    assert version.scores["labels"]["LOC"]["f1"] > 80
    trained = Revision.objects.filter(pk__in=version.revision_ids)
    assert (trained.count(), trained.filter(passage__held_out=True).count()) == (16 * 3, 0)
    assert load(default_storage.path(version.folder)).labels == ["LOC", "ORG"]
    queue = [passage for passage in team.queue() if not passage["held_out"]]
    doubts = [passage["uncertainty"] for passage in queue]
    assert len(doubts) == 12
    assert doubts == sorted(doubts, reverse=True)
    assert any(span["source"] == "model" for passage in queue for span in passage["spans"])
    assert team.export() == before


def test_work_saved_during_a_training_is_left_alone(team, monkeypatch):
    draft, accepted = team.queue()[:2]
    predict = Tagger.predict

    def save_meanwhile(*arguments, **options):
        team.save(draft, "draft", spans=[])
        team.save(accepted, spans=[])
        return predict(*arguments, **options)

    monkeypatch.setattr(Tagger, "predict", save_meanwhile)
    assert team.train()["state"] == "done"
    assert team.next()["spans"] == []
    assert not Suggestion.objects.filter(passage=accepted["id"]).exists()


def test_a_cancelled_training_keeps_the_old_suggestions(team, monkeypatch):
    team.train(epochs=2)
    before = team.queue()
    predict = Tagger.predict

    def cancel(*arguments, **options):
        team.post(f"/api/v1/jobs/{Job.objects.first().pk}/cancel/")
        return predict(*arguments, **options)

    monkeypatch.setattr(Tagger, "predict", cancel)
    assert team.train(seed=1)["state"] == "cancelled"
    assert team.queue() == before
    assert ModelVersion.objects.count() == 1


def test_only_an_administrator_names_an_encoder(team, tiny_encoder):
    assert team.post(f"{team.base}/trainings/", {"encoder": tiny_encoder}).status_code == 403
    team.user.is_superuser = True
    team.user.save()
    assert team.train(encoder=tiny_encoder, epochs=1)["state"] == "done"
    assert len(ModelVersion.objects.get().encoder_revision) == 64
