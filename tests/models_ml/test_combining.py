"""What is shown of several sources' suggestions, and how accepted work changes that."""

import json
import random
from itertools import combinations

import pytest

from models_ml.active.reasons import Reason
from models_ml.active.strategies import Choice, with_dispute
from models_ml.records import Span, contains, overlaps
from models_ml.suggesters.combining import combine, dispute_of
from models_ml.suggesters.trust import MODEL, Trust

TEXT = "Lima met Apple in Oslo."
LIMA, APPLE, OSLO = (0, 4), (9, 14), (18, 22)


def shown(offers, trust, text=TEXT):
    return [(text[span.start : span.end], span.label) for span in combine(text, 0, offers, trust)]


def taught(times, offers, gold, trust=None):
    trust = trust or Trust()
    for _ in range(times):
        trust.learn(TEXT, 0, offers, gold)
    return trust


def test_the_model_alone_is_shown_as_it_is():
    spans = [Span(*LIMA, "LOC", "S", confidence=0.03)]
    (span,) = combine(TEXT, 0, {MODEL: spans}, Trust())
    assert (span, span.confidence) == (spans[0], 0.03)


def test_a_new_list_is_believed_and_named():
    offers = {"list": [Span(*LIMA, "LOC", concept="Q1")], MODEL: [Span(*LIMA, "LOC", "S", confidence=0.9)]}
    (span,) = combine(TEXT, 0, offers, Trust())
    assert (span.suggesters, span.concept, span.role, span.confidence > 0.9) == ((MODEL, "list"), "Q1", "S", True)
    assert shown({"list": offers["list"], MODEL: []}, Trust()) == [("Lima", "LOC")]


def test_a_term_that_people_keep_rejecting_goes_and_the_rest_of_its_list_stays():
    places = [Span(*LIMA, "LOC"), Span(*OSLO, "LOC")]
    offers = {"list": [*places, Span(*APPLE, "LOC")]}
    trust = taught(3, offers, places)
    assert shown(offers, trust) == [("Lima", "LOC"), ("Oslo", "LOC")]
    assert shown({"list": [Span(0, 5, "LOC")]}, trust, "Quito") == [("Quito", "LOC")]
    assert shown(offers, Trust.from_json(json.loads(json.dumps(trust.as_json())))) == shown(offers, trust)


def test_one_common_bad_term_does_not_silence_its_list():
    trust = taught(50, {"list": [Span(*APPLE, "LOC")]}, [])
    assert shown({"list": [Span(*APPLE, "LOC"), Span(*OSLO, "LOC")]}, trust) == [("Oslo", "LOC")]


def test_a_term_that_is_always_right_outlives_a_bad_list():
    trust = taught(6, {"list": [Span(*LIMA, "LOC")]}, [Span(*LIMA, "LOC")])
    for number in range(200):
        trust.learn(f"w{number:03}", 0, {"list": [Span(0, 4, "LOC")]}, [])
    assert shown({"list": [Span(*LIMA, "LOC"), Span(*OSLO, "LOC")]}, trust) == [("Lima", "LOC")]


def test_each_label_follows_whoever_has_been_right_about_it():
    gold = [Span(*LIMA, "LOC"), Span(*APPLE, "ORG")]
    trust = Trust()
    for letter in "abcdefgh":
        text = TEXT.replace("i", letter).replace("l", letter)
        trust.learn(text, 0, {"a": [gold[0], Span(*OSLO, "ORG")], "b": [Span(*OSLO, "LOC"), gold[1]]}, gold)
    assert shown({"a": [Span(0, 5, "LOC")], "b": [Span(0, 5, "LOC")]}, trust, "Quito") == [("Quito", "LOC")]
    assert shown({"a": [Span(0, 5, "ORG")], "b": [Span(0, 9, "ORG")]}, trust, "Tide Bank") == [("Tide Bank", "ORG")]
    assert shown({"a": [], "b": [Span(0, 5, "LOC")]}, trust, "Quito") == []


def test_the_silence_of_a_model_counts_for_more_as_it_learns_that_label():
    trust = taught(500, {}, [Span(*LIMA, "LOC")])
    assert shown({"list": [Span(*APPLE, "ORG"), Span(*OSLO, "LOC")], MODEL: []}, trust) == [("Apple", "ORG")]


def test_a_label_that_nobody_looked_for_is_held_against_nobody():
    trust, offers = Trust(), {"list": [Span(*APPLE, "ORG")]}
    for _ in range(10):
        trust.learn(TEXT, 0, offers, [], unknown_labels={"ORG"})
    assert shown(offers, trust) == [("Apple", "ORG")]


def is_nested_by_its_source(span, offers):
    around = (other for source in span.suggesters for other in offers[source] if other.range != span.range)
    return any(contains(other.range, span.range) for other in around)


@pytest.mark.parametrize("seed", range(5))
def test_what_is_shown_was_offered_and_overlaps_only_where_a_source_nests_it_in_any_order(seed):
    chance, trust, text = random.Random(seed), Trust(), "abcdefghij" * 4

    def spans():
        return [
            Span(start, start + chance.randint(1, 5), chance.choice("XY")) for start in chance.sample(range(9, 39), 4)
        ]

    for _ in range(60):
        offers = {source: spans() for source in ("a", "b", MODEL)}
        combined = combine(text, 5, offers, trust)
        assert combined == combine(text, 5, dict(reversed(offers.items())), trust)
        for one, other in combinations(combined, 2):
            if overlaps(one.range, other.range):
                assert contains(one.range, other.range) or contains(other.range, one.range)
                assert is_nested_by_its_source(one, offers) or is_nested_by_its_source(other, offers)
        assert all(
            span in offers[source] and 0 < span.confidence < 1 for span in combined for source in span.suggesters
        )
        trust.learn(text, 5, offers, offers["a"][:3])


def test_only_a_contradiction_or_the_silence_of_one_who_knows_the_label_is_a_dispute():
    place, company = Span(*LIMA, "LOC"), Span(*APPLE, "ORG")
    assert dispute_of(TEXT, 0, {"a": [place], "b": [company]}, Trust()) == (0, "")
    assert dispute_of(TEXT, 0, {"a": [place], MODEL: [place]}, Trust()) == (0, "")
    dispute = dispute_of(TEXT, 0, {"a": [company], "b": [Span(*APPLE, "LOC")]}, Trust())
    raised = with_dispute(Choice(0.2, Reason("sure")), TEXT.split(), dispute)
    assert (0.2 < raised.score < 1, str(raised.reason)) == (True, "The suggesters disagree about “Apple”")
    knowing = taught(1, {"b": [Span(*OSLO, "LOC")]}, [Span(*OSLO, "LOC")])
    assert dispute_of(TEXT, 0, {"a": [place], "b": []}, knowing).name == "Lima"
