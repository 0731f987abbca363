"""Declaring, changing and deleting relation types and attributes loses no work, and can be undone."""

from importlib import import_module

import pytest
from django.apps import apps

from annotator.models import Project, Revision
from annotator.services import scheme, scheme_rules, submitted
from annotator.store.checks import check
from tests.annotator.declaring import (
    BARE,
    DOCKS,
    LEFT,
    MILLS,
    OWNS,
    PLAIN,
    PRIVATE,
    RECORD,
    SPANS,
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
    refusal,
    span,
    undo_last,
)


def logged(caller):
    return [entry["text"] for entry in caller.get(f"{caller.base}/activity/").json() if entry["kind"] == "label"]


def test_new_ones_take_the_next_keys_and_labels_take_none_of_theirs(ada):
    add_type(ada, "owns", heads=["ORG"])
    add_attribute(ada, "size", choices=["big", "small"])
    owns, size = declared(ada).values()
    assert (owns["key"], owns["directed"], owns["heads"], owns["tails"]) == ("3", True, [label_id(ada, "ORG")], [])
    assert (size["key"], size["default"]) == ("4", "big")
    assert ada.post(f"{ada.base}/labels/", {"name": "PER"}).json()["key"] == "5"
    assert refusal(ada.patch(label_url(ada, "PER"), {"key": "3"})) == "The key 3 belongs to owns."
    assert logged(ada) == ["Added the attribute size", "Added the relation type owns"]


def test_a_bad_declaration_is_refused_with_its_cause(ada, monkeypatch):
    add_type(ada, "owns")
    monkeypatch.setattr(scheme, "MAX_DECLARATIONS", 2)
    before = declared(ada)
    for route, fields, message in [
        ("relation-types", {"name": " owns "}, "already a relation type called owns"),
        ("relation-types", {"name": " "}, "blank"),
        ("relation-types", {"name": "x", "key": "1"}, "belongs to ORG"),
        ("relation-types", {"name": "x", "key": "é"}, "one digit or one lower-case letter"),
        ("relation-types", {"name": "x", "heads": [10**6]}, "no label with the id"),
        ("attributes", {"name": "x", "key": "3"}, "belongs to owns"),
        ("attributes", {"name": "x", "choices": ["a", "a"]}, "given twice"),
        ("attributes", {"name": "x", "choices": ["a"], "default": "b"}, "one of the choices"),
        ("attributes", {"name": "x", "default": "b"}, "true or false"),
        ("attributes", {"name": "x", "choices": list(map(str, range(scheme_rules.MAX_CHOICES + 1)))}, "at most 200"),
    ]:
        assert message in refusal(ada.post(f"{ada.base}/{route}/", fields))
    assert declared(ada) == before
    add_type(ada, "sells")
    assert "at most 2 relation types" in refusal(ada.post(f"{ada.base}/relation-types/", {"name": "x"}))


def test_renaming_touches_no_work_and_an_older_page_can_still_save(ada):
    ada.add(RECORD)
    page, stored = passages(ada)[0], list(Revision.objects.values_list("content"))
    ada.patch(declared(ada)["owns"]["url"], {"name": "runs"})
    ada.patch(declared(ada)["status"]["url"], {"name": "form", "renamed_choices": {"private": "Ltd"}})
    renamed = [BARE[0], span(DOCKS, "ORG", attributes={"form": "Ltd", "listed": False}), BARE[2]]
    assert exported(ada) == (renamed, [OWNS | {"label": "runs"}, LEFT])
    assert list(Revision.objects.values_list("content")) == stored
    assert logged(ada)[:2] == [
        "Changed the name and choices of the attribute status",
        "Renamed the relation type owns to runs",
    ]

    add_type(ada, "owns")
    in_the_editor(ada, page)
    spans, relations = exported(ada)
    assert (spans[1], relations) == (renamed[1], [OWNS | {"label": "runs"}, LEFT])
    assert undo_last(ada).status_code == 200 and exported(ada)[0][1]["attributes"] == PRIVATE


def test_an_undo_waits_for_later_changes_and_for_a_free_name(ada):
    url = add_type(ada, "owns")
    ada.patch(url, {"name": "runs"})
    first = ada.get(f"{ada.base}/activity/").json()[0]["change"]
    ada.patch(url, {"directed": False})
    assert "First undo “Changed the direction" in refusal(ada.post(f"{ada.base}/changes/{first}/undo/"))
    undo_last(ada)
    add_type(ada, "owns")
    assert "Another relation type is now called owns" in refusal(ada.post(f"{ada.base}/changes/{first}/undo/"))


def test_a_deletion_is_refused_while_in_use_or_else_keeps_the_work_for_its_undo(ada):
    ada.add(RECORD)
    for name in ("owns", "status"):
        url, before = declared(ada)[name]["url"], exported(ada)
        assert f"{name} is in use" in refusal(ada.delete(url))
        assert ada.delete(f"{url}?even_if_used=true").status_code == 204
        assert name not in str(ada.export()[0]["spans"] + ada.export()[0]["relations"] + list(declared(ada)))
        in_the_editor(ada, passages(ada)[0])
        assert undo_last(ada).status_code == 200
        spans, relations = exported(ada)
        assert spans[1] == before[0][1] and sorted(map(str, relations)) == sorted(map(str, before[1]))
    assert ada.delete(add_type(ada, "sells")).status_code == 204


def test_defaults_count_against_the_limit_on_attributes(ada, monkeypatch):
    monkeypatch.setattr(submitted, "MAX_ATTRIBUTES", 1)
    add_attribute(ada, "old")
    ada.add(PLAIN)
    first, second = passages(ada)
    assert "With their defaults" in refusal(ada.save(first, attribute_ids=first["attribute_ids"]))
    in_the_editor(ada, second)


def test_a_choice_goes_only_while_no_work_has_it(ada):
    url = add_attribute(ada, "size", choices=["big", "small", "vast"], default="vast")
    ada.add(UNREVIEWED)
    ada.save(passages(ada)[0], spans=[span(MILLS, "ORG", attributes={"size": "big"})])
    assert "The choice big is in use, in the work of ada" in refusal(ada.patch(url, {"choices": ["small"]}))
    assert "between a flag and a choice" in refusal(ada.patch(url, {"choices": []}))
    assert "same name" in refusal(ada.patch(url, {"renamed_choices": {"big": "small"}}))
    assert ada.patch(url, {"choices": ["small", "big"]}).json()["default"] == "small"
    assert undo_last(ada).status_code == 200 and declared(ada)["size"]["default"] == "vast"
    ada.patch(url, {"renamed_choices": {"big": "small", "small": "big"}})
    assert exported(ada)[0][0]["attributes"] == {"size": "small"}


def test_a_type_in_use_can_lose_its_direction_but_not_get_one(ada):
    backwards = OWNS | {"head": DOCKS, "tail": MILLS}
    ada.add(PLAIN | {"relations": [backwards]})
    url = declared(ada)["owns"]["url"]
    ada.patch(url, {"directed": False})
    assert exported(ada)[1] == passages(ada)[0]["relations"] == [OWNS]
    assert "cannot get a direction" in refusal(ada.patch(url, {"directed": True}))
    assert "whole documents" in refusal(ada.patch(url, {"of_document": True}))
    assert undo_last(ada).status_code == 200 and exported(ada)[1] == [backwards]

    ada.patch(url, {"directed": False})
    in_the_editor(ada, passages(ada)[0], relations=[backwards, OWNS])
    assert exported(ada)[1] == [OWNS]
    assert "cannot get a direction" in refusal(undo_last(ada))


def test_narrower_labels_keep_the_work_and_block_no_save_of_it(ada):
    ada.add(RECORD)
    page, only_places = passages(ada)[0], [label_id(ada, "LOC")]
    ada.patch(declared(ada)["owns"]["url"], {"tails": only_places})
    ada.patch(declared(ada)["status"]["url"], {"labels": only_places})
    assert exported(ada) == (SPANS, [OWNS, LEFT])
    in_the_editor(ada, page, spans=[span(MILLS, "ORG", attributes={"status": "unspecified"}), SPANS[1]])
    assert exported(ada) == ([span(MILLS, "ORG", attributes={"listed": False}), *SPANS[1:]], [OWNS, LEFT])

    in_the_editor(ada, passages(ada)[0], relations=[])
    in_the_editor(ada, passages(ada)[0], relations=[OWNS])  # as restoring it from the history does
    assert exported(ada)[1] == [OWNS]


def test_allowed_labels_follow_a_merge_and_never_become_any(ada):
    ada.post(f"{ada.base}/labels/", {"name": "FAC"})
    org, loc, fac = (label_id(ada, name) for name in ("ORG", "LOC", "FAC"))
    url = add_type(ada, "in", heads=["ORG", "FAC"], tails=["LOC"])
    ada.post(f"{label_url(ada, 'LOC')}merge/", {"into": fac})
    assert ada.patch(url, {"key": "", "tails": [fac]}).json()["tails"] == [fac]
    assert "FAC is the only label that the relation type in allows" in refusal(ada.delete(label_url(ada, "FAC")))
    undo_last(ada)
    assert ada.delete(label_url(ada, "FAC")).status_code == 204
    assert (declared(ada)["in"]["heads"], declared(ada)["in"]["tails"]) == ([org], [loc])

    ada.delete(url)
    deletion = ada.get(f"{ada.base}/activity/").json()[0]["change"]
    ada.delete(label_url(ada, "LOC"))
    assert "only the label LOC, which has been deleted" in refusal(ada.post(f"{ada.base}/changes/{deletion}/undo/"))


@pytest.mark.parametrize("edit", [False, True])
def test_work_that_has_them_as_plain_text_is_migrated(ada, edit):
    ada.add(PLAIN)
    if edit:
        as_an_old_client(ada, passages(ada)[0])
    revision = Revision.objects.filter(gold=True, passage__start=0).get()
    revision.content |= {
        "attributes": [[1, sorted(PRIVATE.items())]],
        "relations": [[MILLS, DOCKS, "owns"], [MILLS, LEFT["tail"], "left"]],
        "relation_ranges": revision.content["ranges"],
    }
    revision.save()
    import_module("annotator.migrations.0024_declare_what_is_stored").declare(apps, None)
    assert exported(ada) == (SPANS, [OWNS, LEFT]) and list(declared(ada)) == ["owns", "left", "listed", "status"]
    assert passages(ada)[1]["incoming"] and not check(Project.objects.get()).passages
