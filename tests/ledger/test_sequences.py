"""Sequences that once came out wrong. Every step is also compared with the model."""

import pytest

FIRST, SECOND = ("d0", 0), ("d0", 1)


@pytest.mark.parametrize("status", ["draft", "skipped"])
def test_a_draft_or_a_skip_on_one_half_has_no_bearing_on_what_is_agreed(team, status):
    team.add("elm", "oak")
    team.save("rex", FIRST, [], status)
    team.join(FIRST)
    team.save("ann", FIRST, [(0, 1, "A"), (1, 2, "A")])
    team.save("bob", FIRST, [(0, 1, "A"), (1, 2, "B")])
    assert team.gold() == []


def test_a_draft_does_not_decide_how_much_a_cut_span_withholds(team):
    team.add("elm", "oak", "yew")
    team.save("rex", FIRST, [], final=True)
    team.save("bob", ("d0", 2), [], "draft")
    team.join(FIRST)
    team.join(FIRST)
    team.save("ann", FIRST, [(0, 2, "A"), (2, 3, "B")])
    assert team.gold() == []


def test_undo_says_so_if_a_split_leaves_no_room_for_a_deleted_span(team):
    team.add("elm oak", "yew", work={"ann": [(0, 2, "A"), (2, 3, "A")]})
    team.bulk("delete", label="A")
    team.split(SECOND)
    team.undo(1)
    assert team.reply.json() == {"undone": 1, "kept": 1}


def test_undo_does_not_claim_success_where_the_work_was_replaced_and_then_split(team):
    team.add("elm oak", work={"ann": [(1, 2, "A")]})
    team.bulk("relabel", "B", label="A")
    team.save("ann", FIRST, [(1, 2, "B")])
    team.split(SECOND)
    assert team.undo(1) == "refused: only kept passages remain"


def test_undo_does_not_claim_success_where_a_split_off_half_was_saved_since(team):
    team.add("elm oak")
    team.save("ann", FIRST, [(1, 2, "A")])
    team.bulk("relabel", "B", label="A")
    team.split(SECOND)
    team.save("ann", SECOND, [(1, 2, "B")])
    assert team.undo(1) == "refused: only kept passages remain"


def test_a_half_that_the_change_never_touched_is_not_kept(team):
    team.add("elm oak")
    team.save("ann", FIRST, [(1, 2, "A")])
    team.bulk("relabel", "B", label="A")
    team.split(SECOND)
    team.save("ann", FIRST, [])
    assert team.undo(1) == "bulk"


def test_later_changes_stand_in_the_way_even_if_they_cancel_out(team):
    team.add("elm", work={"ann": [(0, 1, "A")]})
    for old, new in "AB", "BC", "CB":
        team.bulk("relabel", new, label=old)
    assert team.undo(1) == "refused: a later bulk change"
    assert [team.undo(number) for number in (3, 2, 1)] == ["bulk"] * 3
    assert team.gold() == [(0, 1, "A")]


def test_deleted_nested_spans_all_return(team):
    team.add("elm oak", work={"ann": [(0, 1, "A"), (0, 2, "B")]})
    team.bulk("delete", label="A")
    team.bulk("delete", label="B")
    assert team.undo(1) == "refused: a later bulk change"
    team.undo(2)
    team.undo(1)
    assert team.gold() == [(0, 1, "A"), (0, 2, "B")]


def test_a_later_change_to_other_spans_is_not_blamed_for_one_that_was_kept(team):
    team.add("elm oak", "elm", work={"ann": [(0, 1, "A"), (1, 2, "D"), (2, 3, "A")]})
    team.bulk("relabel", "B", label="A")
    team.bulk("relabel", "C", label="B")
    team.save("bob", FIRST, [(0, 1, "C"), (1, 2, "D")])
    assert team.undo(2) == "bulk, in part"
    team.save("bob", FIRST, [], "skipped")
    team.bulk("delete", label="D")
    assert team.undo(1) == "bulk, in part"


def test_undo_counts_only_the_passages_that_still_hold_its_suggestions(team):
    team.add("elm oak")
    team.add("elm")
    team.bulk("label", "A", q="elm")
    team.split(SECOND)
    team.undo(1)
    team.undo(2)
    assert team.reply.json() == {"undone": 1, "kept": 0}


def test_a_verdict_gives_way_to_a_review_and_returns_if_that_is_taken_back(team):
    team.add("elm", "oak")
    page = team.open("ann", FIRST)
    team.decide("rex", "d0", (0, 1), "A")
    team.decide("rex", "d0", (1, 2), "B")
    assert team.submit(page) == "accepted" and team.gold() == [(1, 2, "B")]
    team.join(FIRST)
    assert team.gold() == [(1, 2, "B")]
    team.split(SECOND)
    team.save("ann", FIRST, [], "skipped")
    assert team.gold() == [(0, 1, "A"), (1, 2, "B")]


def test_a_split_spares_an_accepted_span_and_a_join_mends_a_rejected_one(team):
    team.add("elm oak yew")
    team.decide("rex", "d0", (0, 2), "A")
    team.decide("rex", "d0", (1, 3))
    assert team.split(SECOND) == "refused: it would cut a single span"
    assert team.split(("d0", 2)) == team.join(FIRST) == "done"


def test_bulk_changes_to_verdicts_are_undone_in_order_and_never_over_a_person(team):
    team.add("elm", "oak")
    for place in (0, 1), (1, 2):
        team.decide("rex", "d0", place, "A")
    assert team.delete("A") == "refused: a single span has the label"
    team.bulk("relabel", "B", label="A")
    team.bulk("delete", label="B")
    assert team.undo(1) == "refused: a later bulk change"
    team.decide("ada", "d0", (1, 2), "C")
    assert team.undo(2) == "bulk, in part"
    team.delete("A")
    assert team.undo(1) == "refused: the label has been deleted"
    assert [team.undo(3), team.undo(1)] == ["deletion", "bulk, in part"]
    assert team.gold() == [(0, 1, "A"), (1, 2, "C")]
    assert team.undo(0) == "refused: people have worked on the import"


def test_work_stays_reviewed_for_a_type_while_that_is_deleted(team):
    spans = [(0, 1, "A"), (1, 2, "A")]
    team.declare("relation-types", "in")
    team.add("elm oak", "yew")
    team.save("ann", FIRST, spans, relations=[(*spans, "in")])
    team.save("bob", FIRST, spans, relations=[])
    assert team.gold() == []
    team.undeclare("relation-types", "in", even_if_used=True)
    team.join(FIRST)
    team.split(("d0", 2))
    assert team.gold() == spans
    team.undo(1)
    assert team.gold() == []


def test_having_found_no_relations_lasts_in_a_project_that_declares_none(team):
    team.add("elm")
    team.save("bob", FIRST, relations=[])
    team.save("bob", FIRST, [(0, 1, "A")])
    assert team.manager.export()[0]["relations"] == []
