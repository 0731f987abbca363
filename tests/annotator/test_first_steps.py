import re

import pytest
from django.test import Client

from annotator.models import Membership
from tests.samples import marked


@pytest.fixture
def ada(caller):
    return caller("ada").start(labels=())


def home(browser, ada):
    return browser.get(f"/projects/{ada.project}/").content.decode()


def steps(browser, ada):
    """Their states in order, with a star on the one to take next."""
    states = re.findall(r'data-step="([\w-]+)"( aria-current)?', home(browser, ada))
    return " ".join(state + "*" * bool(is_next) for state, is_next in states)


def test_the_steps_follow_the_data_in_any_order(ada, page):
    assert steps(page, ada) == "to-do* to-do to-do waiting"
    ada.upload({"text": "Lima fell. Oslo rose."})
    assert steps(page, ada) == "to-do* under-way to-do waiting"
    ada.run_waiting()
    ada.add(marked("[Rome|LOC] won."))  # a file's work brings a label, and is nobody's review
    assert steps(page, ada) == "done done to-do* to-do"
    page.post(f"/projects/{ada.project}/first-steps/")
    assert steps(page, ada) == "done done passed to-do*"
    patterns = [{"label": "LOC", "pattern": "Lima"}]
    ada.post(f"{ada.base}/suggesters/", {"name": "Towns", "kind": "patterns", "patterns": patterns})
    assert steps(page, ada) == "done done under-way to-do*"
    ada.run_waiting()
    ada.save(ada.next(), "skipped")
    assert steps(page, ada) == "done done done to-do*"
    ada.save(ada.next())
    assert (steps(page, ada), 'id="next"' in home(page, ada)) == ("", True)


def test_an_annotator_is_told_whom_they_wait_for(ada):
    (browser := Client()).force_login(ada.colleague("bo").user)
    assert home(browser, ada).count("waiting for a manager to do this: <bdi>ada</bdi>") == 2
    assert not re.search("/(import|settings|first-steps|suggesters)/", home(browser, ada))
    Membership.objects.filter(user=ada.user).update(role="reviewer")
    assert "Ask an administrator" in home(browser, ada)
    Membership.objects.filter(user=ada.user).update(role="manager")
    ada.add(marked("[Rome|LOC] won."), {"text": "Lima fell."})
    assert steps(browser, ada) == "done done to-do to-do*"
