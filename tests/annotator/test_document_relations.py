"""Saving the relations of a whole document, alone and in a team, and what becomes of their ends."""

import json

import pytest

from annotator.models import Project
from annotator.models.document_relations import DocumentConflict, DocumentRevision
from annotator.queries.corpus import Reader, gold_of
from annotator.queries.document_records import NO_MENTION, ONE_ENTITY, DocumentRelater
from annotator.services.health import faults, mend_ledger
from annotator.store import document_suggestions
from models_ml.records import Relation
from tests.annotator.document_relations import LEFT, OWNS, TEXT, Panel, declare, exported, left_out, listed, record
from tests.annotator.entities import Entities
from tests.annotator.test_comparing import compare, freeze

pytestmark = pytest.mark.slow

LINKED = TEXT.replace("Tarn|LOC", "Tarn|LOC|Q1")


@pytest.fixture
def types(ada):
    org, loc = (label["id"] for label in ada.get(f"{ada.base}/labels/").json())
    return {"left": declare(ada, "left", heads=[org], tails=[loc])["id"], "owns": declare(ada, "owns")["id"]}


@pytest.fixture
def panel(ada, types):
    ada.add(record())
    return Panel(ada)


def test_unreviewed_is_not_the_same_as_none(ada, panel, types):
    assert [(one["name"], len(one["mentions"])) for one in panel.view()["entities"]] == [
        ("Orla Mills", 2),
        ("Tarn", 2),
        ("Vey Docks", 1),
    ]
    panel.save(LEFT, status="draft")
    assert (panel.shown(), exported(ada), listed(ada, "unreviewed")) == ([LEFT], None, ["n1"])
    panel.save(relation_ids={"left": types["left"]})
    assert (exported(ada), list(ada.export()[0]["unknown_relations"])) == ([], ["owns"])
    assert (listed(ada, "unreviewed"), listed(ada, "unreviewed", relation_type="left")) == (["n1"], [])
    panel.save(OWNS, relation_ids={"owns": types["owns"]})
    assert (exported(ada), listed(ada, "unreviewed")) == ([OWNS], [])
    assert "unknown_relations" not in ada.export()[0]
    declare(ada, "sues")
    assert (panel.states(), listed(ada, "unreviewed")) == (["accepted", "accepted", "unreviewed"], ["n1"])


def test_a_stale_save_is_refused_and_a_repeated_one_is_harmless(ada, panel):
    first, stale = panel.body(LEFT), panel.body(OWNS)
    assert [panel.put(first).json()["revision"] for _ in range(2)] == [1, 1]
    reply = panel.put(stale)
    assert (reply.status_code, reply.json()["revision"], exported(ada)) == (409, 1, [LEFT])


@pytest.mark.parametrize(
    ("relation", "message"),
    [
        (("Tarn", "left", "Orla Mills"), "cannot run from LOC to ORG"),
        (("Tarn", "owns", "Tarn"), "to itself"),
        (("Tarn", "owns", "e99"), "No saved span"),
        (("Tarn", "owns", (0, 4)), "no saved span at 0-4"),
        (("Tarn", "sues", "Vey Docks"), "no relation type of whole documents called sues"),
    ],
)
def test_a_bad_save_is_refused_with_its_cause(panel, relation, message):
    reply = panel.put(panel.body(LEFT, relation))
    assert reply.status_code == 400 and message in reply.json()["detail"] and not panel.history()


def test_an_undirected_relation_is_kept_once(ada, panel):
    declare(ada, "near", directed=False)
    panel.save(("Tarn", "near", "Vey Docks"), ("Vey Docks", "near", "Tarn"))
    (relation,) = ada.export()[0]["relations"]
    assert relation["head"] < relation["tail"]


def test_people_agree_while_a_type_has_lost_its_direction(ada, panel, types):
    def set_direction(directed):
        return ada.patch(f"{ada.base}/relation-types/{types['owns']}/", {"directed": directed})

    def undo():
        last = max(line["change"] or 0 for line in ada.get(f"{ada.base}/activity/").json())
        return ada.post(f"{ada.base}/changes/{last}/undo/")

    uma, zed = Panel(ada.colleague("uma")), Panel(ada.colleague("zed"))
    uma.save(OWNS)
    zed.save(OWNS[::-1])
    set_direction(False)
    assert (listed(ada, "conflict"), len(exported(ada)), faults(["ledger"])) == ([], 1, {"ledger": None})
    assert ada.get(f"{ada.base}/agreement/").json()["document_relations"]["f1"] == 100
    assert set_direction(True).status_code == 400 and undo().status_code == 200
    assert (listed(ada, "conflict"), uma.shown(), zed.shown()) == (["n1"], [OWNS], [OWNS[::-1]])
    set_direction(False)
    zed.save(OWNS, LEFT)
    assert undo().status_code == 409


def test_annotators_work_apart_and_a_reviewer_settles_their_conflict(ada, panel):
    ada.patch(f"{ada.base}/", {"annotators_per_passage": 2})
    uma, zed = (Panel(ada.colleague(name)) for name in ("uma", "zed"))
    uma.save(LEFT, OWNS)
    assert (zed.shown(), zed.history(), listed(zed.caller, "unreviewed"), panel.shown()) == ([], [], ["n1"], [])
    zed.save(LEFT)
    assert zed.states() == ["accepted"] * 2 and "opinions" not in zed.view()
    assert zed.caller.get(f"{ada.base}/documents/", {"relations": "conflict"}).status_code == 403
    assert zed.put(zed.body(final=True)).status_code == 403

    assert (panel.states(), panel.shown(), listed(ada, "conflict")) == (["finished", "conflict"], [LEFT], ["n1"])
    assert [(side["annotator"], len(side["relations"])) for side in panel.view()["opinions"]] == [
        ("uma", 1),
        ("zed", 0),
    ]
    assert (exported(ada), list(ada.export()[0]["unknown_relations"])) == ([LEFT], ["owns"])

    rae = Panel(ada.colleague("rae", "reviewer"))
    unseen = rae.body(final=True)
    panel.save(LEFT, OWNS, final=True)
    assert "ada has settled" in rae.put(unseen).json()["detail"]
    zed.save()
    Panel(ada.colleague("kim")).save(if_wanted=True)  # it can do no harm now
    assert (exported(ada), listed(ada, "conflict"), zed.states()) == ([LEFT, OWNS], [], ["settled"] * 2)


def test_an_opinion_that_is_no_longer_wanted_can_be_held_back(ada, panel):
    uma = Panel(ada.colleague("uma"))
    late = uma.body(OWNS, if_wanted=True)
    panel.save(LEFT)
    assert uma.put(late).status_code == 409 and (uma.states(), uma.shown()) == (["finished"] * 2, [])


def test_people_agree_though_an_entity_was_linked_between_their_saves(ada, panel):
    Panel(ada.colleague("uma")).save(LEFT)
    panel.relabel(LINKED)
    panel.save(LEFT)
    assert (listed(ada, "conflict"), exported(ada)) == ([], [("Orla Mills", "left", "Q1")])


def test_a_revision_is_restored_even_with_an_end_that_has_no_mention(ada, panel):
    panel.save(OWNS)
    panel.relabel(TEXT.replace("[Vey Docks|ORG]", "Vey Docks"))
    assert (panel.shown(), exported(ada)) == ([("Orla Mills", "owns", "(Vey Docks)")], [])
    assert left_out(ada) == {NO_MENTION: 1}
    panel.save(LEFT)
    assert panel.put(panel.body() | {"relations": panel.history()[-1]["relations"]}).status_code == 200
    panel.relabel(TEXT)
    assert exported(ada) == [OWNS]


@pytest.mark.parametrize(
    ("before", "after", "tail"),
    [
        ("[Vey Docks|ORG]", "[Vey|ORG] Docks", "Vey"),
        ("[Vey Docks|ORG]", "Vey [Docks|LOC]", "Docks"),
        ("[Vey Docks|ORG|Q7]", "[Vey Docks|ORG|Q8]", "Q8"),
        ("[Vey Docks|ORG|Q7]", "[Vey Docks|ORG]", "Vey Docks"),
        ("[Vey Docks|ORG|Q7]", "Vey Docks", "Q7"),
    ],
)
def test_an_end_follows_its_mention(ada, panel, before, after, tail):
    panel.relabel(TEXT.replace("[Vey Docks|ORG]", before))
    panel.save(OWNS)
    panel.relabel(TEXT.replace("[Vey Docks|ORG]", after))
    assert exported(ada) == [("Orla Mills", "owns", tail)]


def test_an_end_outlives_its_anchor_and_stays_with_its_concept(ada, panel):
    panel.relabel(LINKED)
    panel.save(LEFT)
    panel.relabel(LINKED.replace("[Orla Mills|ORG]", "Orla Mills", 1).replace("Q1", "Q2", 1))
    assert exported(ada) == [("Orla Mills", "left", "Q1")]


def test_an_end_does_not_move_to_the_span_around_its_deleted_mention(ada, types):
    inner = {"start": 22, "end": 25, "label": "LOC"}
    ada.add(record() | {"spans": [*record()["spans"], inner]})
    panel = Panel(ada)
    panel.save(("Orla Mills", "left", "Vey"))
    panel.relabel(TEXT)
    assert panel.shown() == [("Orla Mills", "left", "(Vey)")]


def test_an_end_stays_with_its_name_when_that_is_relabelled_and_the_anchor_deleted(ada, panel):
    panel.save(OWNS)
    panel.relabel(TEXT.replace("[Orla Mills|ORG]", "Orla Mills", 1).replace("Orla Mills|ORG", "Orla Mills|LOC"))
    assert panel.shown() == exported(ada) == [OWNS]


def test_an_end_does_not_move_to_a_namesake(ada, types):
    ada.add(record("[Tarn|ORG] owns [Vey Docks|ORG]. They are in [Tarn|LOC]."))
    panel = Panel(ada)
    panel.save(([0, 4], "owns", "Vey Docks"))
    panel.relabel("Tarn owns [Vey Docks|ORG]. They are in [Tarn|LOC].")
    assert (panel.shown(), left_out(ada)) == ([("(Tarn)", "owns", "Vey Docks")], {NO_MENTION: 1})


def test_ends_follow_the_register_and_come_back_when_that_is_undone(ada, panel):
    stayed = "Vey Docks", "left", "Tarn"
    panel.save(LEFT, OWNS, stayed)
    entities = Entities(ada)
    merge = entities.merge("Orla Mills", "Vey Docks")
    assert (exported(ada), left_out(ada)) == ([LEFT], {ONE_ENTITY: 1})
    panel.save(*panel.shown())
    entities.undo(merge)
    assert set(exported(ada)) == {LEFT, OWNS, stayed}

    tarn = entities.named("Tarn")
    entities.do("link", tarn, concept="Q1")
    assert ("Orla Mills", "left", "Q1") in exported(ada)
    mills = entities.named("Orla Mills")
    entities.do("split", mills, mentions=[max(entities.mentions(mills), key=lambda one: one["start"])["id"]])
    (first, *_, last), relations = (ada.export()[0][part] for part in ("spans", "relations"))
    assert first["entity"] != last["entity"] and relations[0]["head"] == first["entity"]


def test_a_type_is_renamed_deleted_and_brought_back(ada, panel, types):
    panel.save(LEFT, OWNS)
    url = f"{ada.base}/relation-types/{types['owns']}/"
    ada.patch(url, {"name": "has"})
    assert exported(ada) == [LEFT, ("Orla Mills", "has", "Vey Docks")]
    assert "in the work of ada" in ada.delete(url).json()["detail"]
    assert ada.patch(url, {"of_document": False}).status_code == 400
    assert ada.delete(f"{url}?even_if_used=true").status_code == 204
    panel.save()
    assert exported(ada) == []
    change = Project.objects.get().change_sets.latest("pk")
    assert ada.post(f"{ada.base}/changes/{change.pk}/undo/").status_code == 200
    assert exported(ada) == [("Orla Mills", "has", "Vey Docks")]


def test_a_models_suggestions_show_until_they_are_reviewed_and_never_in_blind_text(ada, panel):
    project = Project.objects.get()
    reader = Reader(project)
    relater, (document,) = DocumentRelater(reader), reader.documents(project.documents.all())
    spans = relater.named(document, reader.record(document, gold_of(document)).spans)
    mills, tarn, docks = (span.entity for span in spans[:3])
    guesses = [(mills, docks, "owns", 0.6), (mills, tarn, "left", 0.9), (tarn, mills, "left", 0.8)]
    links = relater.links(document.text, spans, [Relation(*ends, confidence=share) for *ends, share in guesses])
    document_suggestions.replace({document.id: links}, None)
    assert panel.shown() == [LEFT, OWNS] and exported(ada) is None
    assert [(one["suggested"], one["confidence"]) for one in panel.view()["relations"]] == [(True, 0.9), (True, 0.6)]
    panel.relabel(TEXT.replace("[Vey Docks|ORG]", "Vey Docks"))
    assert (panel.shown(), panel.view()["waiting"]) == ([LEFT], 1)
    project.passages.update(held_out=True)
    assert panel.shown() == []
    project.passages.update(held_out=False)
    panel.save()
    assert panel.shown() == []


def test_a_snapshot_holds_them(ada, panel):
    panel.save(LEFT)
    snapshot = ada.run(ada.post(f"{ada.base}/snapshots/", {"name": "v1"}))["report"]["snapshot"]
    frozen = json.loads(b"".join(ada.get(f"{ada.base}/snapshots/{snapshot}/export/jsonl/").streaming_content))
    assert frozen["relations"] == ada.export()[0]["relations"] != []


def test_a_snapshot_has_the_registers_entities_and_their_ids_are_no_difference(ada, types):
    ada.add(record("[Tarn|ORG] owns [Tarn|ORG]. [Vey Docks|ORG] does not."))
    panel, entities, first = Panel(ada), Entities(ada), ([0, 4], "owns", [16, 25])
    panel.save(first)
    before = freeze(ada, "before")
    entities.all()
    assert compare(ada, before, freeze(ada, "opened"))["total"] == 0
    tarn = entities.named("Tarn")
    entities.do("split", tarn, mentions=[entities.mentions(tarn)[-1]["id"]])
    panel.save(first, ([0, 4], "owns", [10, 14]))
    differences = compare(ada, before, freeze(ada, "parted"))["differences"]
    assert [(one["change"], one["text"]) for one in differences] == [("added", "Tarn → Tarn")]


def test_the_doctor_mends_the_conflicts(ada, panel):
    Panel(ada.colleague("uma")).save(LEFT)
    panel.save()
    assert faults(["ledger"]) == {"ledger": None}
    DocumentConflict.objects.all().delete()
    assert "1 document" in faults(["ledger"])["ledger"]
    mend_ledger()
    assert listed(ada, "conflict") == ["n1"]


def test_erasure_takes_the_revisions(ada, panel):
    Panel(ada.colleague("uma")).save(LEFT)
    panel.save()
    assert ada.delete(f"{ada.base}/documents/n1/").status_code == 200
    assert not DocumentRevision.objects.exists() and not DocumentConflict.objects.exists()
