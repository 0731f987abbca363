"""People who agree on the spans are in conflict if they differ on a relation or an attribute that both reviewed."""

import pytest

from annotator.models import Project
from annotator.store.checks import check
from tests.annotator.declaring import (
    BARE,
    DOCKS,
    MILLS,
    OWNS,
    UNREVIEWED,
    add_attribute,
    add_type,
    as_an_old_client,
    declared,
    exported,
    in_the_editor,
    label_id,
    layers,
    passages,
    span,
    undo_last,
)

BACKWARDS = OWNS | {"head": DOCKS, "tail": MILLS}
OLD = [span(MILLS, "ORG", attributes={"old": True}), BARE[1]]


@pytest.fixture
def team(caller):
    ada = caller("ada").start(annotators_per_passage=2, overlap_share=1)
    ada.add(UNREVIEWED)
    add_type(ada, "owns")
    add_attribute(ada, "old")
    return ada, ada.colleague("bob"), ada.colleague("cat")


def accept(caller, **said):
    in_the_editor(caller, passages(caller)[0], **{"spans": BARE[:2]} | said)


def is_disputed(reviewer):
    assert not check(Project.objects.get()).passages
    return reviewer.next(queue="conflicts") is not None


@pytest.mark.parametrize("said", [{"relations": [OWNS]}, {"spans": OLD}])
def test_a_reviewer_settles_a_difference(team, said):
    ada, bob, cat = team
    accept(bob, **said)
    accept(cat)
    assert is_disputed(ada) and exported(ada, status="all") == (None, None)
    conflict = ada.next(queue="conflicts")
    chosen = {key: conflict["opinions"][0][key] for key in ("spans", "relations")}
    in_the_editor(ada, conflict, final=True, **chosen)
    assert not is_disputed(ada) and exported(ada) == exported(ada, annotator="bob")


def test_one_who_did_not_review_them_disagrees_with_nobody(team):
    ada, bob, cat = team
    accept(bob, spans=OLD, relations=[OWNS])
    as_an_old_client(cat, passages(cat)[0], BARE[:2])
    assert not is_disputed(ada) and exported(ada) == exported(ada, annotator="bob")
    assert not ada.export()[0].keys() & {"unknown_relations", "unknown_attributes"}


def test_one_whose_page_did_not_allow_a_relation_has_not_denied_it(team):
    ada, bob, cat = team
    url = declared(ada)["owns"]["url"]
    ada.patch(url, {"tails": [label_id(ada, "LOC")]})
    accept(bob)
    ada.patch(url, {"tails": []})
    accept(cat, relations=[OWNS])
    assert not is_disputed(ada) and exported(ada)[1] == [OWNS]


def test_a_conflict_goes_with_the_direction_or_the_type_and_comes_back_with_it(team):
    ada, bob, cat = team
    accept(bob, relations=[OWNS])
    accept(cat, relations=[BACKWARDS])
    url = declared(ada)["owns"]["url"]
    for change in (lambda: ada.patch(url, {"directed": False}), lambda: ada.delete(f"{url}?even_if_used=true")):
        assert is_disputed(ada)
        change()
        assert not is_disputed(ada)
        undo_last(ada)
    assert is_disputed(ada)


def test_annotators_of_a_file_may_differ_too(ada):
    ada.add(layers(uma={"spans": OLD}, zed={"spans": BARE[:2]}))
    assert is_disputed(ada)
