"""Relations and attributes in search, agreement, snapshots and the preview of an import."""

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Snapshot
from tests.annotator.document_relations import Panel
from tests.annotator.test_comparing import compare, freeze
from tests.samples import jsonl

pytestmark = pytest.mark.slow

TEXT = "Tide owns Vey in Oslo. Arc sued them."
TIDE, VEY, OSLO, ARC = [0, 4], [10, 13], [17, 21], [23, 26]


def span(place, label="ORG", **attributes):
    return {"start": place[0], "end": place[1], "label": label, "attributes": attributes}


def link(head, label, tail):
    return {"head": head, "tail": tail, "label": label}


RECORD = {
    "id": "n1",
    "text": TEXT,
    "spans": [
        span(TIDE, size="big", listed=True) | {"concept": "Q1"},
        span(VEY, size="small"),
        span(OSLO, "LOC"),
        span(ARC, size="big") | {"entity": "e1"},
    ],
    "relations": [link(TIDE, "owns", VEY), link(ARC, "sued", TIDE), link("e1", "rival_of", "Q1")],
}


def hits(caller, **terms):
    return caller.get(f"{caller.base}/search/", terms).json()["results"]


def words(caller, **terms):
    return [hit["match"] for hit in hits(caller, **terms)]


def change(ada, kind, name, **fields):
    pk = next(one["id"] for one in ada.get(f"{ada.base}/{kind}/").json() if one["name"] == name)
    reply = ada.patch(f"{ada.base}/{kind}/{pk}/", {key.removeprefix("new_"): value for key, value in fields.items()})
    assert reply.status_code == 200, reply.content


def first_passage(ada):
    return ada.view({"id": hits(ada, q="Tide")[0]["passage"]})


def test_search_finds_relations_and_values(ada, page):
    ada.add(RECORD)
    (hit,) = hits(ada, relation="sued")
    assert (hit["match"], hit["attributes"]) == ("Arc", {"size": "big"})
    assert hit["relations"] == [{"label": "sued", "head": "Arc", "tail": "Tide", "directed": True}]
    assert words(ada, relation="sued", q="tide") == ["Tide"]
    assert (words(ada, relation="rival_of"), words(ada, relation="rival_of", label="ORG")) == (["Arc"], ["Tide", "Arc"])
    assert words(ada, attribute="size=big") == ["Tide", "Arc"]
    assert words(ada, attribute="size") == ["Tide", "Vey", "Arc"]
    assert (words(ada, attribute="listed"), words(ada, attribute="listed=false", label="ORG")) == (
        ["Tide"],
        ["Vey", "Arc"],
    )
    assert words(ada, attribute="size=big", relation="owns") == ["Tide"]
    assert words(ada, attribute="size=huge") == words(ada, relation="likes") == []
    text = page.get(f"/projects/{ada.project}/search/?relation=owns").content.decode()
    assert "<bdi>owns</bdi> →</b> <bdi>Vey</bdi>" in text and "<bdi>listed</bdi>: <bdi>on</bdi>" in text
    assert words(ada.colleague("bo"), relation="owns") == []  # an annotator searches only their own work


def test_a_flag_from_after_the_work_is_not_off_in_it(ada):
    ada.add(RECORD)
    ada.post(f"{ada.base}/attributes/", {"name": "new"})
    assert words(ada, attribute="new=false") == []


def test_a_bulk_change_takes_just_the_spans_that_were_found(ada):
    ada.add(RECORD)
    ada.post(f"{ada.base}/changes/", {"action": "relabel", "to": "LOC", "attribute": "size=small"})
    assert ada.spans() == [("Tide", "ORG"), ("Vey", "LOC"), ("Oslo", "LOC"), ("Arc", "ORG")]
    done = ada.post(f"{ada.base}/changes/", {"action": "delete", "relation": "owns"}).json()
    assert (done["spans"], words(ada, relation="owns"), words(ada, relation="sued")) == (1, [], [])
    ada.post(f"{ada.base}/changes/{done['change']}/undo/")
    assert (words(ada, relation="owns"), words(ada, relation="sued")) == (["Tide"], ["Arc"])


@pytest.fixture
def team(caller):
    ada = caller("ada").start(annotators_per_passage=2)
    ada.post(f"{ada.base}/relation-types/", {"name": "owns"})
    ada.post(f"{ada.base}/attributes/", {"name": "size", "choices": ["big", "small"]})
    ada.add({"id": "n1", "text": TEXT})
    return ada, ada.colleague("bo"), ada.colleague("cy")


def label(person, spans, relations, number=0):
    passage = person.view({"id": hits(person)[number]["passage"]})
    reply = person.save(passage, spans=spans, relations=relations)
    assert reply.status_code == 200, reply.content


def agreement(ada):
    return ada.get(f"{ada.base}/agreement/").json()


def test_people_are_compared_on_what_both_were_asked(team, client):
    ada, bo, cy = team
    assert "relations" not in agreement(ada)
    label(bo, [span(TIDE, size="big"), span(VEY, size="big")], [link(TIDE, "owns", VEY)])
    ada.post(f"{ada.base}/relation-types/", {"name": "in"})
    ada.post(f"{ada.base}/attributes/", {"name": "listed"})
    spans = [span(TIDE, size="big", listed=True), span(VEY, size="small"), span(OSLO, "LOC", size="big")]
    label(cy, spans, [link(TIDE, "owns", VEY), link(TIDE, "owns", OSLO), link(VEY, "in", TIDE)])
    figures, owns = agreement(ada), {"f1": 66.67, "shared_f1": 100, "passages": 1}
    assert figures["relations"] == owns | {"types": {"owns": owns}}
    assert figures["attributes"] == {"size": {"percent": 50, "alpha": 0, "spans": 2}}
    client.force_login(ada.user)
    assert "66.7" in client.get(f"/projects/{ada.project}/team/").content.decode().partition("structure-agreement")[2]


def test_a_relation_between_passages_is_the_same_from_either(team):
    ada, bo, cy = team
    far = [link(ARC, "owns", TIDE)]
    for person in bo, cy:
        label(person, [span(TIDE)], [])
        label(person, [span(ARC)], far if person is bo else [], 1)
    assert agreement(ada)["relations"]["f1"] == 0
    label(cy, [span(TIDE)], far)
    assert agreement(ada)["relations"]["f1"] == 100


def test_people_are_compared_on_a_documents_relations(team):
    ada, bo, cy = team
    ada.post(f"{ada.base}/relation-types/", {"name": "rival_of", "of_document": True})
    said = [("Tide", "rival_of", "Vey"), ("Vey", "rival_of", "Oslo")]
    for person, relations in (bo, said), (cy, said[:1]):
        label(person, [span(TIDE), span(VEY), span(OSLO, "LOC")], [])
        Panel(person).save(*relations)
    figures = {"f1": 66.67, "documents": 1}
    assert agreement(ada)["document_relations"] == figures | {"types": {"rival_of": figures}}
    snapshot = freeze(ada, "v1")
    sheet = b"".join(ada.get(f"{ada.base}/snapshots/{snapshot}/sheet/").streaming_content).decode()
    assert "F1 on relations of whole documents is 66.67." in sheet


def test_a_snapshot_counts_them_and_a_rename_is_no_difference(ada):
    ada.add(RECORD)
    old = freeze(ada, "v1")
    sheet = b"".join(ada.get(f"{ada.base}/snapshots/{old}/sheet/").streaming_content).decode()
    assert all(line in sheet for line in ("There are 3 in all.", "- rival_of: 1", "- size: big 2, small 1"))
    change(ada, "relation-types", "owns", new_name="holds")
    change(ada, "relation-types", "sued", new_name="owns", directed=False)
    change(ada, "attributes", "size", new_name="scale", renamed_choices={"big": "large"})
    change(ada, "labels", "ORG", new_name="BODY")
    assert compare(ada, old, freeze(ada, "v2"))["differences"] == []

    passage = first_passage(ada)
    passage["spans"][1]["attributes"]["scale"] = "large"
    assert ada.save(passage, relations=[link(VEY, "holds", TIDE)]).status_code == 200
    differences = compare(ada, old, freeze(ada, "v3"))["differences"]
    assert [(one["what"], one["text"], one["old"], one["new"]) for one in differences] == [
        ("relation", "Tide → Vey", "holds", None),
        ("relation", "Vey → Tide", None, "holds"),
        ("attributes", "Vey", "scale: small", "scale: large"),
    ]


def test_the_preview_counts_them_and_says_what_is_new(ada, page):
    ada.post(f"{ada.base}/relation-types/", {"name": "owns"})

    def file():
        return SimpleUploadedFile("a.jsonl", jsonl(RECORD, {"text": TEXT, "spans": [span(TIDE)]}))

    preview = ada.post(f"{ada.base}/imports/preview/", {"file": file()}, format="multipart").json()
    assert (preview["relations"], preview["attributes"], preview["without_relations"]) == (
        *({"owns": 1, "rival_of": 1, "sued": 1}, {"size": 3, "listed": 1}, 1),
    )
    address = f"/projects/{ada.project}/import/preview/"
    text = page.post(address, {"file": file()}).content.decode()
    assert (text.count("New relation type"), text.count("Known relation type")) == (2, 1)
    assert "say nothing of relations: 1" in text
    assert "say nothing" not in page.post(address, {"file": file(), "relations_are_reviewed": "on"}).content.decode()


def with_status(status, key):
    spans = [{"start": 0, "end": 4, "label": "ORG", "attributes": {"status": status}}]
    return {"id": key, "text": f"Tide is in {key}.", "spans": spans}


def test_choices_that_swap_names_are_no_difference_between_snapshots(ada):
    ada.add(with_status("open", "n1"), with_status("shut", "n2"))
    before, (status,) = freeze(ada, "before"), ada.get(f"{ada.base}/attributes/").json()
    swap = {"renamed_choices": {"open": "shut", "shut": "open"}}
    assert ada.patch(f"{ada.base}/attributes/{status['id']}/", swap).status_code == 200
    assert ada.export()[0]["spans"][0]["attributes"] == {"status": "shut"}
    assert compare(ada, before, freeze(ada, "swapped"))["total"] == 0
    ada.add(with_status("open", "n1"), known_documents="work")
    (difference,) = compare(ada, before, freeze(ada, "changed"))["differences"]
    assert (difference["old"], difference["new"]) == ("status: shut", "status: open")


@pytest.mark.parametrize("with_a_model", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_erased_documents_own_choice_stays_in_no_table(ada, with_a_model):
    ada.patch(f"{ada.base}/", {"holdout": 0.5})
    ada.add(with_status("Zorbax", "n0"), *(with_status(["open", "shut"][n % 3 % 2], f"n{n}") for n in range(1, 30)))
    freeze(ada, "before")
    for _ in range(2 * with_a_model):
        assert ada.train(epochs=1)["state"] == "done"
    assert ada.delete(f"{ada.base}/documents/n0/").status_code == 200
    tables = apps.get_app_config("annotator").get_models()
    assert [row for table in tables for row in table._base_manager.values() if "Zorbax" in str(row)] == []
    sheet = Snapshot.objects.get().sheet
    assert (sheet["attributes"], sheet["attribute_values"]) == (29, {"status": {"open": 19, "shut": 10}})
