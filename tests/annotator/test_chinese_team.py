"""What a team types and reads when it works in Chinese."""

import pytest

from annotator.api.outside_requests import LabelMapField
from annotator.services.pushed import reading_settings
from tests.annotator.test_languages import browser_of, speaking_chinese
from tests.annotator.test_reports_in_chinese import chinese, reading_of
from tests.samples import jsonl


def test_pasted_records_get_the_same_ids_in_either_language(ada):
    pasted = {"text": '{"id": "a", "text": "华泰上市。"}', "format": "jsonl", "prefix_ids": True}
    for _turn in range(2):
        ada.run(ada.post(f"{ada.base}/imports/", pasted, format="multipart"))
        speaking_chinese(ada)
    assert [record["id"] for record in ada.export(status="all")] == ["Pasted text:a"]


@pytest.mark.parametrize(
    ("given", "english", "said"),
    [
        ({"tokens": 1}, "tokens", "词元"),
        ({"sentences": 1}, "sentences", "句子"),
        ({"reviewed": 1}, "reviewed ranges", "已标注范围"),
        ({"unknown_labels": {"ORG": 1}}, "unknown ranges", "未知范围"),
    ],
)
def test_a_chinese_noun_gets_no_english_plural(given, english, said):
    def cause():
        _records, (problem,), _options = reading_of("a.jsonl", jsonl({"text": "北京", "spans": [], **given}))
        return problem.cause

    assert cause() == f"{english} must be a list"
    with chinese():
        assert cause() == f"“{said}”必须是列表"


def test_full_width_commas_and_equals_signs_separate():
    assert reading_settings({"tag_names": "O，B-人名、I-人名, B-地名 I-地名"}).tag_names == [
        *("O", "B-人名", "I-人名", "B-地名", "I-地名")
    ]
    assert LabelMapField().to_internal_value("PER＝人名\n甲＝乙 = 丙") == {"PER": "人名", "甲＝乙": "丙"}


def test_metadata_is_filtered_with_a_full_width_equals_sign(ada):
    ada.add(*({"id": year, "text": f"{year}年报。", "meta": {"年份": year}} for year in ("2025", "2026")))
    assert [row["id"] for row in ada.get(f"{ada.base}/documents/", {"meta": "年份＝2026"}).json()["results"]] == [
        "2026"
    ]


@pytest.mark.parametrize(("text", "is_warned"), [("中国", True), ("ABC", False)])
def test_a_bulk_change_says_that_chinese_matches_inside_words(ada, page, text, is_warned):
    ada.add({"text": "发展中国家的ABC。"})
    change = {"action": "label", "to": "LOC", "preview": "true"}
    shown = page.post(f"/projects/{ada.project}/search/?q={text}", change).text
    assert "Apply to 1 passage" in shown
    assert ("inside longer words" in shown) == is_warned


def test_the_picker_on_a_refused_form_does_not_lead_to_an_address_without_a_page(ada, page):
    address = f"/projects/{ada.project}/labels/999999/"
    reply = page.post(address, {"name": "A"})
    assert (reply.status_code, page.get(address).status_code) == (404, 405)
    assert 'name="next" value=""' in reply.text
    assert 'name="next" value="/projects/999999/"' in page.get("/projects/999999/").text


def test_the_queue_that_finishes_documents_leads_to_what_was_skipped(ada, page):
    address = f"/projects/{ada.project}/review/?queue="
    assert "?queue=skipped" in page.get(f"{address}finishing").text
    assert "?queue=skipped" not in page.get(f"{address}conflicts").text


def test_an_empty_projects_home_says_why_its_import_failed(ada, page):
    assert ada.run(ada.upload(content=b'{"text": 5}\n{"text": [1]}'))["state"] == "failed"
    assert "Nothing was imported" in page.get(f"/projects/{ada.project}/").text
    assert "Nothing was imported" not in browser_of(ada.colleague("bo")).get(f"/projects/{ada.project}/").text
    ada.add({"text": "华泰上市。"})
    assert "Nothing was imported" not in page.get(f"/projects/{ada.project}/").text
