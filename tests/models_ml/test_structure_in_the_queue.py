"""Doubt about relations and attributes raises a passage, and says why."""

from models_ml.active.reasons import Reason
from models_ml.active.strategies import Choice, with_structure
from models_ml.predictions import Prediction
from models_ml.records import Relation, Span

WORDS, SURE = ["Ana", "paid", "Ben"], Choice(0.05, Reason("sure"))


def found(doubt, relation=0.99, attribute=0.99):
    span = Span(0, 3, "PER", attribute_confidences=(("mood", attribute),))
    relations = [Relation((0, 3), (9, 12), "paid", confidence=relation)]
    return Prediction([span], 0, [0] * 3, 0, [1], relations=relations, structure_doubt=doubt)


def test_more_doubt_ranks_higher_and_none_changes_nothing():
    none, some, much = (with_structure(SURE, WORDS, found(doubt)) for doubt in (0, 0.1, 2))
    assert none == SURE
    assert (SURE.score < some.score < much.score < 1, some.reason) == (True, SURE.reason)


def test_the_reason_names_what_it_is_least_sure_of():
    def reason(choice=SURE, **confidences):
        return str(with_structure(choice, WORDS, found(0.5, **confidences)).reason)

    assert reason(relation=0.55, attribute=0.7) == "The model is unsure about a relation of the type paid"
    assert reason(relation=0.7, attribute=0.55) == "The model is unsure about the attribute mood"
    assert reason().startswith("The model may have missed")
    assert reason(Choice(0.9, Reason("unsure", {"word": "Ben"})), relation=0.55).endswith("“Ben”")
