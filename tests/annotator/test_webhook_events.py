"""Which acts cause which events."""

import pytest
from django.db import connection

from annotator.models import Job, ModelVersion, Revision
from annotator.models.webhooks import Delivery
from annotator.services import annotations
from annotator.services.jobs import Attempt
from annotator.services.sweeper import MAX_ATTEMPTS, SWEEPS_SILENT, Sweeper
from tests.annotator.test_query_counts import MOST_ROUND_TRIPS, round_trips
from tests.annotator.webhooks import Hook
from tests.samples import corpus

ACCEPTED, FINISHED, CHANGED, JOB = "passage.accepted", "document.finished", "corpus.changed", "job.finished"
TWO_PASSAGES = {"id": 7, "text": "Lima grew. Oslo shrank."}
LIMA = [{"start": 0, "end": 4, "label": "LOC"}]


def test_accepting_tells_of_the_passage_and_the_last_one_of_the_document(ada):
    ada.add(TWO_PASSAGES)
    hook = Hook(ada)
    first, second = sorted(ada.queue(), key=lambda passage: passage["start"])
    document = {"project": ada.project, "document": 7, "document_id": first["document_id"]}
    ada.save(first, "draft")
    ada.save(second, "skipped")
    assert hook.news() == []
    for _ in range(2):  # the same request again stores nothing
        ada.save(first, revision=1, spans=LIMA)
    work = {"passage": first["id"], "start": 0, "end": 10, "annotator": "ada", "revision": 2, "final": False}
    assert hook.news() == [(ACCEPTED, document | work)]
    assert ada.save(second, revision=0).status_code == 409
    assert hook.news() == []
    ada.save(second, revision=1)
    assert hook.news()[1:] == [(FINISHED, document)]
    ada.save(first, revision=2, spans=[])
    assert hook.new_events() == [ACCEPTED]
    ada.save(first, "skipped", revision=3)
    ada.save(first, revision=4)
    assert hook.new_events() == [ACCEPTED, FINISHED]
    assert "Lima" not in "".join(Delivery.objects.values_list("body", flat=True))


@pytest.mark.parametrize("agree", [True, False])
def test_a_document_is_finished_only_with_enough_opinions_and_no_conflict(caller, agree):
    ada = caller("ada").start(annotators_per_passage=2)
    ada.add({"text": "Lima grew."})
    hook, bo, cy = Hook(ada), ada.colleague("bo"), ada.colleague("cy")
    bo.save(passage := bo.next(), spans=LIMA)
    assert hook.new_events() == [ACCEPTED]
    cy.save(cy.next(), spans=LIMA if agree else [])
    assert hook.new_events() == [ACCEPTED, *[FINISHED] * agree]
    ada.save(ada.view(passage), spans=LIMA, final=True)
    (_, ruling), *rest = hook.news()
    assert (ruling["final"], [event for event, _ in rest]) == (True, [] if agree else [FINISHED])


def test_a_documents_relations_and_their_type_are_told_of(ada):
    kind = ada.post(f"{ada.base}/relation-types/", {"name": "near", "of_document": True}).json()
    spans = [
        {"start": 0, "end": 4, "label": "LOC", "concept": "a"},
        {"start": 11, "end": 15, "label": "LOC", "concept": "b"},
    ]
    ada.add(TWO_PASSAGES | {"spans": spans})
    hook, document = Hook(ada), ada.get(f"{ada.base}/documents/7/").json()["document_id"]
    body = {"revision": 0, "relations": [{"head": "a", "tail": "b", "label": "near"}]}
    for _ in range(2):
        assert ada.put(f"/api/v1/documents/{document}/relations/", body).status_code == 200
    data = {"project": ada.project, "document": 7, "document_id": document, "annotator": "ada"}
    assert hook.news() == [("relations.accepted", data)]
    ada.patch(f"{ada.base}/relation-types/{kind['id']}/", {"name": "beside"})
    assert [data["cause"] for _, data in hook.news()] == ["label"]


def test_a_save_that_is_rolled_back_leaves_no_event(ada, monkeypatch):
    ada.add({"text": "Lima grew."})
    hook, passage = Hook(ada), ada.next()
    monkeypatch.setattr(annotations, "is_training_due", lambda _: Delivery.objects.count() / 0)
    with pytest.raises(ZeroDivisionError):
        ada.save(passage)
    assert (hook.news(), Revision.objects.count()) == ([], 0)


def test_a_large_change_is_one_event_and_so_is_its_undo(ada):
    hook = Hook(ada)
    imported = ada.add(*corpus(3))
    change = {"project": ada.project, "undone": False, "document_id": None}
    assert hook.news() == [
        (CHANGED, change | {"cause": "import", "change": imported["report"]["change"]}),
        (JOB, {"project": ada.project, "job": imported["id"], "kind": "import", "state": "done"}),
    ]
    relabel = {"action": "relabel", "label": "LOC", "to": "ORG"}
    ada.post(f"{ada.base}/changes/", relabel | {"preview": True})
    bulk = ada.post(f"{ada.base}/changes/", relabel).json()["change"]
    ada.post(f"{ada.base}/changes/{bulk}/undo/")
    change |= {"cause": "bulk", "change": bulk}
    assert hook.news() == [(CHANGED, change), (CHANGED, change | {"undone": True})]
    label = ada.get(f"{ada.base}/labels/").json()[0]["id"]
    ada.patch(f"{ada.base}/labels/{label}/", {"name": "Company"})
    assert [data["cause"] for _, data in hook.news()] == ["label"]


def test_every_way_for_a_job_to_end_is_one_event(ada):
    hook = Hook(ada, events=[JOB])
    failed = ada.add(content=b'{"text": 5}\n')
    cancelled = ada.upload({"text": "One."}).json()
    attempt = Attempt.claim(cancelled["id"])
    for _ in range(2):
        ada.post(f"/api/v1/jobs/{cancelled['id']}/cancel/")
    attempt.fail("Too late.")
    lost = ada.upload({"text": "Two."}).json()
    Job.objects.filter(pk=lost["id"]).update(state="running", attempt=MAX_ATTEMPTS)
    sweeper = Sweeper("test", ["short"])
    for _ in range(SWEEPS_SILENT + 1):
        sweeper.sweep()
    endings = [(data["job"], data["state"]) for _, data in hook.news()]
    assert endings == [(failed["id"], "failed"), (cancelled["id"], "cancelled"), (lost["id"], "failed")]


@pytest.mark.slow
def test_a_model_is_announced_when_it_takes_over(ada):
    ada.add(*corpus(4))
    hook = Hook(ada, events=["model.activated"])
    for _ in range(2):
        ada.train(epochs=1)
    first = ModelVersion.objects.get(number=1)
    for change in {"pinned": True}, {"active": True}, {"active": True}:
        ada.patch(f"{ada.base}/models/{first.pk}/", change)
    news = [data for _, data in hook.news()]
    assert [data["number"] for data in news] == [1, 2, 1]
    assert news[-1] == {"project": ada.project, "model": first.pk, "number": 1, "f1": None}


def test_only_the_projects_own_webhooks_that_are_on_and_want_an_event_get_it(ada, caller):
    ada.add({"text": "Lima grew."})
    every, some, off, foreign = Hook(ada), Hook(ada, events=[FINISHED]), Hook(ada), Hook(caller("bo").start())
    ada.patch(off.path, {"enabled": False})
    ada.save(ada.next())
    assert [hook.new_events() for hook in (every, some, off, foreign)] == [[ACCEPTED, FINISHED], [FINISHED], [], []]
    assert every.log()[-1]["message_id"] == some.log()[-1]["message_id"]


def test_an_erasure_takes_the_events_that_name_the_document_and_says_so(ada):
    ada.add({"id": "patient-ilse", "text": "Lima grew."}, {"id": "other", "text": "Oslo shrank."})
    hook = Hook(ada, events=[ACCEPTED, CHANGED])
    for passage in ada.queue():
        ada.save(passage)
    erased = next(data["document_id"] for _, data in hook.news() if data["document"] == "patient-ilse")
    ada.delete(f"{ada.base}/documents/patient-ilse/")
    assert [(data["cause"], data["document_id"]) for _, data in hook.news()] == [("erasure", erased)]
    assert len(hook.log()) == 2
    assert "ilse" not in str(list(Delivery.objects.values()))
    ada.post(f"{ada.base}/erase/", {"confirm": "Test"})
    assert not Delivery.objects.exists()


def test_webhooks_cost_a_save_no_round_trip_on_postgresql_and_two_statements_on_sqlite(ada):
    ada.add(*({"text": f"Lima has {number} ships."} for number in range(4)))
    *first, plain, heard = ada.queue()
    for passage in first:  # these fill the caches
        ada.save(passage)
    without = round_trips(lambda: ada.save(plain))
    hooks = [Hook(ada) for _ in range(3)]
    assert without <= MOST_ROUND_TRIPS
    assert round_trips(lambda: ada.save(heard)) == without + 2 * (connection.vendor == "sqlite")
    assert [hook.new_events() for hook in hooks] == [[ACCEPTED, FINISHED]] * 3
