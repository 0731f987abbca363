"""A new annotator labels the examples first."""

import pytest
from django.test import Client

from annotator.models import Project, Revision
from annotator.models.examples import Example, Practice, Question
from annotator.services.erasure import erase_project
from tests.annotator.examples import add, examples, forbid, make, span


@pytest.fixture
def bo(ada):
    """With two questions to answer, and real work behind them."""
    first, second, _ = add(ada, "[Lima|LOC] rose.", "[Tide|ORG] fell.", "Oslo slept.")
    make(ada, first, note="A town."), forbid(ada, first, "rose", None), make(ada, second)
    ada.patch(f"{ada.base}/practices/", {"practice_first": True})
    return ada.colleague("bo")


def question(caller):
    return caller.get(f"{caller.base}/practice/").json()["question"]


def attempt(caller, asked, *spans):
    return caller.post(f"{caller.base}/practice/attempts/", {"question": asked["id"], "spans": spans}).json()


def scores(ada):
    listed = ada.get(f"{ada.base}/practices/").json()["results"]
    return [(one["state"], one["right"], one["answered"], one["questions"]) for one in listed]


def test_the_first_attempt_counts_and_nothing_enters_the_ledger(ada, bo):
    revisions, browser = Revision.objects.count(), Client()
    browser.force_login(bo.user)
    first = question(bo)
    assert bo.post(f"{bo.base}/next/").status_code == 409
    assert browser.get(f"/projects/{bo.project}/review/").url == f"/projects/{bo.project}/practice/"
    for tail in ("guidelines/", "guidelines/panel/", f"practice/feedback/?question={first['id']}"):
        assert b"Lima" not in browser.get(f"/projects/{bo.project}/{tail}").content
    assert examples(bo) == [] and first.keys() == {"id", "start", "end", "text", "tokens"}
    marked = attempt(bo, first, span(first, "Lima", "ORG"))
    assert (marked["right"], marked["examples"][0]["note"], len(examples(bo))) == (False, "A town.", 2)
    assert attempt(bo, first, span(first, "Lima", "LOC")) == marked
    assert attempt(bo, second := question(bo), span(second, "Tide", "ORG"))["right"]
    assert (question(bo), scores(ada), Revision.objects.count()) == (None, [("done", 1, 2, 2)], revisions)
    assert bo.next()["text"] == "Oslo slept."


def test_it_can_be_waived_and_set_again(ada, bo):
    attempt(bo, first := question(bo), span(first, "Lima", "LOC"))
    late = question(bo)
    practice = ada.post(f"{ada.base}/practices/", {"username": "bo"}).json()  # he is in the middle of it
    ada.delete(f"{ada.base}/practices/{practice['id']}/")
    assert attempt(bo, late)["right"] is None and bo.next()
    ada.post(f"{ada.base}/practices/", {"username": "bo"})
    assert scores(ada) == [("waived", 1, 1, 2), ("due", 0, 0, 2)]
    assert attempt(bo, first)["examples"] == []  # the last round's answer would give this one's away
    assert ada.post(f"{ada.base}/practice/attempts/", {"question": question(bo)["id"], "spans": []}).status_code == 404
    member = next(one for one in ada.get(f"{ada.base}/members/").json() if one["username"] == "bo")
    assert ada.delete(f"{ada.base}/members/{member['id']}/").status_code == 204 and scores(ada) == []


def test_examples_that_are_removed_midway_trap_nobody(ada, bo):
    attempt(bo, question(bo))
    asked, last = question(bo), examples(ada)[-1]
    ada.delete(f"{ada.base}/examples/{last['id']}/")
    assert scores(ada) == [("done", 0, 1, 1)] and bo.next()
    ada.patch(f"{ada.base}/examples/{last['id']}/", {"removed": False})
    assert attempt(bo, asked)["right"] is None and question(bo) is None and bo.next()


def test_the_managers_page_claims_no_finish_and_no_waiver_that_did_not_happen(ada, bo, page):
    address = f"/projects/{ada.project}/guidelines/"
    (first,) = ada.get(f"{ada.base}/practices/").json()["results"]
    ada.delete(f"{ada.base}/practices/{first['id']}/")
    ada.post(f"{ada.base}/practices/", {"username": "bo"})
    shown = page.post(f"{address}practices/", {"waive": first["id"]}, follow=True).text
    assert "has been set another practice" in shown and "can go on" not in shown
    for example in examples(ada):
        ada.delete(f"{ada.base}/examples/{example['id']}/")
    assert "Nothing was left to ask" in page.get(address).text


def test_erasing_the_project_takes_its_examples_and_answers(ada, bo):
    attempt(bo, question(bo))
    erase_project(project=Project.objects.get(), confirm="Test")
    assert not any(rows.objects.exists() for rows in (Example, Practice, Question))
