"""Traditional and simplified characters, and both widths, in every search box."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from annotator.models import Comment, Entry, Passage
from annotator.models.entities import Entity
from models_ml.text import folded
from tests.annotator.entities import Entities
from tests.samples import marked

MIGRATION = import_module("annotator.migrations.0030_fold_scripts")


@pytest.fixture
def ada(ada):
    ada.add(
        marked("𠮷ｶﾞ和[華泰證券股份有限公司|ORG]（以下簡稱“華泰”）收購ＡＢＣ。", id="a"),
        marked("[华泰|ORG]和ABC上市。", id="b"),
    )
    return ada


def hits(ada, **query):
    return [(hit["start"], hit["match"]) for hit in ada.get(f"{ada.base}/search/", query).json()["results"]]


def test_hits_are_marked_where_they_are_written(ada):
    assert hits(ada, q="华泰") == hits(ada, q="華泰") == [(4, "華泰"), (20, "華泰"), (0, "华泰")]
    assert hits(ada, q="abc") == hits(ada, q="ＡＢＣ", whole=True, match_case=True) == [(26, "ＡＢＣ"), (3, "ABC")]
    assert hits(ada, q="ガ") == [(1, "ｶﾞ")]
    assert hits(ada, q="華泰", label="ORG", whole=True) == [(0, "华泰")]
    assert hits(ada, q="华泰", match_forms=True) == [(0, "华泰")]
    assert hits(ada, q="ａｂｃ", match_forms=True) == [(26, "ＡＢＣ")]


@pytest.mark.parametrize(("match_forms", "spellings"), [(False, {"ＡＢＣ": 1, "ABC": 1}), (True, {"ABC": 1})])
def test_a_bulk_change_previews_each_spelling_that_it_changes(ada, match_forms, spellings):
    change = {"q": "ABC", "match_forms": match_forms, "action": "label", "to": "LOC"}
    preview = ada.post(f"{ada.base}/changes/", change | {"preview": True}).json()
    assert preview["spellings"] == spellings
    assert ada.post(f"{ada.base}/changes/", change).json() | {"change": None} == preview
    assert [text for text, label in ada.spans() if label == "LOC"] == list(spellings)


def test_documents_are_found_by_any_form_of_a_title_or_a_file_name(ada):
    ada.add({"id": "c", "text": "Nothing.", "meta": {"title": "滙豐 Ｑ１ [a-z]"}}, name="年报2026.jsonl")
    expected = {"汇丰  q1": ["c"], "年報２０２６": ["c"], "[a-z]": ["c"], "[b-z]": [], "^\\(": [], "收购abc": ["a"]}
    listed = {query: ada.get(f"{ada.base}/documents/", {"q": query}).json()["results"] for query in expected}
    assert {query: [row["id"] for row in rows] for query, rows in listed.items()} == expected


def test_every_list_folds_and_so_does_text_that_was_stored_earlier(ada, monkeypatch):
    def everywhere(query):
        entries = ada.get(f"{ada.base}/glossary/", {"q": query}).json()
        threads = ada.get(f"{ada.base}/comments/", {"q": query}).json()
        return len(hits(ada, q=query)), len(entries), threads["total"], len(Entities(ada).all(q=query))

    def stored():
        return [set(table.objects.values_list("folded", flat=True)) for table in (Passage, Entry, Comment, Entity)]

    ada.post(f"/api/v1/passages/{Passage.objects.first().pk}/comments/", {"text": "華泰證券是公司嗎？"})
    assert everywhere("华泰证券") == everywhere("華泰證券") == (1, 1, 1, 1)
    present = stored()
    for table, fields in (Passage, ["text"]), (Entry, ["abbreviation", "full_name"]), (Comment, ["text"]):
        for pk, *texts in table.objects.values_list("pk", *fields):
            table.objects.filter(pk=pk).update(folded=folded(" ".join(texts)))
    for pk, name in Entity.objects.values_list("pk", "name"):
        Entity.objects.filter(pk=pk).update(folded=f"{folded(name)}\n")
    assert everywhere("华泰证券") == (0, 0, 0, 0)
    monkeypatch.setattr(MIGRATION, "BATCH", 1)
    MIGRATION.fold_again(apps, SimpleNamespace(connection=connection))
    assert stored() == present
    assert everywhere("华泰证券") == (1, 1, 1, 1)
