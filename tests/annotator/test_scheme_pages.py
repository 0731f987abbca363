"""The settings pages of relation types and attributes, sent as a browser sends them."""

import json
from html.parser import HTMLParser

import pytest

from tests.samples import marked


class Tab(HTMLParser):
    """A page that is open, with what its form would send."""

    def __init__(self, page, address, reply=None):
        super().__init__()
        self.page, self.address, self.values, self._area = page, address, {}, None
        self.text = (reply or page.get(address)).content.decode()
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self._area = given["name"] if tag == "textarea" else None
        is_sent = given.get("type") not in ("checkbox", "radio") or "checked" in given
        if tag == "input" and "name" in given and is_sent:
            self.values.setdefault(given["name"], []).append(given.get("value", "on" if "checked" in given else ""))

    def handle_data(self, data):
        if self._area:
            self.values[self._area], self._area = [data.strip()], None

    def send(self, **typed):
        typed = {name.replace("choice_", "choice-"): value for name, value in typed.items()}
        return Tab(self.page, self.address, self.page.post(self.address, self.values | typed, follow=True))


@pytest.fixture
def tab(ada, page):
    return lambda tail: Tab(page, f"/projects/{ada.project}/settings/{tail}/")


def labels(ada):
    return [label["id"] for label in ada.get(f"{ada.base}/labels/").json()]


def declared(ada, kind):
    return ada.get(f"{ada.base}/{kind}/").json()


def test_a_relation_type_is_added_once_however_often_its_form_is_sent(ada, tab):
    org, loc = labels(ada)
    form = tab("relation-types/new")
    replies = [form.send(name="<b>based in", directed="False", heads=[org], tails=[loc]) for _ in range(2)]
    (added,) = declared(ada, "relation-types")
    assert added | {"id": 0} == {
        **{"id": 0, "name": "<b>based in", "key": "3"},
        **{"directed": False, "of_document": False, "heads": [org], "tails": [loc]},
    }
    assert all("&lt;b&gt;based in" in reply.text and "Nothing was saved" not in reply.text for reply in replies)


def test_two_new_forms_do_not_take_one_key_and_a_key_may_be_left_out(ada, tab):
    first, second, third = tab("relation-types/new"), tab("relation-types/new"), tab("relation-types/new")
    first.send(name="a"), second.send(name="b"), third.send(name="c", key="")
    assert [one["key"] for one in declared(ada, "relation-types")] == ["3", "4", ""]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"key": "1"}, "The key 1 belongs to ORG."),
        ({"key": "é"}, "A key is one digit or one letter"),
        ({"more_choices": "yes, no"}, "Give at least two choices"),
        ({"more_choices": "yes\r\nno\r\n yes"}, "The choice yes is given twice."),
        ({"name": "x" * 201}, "at most 200 characters"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_what_was_typed(ada, tab, typed, cause):
    typed = {"name": "negation", "more_choices": "affirmed\r\nnegated", "labels": str(labels(ada)[1])} | typed
    reply = tab("attributes/new").send(**typed)
    assert cause in reply.text
    assert ({name: reply.values[name][0] for name in typed}, declared(ada, "attributes")) == (typed, [])


@pytest.mark.parametrize("shown", ["", "[]", '{"name": 1}', json.dumps(dict.fromkeys(["name", "key", "labels"], "x"))])
def test_a_form_that_does_not_say_what_it_showed_is_still_saved(ada, tab, shown):
    tab("attributes/new").send(shown=shown, name="listed", is_flag="True", on_by_default="on")
    assert [(one["name"], one["choices"], one["default"]) for one in declared(ada, "attributes")] == [
        ("listed", [], True)
    ]


def test_a_stale_tab_changes_only_what_was_changed_in_it(ada, tab):
    org, loc = labels(ada)
    pk = ada.post(f"{ada.base}/attributes/", {"name": "size", "choices": ["big", "small"], "labels": [org]}).json()[
        "id"
    ]
    first, second = tab(f"attributes/{pk}"), tab(f"attributes/{pk}")
    first.send(name="scale", more_choices="huge", default_choice="1", labels=[org, loc])
    for _ in range(2):
        assert "Nothing was saved" not in second.send(choice_0="large", key="s").text
    assert declared(ada, "attributes") == [
        {"id": pk, "name": "scale", "key": "s", "labels": [org, loc]}
        | {"choices": ["large", "small", "huge"], "default": "small"}
    ]
    assert "Nothing was changed." in tab(f"attributes/{pk}").send().text


@pytest.fixture
def used(ada):
    """An attribute that work has."""
    span = {"start": 0, "end": 4, "label": "LOC", "attributes": {"size": "big"}}
    other = {"start": 10, "end": 14, "label": "LOC", "attributes": {"size": "small"}}
    ada.add({"id": "d", "text": "Lima beat Oslo.", "spans": [span, other]})
    return f"attributes/{declared(ada, 'attributes')[0]['id']}"


def test_a_choice_in_use_is_renamed_in_the_work_but_not_removed(ada, tab, used):
    assert "is in use" in tab(used).send(choice_1="", more_choices="tiny").text
    tab(used).send(choice_0="small", choice_1="big")
    assert [span["attributes"] for span in ada.export()[0]["spans"]] == [{"size": "small"}, {"size": "big"}]


def test_deleting_what_is_in_use_asks_again(ada, tab, used):
    stale, asked = tab(used), tab(used).send(delete="if-unused")
    assert "Delete anyway" in asked.text and len(declared(ada, "attributes")) == 1
    assert "Deleted size." in asked.send(delete="anyway").text
    assert "has been deleted" in asked.send(delete="anyway").text
    late = stale.send(name="scale")
    assert "has just been deleted" in late.text and late.values["name"] == ["scale"]


def test_the_list_leads_to_the_passages_from_before_each(ada, tab):
    ada.add(marked("[Tide|ORG] left [Oslo|LOC]. [Vey|ORG] left [Lima|LOC].", id="d"))
    pk = ada.post(f"{ada.base}/relation-types/", {"name": "left"}).json()["id"]
    ada.post(f"{ada.base}/relation-types/", {"name": "owns", "of_document": True})
    text = tab("scheme").text
    assert f'?queue=labels&amp;declaration={pk}">2 accepted passages' in text
    assert '?relations=unreviewed&amp;relation_type=owns">1 document' in text
