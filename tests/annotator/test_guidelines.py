"""Writing guidelines, and showing them safely."""

import pytest
from lxml import html

from annotator.models import Project
from annotator.queries.markdown import markdown_html, plain_html
from annotator.shapes.guidelines import MAX_GUIDELINES, MAX_PROJECT_GUIDELINES
from tests.samples import marked


def listed(caller):
    return {one["name"]: one for one in caller.get(f"{caller.base}/guidelines/").json()}


def write(caller, name, text, **more):
    return caller.put(f"{caller.base}/guidelines/labels/{listed(caller)[name]['id']}/", {"text": text, **more})


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVaScRiPt:alert(1)) [c](java&#115;cript:alert(1)) <javascript:alert(1)>",
        "[a](data:text/html,x) ![b](data:image/png;base64,AA) [c](vbscript:x) [d](file:///etc/passwd)",
        '![a" onerror="alert(1)](https://example.org/a.png "b") [c](https://example.org/" onclick="alert(1))',
        '```"><script>\nx\n```',
    ],
)
def test_markdown_runs_nothing_and_fetches_nothing(text):
    for node in html.fromstring(f"<div>{markdown_html(text)}</div>").iter():
        assert node.tag in ("div", "p", "a", "pre", "code")
        assert set(node.attrib) <= {"href", "target", "rel", "class"}
        assert node.get("href", "https://").startswith("https://")


def test_stars_beside_chinese_punctuation_need_no_spaces():
    shown = markdown_html("**注意：**不标**“该公司”**和*《简称》*，3 * 4 个 * 不变。 a**“b”**c")
    assert shown == (
        "<p><strong>注意：</strong>不标<strong>“该公司”</strong>和<em>《简称》</em>，3 * 4 个 * 不变。 a**“b”**c</p>\n"
    )


def test_markdown_keeps_line_breaks_and_loses_no_line():
    assert markdown_html("# A\n**b**\nc") == "<h4>A</h4>\n<p><strong>b</strong><br />\nc</p>\n"
    assert "[ORG]: companies" in markdown_html("[ORG]: companies")
    assert "deep" in markdown_html(">" * 100 + " deep")


@pytest.mark.parametrize(
    "text",
    ["|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250, "> " * 30 + "a\n" * 1000, "![" * 2000],
    ids=["missing cells", "lazy quotation", "open brackets"],
)
def test_text_that_would_keep_the_parser_busy_is_shown_as_it_is(text):
    assert markdown_html(text) == plain_html(text)


@pytest.mark.parametrize(
    ("start", "line", "tag"),
    [("|a|b|c|\n|-|-|-|\n", "| ORG | 1 | 2 |\n", "<td>"), ("", "- 公司\n", "<li>"), ("", "> [Lima]ORG, *a*\n", "<em>")],
)
def test_long_but_ordinary_markdown_is_not_taken_for_that(start, line, tag):
    assert tag in markdown_html(start + line * (MAX_GUIDELINES // len(line)))


def test_the_project_takes_guidelines_of_any_length_as_it_did_in_the_release(ada, page):
    text, address = "*a* " * MAX_PROJECT_GUIDELINES + "End.", f"/projects/{ada.project}/guidelines/"
    assert ada.post("/api/v1/projects/", {"name": "Other", "guidelines": text}).status_code == 201
    assert ada.patch(f"{ada.base}/", {"guidelines": text}).json()["guidelines"] == text
    assert ada.patch(f"{ada.base}/", {"holdout": 0.2}).status_code == 200
    assert text in page.get(address).text and "more than 50,000 characters" in page.get(f"{address}project/").text
    page.post(f"{address}project/", {"text": f"{text} More.", "version": listed(ada)["Test"]["version"]})
    assert listed(ada)["Test"]["html"] == f"<p>{text} More.</p>"


def test_a_data_sheet_has_all_the_guidelines_of_its_time(ada):
    ada.add(marked("[Lima|LOC] rose."))
    left = ada.post(f"{ada.base}/relation-types/", {"name": "left"}).json()["id"]
    ada.put(f"{ada.base}/guidelines/relation-types/{left}/", {"text": "For good."})
    write(ada, "LOC", "Ports & towns.")
    snapshot = ada.run(ada.post(f"{ada.base}/snapshots/", {"name": "v1"}))["report"]["snapshot"]
    write(ada, "LOC", "Towns.")
    sheet = b"".join(ada.get(f"{ada.base}/snapshots/{snapshot}/sheet/").streaming_content).decode()
    assert "label LOC\n\nPorts & towns.\n\n## Guidelines for the relation type left\n\nFor good.\n" in sheet
    assert "None were written." not in sheet


def test_plain_guidelines_of_the_release_stay_plain_until_they_change(ada):
    text = "1. a*b*c\n5. <b>d</b>"
    Project.objects.update(guidelines=text, guidelines_are_plain=True)
    ada.patch(f"{ada.base}/", {"guidelines": text, "name": "Test"})
    assert listed(ada)["Test"]["html"] == "<p>1. a*b*c<br>5. &lt;b&gt;d&lt;/b&gt;</p>"
    ada.patch(f"{ada.base}/", {"guidelines": "*b*"})
    assert listed(ada)["Test"]["html"] == "<p><em>b</em></p>\n"


def test_long_guidelines_are_refused(ada):
    assert write(ada, "ORG", "x" * (MAX_GUIDELINES + 1)).status_code == 400
    assert ada.put(f"{ada.base}/guidelines/project/", {"text": "x" * (MAX_PROJECT_GUIDELINES + 1)}).status_code == 400
    assert write(ada, "ORG", "x" * MAX_GUIDELINES).status_code == 200


def test_the_second_of_two_writers_is_shown_both_texts(ada, page):
    org = listed(ada)["ORG"]
    address = f"/projects/{ada.project}/guidelines/labels/{org['id']}/"
    assert write(ada, "ORG", "Firms.", version=org["version"]).status_code == 200
    assert write(ada, "ORG", "Firms.", version=org["version"]).status_code == 200  # only its reply was lost
    assert write(ada, "ORG", "Clubs.", version=org["version"]).json()["text"] == "Firms."
    refused = page.post(address, {"text": "Banks.\r\nShops.", "version": org["version"]})
    assert b"Firms." in refused.content and b"Shops." in refused.content
    assert listed(ada)["ORG"]["text"] == "Firms."
    page.post(address, {"text": "Banks.\r\nShops.", "version": refused.context["version"]})
    assert listed(ada)["ORG"]["text"] == "Banks.\nShops."


def test_a_rename_a_merge_and_its_undo_lose_no_guideline(ada, page):
    org, loc = write(ada, "ORG", "Firms.").json()["id"], write(ada, "LOC", "Ports.").json()["id"]
    ada.patch(f"{ada.base}/labels/{org}/", {"name": "NAME"})
    change = ada.post(f"{ada.base}/labels/{loc}/merge/", {"into": org}).json()["change"]
    assert (listed(ada)["LOC"]["merged_into"], listed(ada)["NAME"]["text"]) == (org, "Firms.")
    for tail in ("", f"panel/?label={org}", f"panel/?label={loc}"):
        shown = page.get(f"/projects/{ada.project}/guidelines/{tail}").content
        assert b"Firms." in shown and b"Ports." in shown
    ada.post(f"{ada.base}/changes/{change}/undo/")
    assert (listed(ada)["LOC"]["merged_into"], listed(ada)["LOC"]["text"]) == (None, "Ports.")
    assert b"Ports." not in page.get(f"/projects/{ada.project}/guidelines/panel/?label={org}").content
