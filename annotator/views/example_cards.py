"""Examples, and how a model did on them, as pages draw them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from django.core.paginator import Page, Paginator

from annotator.models import ModelVersion, Project
from annotator.queries.example_results import example_results
from annotator.queries.examples import Known, example_json, in_force, visible_examples
from annotator.shapes.guidelines import ExampleResults, GuidelineExample
from annotator.shapes.records import RecordJson, RelationJson, SpanJson
from annotator.store.vocabulary import vocabulary_of
from annotator.views.painting import Link, Painting, painting_of

VERSIONS_SHOWN = 5


class Card(NamedTuple):
    example: GuidelineExample
    painting: Painting


class Painter:
    def __init__(self, project: Project) -> None:
        self._vocabulary = vocabulary_of(project)
        self._colours: Mapping[str, str] = dict(project.labels.values_list("name", "colour"))

    def cards(self, examples: Iterable[Known]) -> list[Card]:
        return [self.card(example_json(known, self._vocabulary)) for known in examples]

    def card(self, example: GuidelineExample) -> Card:
        return Card(example, self.painting(example, example["spans"], example["relations"]))

    def painting(
        self, example: GuidelineExample, spans: Sequence[SpanJson], relations: Sequence[RelationJson]
    ) -> Painting:
        """Of any work on the example's text."""
        start = example["start"]

        def moved(end: Sequence[int] | str) -> list[int]:
            return [int(offset) - start for offset in end]

        nesting, crossing = _untangled(
            span | {"start": span["start"] - start, "end": span["end"] - start} for span in spans
        )
        record = RecordJson(
            text=example["text"],
            meta={},
            spans=nesting,
            relations=[one | {"head": moved(one["head"]), "tail": moved(one["tail"])} for one in relations],
        )
        painting = painting_of(record, self._colours)
        marks = painting_of(RecordJson(text=example["text"], meta={}, spans=crossing), {}).marks if crossing else []
        lines = [Link(mark.words, " · ".join([mark.label, *mark.attributes]), "", None, False) for mark in marks]
        return painting._replace(links=lines + painting.links)


def _untangled(spans: Iterable[SpanJson]) -> tuple[list[SpanJson], list[SpanJson]]:
    """Those that can be drawn in the text, and those that cross one of them, which get a line of their own."""
    nesting: list[SpanJson] = []
    crossing: list[SpanJson] = []
    for span in sorted(spans, key=lambda span: (span["start"], -span["end"])):
        crosses = any(span["start"] < other["end"] < span["end"] for other in nesting)
        (crossing if crosses else nesting).append(span)
    return nesting, crossing


class Tested(NamedTuple):
    page: "Page[ModelVersion]"
    rows: list[tuple[ModelVersion, ExampleResults]]


def tested_versions(project: Project, page: str | None, examples: Sequence[Known] | None = None) -> Tested | None:
    """Newest first. None if there is no example or no version."""
    examples = in_force(visible_examples(project) if examples is None else examples)
    versions = project.model_versions.only("project", "number", "pruned", "example_answers")
    if not examples or not (shown := Paginator(versions, VERSIONS_SHOWN).get_page(page)):
        return None
    return Tested(shown, [(version, example_results(project, version, examples)) for version in shown])
