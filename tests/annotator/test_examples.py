"""Examples through a project's life, and the work and the models that they test."""

import pytest
from lxml import html

from annotator.models import ModelVersion, Passage, Revision
from annotator.models.examples import Example
from annotator.queries import contradictions as search
from tests.annotator.examples import add, contradictions, examples, forbid, label_id, make, passages_of, span
from tests.samples import corpus


def test_an_example_saves_no_work_and_later_work_contradicts_it(ada):
    (passage,) = add(ada, "Lima hired Tide Bank.")
    spans = [span(passage, "Lima", "LOC"), span(passage, "Tide Bank", "ORG")]
    assert ada.post(f"/api/v1/passages/{passage['id']}/examples/", {}).status_code == 400  # it has no gold
    first = make(ada, passage, spans=spans, note="A town.")
    assert not Revision.objects.exists() and not make(ada, passage, spans=spans)["is_new"]
    ada.save(passage, spans=[span(passage, "Lima", "ORG"), span(passage, "Bank", "ORG")])
    assert contradictions(ada) == [
        ("here", "“Lima” should be LOC, and is ORG."),
        ("here", "The ORG should be “Tide Bank”, and is “Bank”."),
    ]
    second = make(ada, passage)
    assert (second["replaced"], second["note"], contradictions(ada)) == (first["id"], "A town.", [])
    ada.patch(f"{ada.base}/examples/{first['id']}/", {"removed": False})
    assert [one["id"] for one in examples(ada)] == [first["id"]]


def test_it_outlasts_a_join_and_a_split(ada):
    (first,) = add(ada, "[Lima|LOC] hired [Tide Bank|ORG]. [Oslo|LOC] did not.")
    made = make(ada, passages_of(ada, "d0")[1])
    joined = ada.post(f"/api/v1/passages/{first['id']}/join/", {"side": "after"}).json()
    assert contradictions(ada) == [] and examples(ada)[0]["passage"] == joined["id"]
    assert ada.post(f"/api/v1/passages/{first['id']}/examples/", {"start": 0, "end": first["end"]}).status_code == 409
    middle, _ = ada.post(f"/api/v1/passages/{first['id']}/split/", {"at": joined["text"].index("did")}).json()
    ada.save(middle, spans=[])
    assert contradictions(ada) == [("here", "“Oslo” should be LOC, and has no label.")]
    assert [(one["text"], one["spans"]) for one in examples(ada)] == [(made["text"], made["spans"])]


def test_a_merge_suspends_a_counter_example_that_would_forbid_what_is_right(ada):
    (passage,) = add(ada, "[Lima|LOC] rose.")
    make(ada, passage)
    forbid(ada, passage, "Lima", "ORG")
    merge = ada.post(f"{ada.base}/labels/{label_id(ada, 'LOC')}/merge/", {"into": label_id(ada, "ORG")}).json()
    assert [(one["spans"][0]["label"], one["suspended"]) for one in examples(ada)] == [("ORG", False), ("ORG", True)]
    assert contradictions(ada) == []
    ada.post(f"{ada.base}/changes/{merge['change']}/undo/")
    assert [(one["spans"][0]["label"], one["suspended"]) for one in examples(ada)] == [("LOC", False), ("ORG", False)]


def test_an_import_with_examples_is_not_undone_and_an_erasure_takes_them(ada):
    kept, erased = add(ada, "[Lima|LOC] rose.", "[Oslo|LOC] fell.")
    example, _ = make(ada, kept), make(ada, erased)
    undo = f"{ada.base}/changes/{ada.get(f'{ada.base}/activity/').json()[0]['change']}/undo/"
    ada.post(f"{ada.base}/practices/", {"username": "ada"})
    ada.delete(f"{ada.base}/documents/d1/")
    assert [one.text for one in Example.objects.all()] == ["Lima rose."]
    assert "holds 1 example, “Lima rose.”" in ada.post(undo).json()["detail"]
    ada.delete(f"{ada.base}/examples/{example['id']}/")
    assert ada.post(undo).status_code == 200
    ada.run_waiting()
    assert not Example.objects.exists()


def test_undoing_an_import_keeps_what_has_guidelines_or_is_in_an_example(ada):
    (passage,) = add(ada, "Bo rose.")
    spans = [{"start": start, "end": start + 1, "label": name} for start, name in ((0, "PER"), (2, "SHIP"), (4, "DAY"))]
    relations = [{"head": [0, 1], "tail": [2, 3], "label": name} for name in ("owns", "sails")]
    ada.add({"text": "a b c", "spans": spans, "relations": relations})
    change = ada.get(f"{ada.base}/activity/").json()[0]["change"]
    ids = {one["name"]: one["id"] for one in ada.get(f"{ada.base}/guidelines/").json()}
    make(ada, passage, spans=[span(passage, "Bo", "DAY")])
    ada.put(f"{ada.base}/guidelines/labels/{ids['SHIP']}/", {"text": "Boats."})
    ada.put(f"{ada.base}/guidelines/relation-types/{ids['owns']}/", {"text": "Not rents."})
    assert ada.post(f"{ada.base}/changes/{change}/undo/").status_code == 200
    left = {one["name"]: one["text"] for one in ada.get(f"{ada.base}/guidelines/").json()}
    assert (left["SHIP"], left["owns"], "sails" in left) == ("Boats.", "Not rents.", False)
    assert examples(ada)[0]["spans"] == [span(passage, "Bo", "DAY")]


def test_examples_that_say_the_opposite_of_each_other_are_marked_and_not_asked(ada, page):
    (first,) = add(ada, "[Lima|LOC] rose. [Oslo|LOC] fell.")
    assert not make(ada, first)["clashes"] and not forbid(ada, first, "Lima", "ORG")["clashes"]
    counter = forbid(ada, first, "Lima", "LOC")
    assert counter["clashes"] and [one["clashes"] for one in examples(ada)] == [True, False, True]
    assert page.get(f"/projects/{ada.project}/guidelines/").text.count("says otherwise") == 2
    assert "can be asked yet" in ada.post(f"{ada.base}/practices/", {"username": "ada"}).json()["detail"]
    ada.delete(f"{ada.base}/examples/{counter['id']}/")
    joined = ada.post(f"/api/v1/passages/{first['id']}/join/", {"side": "after"}).json()
    assert not make(ada, joined)["clashes"] and make(ada, joined, spans=[])["clashes"]


def test_a_counter_examples_words_may_be_right_later_in_its_own_passage(ada, page):
    (passage,) = add(ada, "Lima beat [Lima|ORG].")
    address = f"/projects/{ada.project}/guidelines/examples/{forbid(ada, passage, 'Lima', 'ORG')['id']}/"
    assert [where for where, _ in contradictions(ada)] == ["same-words"]
    for place, reloads in (([0, 4], True), ([10, 14], False)):
        form = {"action": "except", "document_id": passage["document_id"], "place": place}
        assert ("HX-Refresh" in page.post(address, form, headers={"HX-Request": "true"})) == reloads
    assert contradictions(ada) == []


def test_spans_that_cross_are_not_drawn_under_each_others_labels(ada, page):
    (passage,) = add(ada, "Port Lima Bank")
    make(ada, passage, spans=[span(passage, "Port Lima", "LOC"), span(passage, "Lima Bank", "ORG")])
    (card,) = html.fromstring(page.get(f"/projects/{ada.project}/guidelines/").text).find_class("example")
    assert [(mark.text, mark[0].get("data-label")) for mark in card.iter("mark")] == [("Port Lima", "LOC")]
    assert card.find_class("link")[0].text_content().strip() == "Lima Bank ORG"


def test_a_relation_that_nobody_could_draw_is_refused(ada):
    (passage,) = add(ada, "Tide left Lima.")
    ada.post(f"{ada.base}/relation-types/", {"name": "left"})
    ada.post(f"{ada.base}/relation-types/", {"name": "owns", "of_document": True})
    spans = [span(passage, "Tide", "ORG"), span(passage, "Lima", "LOC")]
    for tail, name in (([0, 4], "left"), ([5, 9], "left"), ([10, 14], "owns")):
        body = {"spans": spans, "relations": [{"head": [0, 4], "tail": tail, "label": name}]}
        assert "join two of its spans" in ada.post(f"/api/v1/passages/{passage['id']}/examples/", body).json()["detail"]


def test_the_same_words_elsewhere_are_listed_a_page_at_a_time_until_they_are_excepted(ada, monkeypatch):
    monkeypatch.setattr(search, "SCANNED", 2)
    texts = (
        "[Lima|LOC] rose.",
        "[Lima|LOC] rose. ",
        "[Lima|ORG] rose.",
        "[Lima Bank|ORG] fell.",
        "[Oslo|LOC] beat Lima.",
    )
    example = make(ada, add(ada, *texts)[0])
    assert contradictions(ada) == [
        ("same-text", "“Lima” should be LOC, and is ORG."),
        ("same-words", "“Lima” should be LOC, and has no label."),
    ]
    place = {"document_id": passages_of(ada, "d4")[0]["document_id"], "place": [10, 14]}
    ada.post(f"{ada.base}/examples/{example['id']}/exceptions/", place)
    assert [where for where, _ in contradictions(ada)] == ["same-text"]
    ada.patch(f"{ada.base}/examples/{example['id']}/", {"elsewhere": False})
    assert contradictions(ada) == []


def test_an_example_is_withheld_from_those_whose_opinion_is_awaited(caller):
    ada = caller("ada").start(annotators_per_passage=2)
    bo, cy = ada.colleague("bo"), ada.colleague("cy")
    (passage,) = add(ada, "Lima rose.")
    assert make(ada, passage, spans=[span(passage, "Lima", "LOC")])["withheld"]
    bo.save(passage, spans=[span(passage, "Lima", "ORG")])
    assert (len(examples(bo)), len(examples(cy))) == (1, 0)
    assert ada.post(f"{ada.base}/practices/", {"username": "cy"}).status_code == 400
    cy.save(passage, spans=[])
    assert len(contradictions(ada)) == 2  # each side of the conflict
    ada.save(ada.view(passage), spans=[span(passage, "Lima", "LOC")], final=True)
    assert contradictions(ada) == [] and not make(ada, passage)["withheld"]


def test_relations_and_attributes_count_where_both_sides_looked_for_them(ada):
    (passage,) = add(ada, "[Tide|ORG] left [Lima|LOC].")
    ada.post(f"{ada.base}/relation-types/", {"name": "left"})
    ada.post(f"{ada.base}/attributes/", {"name": "listed", "labels": [label_id(ada, "ORG")]})
    spans = [span(passage, "Tide", "ORG", attributes={"listed": True}), span(passage, "Lima", "LOC")]
    make(ada, passage, spans=spans, relations=[{"head": [0, 4], "tail": [10, 14], "label": "left"}])
    assert contradictions(ada) == []
    ada.save(ada.view(passage), spans=[spans[0] | {"attributes": {"listed": False}}, spans[1]], relations=[])
    assert [message for _, message in contradictions(ada)] == [
        "The listed of “Tide” should be yes, and is no.",
        "The relation left from “Tide” to “Lima” is missing.",
    ]


@pytest.mark.slow
def test_each_version_says_which_it_gets_wrong(ada, page):
    ada.add(*corpus(30))
    learned, held_out = add(ada, "We left [Lima|LOC].", "They left [Oslo|LOC].")
    Passage.objects.filter(pk=held_out["id"]).update(held_out=True)
    make(ada, learned), make(ada, held_out, spans=[span(held_out, "They", "ORG")])
    ada.train(epochs=12)
    version = ModelVersion.objects.get().pk
    address = f"{ada.base}/models/{version}/examples/"
    right, wrong = ada.get(address).json()["results"]
    assert (right["outcome"], right["learned"], wrong["outcome"], wrong["learned"]) == ("right", True, "wrong", False)
    assert "differences" not in wrong  # it is held out blind
    ada.post(f"/api/v1/passages/{learned['id']}/split/", {"at": 3})
    forbid(ada, passages_of(ada, learned["document"])[1], "Lima", "LOC")
    assert b"It has not been tried on 1 example." in page.get(f"/projects/{ada.project}/models/").content
    assert [job.state for job in ada.run_waiting()] == ["done"]
    later = ada.get(address).json()["results"][2]
    assert (later["learned"], later["differences"][0]["message"]) == (True, "“Lima” must not be LOC.")
    assert "“Lima” must not be LOC." in page.get(f"/projects/{ada.project}/guidelines/models/{version}/").text
