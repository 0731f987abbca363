"""A project keeps relations and attributes, and gives them back."""

import json

import pytest

from annotator.models import Document, Project, Revision
from annotator.services import cutting
from models_ml.content_checks import MAX_ATTRIBUTES, MAX_RELATIONS
from models_ml.tags import to_nern
from tests.annotator.conftest import Caller
from tests.annotator.declaring import (
    BARE,
    DOCKS,
    LEFT,
    MILLS,
    OWNS,
    PRIVATE,
    RECORD,
    SPANS,
    TARN,
    TEXT,
    add_attribute,
    add_type,
    as_an_old_client,
    exported,
    label_url,
    layers,
    passages,
    span,
)
from worker.labelled import Labelled

TWINS = RECORD | {
    "spans": [*BARE[:2], span(DOCKS, "LOC"), BARE[2]],
    "relations": [OWNS | {"tail_label": "LOC"}],
}


def relations_of(passage):
    return [{key: value for key, value in relation.items() if key != "far"} for relation in passage["relations"]]


def left_out(caller):
    return caller.run(caller.post(f"{caller.base}/exports/", {"format": "jsonl"}))["report"]["left_out"]


def test_an_import_comes_back_whole(ada):
    assert ada.add(RECORD)["report"]["notes"] == {}
    assert exported(ada) == (SPANS, [OWNS, LEFT])
    assert [relations_of(passage) for passage in passages(ada)] == [[OWNS, LEFT], []]
    assert left_out(ada) == {}


@pytest.mark.parametrize("relations", [None, []])
def test_unreviewed_is_not_the_same_as_none(ada, relations):
    ada.add(RECORD | {"relations": relations} if relations is not None else {"id": "n1", "text": TEXT, "spans": BARE})
    as_an_old_client(ada, passages(ada)[0])
    assert exported(ada)[1] == relations == passages(ada)[0].get("relations")


def test_a_project_with_none_stores_nothing_about_them(ada):
    ada.add({"id": "n1", "text": TEXT, "spans": BARE})
    as_an_old_client(ada, passages(ada)[0])
    assert {key for revision in Revision.objects.all() for key in revision.content} == {"spans", "ranges"}
    assert not {"relation_ids", "attribute_ids", "relations", "incoming"} & passages(ada)[0].keys()


def test_relations_in_the_metadata_stay_there(ada):
    ada.add({"id": "n1", "text": TEXT, "spans": BARE})
    Document.objects.update(meta={"relations": [OWNS]})  # as the first release kept them
    (record,) = ada.export()
    assert record["meta"] == {"relations": [OWNS]} and "relations" not in record


def test_annotators_keep_their_own(ada):
    ada.add(layers(uma={"spans": SPANS, "relations": [OWNS]}, zed={"spans": BARE}))
    (record,) = ada.export()
    assert [layer.get("relations") for layer in record["annotations"]] == [[OWNS], None]
    assert exported(ada) == exported(ada, annotator="uma") == (SPANS, [OWNS])

    again = Caller("bea").start()
    again.add(record)
    assert again.export() == [record] and not Revision.objects.filter(final=True).exists()


def test_a_records_own_relations_overrule_its_annotators(ada):
    ada.add(layers(uma={"spans": BARE, "relations": [LEFT]}) | {"spans": BARE, "relations": [OWNS]})
    assert exported(ada)[1] == [OWNS]


def test_an_import_counts_what_has_no_span_to_hold_on_to(ada):
    untyped = span(TARN, None, attributes={"old": True})
    notes = ada.add(RECORD | {"spans": [*BARE[:2], untyped], "relations": [OWNS, LEFT]})["report"]["notes"]
    assert {what.split()[0]: count for what, count in notes.items()} == {"relations": 1, "attributes": 1}
    assert exported(ada) == (BARE[:2], [OWNS])


def test_a_save_may_hold_either_end(ada):
    ada.add({"id": "n1", "text": TEXT})
    for name in ("owns", "left"):
        add_type(ada, name)
    add_attribute(ada, "listed")
    add_attribute(ada, "status", choices=["private"])
    first, second = passages(ada)
    assert ada.save(second, spans=SPANS[2:], relations=[LEFT]).status_code == 200
    assert exported(ada) == (SPANS[2:], [])
    assert left_out(ada) == {"relations with an end that is not among the spans": 1}
    ada.save(first, spans=SPANS[:2], relations=[OWNS])
    assert exported(ada) == (SPANS, [OWNS, LEFT])

    ada.post(f"/api/v1/passages/{first['id']}/join/", {})
    as_an_old_client(ada, passages(ada)[0])
    ada.post(f"/api/v1/passages/{first['id']}/split/", {"at": 27})
    assert exported(ada) == (SPANS, [OWNS, LEFT])


def test_a_half_that_nobody_reviewed_for_relations_stays_so(ada):
    ada.add({"id": "n1", "text": TEXT})
    add_type(ada, "owns")
    first, _ = passages(ada)
    ada.save(first, spans=BARE[:2], relations=[OWNS])
    ada.post(f"/api/v1/passages/{first['id']}/join/", {})
    as_an_old_client(ada, passages(ada)[0], BARE)
    ada.post(f"/api/v1/passages/{first['id']}/split/", {"at": 27})
    assert [passage.get("relations") for passage in passages(ada)] == [[OWNS], None]


def test_an_old_client_leaves_imported_ones_as_they_were_and_may_repeat_itself(ada):
    ada.add(RECORD)
    bob = ada.colleague("bob")
    passage = passages(bob)[0]
    assert as_an_old_client(bob, passage) == as_an_old_client(bob, passage) == {"revision": 1, "status": "accepted"}
    assert exported(ada) == (SPANS, RECORD["relations"])
    assert exported(ada, annotator="bob") == (SPANS[:2], [OWNS])
    assert bob.save(passage, relations=[]).status_code == 409


def test_a_save_that_mentions_them_replaces_them(ada):
    ada.add(RECORD)
    add_attribute(ada, "old")
    passage = passages(ada)[0]
    said = {"spans": [span(MILLS, "ORG", attributes={"old": True}), span(DOCKS, "ORG", attributes={})], "relations": []}
    assert [ada.save(passage, **said).json()["revision"] for _ in range(2)] == [1, 1]
    assert exported(ada) == ([said["spans"][0], *BARE[1:]], [])

    imported = ada.get(f"/api/v1/passages/{passage['id']}/history/").json()[-1]
    ada.save(passages(ada)[0], spans=imported["spans"], relations=imported["relations"])
    assert exported(ada) == (SPANS, RECORD["relations"])


def test_a_relation_waits_for_its_span_to_come_back(ada):
    ada.add(RECORD)
    as_an_old_client(ada, passages(ada)[0], BARE[:1])
    assert exported(ada)[1] == [LEFT] and relations_of(passages(ada)[0]) == [LEFT]
    assert left_out(ada) == {"relations with an end that is not among the spans": 1}
    as_an_old_client(ada, passages(ada)[0], BARE[:2])
    assert exported(ada)[1] == RECORD["relations"]


def test_both_follow_a_span_that_is_given_another_label(ada):
    ada.post(f"{ada.base}/labels/", {"name": "FAC"})
    ada.add(TWINS | {"spans": [*BARE[:2], span(DOCKS, "LOC", attributes=PRIVATE)]})
    as_an_old_client(ada, passages(ada)[0], [*BARE[:2], span(DOCKS, "FAC")])
    assert exported(ada) == ([*BARE[:2], span(DOCKS, "FAC", attributes=PRIVATE)], [OWNS | {"tail_label": "FAC"}])


def test_a_relation_does_not_move_to_the_twin_of_a_deleted_span(ada):
    ada.add(TWINS)
    change = ada.post(f"{ada.base}/changes/", {"action": "delete", "label": "LOC"}).json()["change"]
    assert exported(ada)[1] == []
    ada.post(f"{ada.base}/changes/{change}/undo/")
    assert exported(ada)[1] == TWINS["relations"]


def test_an_ends_label_follows_renames_merges_and_bulk_changes(ada):
    ada.add(TWINS)
    ada.patch(label_url(ada, "LOC"), {"name": "GPE"})
    assert exported(ada)[1] == [OWNS | {"tail_label": "GPE"}]
    change = ada.post(f"{ada.base}/changes/", {"action": "relabel", "label": "GPE", "to": "ORG"}).json()["change"]
    assert exported(ada)[1] == [OWNS]
    ada.post(f"{ada.base}/changes/{change}/undo/")
    assert exported(ada)[1] == [OWNS | {"tail_label": "GPE"}]
    ada.post(f"{label_url(ada, 'GPE')}merge/", {"into": ada.post(f"{ada.base}/labels/", {"name": "FAC"}).json()["id"]})
    assert exported(ada)[1] == [OWNS | {"tail_label": "FAC"}]


def test_twins_that_a_merge_makes_one_have_the_attributes_of_both(ada):
    spans = [
        span(DOCKS, "ORG", attributes={"size": "big", "old": True}),
        span(DOCKS, "LOC", attributes={"size": "small"}),
    ]
    ada.add({"id": "n1", "text": TEXT, "spans": spans})
    ada.post(f"{label_url(ada, 'LOC')}merge/", {"into": int(label_url(ada, "ORG").split("/")[-2])})
    assert exported(ada)[0] == [span(DOCKS, "ORG", attributes={"old": True, "size": "small"})]
    assert ada.get(f"{ada.base}/progress/").json()["spans"] == {"ORG": 1}


def test_the_label_filter_takes_relations_with_their_spans(ada):
    ada.add(RECORD)
    assert exported(ada, label="ORG") == (SPANS[:2], [OWNS])


def test_a_second_opinion_neither_sees_them_nor_takes_them_from_the_gold(caller):
    ada = caller("ada").start(annotators_per_passage=2, overlap_share=1)
    ada.add(layers(zed={"spans": SPANS, "relations": [OWNS]}))
    bob = ada.colleague("bob")
    assert "relations" not in passages(bob)[0]
    as_an_old_client(bob, passages(bob)[0], BARE[:2])
    assert exported(ada, annotator="bob") == (BARE[:2], None) and "relations" not in passages(bob)[0]
    assert exported(ada) == (SPANS, [OWNS])
    as_an_old_client(ada, passages(ada)[0], final=True)
    assert exported(ada) == (SPANS, [OWNS])


def test_a_ruling_takes_them_from_the_side_that_it_is_most_like(ada):
    sells = OWNS | {"label": "sells"}
    disputed = [BARE[0], span(DOCKS, "LOC"), BARE[2]]
    ada.add(layers(uma={"spans": SPANS, "relations": [OWNS]}, zed={"spans": disputed, "relations": [sells]}))
    passage = passages(ada)[0]
    assert [opinion["relations"] for opinion in passage["opinions"]] == [[OWNS], [sells]]
    as_an_old_client(ada, passage, BARE[:2], final=True)
    assert exported(ada) == (SPANS, [OWNS])


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ({"relations": [OWNS | {"tail": [16, 19]}]}, "not one of the spans"),
        ({"relations": [OWNS | {"tail_label": "LOC"}]}, "not one of the spans"),
        ({"relations": [OWNS | {"tail_label": "NOPE"}]}, "no label called NOPE"),
        ({"relations": [OWNS | {"tail": [35, 41]}]}, "past the end"),
        ({"relations": [OWNS | {"tail": [39, 35]}]}, "reversed"),
        ({"relations": [LEFT | {"head": TARN}]}, "span of this passage"),
        ({"relations": [OWNS | {"head": "C:1", "tail": "C:2"}]}, "span of this passage"),
        ({"relations": [OWNS | {"label": "sells"}]}, "no relation type called sells"),
        ({"relations": [OWNS | {"tail": MILLS}]}, "cannot join a span to itself"),
        ({"relations": [LEFT | {"tail": DOCKS}]}, "left runs from ORG to LOC, so it does not fit"),
        ({"spans": [span(MILLS, "ORG", attributes={"size": "big"})]}, "no attribute called size"),
        ({"spans": [span(MILLS, "ORG", attributes={"status": "odd"})]}, "one of unspecified, private, and not “odd”"),
        ({"spans": [span(MILLS, "ORG", attributes={"status": True})]}, "and not true"),
        ({"spans": [span(MILLS, "ORG", attributes={"listed": "yes"})]}, "is true or false"),
        ({"spans": [span(MILLS, "LOC", attributes={"listed": True})]}, "listed is for ORG"),
        ({"relation_ids": dict.fromkeys(map(str, range(1001)), 1)}, "at most 1,000"),
        ({"relations": [OWNS | {"head": 3}]}, "list"),
        ({"relations": [OWNS | {"label": "x" * 201}]}, "200"),
        ({"relations": [{}] * (MAX_RELATIONS + 1)}, "at most 20,000"),
        ({"spans": [span(MILLS, "ORG", attributes=["old"])]}, "Give an object"),
        ({"spans": [span(MILLS, "ORG", attributes={"old": ["x"]})]}, "string"),
        ({"spans": [span(MILLS, "ORG", attributes={"o\0ld": True})]}, "Null"),
        ({"spans": [span(MILLS, "ORG", attributes=dict.fromkeys(range(MAX_ATTRIBUTES + 1), True))]}, "at most 50,000"),
    ],
)
def test_a_bad_save_is_refused_with_its_cause(ada, said, message):
    ada.add(RECORD)
    reply = ada.save(passages(ada)[0], **said)
    assert reply.status_code == 400 and message in reply.content.decode()
    assert exported(ada) == (SPANS, RECORD["relations"])


def test_a_record_past_a_limit_is_refused(ada, monkeypatch):
    monkeypatch.setattr(cutting, "MAX_RELATIONS_IN_RECORD", 1)
    flags = dict.fromkeys(map(str, range(MAX_ATTRIBUTES + 1)), True)
    report = ada.add(RECORD, {"text": TEXT, "spans": [span(MILLS, "ORG", attributes=flags)]}, {"text": TEXT})["report"]
    first, second = (problem["cause"] for problem in report["problems"])
    assert "at most 1 relations" in first and "50,000 attributes" in second and report["documents"] == 1


def test_snapshots_hold_them_and_tell_how_they_differ(ada):
    def freeze(name):
        return ada.run(ada.post(f"{ada.base}/snapshots/", {"name": name}))["report"]["snapshot"]

    ada.add(RECORD)
    add_attribute(ada, "old")
    old = freeze("old")
    ada.save(passages(ada)[0], spans=[BARE[0], span(DOCKS, "ORG", attributes={"old": True})], relations=[LEFT])
    new = freeze("new")
    snapshot = Project.objects.get().snapshots.get(pk=old)
    assert (snapshot.sheet["relations"], snapshot.sheet["attributes"]) == (2, 2)
    frozen = json.loads(b"".join(ada.get(f"{ada.base}/snapshots/{old}/export/jsonl/").streaming_content))
    assert (frozen["spans"], frozen["relations"]) == (SPANS, RECORD["relations"])
    comparison = ada.get(f"{ada.base}/snapshots/{old}/compare/{new}/").json()
    assert (comparison["relations_added"], comparison["relations_removed"], comparison["spans_changed"]) == (0, 1, 1)
    assert [(one["text"], one["old"], one["new"]) for one in comparison["differences"]] == [
        ("Orla Mills → Vey Docks", "owns", None),
        ("Vey Docks", "listed: no, status: private", "old"),
    ]


def test_erasing_a_document_takes_its_relations(ada):
    ada.add(RECORD)
    assert ada.delete(f"{ada.base}/documents/n1/").status_code == 200
    assert not Document.objects.exists() and not Revision.objects.exists()


def test_a_later_file_adds_them_to_a_known_document_and_takes_none_away(ada):
    def add(record):
        return ada.add(record, known_documents="work")["report"]

    ada.add({"id": "n1", "text": TEXT, "spans": BARE})
    assert add(RECORD)["notes"] == {}
    assert exported(ada) == (SPANS, [OWNS, LEFT])
    assert add(RECORD)["added_to"] == add({"id": "n1", "text": TEXT, "spans": BARE})["added_to"] == 0
    report = add({"id": "n1", "text": TEXT, "spans": [span(MILLS, "LOC"), *BARE[1:]]})
    assert exported(ada) == ([span(MILLS, "LOC"), *SPANS[1:]], [OWNS, LEFT])
    ada.post(f"{ada.base}/changes/{report['change']}/undo/")
    assert exported(ada) == (SPANS, [OWNS, LEFT])


def test_models_learn_the_same_tags_with_them_as_without(ada):
    def tags(caller, record):
        caller.add(record)
        (document,) = Labelled.of(Project.objects.get(pk=caller.project), wide=True).documents
        return [to_nern(passage.tokens, passage.gold) for passage in document.passages]

    twice = RECORD | {"spans": [*SPANS, span(DOCKS, "ORG", attributes={"old": True})]}
    assert tags(ada, twice) == tags(Caller("bea").start(), {"text": TEXT, "spans": BARE})
