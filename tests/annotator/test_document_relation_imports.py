"""The relations of whole documents, on their way into a project and out again."""

import json

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotator.models.document_relations import DocumentRevision
from annotator.queries.document_records import NO_PASSAGE
from annotator.services.health import faults
from tests.annotator.conftest import Caller
from tests.annotator.document_relations import LEFT, OWNS, TEXT, Panel, declare, exported, listed, record

pytestmark = pytest.mark.slow

LINKED = TEXT.replace("Orla Mills|ORG", "Orla Mills|ORG|Q1").replace("Tarn|LOC", "Tarn|LOC|Q2")
WENT, UNMENTIONED = ("Q1", "left", "Q2"), ("Q1", "left", "Q9")


def with_entities(*relations, **more):
    """Each span's text is its `entity`."""
    plain = record(TEXT, *relations, **more)
    return plain | {"spans": [span | {"entity": plain["text"][span["start"] : span["end"]]} for span in plain["spans"]]}


def by_annotators(**relations):
    layers = [
        {"annotator": name, "spans": record(LINKED)["spans"], "relations": record(LINKED, *own).get("relations", [])}
        for name, own in relations.items()
    ]
    return {"id": "n1", "text": record()["text"], "annotations": layers}


def undo(manager, job):
    return manager.post(f"{manager.base}/changes/{job['report']['change']}/undo/")


def test_concepts_come_back_as_they_were_even_with_no_mention(ada):
    records = [record(LINKED, WENT, UNMENTIONED), record(LINKED, id="n2", relations=[]), record(LINKED, id="n3")]
    assert ada.add(*records)["report"]["notes"] == {}
    assert [one | {"meta": {}} for one in ada.export()] == [one | {"meta": {}} for one in records]
    assert Panel(ada).shown() == [LEFT, ("Orla Mills", "left", "(Q9)")]
    assert listed(ada, "unreviewed") == ["n3"]
    assert b"n1\tleft\tQ1\tQ2" in ada.download("pubtator")


def test_an_export_with_entities_and_an_unknown_type_is_imported_as_it_was(ada):
    ada.add(with_entities(LEFT, OWNS))
    declare(ada, "sues")
    assert exported(ada) == [LEFT, OWNS]
    bea = Caller("bea").start()
    declare(bea, "sues")
    bea.add(*ada.export())
    assert (exported(bea), Panel(bea).states()) == ([LEFT, OWNS], ["unreviewed", "imported", "imported"])
    assert "related" not in ada.add(*ada.export(), known_documents="work")["report"]
    assert exported(ada, label="ORG") == [OWNS]


def test_a_relation_between_a_span_and_an_entity_outlasts_the_files_ids(ada):
    given = with_entities(([22, 31], "near", "Orla Mills"), ("Tarn", "near", [22, 31]))
    given["spans"][3]["concept"] = "Q2"
    ada.add(given)
    ends = [(one["head"], one["tail"]) for one in ada.export()[0]["relations"]]
    assert sorted(ends, key=str) == [("Q2", [22, 31]), ([22, 31], [0, 10])]


def test_a_conflict_between_annotators_survives_an_export(ada):
    ada.add(by_annotators(uma=[WENT, UNMENTIONED], zed=[WENT]))
    assert (exported(ada), exported(ada, annotator="uma")) == ([WENT], [WENT, UNMENTIONED])
    bea = Caller("bea").start()
    bea.add(*ada.export())
    assert bea.export() == ada.export() and listed(bea, "conflict") == ["n1"]


@pytest.mark.parametrize("written", [TEXT, LINKED])
def test_those_who_only_related_entities_have_their_work_in_an_export(ada, written):
    ids = {name: declare(ada, name)["id"] for name in ("left", "owns")}
    ada.add(record(written))
    Panel(ada.colleague("uma")).save(LEFT, OWNS)
    Panel(ada.colleague("zed")).save(relation_ids={"left": ids["left"]})
    bea = Caller("bea").start()
    for name in ids:
        declare(bea, name)
    bea.add(*ada.export())
    assert Panel(bea).states() == Panel(ada).states() == ["conflict", "finished"]
    said = {one["annotator"]: (one["reviewed_for"], len(one["relations"])) for one in Panel(bea).history()}
    assert said == {"uma": (["left", "owns"], 2), "zed": (["left"], 0)}
    assert exported(bea) == exported(ada) and len(exported(ada)) == 1
    assert len(json.loads(ada.download("label-studio"))) == 1
    report = ada.run(ada.post(f"{ada.base}/exports/", {"format": "jsonl", "annotator": "uma"}))["report"]
    assert report["left_out"] == {NO_PASSAGE: 2}


def test_a_records_own_relations_overrule_its_annotators(ada):
    ada.add(by_annotators(uma=[WENT], zed=[]) | record(LINKED, UNMENTIONED))
    assert (exported(ada), listed(ada, "conflict")) == ([UNMENTIONED], [])


def test_a_file_that_is_only_suggested_gives_suggestions(ada):
    ada.add(record(LINKED, WENT), treat_as="suggested")
    panel = Panel(ada)
    assert (panel.shown(), panel.view()["waiting"]) == ([], 1)
    panel.relabel(LINKED)
    assert panel.shown() == [LEFT] and panel.view()["relations"][0]["suggested"] and not exported(ada)


def test_a_later_file_adds_them_and_is_undone(ada):
    first = ada.add(with_entities(LEFT), annotator="uma")
    later = ada.add(with_entities(LEFT, ("Vey Docks", "left", "Tarn")), annotator="zed", known_documents="work")
    assert (later["report"]["related"], listed(ada, "conflict")) == (1, ["n1"])
    assert "First undo" in undo(ada, first).json()["detail"]
    assert undo(ada, later).status_code == 200
    assert (exported(ada), listed(ada, "conflict"), DocumentRevision.objects.count()) == ([LEFT], [], 1)
    assert undo(ada, first).status_code == 200
    ada.run_waiting()
    assert not DocumentRevision.objects.exists() and ada.get(f"{ada.base}/relation-types/").json() == []


def test_a_file_with_only_new_relations_is_a_change_of_its_own(ada):
    ada.add(record(LINKED))
    assert "related" not in ada.add(record(LINKED, WENT))["report"] and exported(ada) is None
    later = ada.add(record(LINKED, WENT), known_documents="work")
    assert exported(ada) == [WENT]
    ada.add(record(LINKED, relations=[]), known_documents="work")
    assert exported(ada) == [WENT]  # most formats cannot hold them
    undo(ada, later)
    assert not exported(ada)


def test_work_that_was_saved_here_stands_against_a_file_and_an_undo(ada):
    first = ada.add(record(LINKED, WENT))
    Panel(ada).save()
    for options in ({}, {"annotator": "ada"}):
        notes = ada.add(record(LINKED, UNMENTIONED), known_documents="work", **options)["report"]["notes"]
        assert [count for note, count in notes.items() if "relations" in note] == [1]
    assert exported(ada) == []
    assert undo(ada, first).status_code == 409


def test_undoing_an_import_keeps_a_type_that_other_work_has(ada):
    ada.add(record(id="n0"))
    job = ada.add(record(LINKED, WENT))
    Panel(ada, "n0").save(LEFT)
    assert undo(ada, job).status_code == 200
    assert exported(ada) == [LEFT]


def test_a_confirmed_match_makes_two_opinions_one(ada):
    ada.add(by_annotators(uma=[WENT]))
    uma = Panel(ada.colleague("uma"))
    uma.save()
    assert listed(ada, "conflict") == ["n1"]
    match = {"username": "uma", "annotator": "uma", "same_person": True}
    assert ada.post(f"{ada.base}/matches/", match).status_code == 204
    assert (listed(ada, "conflict"), exported(ada)) == ([], [])
    assert [one["revision"] for one in uma.history()] == [2, 1]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_relations_that_documents_were_imported_with_are_migrated(ada):
    def rows(*relations):
        return [[head, tail, label] for head, label, tail in relations]

    stored = {
        "n1": {"": rows(WENT, UNMENTIONED)},
        "agreed": {"uma": rows(WENT), "zed": rows(WENT), "": rows(WENT)},
        "disputed": {"uma": rows(WENT, UNMENTIONED), "zed": rows(WENT), "": rows(WENT)},
        "overruled": {"uma": rows(WENT), "": rows(UNMENTIONED)},
    }
    ada.add(*(record(LINKED, id=key) for key in (*stored, "unreviewed")), record(LINKED, id="none", relations=[]))
    executor = MigrationExecutor(connection)
    newest = executor.loader.graph.leaf_nodes()
    before = "annotator", "0024_declare_what_is_stored"
    documents = executor.migrate([before]).apps.get_model("annotator", "Document").objects
    for key, relations in stored.items():
        documents.filter(key=key).update(relations=relations)
    MigrationExecutor(connection).migrate(newest)

    expected = [record(LINKED, *own)["relations"] for own in ([WENT, UNMENTIONED], [WENT], [WENT], [UNMENTIONED])]
    assert [one.get("relations") for one in ada.export()] == [*expected, None, []]
    assert (listed(ada, "conflict"), listed(ada, "unreviewed")) == (["disputed"], ["unreviewed"])
    assert faults(["ledger"]) == {"ledger": None}
    Panel(ada).relabel(LINKED.replace("Q2", "Q3"))
    assert exported(ada) == [("Q1", "left", "Q3"), UNMENTIONED]
