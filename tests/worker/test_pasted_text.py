"""The Models page's box, which tags pasted text and keeps none of it."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.models import Job, ModelVersion, Worker
from annotator.services.pasted import MAX_PASTED
from annotator.services.sweeper import Sweeper
from annotator.views.painting import painting_of
from tests.samples import corpus

TEXT = "We left Oslo early. <b>Secret</b>"


class Box:
    def __init__(self, user, project):
        self.client, self.address = Client(), f"/projects/{project}/models/pasted/"
        self.client.force_login(user)

    def tag(self, text=TEXT):
        reply = self.client.post(self.address, {"text": text, "model": ModelVersion.objects.get().pk})
        self.job = reply.context.get("job")
        return reply

    def poll(self, **more):
        return self.client.post(f"{self.address}result/", {"job": self.job.pk, **more})


@pytest.fixture
def box(ada):
    """Its model has no files."""
    ModelVersion.objects.create(
        project_id=ada.project, number=1, folder="gone", settings={}, report={}, revision_ids=[]
    )
    return Box(ada.user, ada.project)


def trials():
    return Job.objects.filter(kind=Job.Kind.TRIAL)


def test_the_result_is_painted_once_and_then_deleted(ada):
    ada.add(*corpus(10))
    ada.train(epochs=15)
    box = Box(ada.user, ada.project)
    box.tag()
    ada.run_waiting()
    page = box.poll().content.decode()
    assert re.search(r'<mark [^>]*>Oslo<i class="tag" data-label="LOC"', page)
    assert "<b>Secret" not in page
    assert not trials().exists()
    assert "no longer kept" in box.poll().context["error"]


def test_it_says_what_it_waits_for(ada, box):
    assert box.tag().context["state"] == "no-worker"
    assert box.poll(shown="no-worker").status_code == 204
    Worker.objects.create(queue="training", name="w", seen=timezone.now())
    assert box.poll(shown="no-worker").context["state"] == "queued"
    Job.objects.create(project_id=ada.project, kind="training", queue="training", state="running")
    assert box.poll().context["state"] == "behind-training"
    box.poll(cancel=1)
    assert not trials().exists()


def test_a_failure_is_shown_and_leaves_no_text(ada, box):
    box.tag()
    ada.run_waiting()
    assert "files of Model 1 are gone" in box.poll().context["error"]
    assert not trials().exists()


def test_the_limit_counts_a_line_break_once(box):
    assert box.tag("a\r\n" * (MAX_PASTED // 2)).context["job"]
    assert "this text has 20,001" in box.tag("a" * (MAX_PASTED + 1)).context["error"]
    assert "some text" in box.tag(" \r\n").context["error"]


def test_nobody_else_can_read_it(ada, box, caller, client):
    bo = Box(ada.colleague("bo", "manager").user, ada.project)
    box.tag()
    bo.job = box.job
    assert "no longer kept" in bo.poll().context["error"]
    bo.poll(cancel=1)
    assert (ada.get(f"{ada.base}/jobs/").json(), ada.get(f"/api/v1/jobs/{box.job.pk}/").status_code) == ([], 404)
    client.force_login(caller("root", admin=True).user)
    in_admin = client.get(f"/admin/annotator/job/{box.job.pk}/change/")
    assert (in_admin.status_code, b"Secret" in in_admin.content, trials().count()) == (200, False, 1)


def test_text_that_nobody_collects_is_deleted(box):
    box.tag()
    box.tag("Another.")
    sweeper = Sweeper("w", ["training"])
    sweeper.sweep()
    assert [job.options["texts"] for job in trials()] == [["Another."]]
    trials().update(state="done", finished=timezone.now() - timedelta(minutes=6))
    sweeper.sweep()
    assert not trials().exists()


def test_marks_nest_and_entities_go_by_their_first_mention():
    spans = [
        {"start": 8, "end": 12, "label": "LOC", "concept": "Q1"},
        {
            "start": 0,
            "end": 12,
            "label": "ORG",
            "entity": "e1",
            "attributes": {"shut": True, "new": False, "is": "big"},
        },
    ]
    relations = [{"head": "e1", "tail": "Q1", "label": "in"}, {"head": [8, 12], "tail": [0, 12], "label": "names"}]
    painting = painting_of({"text": "Bank of Lima shut.", "spans": spans, "relations": relations}, {})
    runs = [([m.label for m in run.opened], run.text, [m.label for m in run.closed]) for run in painting.runs]
    assert runs == [(["ORG"], "Bank of ", []), (["LOC"], "Lima", ["LOC", "ORG"]), ([], " shut.", [])]
    assert [(mark.depth, mark.attributes) for mark in painting.marks] == [(1, ["shut", "is: big"]), (0, [])]
    assert [link[:3] for link in painting.links] == [("Bank of Lima", "in", "Lima"), ("Lima", "names", "Bank of Lima")]
