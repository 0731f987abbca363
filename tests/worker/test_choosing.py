"""With a graph attached, the held-out score chooses between the two models."""

from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Job, ModelVersion, Project
from annotator.services.trainings import train_if_due
from tests.samples import corpus
from worker import choosing, training

pytestmark = pytest.mark.slow


def attach(caller):
    names = SimpleUploadedFile("names.csv", b"Lima,city\nOslo,city")
    caller.run(caller.post(f"{caller.base}/graph/", {"file": names}, format="multipart"))


@pytest.fixture
def team(caller):
    ada = caller("ada").start(holdout=0.5)
    ada.add(*corpus(30), {"text": "We left Quito."})
    return ada


@pytest.fixture
def race(monkeypatch):
    """Notes the models that are trained. Those among `lame` learn nothing."""
    train_on = training.train_on

    class Race:
        entered, lame = [], set()

    def train(documents, settings, **more):
        Race.entered.append(settings.model)
        rate = 0 if settings.model in Race.lame else 0.02
        return train_on(documents, replace(settings, epochs=4, hidden_size=12, learning_rate=rate), **more)

    monkeypatch.setattr(training, "train_on", train)
    return Race


@pytest.mark.parametrize(("lame", "winner"), [("taner", "kawr"), ("kawr", "taner")])
def test_the_better_model_becomes_the_version_and_the_page_says_why(team, race, client, lame, winner):
    attach(team)
    race.lame = {lame}
    assert team.train(model="best")["progress"] == 100
    version = ModelVersion.objects.get()
    scores = version.report["comparison"]
    assert (version.settings["model"], version.graph is not None) == (winner, winner == "kawr")
    assert version.scores["f1"] == scores[winner] > scores[lame]
    client.force_login(team.user)
    shown = client.get(f"/projects/{version.project_id}/models/").text
    assert f"TANER scored {scores['taner']} and KAWR {scores['kawr']}" in shown


@pytest.mark.parametrize(("has_graph", "asked"), [(True, {"model": "taner"}), (True, {}), (False, {"model": "best"})])
def test_unless_the_better_is_asked_for_with_a_graph_taner_alone_is_trained(team, race, has_graph, asked):
    if has_graph:
        attach(team)
    team.train(**asked)
    assert (race.entered, "comparison" in ModelVersion.objects.get().report) == (["taner"], False)


def test_with_too_little_held_out_the_graph_is_trusted(team, race, monkeypatch):
    monkeypatch.setattr(choosing, "FEWEST_SPANS", 1000)
    attach(team)
    team.train(model="best")
    assert (race.entered, "comparison" in ModelVersion.objects.get().report) == (["kawr"], False)


def test_automatic_trainings_compare_once_a_graph_comes_and_again_when_the_work_has_grown_by_half(team, race):
    def automatic(more, seed):
        team.add(*corpus(more, seed))
        race.entered.clear()
        Project.objects.update(trained_up_to=0, auto_train=True)
        train_if_due(Project.objects.get())
        Project.objects.update(auto_train=False)
        team.run_waiting()
        assert not Job.objects.exclude(state="done").exists()
        return race.entered

    team.train(model="taner")
    race.lame = {"taner"}
    attach(team)
    assert automatic(4, seed=1) == ["taner", "kawr"]
    assert automatic(4, seed=2) == ["kawr"]
    assert automatic(30, seed=3) == ["taner", "kawr"]
    team.delete(f"{team.base}/graph/")
    assert automatic(4, seed=4) == ["taner"]
