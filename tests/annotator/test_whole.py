"""A project's goal, its whole documents, and the queue that finishes those that are begun."""

import pytest

from annotator.models import ChangeSet, Lease, Passage, Project
from annotator.queries import whole as counting


def document(key, sentences):
    return {"id": key, "text": " ".join(f"Ship {number} came in." for number in range(sentences))}


def passages(key):
    return [
        {"id": pk} for pk in Passage.objects.filter(document__key=key).order_by("start").values_list("pk", flat=True)
    ]


def accept(person, key, *places, **changes):
    for place in places:
        assert person.save(person.view(passages(key)[place]), **changes).status_code == 200


def progress(person):
    return person.get(f"{person.base}/progress/").json()


def whole(ada):
    """Their ids, which every place that tells of them must agree on."""
    records = ada.export(status="all")
    ids = [
        record["id"] for record in records if "spans" in record and not record.keys() & {"reviewed", "unknown_labels"}
    ]
    listed = ada.get(f"{ada.base}/documents/", {"totals": True}).json()
    assert [row["id"] for row in listed["results"] if row["whole"]] == ids
    assert [record["id"] for record in ada.export(status="whole")] == ids
    others = ada.get(f"{ada.base}/documents/", {"status": "not-whole", "totals": True}).json()["totals"]
    assert (others["documents"], others["whole"]) == (len(records) - len(ids), 0)
    assert progress(ada)["whole"] == listed["totals"]["whole"] == len(ids)
    return ids


def finishing(person):
    """Each passage of that queue, as its document and its number there."""
    served = []
    while passage := person.next(queue="finishing", exclude=[held["id"] for held in served]):
        served.append(passage)
    return [f"{view['document']}{view['text'].split()[1]}" for view in served]


def test_a_goal_is_an_order(ada, page):
    def changed(**settings):
        reply = ada.patch(f"{ada.base}/", settings).json()
        return reply["goal"], reply["order"]

    assert changed() == ("model", "passages")
    assert changed(goal="corpus", order="passages") == changed(name="Other") == ("corpus", "documents")
    assert changed(goal="corpus", order="passages") == ("model", "passages")  # an older client changed the order
    assert ada.post("/api/v1/projects/", {"name": "A", "goal": "corpus"}).json()["order"] == "documents"
    for refused in {"goal": "fame"}, {"goal": "corpus", "order": "passages"}:
        assert ada.post("/api/v1/projects/", {"name": "B", **refused}).status_code == 400
    reply = page.post("/", {"name": "Mine", "order": "documents"})
    assert Project.objects.get(name="Mine", order="documents").get_absolute_url() == reply.url


@pytest.mark.parametrize("few", [0, 100])  # both ways to count after a new label
def test_whole_documents_are_those_that_export_whole(ada, monkeypatch, few):
    monkeypatch.setattr(counting, "_FEW", few)
    ada.patch(f"{ada.base}/", {"annotators_per_passage": 2})
    ada.add(document("a", 2), document("b", 2))
    bo = ada.colleague("bo")
    accept(ada, "a", 0, 1)
    accept(ada, "b", 0)
    accept(ada, "b", 1, status="skipped")
    assert (whole(ada), progress(ada)["awaiting_opinions"]) == (["a"], 1)
    accept(bo, "a", 0, spans=[{"start": 0, "end": 4, "label": "ORG"}])
    ada.post(f"/api/v1/passages/{passages('b')[0]['id']}/join/", {})
    assert whole(ada) == []  # a conflict, and half a passage
    accept(ada, "a", 0, final=True)
    accept(ada, "b", 0)
    assert whole(ada) == ["a", "b"]
    label = ada.post(f"{ada.base}/labels/", {"name": "SHIP"}).json()
    accept(ada, "b", 0)
    assert (whole(ada), progress(ada)["lacking_labels"]) == (["b"], 1)
    assert ada.delete(f"{ada.base}/labels/{label['id']}/").status_code == 204
    assert whole(ada) == ["a", "b"]


@pytest.fixture
def begun(ada):
    """`far` lacks four passages, `mid` two and `near` one."""
    ada.add(document("new", 1), document("far", 5), document("mid", 3), document("near", 3), document("done", 1))
    for key, places in {"far": [2], "mid": [1], "near": [0, 2], "done": [0]}.items():
        accept(ada, key, *places)


@pytest.mark.usefixtures("begun")
def test_the_nearest_are_finished_first_and_held_out_text_with_them(ada, page):
    Passage.objects.filter(document__key="mid").update(held_out=True)
    counts = progress(ada)
    assert [counts[key] for key in ("whole", "begun", "nearly_whole", "passages_to_finish")] == [1, 3, 2, 7]
    for address in ("", "export/"):
        shown = page.get(f"/projects/{ada.project}/{address}").content.decode()
        assert all(words in shown for words in ("1 of 5 documents", "2 are nearly done", "?queue=finishing"))
    assert ada.next()["document"] == "new"  # a lease from the main queue is not this one's
    assert finishing(ada) == finishing(ada) == ["near1", "mid0", "mid2", "far0", "far1", "far3", "far4"]
    while passage := ada.next(queue="finishing"):
        ada.save(passage)
    assert (whole(ada), progress(ada)["begun"]) == (["far", "mid", "near", "done"], 0)


@pytest.mark.usefixtures("begun")
def test_finishing_keeps_to_leases_skips_and_assignments(ada):
    bo = ada.colleague("bo")
    first = ada.next(queue="finishing")
    assert (first["document"], bo.next(queue="finishing")["document"]) == ("near", "mid")
    ada.save(first, "skipped")
    ada.patch(f"{ada.base}/documents/far/", {"assignees": ["bo"]})
    assert finishing(ada) == ["mid2"]
    Lease.objects.all().delete()
    assert finishing(bo) == ["far0", "far1", "far3", "far4", "near1", "mid0", "mid2"]


def test_an_import_that_does_not_show_counts_for_nothing(ada):
    ada.add(document("a", 1))
    job = ada.add(document("b", 2), document("c", 1))
    accept(ada, "a", 0)
    accept(ada, "b", 0)
    ChangeSet.objects.filter(pk=job["report"]["change"]).update(complete=False)
    assert (whole(ada), progress(ada)["begun"], finishing(ada)) == (["a"], 0, [])


def test_a_reload_goes_on_with_the_document_that_was_on_the_screen(ada):
    ada.patch(f"{ada.base}/", {"goal": "corpus"})
    ada.add(document("a", 2), document("b", 2))
    ada.save(ada.next())
    shown, *fetched_ahead = ada.queue()
    assert fetched_ahead[-1]["document"] != shown["document"]
    assert ada.next(fresh=True)["id"] == shown["id"]


@pytest.mark.parametrize("length", [1, 4])
def test_held_out_documents_come_at_their_share_however_long_they_are(ada, length):
    """Every fourth turn would never be the first of a document with four passages."""
    ada.patch(f"{ada.base}/", {"goal": "corpus", "holdout": 0.25})
    ada.add(*(document(f"d{number}", length) for number in range(8)))
    served = [ada.next()]
    ada.save(served[0])
    while len(served) < 4 * length:  # the others are only fetched ahead
        served.append(ada.next(exclude=[passage["id"] for passage in served]))
    assert sum(passage["held_out"] for passage in served) == length
