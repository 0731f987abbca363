import pytest

LIMA = [{"start": 0, "end": 4, "label": "LOC"}]


@pytest.fixture
def listed(ada):
    """Gives the ids that a query lists, a page of two at a time."""
    ada.add(
        {"id": "done", "text": "Lima fell.", "spans": LIMA, "meta": {"title": "Zeal", "year": 2020}},
        {"id": "half", "text": "Oslo rose. It rained.", "spans": [], "reviewed": [[0, 10]], "meta": {"title": ""}},
        {"id": "new", "text": "\n acme grew. It sold. It left.", "meta": {"year": 2021, "title": None}},
    )

    def ids(query):
        found, after = [], 0
        while after is not None:
            page = ada.get(f"{ada.base}/documents/?limit=2&after={after}&{query}").json()
            found, after = found + [row["id"] for row in page["results"]], page["next"]
        return " ".join(found)

    return ids


def test_filters_and_orders(ada, listed):
    ada.colleague("bo")
    ada.patch(f"{ada.base}/documents/half/", {"assignees": ["ada", "bo"]})
    expected = {
        "": "done half new",
        "status=done": "done",
        "status=begun": "half",
        "status=unstarted": "new",
        "status=flagged": "",
        "assignee=bo": "half",
        "assignee=(nobody)": "done new",
        "label=LOC": "done",
        "label=ORG": "",
        "label=missing": "",
        "meta=year": "done new",
        "meta=year=2021": "new",
        "q=zeal": "done",
        "q=RAINED": "half",
        "q=new": "new",
        "order=newest": "new half done",
        "order=title": "new half done",
        "order=longest": "new half done",
        "order=most-done": "done half new",
        "order=least-done&meta=year": "new done",
    }
    assert {query: listed(query) for query in expected} == expected


def test_titles_and_totals(ada, listed):
    page = ada.get(f"{ada.base}/documents/?totals=true").json()
    assert [row["title"] for row in page["results"]] == [
        "Zeal",
        "Oslo rose. It rained.",
        "acme grew. It sold. It left.",
    ]
    assert page["totals"] == {"documents": 3, "whole": 1, "passages": 6, "accepted": 2}
    some = ada.get(f"{ada.base}/documents/?totals=true&limit=1&meta=year").json()
    assert some["totals"] == {"documents": 2, "whole": 1, "passages": 4, "accepted": 1}


def test_an_annotator_cannot_tell_what_others_labelled(ada, listed):
    bo = ada.colleague("bo")
    queries = "label=LOC", "status=conflict", "status=done"
    assert [bo.get(f"{bo.base}/documents/?{query}").status_code for query in queries] == [403, 403, 200]
