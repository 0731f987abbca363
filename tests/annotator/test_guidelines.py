"""Writing guidelines, and showing them safely."""

import pytest
from lxml import html

from annotator.models import Project
from annotator.queries.markdown import markdown_html
from annotator.shapes.guidelines import MAX_GUIDELINES, MAX_PROJECT_GUIDELINES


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


def test_markdown_keeps_line_breaks_and_loses_no_line():
    assert markdown_html("# A\n**b**\nc") == "<h4>A</h4>\n<p><strong>b</strong><br />\nc</p>\n"
    assert "[ORG]: companies" in markdown_html("[ORG]: companies")
    assert "deep" in markdown_html(">" * 100 + " deep")


def test_plain_guidelines_of_the_release_stay_plain_until_they_change(ada):
    text = "1. a*b*c\n5. <b>d</b>"
    Project.objects.update(guidelines=text, guidelines_are_plain=True)
    ada.patch(f"{ada.base}/", {"guidelines": text, "name": "Test"})
    assert listed(ada)["Test"]["html"] == "<p>1. a*b*c<br>5. &lt;b&gt;d&lt;/b&gt;</p>"
    ada.patch(f"{ada.base}/", {"guidelines": "*b*"})
    assert listed(ada)["Test"]["html"] == "<p><em>b</em></p>\n"


def test_long_guidelines_are_refused(ada):
    assert write(ada, "ORG", "x" * (MAX_GUIDELINES + 1)).status_code == 400
    assert ada.patch(f"{ada.base}/", {"guidelines": "x" * (MAX_PROJECT_GUIDELINES + 1)}).status_code == 400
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
