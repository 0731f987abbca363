"""What an import and its preview share: reading files as the settings say, and the account of that."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, TypeVar, cast

from annotator.shapes.reports import ImportReport, ProblemJson, QuestionJson
from annotator.shapes.requests import ImportSettings
from models_ml.errors import Problem
from models_ml.formats import rejected
from models_ml.formats.answers import answered
from models_ml.formats.files import Reading, readings, relabelled
from models_ml.formats.offsets import Counting
from models_ml.formats.source import Options, Source, check_encoding
from models_ml.records import ACCEPTED, MAX_NAME, Layer, Record, Span
from models_ml.text import UNSTORABLE

MAX_PROBLEMS = 1000  # listed in a report; the job's file has every rejected record
Json = TypeVar("Json")


def check_settings(settings: ImportSettings) -> None:
    if settings.encoding:
        check_encoding(settings.encoding)
    Counting.named(settings.offsets)


def reading_options(settings: ImportSettings) -> Options:
    return Options(
        text_column=settings.text_column,
        id_column=settings.id_column,
        meta_columns=settings.meta_columns,
        tag_names=settings.tag_names,
        empty_is_reviewed=settings.empty_is_reviewed,
        relations_are_reviewed=settings.relations_are_reviewed,
        offsets=settings.offsets,
        separator=settings.separator,
        token_column=settings.token_column,
        tag_columns=settings.tag_columns,
    )


@contextmanager
def opened(sources: Sequence[Source], settings: ImportSettings) -> Iterator[list[Reading]]:
    with readings(sources, settings.format) as found:
        own = map(rejected.recognised, found) if settings.format in ("", "jsonl") else found
        yield [answered(reading, settings.answers, settings.format) for reading in own]


def spans_in(record: Record) -> list[Span]:
    """Everyone's, and the suggestions."""
    layers = (
        record.spans or [],
        record.accepted,
        record.suggestions or [],
        *(layer.spans for layer in record.annotations),
    )
    return [span for spans in layers for span in spans]


def as_chosen(record: Record, source: Source, settings: ImportSettings, counts: Counter[str]) -> Record:
    """With the id, the labels and the annotator that the settings give it."""
    if settings.prefix_ids and record.id is not None:
        record = replace(record, id=f"{UNSTORABLE.sub('', source.name)}:{record.id}"[-MAX_NAME:])
    if names := settings.label_map:
        counts["spans_left_out"] += sum(not names.get(span.label or "", True) for span in spans_in(record))
        record = relabelled(record, names)
    if settings.annotator and record.spans is not None and not record.annotations:
        work = Layer(settings.annotator, ACCEPTED, record.spans, record.pairs, record.reviewed, record.relations)
        record = replace(record, spans=None, pairs=None, reviewed=None, relations=None, annotations=[work])
    return record


def storable(value: Json) -> Json:
    """File names, headers and causes may have characters that no database or page takes."""
    if isinstance(value, dict):
        return cast(Json, {storable(key): storable(item) for key, item in value.items()})
    if isinstance(value, list):
        return cast(Json, list(map(storable, value)))
    return cast(Json, UNSTORABLE.sub("\ufffd", value)) if isinstance(value, str) else value


class Findings:
    """The counts and problems of an import so far. Its readers keep their own account in `options`."""

    def __init__(self, options: Options | None = None, rejections: IO[bytes] | None = None) -> None:
        self.options = options or Options()
        self.counts: Counter[str] = Counter()
        self.problems: list[Problem] = []
        self._rejections = rejections

    def add(self, problem: Problem, record: Record | None = None) -> None:
        """`record` is one that was read, and then refused."""
        self.counts["rejected"] += not problem.kept
        if self._rejections and not problem.kept:
            self._rejections.write(rejected.line_for(problem, record))
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append(Problem(problem.file, problem.line, storable(problem.cause), problem.kept))

    def listed_problems(self) -> list[ProblemJson]:
        in_order = sorted(self.problems, key=lambda problem: (problem.file, problem.line or 0))
        return [ProblemJson(file=one.file, line=one.line, cause=one.cause, kept=one.kept) for one in in_order]

    def used(self) -> dict[str, list[str]]:
        return {aspect: list(values) for aspect, values in self.options.used.items()}

    def questions(self) -> list[QuestionJson]:
        return [
            QuestionJson(file=one.file, text=one.text, option=one.option, answers=one.answers, taken=one.taken)
            for one in self.options.questions.values()
        ]

    def report(self) -> ImportReport:
        counts = self.counts
        report = ImportReport(
            documents=counts["documents"],
            passages=counts["passages"],
            spans=counts["spans"],
            pairs_found=counts["pairs_found"],
            already_there=counts["already_there"],
            empty=counts["empty"],
            rejected=counts["rejected"],
            problems=self.listed_problems(),
            notes=dict(+self.options.notes),
            used=self.used(),
            questions=self.questions(),
            spans_left_out=counts["spans_left_out"],
            ids_taken=counts["ids_taken"],
            with_new_spans=counts["with_new_spans"],
        )
        return storable(report)
