"""An import declares the relation types and attributes that it meets, and its undo takes them away."""

from annotator.models import ChangeSet
from annotator.models.projects import Declaration
from annotator.services import declaring, documents, imports
from tests.annotator.declaring import (
    BARE,
    DOCKS,
    LEFT,
    MILLS,
    OWNS,
    PLAIN,
    RECORD,
    SPANS,
    TARN,
    UNREVIEWED,
    add_attribute,
    add_type,
    declared,
    exported,
    in_the_editor,
    label_id,
    passages,
    span,
    undo_last,
)


def with_values(*values, key="n1", name="size"):
    spans = [
        span(place, "ORG", attributes={name: value}) for place, value in zip((MILLS, DOCKS, TARN), values, strict=False)
    ]
    return UNREVIEWED | {"id": key, "spans": spans}


def test_they_allow_the_labels_and_choices_that_were_met(ada):
    report = ada.add(RECORD)["report"]
    ada.add(with_values("big", "small", "small", key="n2"))
    assert (report["relation_types_added"], report["attributes_added"]) == (
        ["owns", "left"],
        ["listed", "status"],
    )
    known, org, loc = declared(ada), label_id(ada, "ORG"), label_id(ada, "LOC")
    assert (known["left"]["heads"], known["left"]["tails"], known["listed"]["labels"]) == ([org], [loc], [org])
    assert (known["size"]["choices"], known["size"]["default"]) == (["big", "small"], "small")
    assert (known["status"]["choices"], known["status"]["default"]) == (["unspecified", "private"], "unspecified")
    assert [one["key"] for one in known.values()] == list("34567")
    undo_last(ada)
    ada.post(f"{ada.base}/changes/{report['change']}/undo/")
    assert declared(ada) == {}


def test_earlier_records_were_reviewed_for_what_later_ones_bring(ada, monkeypatch):
    monkeypatch.setattr(imports, "BATCH_RECORDS", 1)
    ada.add(PLAIN | {"id": "n0", "relations": []}, RECORD)
    assert not any(key.startswith("unknown") for record in ada.export() for key in record)
    assert ada.next(queue="labels") is None


def test_a_file_with_no_attributes_says_nothing_of_the_projects(ada):
    add_attribute(ada, "old", labels=["LOC"])
    ada.add(PLAIN)
    assert ada.export()[0]["unknown_attributes"] == {"old": [[27, 40]]}


def test_an_undo_takes_back_choices_and_labels_but_not_what_other_work_has(ada):
    add_attribute(ada, "size", labels=["LOC"], choices=["big"])
    ada.add(UNREVIEWED | {"id": "n0"})
    before = declared(ada)["size"]
    report = ada.add(with_values("small", "vast") | {"relations": [OWNS, OWNS | {"label": "sells"}]})["report"]
    assert report["widened"] == ["size"] and declared(ada)["size"]["choices"] == ["big", "small", "vast"]
    in_the_editor(ada, passages(ada, "n0")[0], spans=with_values("vast", "big")["spans"], relations=[OWNS])
    assert undo_last(ada).status_code == 200
    assert list(declared(ada)) == ["owns", "size"] and declared(ada)["size"] == before | {"choices": ["big", "vast"]}
    assert exported(ada) == (with_values("vast", "big")["spans"], [OWNS])


def test_an_undo_keeps_a_label_that_is_all_that_a_declaration_allows(ada):
    change = ada.add(UNREVIEWED | {"spans": [span(MILLS, "PER")]})["report"]["change"]
    add_type(ada, "knows", heads=["PER"])
    ada.post(f"{ada.base}/changes/{change}/undo/")
    assert declared(ada)["knows"]["heads"] == [label_id(ada, "PER")]


def test_an_import_that_fails_declares_nothing(ada, monkeypatch):
    add_attribute(ada, "status", choices=["public"])
    monkeypatch.setattr(imports, "BATCH_RECORDS", 1)
    monkeypatch.setattr(documents, "MAX_LABELS", 2)
    before = declared(ada)
    assert ada.add(RECORD, UNREVIEWED | {"id": "n2", "spans": [span(MILLS, "PER")]})["state"] == "failed"
    assert declared(ada) == before
    ada.add(PLAIN)
    assert Declaration.with_retired.count() == 1


def test_what_is_past_a_limit_or_of_the_wrong_kind_is_counted(ada, monkeypatch):
    monkeypatch.setattr(declaring, "MAX_CHOICES", 2)
    monkeypatch.setattr(declaring, "MAX_DECLARATIONS", 2)
    add_attribute(ada, "old")
    relations = [OWNS | {"label": name} for name in "abc"]
    records = (
        with_values("big", True, "small"),
        with_values("Yes", "odd", key="n2", name="old") | {"relations": relations},
    )
    notes = ada.add(*records, with_values("x", key="n3", name="third"))["report"]["notes"]
    assert notes == dict.fromkeys(
        [declaring.TOO_MANY_CHOICES, declaring.NOT_A_FLAG, declaring.TOO_MANY_TYPES, declaring.TOO_MANY_ATTRIBUTES], 1
    )
    values = [[one.get("attributes") for one in record["spans"]] for record in ada.export()]
    assert values == [[{"size": "big"}, {"size": "true"}, None], [{"old": True}, None], [None]]


def test_they_can_be_only_suggested(ada):
    assert ada.add(RECORD, treat_as="suggested")["report"]["notes"] == {}
    assert ada.export() == []
    first, second = passages(ada)
    assert [(one["label"], one["suggested"]) for one in first["relations"]] == [("owns", True), ("left", True)]
    assert first["spans"][1]["attributes"] == SPANS[1]["attributes"]
    in_the_editor(ada, first)
    in_the_editor(ada, second)
    spans, relations = exported(ada)
    assert (spans[1:], relations) == ([SPANS[1], BARE[2]], [OWNS, LEFT])


def test_an_undo_of_a_change_to_choices_keeps_those_that_an_import_has_brought(ada):
    ada.patch(add_attribute(ada, "size", choices=["big"]), {"renamed_choices": {"big": "large"}})
    renaming = ada.get(f"{ada.base}/activity/").json()[0]["change"]
    ada.add(with_values("large", "small"))
    assert ada.post(f"{ada.base}/changes/{renaming}/undo/").status_code == 200
    assert exported(ada)[0] == with_values("big", "small")["spans"]


def test_a_name_and_a_choice_with_spaces_around_them_can_be_saved_again(ada):
    ada.add(with_values(" big ", "big", name="size "))
    in_the_editor(ada, passages(ada)[0])
    assert exported(ada)[0] == with_values("big", "big")["spans"]


def test_an_erasure_takes_the_choices_that_only_its_document_brought(ada):
    url = add_attribute(ada, "size", choices=["big", "vast"])
    ada.add(with_values("Orla's secret", "small", "vast"), with_values("small", key="n2"))
    ada.patch(url, {"choices": ["small", "big", "vast", "Orla's secret"], "default": "Orla's secret"})
    assert ada.delete(f"{ada.base}/documents/n1/").status_code == 200
    assert (declared(ada)["size"]["choices"], declared(ada)["size"]["default"]) == (["small", "big", "vast"], "small")
    assert "secret" not in str([*Declaration.with_retired.values(), *ChangeSet.objects.values()])
    assert undo_last(ada).status_code == 200 and exported(ada)[0] == with_values("small")["spans"]
