"""Held-out scores as pages show them. A share of a few spans is no score, so it is given as a count."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _

from annotator.shapes.reports import Measures, Scores
from models_ml.active.advice import FEWEST_SPANS
from models_ml.scores import NOTHING

FEWEST_IN_ROW = 10  # spans of one label, or of new names, in a score that has enough of them in all


@dataclass(frozen=True)
class Score:
    measures: Measures
    enough: bool  # spans to give percentages of
    wrong: int | None = None  # guesses that were no gold span, where the confusion table tells

    @property
    def found(self) -> int:
        return round(self.measures["recall"] * self.measures["support"] / 100)


def overall(scores: Scores | None) -> Score | None:
    if not scores or not scores["support"]:
        return None
    return Score(scores, scores["support"] >= FEWEST_SPANS, sum(_wrong(scores, label) for label in scores["labels"]))


def on_new_names(scores: Scores | None) -> Score | None:
    if not scores or "unseen" not in scores or not scores["unseen"]["support"]:
        return None
    return Score(scores["unseen"], _is_enough(scores, scores["unseen"]))


def _of_label(scores: Scores | None, label: str) -> Score | None:
    if not scores or label not in scores["labels"]:
        return None
    return Score(scores["labels"][label], _is_enough(scores, scores["labels"][label]), _wrong(scores, label))


def _is_enough(scores: Scores, row: Measures) -> bool:
    return scores["support"] >= FEWEST_SPANS and row["support"] >= FEWEST_IN_ROW


def _wrong(scores: Scores, label: str) -> int:
    return sum(guesses.get(label, 0) for gold, guesses in scores["confusion"].items() if gold != label)


def _of_structure(scores: Scores | None) -> dict[str, Score]:
    """By the name of its row."""
    if not scores:
        return {}
    rows: dict[str, Measures] = {_("Inner spans"): scores["inner"]} if "inner" in scores else {}
    for heading, relations in (
        (_("Relation: {name}"), scores.get("relations")),
        (_("Document relation: {name}"), scores.get("document_relations")),
    ):
        rows |= {
            heading.format(name=name): measures for name, measures in (relations["types"] if relations else {}).items()
        }
    rows |= {
        _("Attribute: {name}").format(name=name): measures for name, measures in scores.get("attributes", {}).items()
    }
    return {name: Score(measures, _is_enough(scores, measures)) for name, measures in rows.items()}


def has_given_spans(*versions: Scores | None) -> bool:
    """Whether the table has scores that were measured on the accepted spans, which a page must say."""
    return any(
        key in scores for scores in versions if scores for key in ("relations", "document_relations", "attributes")
    )


def score_table(*versions: Scores | None) -> list[tuple[str, list[Score | None]]]:
    """A row for all labels, for new names, and for each label, relation type and attribute. No row is empty."""
    scored = [scores if scores and scores["support"] else None for scores in versions]
    labels = sorted({label for scores in scored if scores for label in scores["labels"]})
    structures = list(map(_of_structure, scored))
    rows = [
        (_("All labels"), list(map(overall, scored))),
        (_("Names not seen in training"), list(map(on_new_names, scored))),
        *((label, [_of_label(scores, label) for scores in scored]) for label in labels),
        *((name, [own.get(name) for own in structures]) for name in dict.fromkeys(chain(*structures))),
    ]
    return [(name, row) for name, row in rows if any(row)]


def confusion_of(scores: Scores | None) -> dict[str, Any] | None:
    if not scores or not scores["support"]:
        return None
    names = [*scores["labels"], NOTHING]
    return {
        "names": names,
        "rows": [(gold, [scores["confusion"].get(gold, {}).get(guess, 0) for guess in names]) for gold in names],
    }
