"""What an import would make of some files. Nothing is stored."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, zip_longest

from annotator.models import Project
from annotator.queries.access import visible_documents
from annotator.queries.known import count_with_new_spans
from annotator.services.documents import id_taken
from annotator.services.findings import Findings, as_chosen, check_settings, opened, reading_options, spans_in, storable
from annotator.services.uploads import Files
from annotator.shapes.corpus import Preview, PreviewQuestion
from annotator.shapes.records import RecordJson, record_json
from annotator.shapes.reports import QuestionJson
from annotator.shapes.requests import ImportSettings
from models_ml.errors import BynameError, Problem
from models_ml.formats.catalogue import NEEDS_WORKER
from models_ml.formats.files import Reading
from models_ml.formats.source import Options, Source, UnreadableFile
from models_ml.formats.tables import family as tables
from models_ml.formats.tables.table import columns_of
from models_ml.formats.tagged import family as columns
from models_ml.records import Layer, Record, Span

# The budget. The files share the records evenly, and what a short one leaves goes to those after it.
MOST_RECORDS, MOST_CHARACTERS, MOST_SECONDS = 10_000, 20_000_000, 10
SHOWN, SHOWN_CHARACTERS = 5, 500
MOST_LABELS, MOST_PROBLEMS = 200, 20
_COMPARED, _DIFFERING = 1000, 2  # records that are read with each answer to a question, and shown
_LEAD = 100  # characters before the first span on which the answers differ
_LOOKED_UP = 500  # ids in one query


def preview_import(*, project: Project, files: Files, settings: ImportSettings) -> Preview:
    check_settings(settings)
    options = reading_options(settings)
    survey = _Survey(project, settings, Findings(options))
    with opened(_sources(files, settings, options), settings) as found:
        for index, reading in enumerate(found):
            survey.read(reading, len(found) - index)
        table = next((one.source for one in found if one.format in tables.READERS), None)
        tokens = next((one.source for one in found if one.format in columns.READERS), None)
        table_columns, token_columns = [], []
        with suppress(UnreadableFile):  # the file's own problem has said why
            table_columns = columns_of(table) if table else []
        with suppress(UnreadableFile):
            token_columns = columns.columns_of(tokens) if tokens else []
    findings = survey.findings
    # The first of each file come first, so that a few lines show something of each.
    shown = (record for group in zip_longest(*survey.first_records) for record in group if record)
    preview = Preview(
        formats=sorted({reading.format for reading in found if reading.format}),
        files=len(found),
        records=[_excerpt(record) for record in islice(shown, SHOWN)],
        labels=dict(survey.labels.most_common(MOST_LABELS)),
        relations=dict(survey.relations.most_common(MOST_LABELS)),
        attributes=dict(survey.attributes.most_common(MOST_LABELS)),
        without_relations=survey.without_relations,
        columns=table_columns,
        notes=dict(+options.notes),
        problems=findings.listed_problems()[:MOST_PROBLEMS],
        token_columns=token_columns,
        used=findings.used(),
        questions=[_with_readings(question, files, settings) for question in findings.questions()],
        files_read=survey.files_read,
        records_read=survey.records_read,
        whole=survey.is_whole,
        rejected=findings.counts["rejected"],
        already_there=findings.counts["already_there"],
        with_new_spans=findings.counts["with_new_spans"],
        ids_taken=findings.counts["ids_taken"],
    )
    return storable(preview)


def _sources(files: Files, settings: ImportSettings, options: Options) -> list[Source]:
    return [Source(file.name or "", file, settings.encoding, options) for file in files]


class _Survey:
    """Reads as much of each file as the budget allows."""

    def __init__(self, project: Project, settings: ImportSettings, findings: Findings) -> None:
        self.project, self.settings, self.findings = project, settings, findings
        self.labels: Counter[str] = Counter()
        self.relations: Counter[str] = Counter()  # by type
        self.attributes: Counter[str] = Counter()  # by name
        self.without_relations = 0
        self.first_records: list[list[Record]] = []  # by file
        self.files_read = self.records_read = 0
        self.is_whole = True
        self._characters = 0
        self._deadline = time.monotonic() + MOST_SECONDS
        self._earlier: dict[str, Record] = {}  # by id

    def read(self, reading: Reading, files_left: int) -> None:
        is_spent = self.records_read >= MOST_RECORDS or self._characters >= MOST_CHARACTERS
        if is_spent or time.monotonic() > self._deadline or reading.format in NEEDS_WORKER:
            self.is_whole = False
            return
        self.files_read += 1
        records = list(self._share_of(reading, files_left))
        self.labels.update(span.label for record in records for span in _shown_spans(record) if span.label)
        if records and len(self.first_records) < SHOWN:
            self.first_records.append(records[:SHOWN])
        chosen = [as_chosen(record, reading.source, self.settings, self.findings.counts) for record in records]
        for record in chosen:
            self._count_structure(record)
        named = [
            replace(record, id=storable(record.id))
            for record in chosen
            if record.id is not None and record.text.strip()
        ]
        for first in range(0, len(named), _LOOKED_UP):
            self._compare(named[first : first + _LOOKED_UP], reading.source)

    def _count_structure(self, record: Record) -> None:
        """What several annotators have comes once."""
        works: list[Record | Layer] = [record, *record.annotations]
        relations = {relation for work in works for relation in work.relations or ()}
        self.relations.update(sorted(relation.label for relation in relations))
        described = {(span.range, span.label, name) for span in spans_in(record) for name, _ in span.attributes}
        self.attributes.update(sorted(name for *_, name in described))
        self.without_relations += any(work.spans for work in works) and all(work.relations is None for work in works)

    def _share_of(self, reading: Reading, files_left: int) -> Iterator[Record]:
        """At least one record, and otherwise its share of all that is left of the budget."""
        now = time.monotonic()
        last_record = self.records_read + (MOST_RECORDS - self.records_read) // files_left
        last_character = self._characters + (MOST_CHARACTERS - self._characters) // files_left
        last_moment = now + (self._deadline - now) / files_left
        try:
            for count, item in enumerate(reading.parse()):
                is_spent = self.records_read >= last_record or self._characters >= last_character
                if count and (is_spent or time.monotonic() > last_moment):
                    self.is_whole = False
                    return
                self.records_read += isinstance(item, Record) or not item.kept
                if isinstance(item, Problem):
                    self.findings.add(item)
                else:
                    self._characters += len(item.text)
                    yield item
        except UnreadableFile as error:
            self.findings.add(error.problem)

    def _compare(self, records: Sequence[Record], source: Source) -> None:
        """With the project's documents, and with the records before them."""
        documents = visible_documents(self.project).filter(key__in=[str(record.id) for record in records])
        texts, known, counts = dict(documents.values_list("key", "text")), [], self.findings.counts
        for record in records:
            key = str(record.id)
            earlier = self._earlier.setdefault(key, record)
            if texts.get(key, earlier.text) != record.text:
                counts["ids_taken"] += 1
                self.findings.add(source.problem(record.line, id_taken(key)))
            elif key in texts:
                known.append(record)
            elif earlier is not record:
                counts["already_there"] += 1
                counts["with_new_spans"] += bool(spans_in(record)) and record != earlier
        counts["already_there"] += len(known)
        counts["with_new_spans"] += count_with_new_spans(self.project, known)


def _shown_spans(record: Record) -> list[Span]:
    """One that several annotators have comes once."""
    return list(dict.fromkeys(spans_in(record)))


def _excerpt(record: Record, start: int = 0) -> RecordJson:
    end = start + SHOWN_CHARACTERS
    inside = (span for span in _shown_spans(record) if start <= span.start and span.end <= end)
    spans = [replace(span, start=span.start - start, end=span.end - start) for span in inside]
    return record_json(Record(record.text[start:end], record.id, spans))


def _with_readings(question: QuestionJson, files: Files, settings: ImportSettings) -> PreviewQuestion:
    answers = list(question["answers"])
    ways = (replace(settings, answers={**settings.answers, question["option"]: value}) for value in answers)
    records = [_read_with(way, question["file"], files) for way in ways]
    rows = [row for row in zip_longest(*records) if len({_gist(record) for record in row}) > 1]
    readings: dict[str, list[RecordJson]] = {value: [] for value in answers}
    for row in (rows or list(zip_longest(*records)))[:_DIFFERING]:
        spans = [set(_shown_spans(record)) for record in row if record]
        differing = set.union(*spans) - set.intersection(*spans)
        start = min((span.start for span in differing), default=0)
        for value, record in zip(answers, row, strict=True):
            if record:
                is_far = SHOWN_CHARACTERS - _LEAD < start < len(record.text)
                readings[value].append(_excerpt(record, start - _LEAD if is_far else 0))
    return PreviewQuestion(**question, readings=readings)


def _gist(record: Record | None) -> object:
    return record and (record.text, tuple(_shown_spans(record)))


def _read_with(settings: ImportSettings, name: str, files: Files) -> list[Record]:
    """The first records of one file. It may be in a zip, or be read with another of the same stem."""
    stem = name.rpartition(".")[0] or name
    own = [file for file in files if name.startswith(file.name or "") or (file.name or "").startswith(stem)]
    records, characters = [], 0
    with suppress(BynameError), opened(_sources(own, settings, reading_options(settings)), settings) as found:
        for reading in [one for one in found if one.source.name == name][:1] or found[:1]:
            for item in islice(reading.parse(), _COMPARED):
                if isinstance(item, Record):
                    records.append(item)
                    if (characters := characters + len(item.text)) > MOST_CHARACTERS // 10:
                        break
    return records
