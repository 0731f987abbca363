"""One training learns relations, attributes and inner spans, scores them, and suggests them."""

import pytest

from annotator.models import Job, Passage, Project
from annotator.services.trainings import is_training_due, train_if_due
from models_ml.formats.fields import to_json
from tests.samples import marked
from tests.structured import homes, payments
from worker.labelled import Labelled

NEW = "A sad Ana was paid by Ben at the Bank of Oslo without Cleo."


def add(who, records, **options):
    job = who.add(*map(to_json, records), **options)
    assert job["state"] == "done", job["error"]


def trained(who, **options):
    job = who.train(epochs=15, **options)
    assert job["state"] == "done", job["error"]
    return job["report"]


def relations_in(record, text=NEW):
    return [(text[slice(*one["head"])], one["label"], text[slice(*one["tail"])]) for one in record.get("relations", ())]


def in_panel(who, key):
    document = who.get(f"{who.base}/documents/{key}/").json()["document_id"]
    panel = who.get(f"/api/v1/documents/{document}/relations/").json()
    names = {entity["id"]: entity["name"] for entity in panel["entities"]}
    return [(names[one["head"]], names[one["tail"]], one["suggested"]) for one in panel["relations"]]


def declared(who, route):
    return {one["name"]: one["id"] for one in who.get(f"{who.base}/{route}/").json()}


@pytest.mark.slow
def test_they_are_scored_suggested_and_tagged_under_their_present_names(caller, client):
    ada = caller("ada").start(labels=["PER", "ORG", "LOC"], holdout=0.25)
    add(ada, payments(120))
    ada.patch(f"{ada.base}/", {"holdout": 0})
    ada.add({"text": NEW})
    snapshot = ada.run(ada.post(f"{ada.base}/snapshots/", {"name": "v1"}))["report"]["snapshot"]
    ada.patch(f"{ada.base}/relation-types/{declared(ada, 'relation-types')['paid']}/", {"name": "pays"})
    scores = trained(ada, snapshot=snapshot)["scores"]
    rows = scores["relations"]["types"]["pays"], scores["attributes"]["absent"], scores["inner"]
    assert all(row["f1"] > 80 and row["support"] > 3 for row in rows), rows

    ada.patch(f"{ada.base}/relation-types/{declared(ada, 'relation-types')['pays']}/", {"name": "funds"})
    (tagged,) = ada.run(ada.post(f"{ada.base}/predictions/", {"text": NEW}))["report"]["records"]
    for record in ada.next(), tagged:
        spans = {NEW[span["start"] : span["end"]]: span for span in record["spans"]}
        assert relations_in(record) == [("Ben", "funds", "Ana")]
        assert 0.5 < record["relations"][0]["confidence"] <= 1
        assert (spans["Oslo"]["label"], spans["Cleo"]["attributes"]["absent"]) == ("LOC", True)
        assert spans["Ben"]["attributes"]["absent"] is False
    client.force_login(ada.user)
    for page in "", "models/":
        html = client.get(f"/projects/{ada.project}/{page}").content.decode()
        assert all(row in html for row in ("Relation: funds", "Attribute: absent", "Inner spans"))


@pytest.mark.slow
def test_earlier_work_teaches_nothing_of_them_and_gets_them_on_its_own_spans(caller):
    ada = caller("ada").start(labels=["PER", "ORG", "LOC"])
    add(ada, [marked("A sad [Ana|PER] was paid by [Ben|PER] at the [Bank of Oslo|ORG] without [Cleo|PER].")])
    add(ada, payments(60))
    first = Labelled.of(Project.objects.get(), True).documents[0]
    assert first.relations is None
    assert first.passages[0].unknown_attributes == {"mood", "absent"}
    trained(ada)
    revisited = ada.next(queue="labels")
    assert relations_in(revisited) == [("Ben", "paid", "Ana")]
    assert revisited["relations"][0]["suggested"]
    assert revisited["spans"][-1]["attributes"]["absent"] is True
    assert "relations" not in ada.export()[0]


@pytest.mark.slow
@pytest.mark.parametrize("linked", [True, False])
def test_relations_of_whole_documents_are_learned_scored_and_suggested(caller, linked):
    ada = caller("ada").start(labels=["PER", "LOC"], holdout=0.25)
    add(ada, homes(100, linked=linked))
    ada.patch(f"{ada.base}/", {"holdout": 0})
    ada.add(to_json(marked("Once [Zed|PER] flew over [Lima|LOC]. Now [Zed|PER] lives in [Oslo|LOC].")) | {"id": "new"})
    scores = trained(ada)["scores"]["document_relations"]["types"]["lives_in"]
    assert scores["f1"] > 80
    assert scores["support"] == Passage.objects.filter(held_out=True, start=0).count()
    ada.add({"id": "raw", "text": "Now Fay lives in Porto. Once Fay flew over Lima."})
    assert ada.run(ada.post(f"{ada.base}/entities/tagging/"))["report"]["passages"] == 2
    for passage in ada.queue():
        ada.save(passage)
    assert in_panel(ada, "new") + in_panel(ada, "raw") == [("Zed", "Oslo", True), ("Fay", "Porto", True)]


def test_the_relations_of_a_document_go_with_its_first_passage(ada):
    add(ada, homes(2))
    first, _, _, last = Passage.objects.order_by("pk")
    Passage.objects.filter(pk__in=[first.pk, last.pk]).update(held_out=True)
    data = Labelled.of(Project.objects.get(), True)
    assert [document.whole_relations is not None for document in data.to_learn()] == [False, True]
    assert [passage.gold is not None for passage in data.to_learn()[1].passages] == [True, False]
    assert (data.to_score_whole(), len(data.document_revision_ids)) == (data.documents[:1], 1)


@pytest.mark.slow
def test_new_work_on_documents_alone_makes_a_training_due_and_is_a_change(caller):
    ada = caller("ada").start(labels=["PER", "LOC"])
    records = homes(14, linked=True)
    for record in records:
        record.relations = None
    add(ada, records)
    ada.post(f"{ada.base}/relation-types/", {"name": "lives_in", "of_document": True})
    trained(ada)
    ada.patch(f"{ada.base}/", {"auto_train": True})
    due = []
    for document in Project.objects.get().documents.order_by("pk")[:10]:
        address = f"/api/v1/documents/{document.pk}/relations/"
        panel = ada.get(address).json()
        head, tail = (entity["id"] for entity in panel["entities"][:2])
        body = {
            "revision": panel["revision"],
            "status": "accepted",
            "relations": [{"head": head, "tail": tail, "label": "lives_in"}],
        }
        assert ada.put(address, body).status_code == 200
        due.append(Job.objects.filter(kind="training", state="queued").exists())
    assert due == [False] * 9 + [True]  # 20 passages
    (job,) = ada.run_waiting()
    assert job.report["relations"] == {"lives_in": 10}
    train_if_due(Project.objects.get())
    assert not ada.run_waiting()
    Job.objects.create(project=job.project, kind=job.kind, options=job.options)
    assert "Nothing has changed" in ada.run_waiting()[0].report["skipped"]


def test_a_new_relation_type_starts_the_schedule_again(ada):
    add(ada, [marked(f"We left [Town{n}|LOC].") for n in range(25)])
    Project.objects.update(auto_train=True, trained_on=1000)
    assert not is_training_due(Project.objects.get())
    ada.post(f"{ada.base}/relation-types/", {"name": "near"})
    assert is_training_due(Project.objects.get())


@pytest.mark.slow
def test_a_model_goes_on_suggesting_after_labels_and_attributes_change(caller):
    ada = caller("ada").start(labels=["PER", "ORG", "LOC"])
    add(ada, payments(50))
    trained(ada)
    add(ada, [marked("A [sad|MOOD] [Ana|PER] was paid by [Ben|PER] at the [Bank of Oslo|ORG] without [Cleo|PER].")])
    ada.add({"text": NEW.replace("sad", "glad")})
    labels = declared(ada, "labels")
    person = ada.post(f"{ada.base}/labels/", {"name": "Person"}).json()["id"]
    assert ada.post(f"{ada.base}/labels/{labels['PER']}/merge/", {"into": person}).status_code < 300
    ada.delete(f"{ada.base}/attributes/{declared(ada, 'attributes')['mood']}/?even_if_used=true")
    ada.patch(f"{ada.base}/models/{ada.get(f'{ada.base}/models/').json()[0]['id']}/", {"active": True})
    assert [job.state for job in ada.run_waiting()] == ["done"]
    revisited, new = (ada.view({"id": passage.pk}) for passage in list(Passage.objects.order_by("pk"))[-2:])
    for view in revisited, new:
        assert relations_in(view, view["text"]) == [("Ben", "paid", "Ana")]
        assert (view["spans"][-1]["label"], view["spans"][-1]["attributes"]) == ("Person", {"absent": True})
