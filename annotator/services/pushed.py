"""Predictions that another tool made for documents that the project already has."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.models.suggesters import Edition
from annotator.queries.locating import Locator, Place
from annotator.services.finders import Finder
from annotator.services.findings import opened, reading_options, storable
from annotator.services.imports import BATCH_CHARACTERS, BATCH_RECORDS
from annotator.services.jobs import Attempt
from annotator.services.labels import MAX_LABELS
from annotator.services.pushed_structure import PushedStructure
from annotator.services.suggesting import OUTSIDE
from annotator.services.uploads import uploaded
from annotator.shapes.jobs import Upload
from annotator.shapes.requests import ImportSettings
from annotator.shapes.typed import separate_words
from annotator.store.editions import Text
from annotator.store.vocabulary import vocabulary_now
from models_ml.errors import BynameError, Problem
from models_ml.formats.files import Reading
from models_ml.records import Range, Record, Relation, Span, contains, overlaps
from models_ml.relations import renamed
from models_ml.suggesters.label_maps import changes_in, fitted
from models_ml.suggesters.pushed import predictions_in, relations_in
from models_ml.suggesters.spacing import digest_of
from models_ml.text import trim

MAX_SPANS = 5_000_000  # in one upload: they are in memory until they are written
RESPACED = gettext_noop("records whose text differs only in white space, placed by their other characters")
REPEATED = gettext_noop("records with no id that repeat an earlier one's text, left out")
BLANK = gettext_noop("spans that have no label or hold only white space, left out")
UNKNOWN_LABEL = gettext_noop("spans with a label that the project lacks, left out")
PARTLY_READ = gettext_noop("passages of which the file has only a part, not read")
_AS_FOR_AN_IMPORT = ("format", "encoding", "offsets", "separator", "text_column", "id_column", "token_column")
_START = attrgetter("start")


def _head_start(relation: Relation) -> int:
    return relation.ranges[0][0]


def reading_settings(asked: Mapping[str, Any]) -> ImportSettings:
    return ImportSettings(
        **{option: asked[option] for option in _AS_FOR_AN_IMPORT if option in asked},
        tag_columns=[name.strip() for name in asked.get("tag_columns", "").split(",") if name.strip()],
        tag_names=separate_words(asked.get("tag_names", "")),
        empty_is_reviewed=True,  # a tool that says nothing of a text that it was given has found nothing there
    )


@dataclass(slots=True)
class _Predicted:
    """For one document."""

    read: list[Range] = field(default_factory=list)  # sorted, and apart
    spans: list[Span] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)

    def read_in(self, part: Range) -> list[Range]:
        first = bisect_right(self.read, part[0], key=lambda read: read[1])
        return self.read[first : bisect_left(self.read, (part[1], 0))]


class PushedFinder(Finder):
    def __init__(self, attempt: Attempt, edition: Edition) -> None:
        super().__init__(attempt, edition)
        self._locator = Locator(self.project)
        self._predicted: dict[int, _Predicted] = {}
        self._seen: set[bytes] = set()  # the texts of the records that were found by them
        self._names: dict[str, str] = {}  # for the file's labels
        self._keys_taken: dict[str, None] = {}
        self._span_count = 0
        self._structure = PushedStructure(vocabulary_now(self.project.pk).declared, self.notes)

    def prepare(self, files: Sequence[Upload]) -> Collection[str]:
        asked = self.edition.settings
        settings = reading_settings(asked)
        options = reading_options(settings)
        with uploaded(files, settings.encoding, options) as sources, opened(sources, settings) as found:
            for reading in found:
                for batch in self._batches(reading):
                    self._locator.fetch(batch)
                    for record in batch:
                        self._take(record, reading.source.name)
        self._names = fitted(self._names, vocabulary_now(self.project.pk).keys, asked.get("label_map", {}))
        used = {aspect: list(values) for aspect, values in options.used.items()}
        used |= {gettext_noop("predictions"): list(self._keys_taken), gettext_noop("labels"): changes_in(self._names)}
        used[gettext_noop("of several possible readings")] = [
            one.answers[one.taken] for one in options.questions.values() if one.taken
        ]
        self.report["used"] = storable({aspect: values for aspect, values in used.items() if values})
        self.notes.update(storable(dict(options.notes)))
        if not self._predicted:
            first = next((str(Problem(**problem)) for problem in self.report.get("problems", [])), "")
            raise BynameError(
                _("The file has no predictions for this project's documents. {cause}").format(cause=first).strip()
            )
        for predicted in self._predicted.values():
            predicted.spans.sort(key=_START)
            predicted.relations.sort(key=_head_start)
        return list(dict.fromkeys(filter(None, self._names.values())))

    def _batches(self, reading: Reading) -> Iterator[list[Record]]:
        batch: list[Record] = []
        size = 0
        for item in reading.items():
            if isinstance(item, Problem):
                self._report(item)
            elif item.text.strip():
                batch.append(item)
                size += len(item.text)
            if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
                self.attempt.report(
                    gettext_noop("Reading the file"), 100 * min(1, (item.line or 0) / max(1, reading.lines))
                )
                yield batch
                batch, size = [], 0
        yield batch

    def _report(self, problem: Problem) -> None:
        cause = _("{cause} (the rest was read)").format(cause=problem.cause) if problem.kept else problem.cause
        self.reject(Problem(storable(problem.file), problem.line, storable(cause)))

    def _take(self, record: Record, file: str) -> None:
        try:
            keys, read, spans = predictions_in(record, self.edition.settings.get("take", ""))
            places = self._places_of(record, read)
        except BynameError as error:
            self._report(Problem(file, record.line, str(error)))
            return
        self._keys_taken |= dict.fromkeys(keys)
        trimmed = [(trim(record.text, *span.range), span) for span in spans if span.label]
        usable = [(part, self._structure.keyed(span)) for part, span in trimmed if part[0] < part[1]]
        relations = self._structure.between(usable, relations_in(record, keys))
        self.notes[BLANK] += len(spans) - len(usable)
        self.notes[RESPACED] += any(place.source is not place.target and place.is_respaced for place in places)
        self._names |= {span.label: span.label for _, span in usable if span.label}
        for place in places:
            self._place(place, read, usable, relations)
        if self._span_count > MAX_SPANS or len(self._names) > MAX_LABELS:
            raise BynameError(
                _("One upload may hold at most {spans:,} predictions, of {labels:,} labels.").format(
                    spans=MAX_SPANS, labels=MAX_LABELS
                )
            )

    def _places_of(self, record: Record, read: Sequence[Range]) -> list[Place]:
        if record.id is not None and not self.edition.settings.get("by_text"):
            place = self._locator.by_id(record)
            if any(self._is_taken(place, part) for part in read):
                raise BynameError(_("an earlier record has the predictions for {id}").format(id=record.id))
            return [place]
        if (digest := digest_of(record.text)) in self._seen:
            self.notes[REPEATED] += 1
            return []
        places = self._locator.by_text(record)
        self._seen.add(digest)
        return places

    def _is_taken(self, place: Place, part: Range) -> bool:
        return place.document in self._predicted and bool(self._predicted[place.document].read_in(place.moved(part)))

    def _place(
        self, place: Place, read: Sequence[Range], spans: Sequence[tuple[Range, Span]], relations: Sequence[Relation]
    ) -> None:
        shared = ((max(start, place.part[0]), min(end, place.part[1])) for start, end in read)
        parts = [part for part in shared if place.source.text[slice(*part)].strip()]
        if not parts or any(self._is_taken(place, part) for part in parts):
            return
        predicted = self._predicted.setdefault(place.document, _Predicted())
        for part in parts:
            insort(predicted.read, place.moved(part))
        for part, span in spans:
            if contains(place.part, part):
                start, end = place.moved(part)
                predicted.spans.append(
                    Span(
                        start,
                        end,
                        span.label,
                        concept=span.concept,
                        confidence=span.confidence,
                        attributes=span.attributes,
                        attribute_confidences=span.attribute_confidences,
                    )
                )
                self._span_count += 1
            elif overlaps(place.part, part) and part[0] >= place.part[0]:
                self.notes[OUTSIDE] += 1
        for relation in relations:
            if all(contains(place.part, end) for end in relation.ranges):
                head, tail = map(place.moved, relation.ranges)
                predicted.relations.append(replace(relation, head=head, tail=tail))
                self._span_count += 1

    def documents(self) -> Sequence[int]:
        return list(self._predicted)

    def find(self, texts: Sequence[Text]) -> list[list[Span] | None]:
        return [self._spans_in(text) for text in texts]

    def relations_in(self, text: Text) -> list[Relation]:
        relations = self._predicted[text.document].relations
        first, last = (bisect_left(relations, border, key=_head_start) for border in text.range)
        return renamed(relations[first:last], self._names)

    def _spans_in(self, text: Text) -> list[Span] | None:
        predicted = self._predicted[text.document]
        if not (read := predicted.read_in(text.range)):
            return None
        gaps = zip([text.start, *(end for _, end in read)], [*(start for start, _ in read), text.range[1]], strict=True)
        if any(text.text[start - text.start : end - text.start].strip() for start, end in gaps if start < end):
            self.notes[PARTLY_READ] += 1
            return None
        first, last = (bisect_left(predicted.spans, border, key=_START) for border in text.range)
        named = [(span, self._names[span.label or ""]) for span in predicted.spans[first:last]]
        self.notes[UNKNOWN_LABEL] += sum(bool(name) and name not in self.edition.label_ids for _, name in named)
        return list(dict.fromkeys(span.labelled(name) for span, name in named if name in self.edition.label_ids))
