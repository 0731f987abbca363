"""The heads' arithmetic, and their scores against counts by hand."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

from models_ml.corpus import prepare
from models_ml.neural.heads.fitting import Exercises, fit_classifier
from models_ml.records import Relation, Span
from models_ml.scheme import Attribute, RelationType, Scheme
from models_ml.structure.classifier import Examples, evidence, hashed
from models_ml.structure.model import Structure
from models_ml.structure.scoring import StructureScorer
from tests.samples import marked

TEXT = "[Ana|PER] paid [Ben|PER] in [Lima|LOC]. Then [Eli|PER] left [Oslo|LOC]."


def scores_of(gold, spans, relations=(), scheme=None):
    scorer = StructureScorer(Structure(scheme or Scheme(), ["LOC"], 0, None, Counter()))
    scorer.add(prepare(gold), spans, relations)
    scorer.add_inner(prepare(gold), spans)
    return scorer.report()


def summary(scores):
    return scores["precision"], scores["recall"], scores["support"]


def test_chances_are_calibrated_where_answers_are_noisy_and_sampled():
    """Half of one kind and a tenth of the other are a yes, and only a quarter of the noes were kept."""
    answers = [1] * 200 + [0] * 50 + [1] * 40 + [0] * 90
    keys, strengths = hashed([{"often": 1.0}] * 250 + [{"seldom": 1.0}] * 130)
    yes = torch.tensor(answers, dtype=torch.int8)[:, None]
    exercises = Exercises(keys, strengths, torch.zeros(380, 2), yes, 4.0 - 3 * yes[:, 0], [1] * 380, list(range(380)))
    torch.manual_seed(0)
    classifier = fit_classifier(exercises, 380, 1.0, lambda *_: None)
    for feature, expected in (("often", 0.5), ("seldom", 0.1)):
        logits = classifier.logits(Examples([{feature: 1.0, "never seen": 1.0}], np.zeros((1, 2), np.float32)))
        assert classifier.chances(logits, np.ones((1, 1), bool))[0, 0] == pytest.approx(expected, abs=0.04)


def test_a_candidates_rival_is_the_best_other_one_that_was_asked():
    logits = np.log(np.array([[4, 1], [1, 99], [0.25, 0.25]], np.float32))  # chances of 0.8, 0.5; 0.5, 0.99; 0.2
    rivals = evidence(logits, np.array([[True, True], [True, False], [True, True]]))[:, 0, 2]
    assert np.exp(rivals) - 0.01 == pytest.approx([0.5, 0.8, 0.8])


@pytest.mark.parametrize(("directed", "expected"), [(True, (25, 33.33, 3)), (False, (50, 66.67, 3))])
def test_a_relation_needs_its_direction_and_both_its_spans(directed, expected):
    gold = marked(TEXT)
    ana, ben, lima, eli, oslo = (span.range for span in gold.spans)
    gold.relations = [Relation(ana, ben, "r"), Relation(ben, lima, "r"), Relation(eli, oslo, "r")]
    spans = [*gold.spans[:4], Span(*oslo, "PER")]
    predicted = [Relation(*ends, "r") for ends in ((ana, ben), (lima, ben), (eli, oslo), (ana, lima))]
    scheme = Scheme((RelationType("r", directed),))
    assert summary(scores_of(gold, spans, predicted, scheme)["relations"]) == expected


def test_a_relation_into_text_that_was_not_reviewed_for_it_is_not_counted():
    gold = marked(TEXT, unknown_relations={"r": [(22, 41)]})
    ana, ben, _, eli, _ = (span.range for span in gold.spans)
    gold.relations = [Relation(ana, ben, "r")]
    predicted = [*gold.relations, Relation(ben, eli, "r")]
    assert summary(scores_of(gold, gold.spans, predicted, Scheme((RelationType("r"),)))["relations"]) == (100, 100, 1)


def test_a_flag_is_scored_by_its_trues_and_a_missed_span_misses_its_flag():
    gold = marked(TEXT)
    flagged = [replace(span, attributes=(("gone", True),)) for span in gold.spans]
    predicted = [flagged[0], flagged[1], gold.spans[2], gold.spans[3]]
    gold.spans = [flagged[0], gold.spans[1], gold.spans[2], flagged[3], flagged[4]]
    scores = scores_of(gold, predicted, scheme=Scheme(attributes=(Attribute("gone"),)))["attributes"]["gone"]
    assert (*summary(scores), scores["accuracy"]) == (50, 33.33, 3, 40)


def test_an_inner_span_is_recalled_even_if_its_outer_one_is_missed():
    gold = marked("The [Bank of Lima|ORG] and the [Bank of Oslo|ORG] met.")
    first, second = gold.spans
    lima, oslo = (Span(span.end - 4, span.end, "LOC") for span in gold.spans)
    gold.spans = [first, lima, second, oslo]
    predicted = [first, lima, Span(first.start, first.start + 4, "LOC"), oslo]
    assert summary(scores_of(gold, predicted)["inner"]) == (50, 100, 2)
