"""Suggested relations, attributes and inner spans, from stored predictions to the passage that a person sees."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Job, ModelVersion, Passage, Project
from annotator.queries.model_names import choice_codes
from annotator.services.jobs import Attempt
from annotator.services.versions import Round, Scored, publish
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content
from models_ml.records import Relation, Span
from tests.samples import jsonl

TEXT = "Ana Ruiz joined the Bank of Lima today. It pays Ben well."
ANA = Span(
    0, 8, "PER", confidence=0.9, attributes=(("mood", "sad"),), attribute_confidences=(("mood", 0.6), ("real", 0.7))
)
BANK, LIMA = Span(20, 32, "ORG", confidence=0.9), Span(28, 32, "LOC", confidence=0.8)
BEN = Span(48, 51, "PER", confidence=0.9)
WORKS = Relation(ANA.range, BANK.range, "works_for", confidence=0.75)
GUESS = Content((ANA, BANK, LIMA), relations=(WORKS,))


def declare(who):
    ids = {label["name"]: label["id"] for label in who.get(f"{who.base}/labels/").json()}
    who.type = who.post(
        f"{who.base}/relation-types/", {"name": "works_for", "heads": [ids["PER"]], "tails": [ids["ORG"]]}
    ).json()["id"]
    who.mood = who.post(
        f"{who.base}/attributes/", {"name": "mood", "labels": [ids["PER"]], "choices": ["glad", "sad"]}
    ).json()["id"]
    who.post(f"{who.base}/attributes/", {"name": "real", "labels": [ids["PER"]], "default": True})


@pytest.fixture
def ada(caller):
    ada = caller("ada").start(labels=["PER", "ORG", "LOC"])
    ada.add({"id": "d", "text": TEXT})
    return ada


def version_of(who):
    vocabulary = vocabulary_now(who.project)
    return ModelVersion.objects.create(
        project_id=who.project,
        number=1,
        settings={},
        report={"choice_codes": choice_codes(vocabulary.declared.to_names)},
        revision_ids=[],
        label_ids={name: int(key) for name, key in vocabulary.keys.items()},
        relation_ids=vocabulary.declared.relation_ids,
        attribute_ids=vocabulary.declared.attribute_ids,
    )


def predict(version, *contents, revisit=None):
    """For the passages in turn."""
    job = Job.objects.create(project=version.project, kind=Job.Kind.SCORING)
    passages = Passage.objects.order_by("start")
    scored = [
        Scored(one.pk, (one.start, one.end), content, None, revisit)
        for one, content in zip(passages, contents, strict=False)
    ]
    publish(Attempt.claim(job.pk), version, Round(scored, {}))


def view(who, index=0):
    return who.view({"id": Passage.objects.order_by("start")[index].pk})


def words(shown):
    return [TEXT[span["start"] : span["end"]] for span in shown["spans"]]


def suggested(shown):
    return [
        (TEXT[slice(*one["head"])], one["label"], TEXT[slice(*one["tail"])], one.get("confidence"))
        for one in shown.get("relations", ())
        if one.get("suggested")
    ]


def push(who, **record):
    file = SimpleUploadedFile("other.jsonl", jsonl({"id": "d", "text": TEXT, **record}))
    return who.run(
        who.post(f"{who.base}/suggesters/", {"name": "Other", "kind": "pushed", "file": file}, format="multipart")
    )


def plain(*spans):
    return [{"start": span.start, "end": span.end, "label": span.label} for span in spans]


def test_they_come_with_their_confidences_under_present_names(ada):
    declare(ada)
    version = version_of(ada)
    ada.patch(f"{ada.base}/relation-types/{ada.type}/", {"name": "employee_of"})
    swapped = {"name": "temper", "choices": ["sad", "glad"], "renamed_choices": {"glad": "sad", "sad": "glad"}}
    assert ada.patch(f"{ada.base}/attributes/{ada.mood}/", swapped).status_code == 200
    predict(version, GUESS)
    shown = view(ada)
    assert words(shown) == ["Ana Ruiz", "Bank of Lima", "Lima"]
    assert suggested(shown) == [("Ana Ruiz", "employee_of", "Bank of Lima", 0.75)]
    assert shown["spans"][0]["attributes"] == {"temper": "glad", "real": False}
    assert shown["spans"][0]["attribute_confidences"] == {"temper": 0.6, "real": 0.7}


def test_what_was_deleted_is_not_suggested(ada):
    declare(ada)
    predict(version_of(ada), GUESS)
    ada.delete(f"{ada.base}/relation-types/{ada.type}/")
    ada.delete(f"{ada.base}/attributes/{ada.mood}/")
    assert (suggested(view(ada)), view(ada)["spans"][0]["attributes"]) == ([], {"real": False})


def test_once_reviewed_they_do_not_return(ada):
    declare(ada)
    predict(version_of(ada), GUESS)
    assert (
        ada.save(view(ada), spans=plain(ANA, BANK), relations=[], attribute_ids=view(ada)["attribute_ids"]).status_code
        == 200
    )
    shown = view(ada)
    assert (shown["relations"], words(shown)) == ([], ["Ana Ruiz", "Bank of Lima"])
    assert not any("attribute_confidences" in span for span in shown["spans"])


@pytest.mark.parametrize(("label", "relations"), [("PER", [("Ruiz", "works_for", "Bank of Lima", 0.75)]), ("LOC", [])])
def test_they_follow_the_span_that_wins_among_suggesters_or_are_dropped(ada, label, relations):
    declare(ada)
    doubtful = Span(
        0, 8, "PER", confidence=0.05, attributes=ANA.attributes, attribute_confidences=ANA.attribute_confidences
    )
    predict(version_of(ada), Content((doubtful, BANK, LIMA), relations=(WORKS,)))
    push(ada, spans=plain(Span(4, 8, label), BANK))
    shown = view(ada)
    assert (words(shown), suggested(shown)) == (["Ruiz", "Bank of Lima", "Lima"], relations)
    assert ("attributes" in shown["spans"][0]) == bool(relations)


def test_a_blind_or_unassisted_passage_has_none(ada):
    declare(ada)
    predict(version_of(ada), GUESS)
    Passage.objects.update(held_out=True)
    assert (words(view(ada)), "relations" in view(ada)) == ([], False)
    Project.objects.update(blind_holdout=False)
    assert suggested(view(ada))
    Passage.objects.update(held_out=False)
    Project.objects.update(unassisted_share=1)
    assert (words(view(ada)), "relations" in view(ada)) == ([], False)


def test_a_far_end_must_be_a_span_that_is_shown_there(ada):
    declare(ada)
    reaching = Relation(BEN.range, BANK.range, "works_for", confidence=0.5)
    predict(version_of(ada), Content((BANK,)), Content((BEN,), relations=(reaching,)))
    assert view(ada, 1)["relations"][0]["far"] == {"passage": view(ada)["id"], "text": "Bank of Lima", "label": "ORG"}
    ada.save(view(ada), spans=plain(Span(20, 24, "ORG")))
    assert suggested(view(ada, 1)) == [("Ben", "works_for", "Bank", 0.5)]
    ada.save(view(ada), spans=[])
    assert suggested(view(ada, 1)) == []


def test_earlier_work_gets_them_on_its_own_spans_which_a_second_annotator_does_not_see(ada):
    ada.patch(f"{ada.base}/", {"annotators_per_passage": 2})
    bo = ada.colleague("bo")
    ada.save(view(ada), spans=plain(ANA, BANK))
    declare(ada)
    predict(
        version_of(ada),
        Content((Span(0, 3, "PER"), Span(20, 24, "ORG"))),
        revisit=Content((ANA, BANK), relations=(WORKS,)),
    )
    own, blind = view(ada), view(bo)
    assert suggested(own) == [("Ana Ruiz", "works_for", "Bank of Lima", 0.75)]
    assert own["spans"][0]["attribute_confidences"] == {"mood": 0.6, "real": 0.7}
    assert (words(blind), suggested(blind), "attributes" in blind["spans"][0]) == (["Ana", "Bank"], [], False)


def test_pushed_predictions_bring_them_and_count_what_the_project_lacks(ada):
    declare(ada)
    spans = plain(ANA, BANK, LIMA)
    spans[0] |= {"attributes": {"mood": "sad", "age": "old"}, "attribute_confidences": {"mood": 0.55}}
    relations = [
        {"head": [0, 8], "tail": [20, 32], "label": "works_for", "confidence": 0.8},
        {"head": [0, 8], "tail": [20, 32], "label": "owns"},
    ]
    notes = push(ada, spans=spans, relations=relations)["report"]["notes"]
    assert notes == {
        "attributes or choices that the project lacks, left out": 1,
        "relations of a type that the project lacks, left out": 1,
    }
    shown = view(ada)
    assert words(shown) == ["Ana Ruiz", "Bank of Lima", "Lima"]
    assert suggested(shown) == [("Ana Ruiz", "works_for", "Bank of Lima", 0.8)]
    assert (shown["spans"][0]["attributes"], shown["spans"][0]["attribute_confidences"]) == (
        {"mood": "sad"},
        {"mood": 0.55},
    )


def test_an_export_names_the_attributes_of_suggestions(ada):
    declare(ada)
    predict(version_of(ada), GUESS)
    (record,) = ada.export(suggestions="true", status="all")
    assert record["suggestions"][0]["attributes"] == {"mood": "sad", "real": False}
