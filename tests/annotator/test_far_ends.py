"""A relation between two passages shows in both, and keeps to its far span."""

from tests.annotator.declaring import (
    BARE,
    DOCKS,
    LEFT,
    MILLS,
    OWNS,
    PLAIN,
    PRIVATE,
    RECORD,
    TARN,
    UNREVIEWED,
    add_type,
    as_an_old_client,
    exported,
    in_the_editor,
    passages,
    span,
    undo_last,
)

WIDER = [30, 39]


def test_both_passages_show_it(ada):
    ada.add(PLAIN | {"relations": [LEFT]})
    first, second = passages(ada)
    assert first["relations"] == [LEFT | {"far": {"passage": second["id"], "text": "Tarn", "label": "LOC"}}]
    assert second["incoming"] == [LEFT | {"far": {"passage": first["id"], "text": "Orla Mills", "label": "ORG"}}]
    assert second["relations"] == [] and "incoming" not in first
    assert (ada.view(first)["relations"], ada.view(second)["incoming"]) == (first["relations"], second["incoming"])


def test_it_follows_a_far_span_that_is_mended_and_waits_for_one_that_is_deleted(ada):
    ada.add(PLAIN | {"relations": [LEFT]})
    before = passages(ada)[0]
    in_the_editor(ada, passages(ada)[1], spans=[span(WIDER, "ORG")])
    first, second = passages(ada)
    assert exported(ada)[1] == [LEFT | {"tail": WIDER}]
    assert first["relations"][0]["tail"] == second["incoming"][0]["tail"] == WIDER
    in_the_editor(ada, before)  # a page that was open all along
    assert exported(ada)[1] == [LEFT | {"tail": WIDER}]

    in_the_editor(ada, second, spans=[], status="draft")
    in_the_editor(ada, passages(ada)[1], spans=[span([27, 39], "LOC")])
    assert exported(ada)[1] == [LEFT | {"tail": [27, 39]}]
    in_the_editor(ada, passages(ada)[1], spans=[])
    first, second = passages(ada)
    assert exported(ada)[1] == [] and first["relations"][0]["far"]["label"] is None and "incoming" not in second
    in_the_editor(ada, second, spans=BARE[2:])
    assert exported(ada)[1] == [LEFT]


def test_it_does_not_jump_to_the_span_around_a_deleted_one(ada):
    ada.add(PLAIN | {"spans": [*BARE, span(WIDER, "ORG")], "relations": [LEFT]})
    in_the_editor(ada, passages(ada)[1], spans=[span(WIDER, "ORG")])
    assert exported(ada)[1] == []


def test_it_keeps_to_a_far_twin_that_is_relabelled(ada):
    ada.post(f"{ada.base}/labels/", {"name": "FAC"})
    ada.add(PLAIN | {"spans": [*BARE, span(TARN, "ORG")], "relations": [LEFT | {"tail_label": "LOC"}]})
    ada.post(f"{ada.base}/changes/", {"action": "relabel", "label": "LOC", "to": "FAC"})
    assert exported(ada)[1] == [LEFT | {"tail_label": "FAC"}]
    undo_last(ada)
    assert exported(ada)[1] == [LEFT | {"tail_label": "LOC"}]
    in_the_editor(ada, passages(ada)[1], spans=[span(TARN, "ORG"), span(TARN, "FAC")])
    assert exported(ada)[1] == [LEFT | {"tail_label": "FAC"}]


def test_it_follows_a_suggestion_that_is_corrected(ada):
    ada.add(UNREVIEWED | {"suggestions": BARE})
    add_type(ada, "left")
    in_the_editor(ada, passages(ada)[0], relations=[LEFT])
    in_the_editor(ada, passages(ada)[1], spans=[span(WIDER, "LOC")])
    assert exported(ada)[1] == [LEFT | {"tail": WIDER}]


def test_an_old_client_that_mends_a_border_takes_relations_and_attributes_along(ada):
    ada.add(RECORD)
    as_an_old_client(ada, passages(ada)[0], [BARE[0], span([20, 25], "ORG")])
    spans, relations = exported(ada)
    assert spans[1] == span([20, 25], "ORG", attributes=PRIVATE)
    assert relations == [OWNS | {"tail": [20, 25]}, LEFT]


def test_a_second_opinion_sees_none_that_a_colleague_drew(caller):
    ada = caller("ada").start(annotators_per_passage=2, overlap_share=1)
    ada.add(UNREVIEWED)
    add_type(ada, "left")
    bob, cat = ada.colleague("bob"), ada.colleague("cat")
    in_the_editor(bob, passages(bob)[0], spans=[span(MILLS, "ORG"), span(DOCKS, "ORG")], relations=[LEFT])
    for person in (bob, cat):
        in_the_editor(person, passages(person)[1], spans=BARE[2:])
    assert passages(bob)[1]["incoming"] and "incoming" not in passages(cat)[1]
