"""Work says nothing of a relation type or an attribute that it was not reviewed for, and waits in a queue for it."""

from annotator.models import Project
from annotator.queries.walks import lacking_declarations
from tests.annotator.conftest import Caller
from tests.annotator.declaring import (
    BARE,
    DOCKS,
    LEFT,
    MILLS,
    OWNS,
    PLAIN,
    RECORD,
    TARN,
    UNREVIEWED,
    add_attribute,
    add_type,
    as_an_old_client,
    declared,
    exported,
    in_the_editor,
    label_id,
    label_url,
    passages,
    span,
    undo_last,
)

FIRST, SECOND = [0, 26], [27, 40]


def unknown(caller):
    (record,) = caller.export()
    return record.get("unknown_relations", {}) | record.get("unknown_attributes", {})


def waiting(caller, **body):
    """Where each passage of the queue starts, and why it is there."""
    ids, reasons = [], {}
    while passage := caller.next(queue="labels", exclude=ids, **body):
        ids.append(passage["id"])
        reasons[passage["start"]] = passage["reason"].removeprefix("Not yet reviewed for ")
    return reasons


def test_passages_wait_for_what_is_new_only_where_it_could_apply(ada):
    ada.add(PLAIN | {"relations": []})
    add_type(ada, "owns", heads=["ORG"], tails=["ORG"])
    add_type(ada, "near", heads=["LOC"], tails=["LOC"])
    add_attribute(ada, "size", labels=["LOC"], choices=["big", "small"], default="small")
    ids = {name: one["id"] for name, one in declared(ada).items()}
    assert waiting(ada) == {0: "owns", 27: "size"} and waiting(ada, declaration=ids["size"]) == {27: "size"}
    assert lacking_declarations(Project.objects.get()) == {ids["owns"]: 1, ids["size"]: 1}
    assert unknown(ada) == {"owns": [FIRST, SECOND], "near": [FIRST, SECOND], "size": [SECOND]}
    assert exported(ada) == (BARE, [])

    for passage in passages(ada):
        in_the_editor(ada, passage)
    assert waiting(ada) == unknown(ada) == {}
    ada.patch(declared(ada)["size"]["url"], {"default": "big"})
    assert exported(ada)[0][2] == span(TARN, "LOC", attributes={"size": "small"})


def test_what_is_unknown_comes_back_from_an_import(ada):
    ada.add(RECORD)
    add_type(ada, "sells")
    add_attribute(ada, "old")
    in_the_editor(ada, passages(ada)[0], relations=[OWNS | {"label": "sells"}, OWNS, LEFT])
    assert unknown(ada) == {"sells": [SECOND], "old": [SECOND]}
    again = Caller("bea").start()
    again.add(*ada.export())
    assert again.export()[0]["spans"] == ada.export()[0]["spans"]
    again.patch(declared(again)["old"]["url"], {"labels": []})
    assert unknown(again) == unknown(ada) and waiting(again) == {27: "old"}


def test_an_older_page_claims_and_removes_nothing_that_it_never_saw(ada):
    ada.add(UNREVIEWED)
    add_type(ada, "owns")
    bob = ada.colleague("bob")
    old = passages(bob)[0]
    add_type(ada, "sells")
    add_attribute(ada, "old")
    in_the_editor(bob, old, spans=BARE[:2], relations=[OWNS])
    assert unknown(ada) == {"sells": [FIRST], "old": [FIRST]} and waiting(bob) == {0: "sells, old"}

    sells, marked = OWNS | {"label": "sells"}, span(MILLS, "ORG", attributes={"old": True})
    in_the_editor(bob, passages(bob)[0], spans=[marked, BARE[1]], relations=[OWNS, sells])
    in_the_editor(bob, old | {"revision": 2}, spans=[span(MILLS, "ORG", attributes={}), BARE[1]], relations=[])
    assert exported(ada) == ([marked, span(DOCKS, "ORG", attributes={"old": False})], [sells])
    assert unknown(ada) == waiting(bob) == {}


def test_a_flag_that_a_file_leaves_out_is_false_whatever_the_default(ada):
    ada.add(PLAIN | {"spans": [span(MILLS, "ORG", attributes={"old": True}), *BARE[1:]]})
    ada.patch(declared(ada)["old"]["url"], {"default": True})
    assert passages(ada)[0]["spans"][1]["attributes"] == {"old": False}
    in_the_editor(ada, passages(ada)[0], spans=BARE[:2])
    assert [one["attributes"]["old"] for one in exported(ada)[0][:2]] == [True, False]


def test_more_labels_bring_back_the_passages_that_have_them(ada):
    ada.add(UNREVIEWED)
    in_url, size_url = add_type(ada, "in", heads=["ORG"], tails=["LOC"]), add_attribute(ada, "big", labels=["LOC"])
    for passage, spans in zip(passages(ada), (BARE[:2], BARE[2:]), strict=True):
        in_the_editor(ada, passage, spans=spans)
    ada.patch(in_url, {"tails": []})
    ada.patch(size_url, {"labels": [label_id(ada, "ORG"), label_id(ada, "LOC")]})
    assert waiting(ada) == {0: "in, big"} and unknown(ada) == {"in": [FIRST], "big": [FIRST]}
    undo_last(ada)
    assert unknown(ada) == {"in": [FIRST]}
    ada.post(f"{label_url(ada, 'ORG')}merge/", {"into": label_id(ada, "LOC")})
    assert unknown(ada)["big"] == [FIRST]


def test_an_older_page_claims_nothing_of_labels_that_were_allowed_since(ada):
    ada.add(UNREVIEWED)
    urls = add_type(ada, "in", heads=["ORG"], tails=["LOC"]), add_attribute(ada, "big", labels=["LOC"])
    seen = list(declared(ada).values())
    for url in urls:
        ada.patch(url, {"tails": [], "labels": []})
    add_attribute(ada, "old")
    in_the_editor(ada, passages(ada)[0], spans=BARE[:2], declarations=seen)
    in_the_editor(ada, passages(ada)[1], spans=BARE[2:], declarations=seen)
    assert exported(ada)[0] == [*BARE[:2], span(TARN, "LOC", attributes={"big": False})]
    assert waiting(ada) == {0: "in, big, old", 27: "old"}


def test_a_span_that_nobody_was_asked_about_has_no_flag(ada):
    ada.add(PLAIN | {"spans": [span(MILLS, "ORG", attributes={"old": True}), BARE[2]]})
    ada.post(f"{ada.base}/changes/", {"action": "label", "q": "Docks", "to": "ORG"})
    assert unknown(ada) == {"old": [FIRST]} and waiting(ada) == {0: "old"}
    assert exported(ada)[0][1] == span([20, 25], "ORG")
    undo_last(ada)
    assert unknown(ada) == waiting(ada) == {}
    as_an_old_client(ada, passages(ada)[0], BARE[:2])
    assert unknown(ada) == {"old": [FIRST]} and exported(ada)[0][0]["attributes"] == {"old": True}


def test_a_program_that_names_no_ids_is_read_as_a_record(ada):
    ada.add(UNREVIEWED)
    add_attribute(ada, "old", default=True)
    add_attribute(ada, "size", choices=["big", "small"])
    spans = [span(MILLS, "ORG", attributes={"size": "small"}), BARE[1]]
    assert [ada.save(passages(ada)[0] | {"revision": 0}, spans=spans).json()["revision"] for _ in range(2)] == [1, 1]
    assert exported(ada)[0] == spans and unknown(ada) == {"size": [FIRST]}
