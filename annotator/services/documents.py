"""Records become rows, in bulk."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from annotator.models import (
    Annotator,
    ChangeSet,
    Document,
    FoundPair,
    LabelSet,
    Pair,
    Passage,
    Revision,
    Span,
    Suggestion,
)
from annotator.services import queue
from annotator.services.annotations import pair_row, span_row
from annotator.services.entries import entries_for, recount_change
from annotator.services.gold import Verdict, choose_gold
from annotator.services.projects import add_label
from models_ml import records
from models_ml.errors import Problem
from models_ml.pairs.extract import find_pairs
from models_ml.pairs.mentions import Definition, definitions_in, mentions_of
from models_ml.passages import by_passage, covered, passages_of, tokens_of
from models_ml.records import ACCEPTED, Layer, Record


@dataclass
class _Part:
    """A passage that is ready to be written, with each annotator's share of the record's work."""

    row: Passage
    found: list[records.Pair]
    layers: list[Layer]
    unknown_labels: frozenset[str]

    def pair_lists(self) -> list[list[records.Pair]]:
        return [self.found, *(layer.pairs or [] for layer in self.layers)]


Prepared = tuple[Document, list[_Part]]


def suggested_spans(spans: Iterable[records.Span], label_ids: dict[str, int]) -> list[dict[str, object]]:
    """The stored form of a suggestion's spans."""
    return [
        {"start": span.start, "end": span.end, "label": label_ids[span.label]}
        | {key: value for key in ("role", "concept", "confidence") if (value := getattr(span, key)) is not None}
        for span in spans
        if span.label in label_ids
    ]


class DocumentWriter:
    """`prepare` does the slow work outside any transaction, so that `write` holds the database briefly."""

    def __init__(self, change: ChangeSet, accept: bool, counts: Counter[str]) -> None:
        self.change, self.project, self.accept, self.counts = change, change.project, accept, counts
        self.position = self.project.documents.count()
        self.labels = dict(self.project.labels.values_list("name", "pk"))
        self.labels_added: list[str] = []
        self._annotators: dict[str, Annotator] = {}
        self._entries: dict[Definition, int] = {}
        self._label_sets: dict[frozenset[str], LabelSet] = {}

    def prepare(self, batch: Sequence[Record], file: str, report: Callable[[Problem], None]) -> list[Prepared]:
        texts = dict(self.project.documents.filter(key__in=[str(one.id) for one in batch]).values_list("key", "text"))
        prepared = []
        for record in batch:
            key = str(record.id)
            if not record.text.strip():
                self.counts["empty"] += 1
            elif key not in texts:
                texts[key] = record.text
                prepared.append((self._document(record, file), list(self._parts(record))))
            elif texts[key] == record.text:
                self.counts["already_there"] += 1
            else:
                report(Problem(file, record.line, f"the id {key} already belongs to another text"))
        return prepared

    def _document(self, record: Record, file: str) -> Document:
        # Evenly spaced rather than random: a small project gets its exact share, and its first document trains.
        self.position += 1
        share = self.project.holdout
        return Document(
            project_id=self.project.pk,
            change_set_id=self.change.pk,
            key=str(record.id),
            key_is_number=isinstance(record.id, int),
            file_name=file,
            text=record.text,
            meta=record.meta,
            held_out=int(self.position * share + 1e-9) > int((self.position - 1) * share + 1e-9),
            tokens=record.tokens,
            columns=record.columns,
        )

    def _parts(self, record: Record) -> Iterator[_Part]:
        pairs = find_pairs(record.text)
        halves = [half for pair in pairs for half in (pair.full, pair.abbreviation)]
        ranges = passages_of(record, self.project.language_code, keep_whole=halves)
        found = by_passage(ranges, pairs, lambda pair: pair.abbreviation[0])
        mentioned = covered(ranges, [mention.range for mention in mentions_of(record.text, pairs)])
        unknown = {label: covered(ranges, parts) for label, parts in record.unknown_labels.items()}
        own = [] if record.spans is None else [Layer("", ACCEPTED, record.spans, record.pairs, record.reviewed)]
        shares = [_shares(layer, ranges) for layer in (*own, *record.annotations)]
        for index, (start, end) in enumerate(ranges):
            row = Passage(project_id=self.project.pk, start=start, end=end, text=record.text[start:end])
            row.tokens = tokens_of(record, (start, end)) if record.tokens else None
            row.priority = (
                queue.DEFINES_A_PAIR if found[index] else queue.MENTIONS_A_PAIR if mentioned[index] else queue.PLAIN
            )
            layers = [layer for share in shares if (layer := share[index])]
            row.accepted = self.accept and any(layer.status == ACCEPTED for layer in layers)
            yield _Part(row, found[index], layers, frozenset(name for name, flags in unknown.items() if flags[index]))

    def write(self, prepared: Sequence[Prepared]) -> None:
        Document.objects.bulk_create(document for document, _ in prepared)
        parts = [(document, part) for document, own in prepared for part in own]
        for document, part in parts:
            part.row.document_id = document.pk
            for label in (
                *(span.label for layer in part.layers for span in layer.spans),
                *part.unknown_labels,
            ):
                self._need_label(label)
        Passage.objects.bulk_create(part.row for _, part in parts)
        pairs = ((one, pair) for one, part in parts for own in part.pair_lists() for pair in own)
        self._entries = entries_for(self.project, [definitions_in(one.text, [pair])[0] for one, pair in pairs])
        found = FoundPair.objects.bulk_create(
            FoundPair(
                document_id=document.pk,
                passage_id=part.row.pk,
                entry_id=self._entries[one],
                rule=pair.rule or "",
                confidence=pair.confidence,
                **FoundPair.values_of(one),
            )
            for document, part in parts
            for pair, one in zip(part.found, definitions_in(document.text, part.found), strict=True)
        )
        spans = self._write_revisions(parts) if self.accept else self._write_suggestions([part for _, part in parts])
        self.counts.update(documents=len(prepared), passages=len(parts), pairs_found=len(found), spans=spans)

    def _need_label(self, name: str | None) -> None:
        if name is not None and name not in self.labels:
            label = self.project.labels.filter(name=name).first() or add_label(project=self.project, name=name)
            self.labels[name] = label.pk
            self.labels_added.append(name)

    def _write_revisions(self, parts: Sequence[tuple[Document, _Part]]) -> int:
        written = []
        for document, part in parts:
            gold = choose_gold([Verdict(bool(layer.annotator), layer.status, layer.spans) for layer in part.layers])
            for index, layer in enumerate(part.layers):
                revision = Revision(
                    passage_id=part.row.pk,
                    annotator_id=self._annotator(layer.annotator).pk,
                    number=1,
                    status=layer.status,
                    author_id=self.change.author_id,
                    change_set_id=self.change.pk,
                    reviewed_for_id=self._label_set(part.unknown_labels).pk,
                    pairs_reviewed=layer.pairs is not None,
                    gold=index == gold,
                )
                written.append((document, layer, revision))
        Revision.objects.bulk_create(revision for _, _, revision in written)
        Pair.objects.bulk_create(
            pair_row(revision, document.pk, one, self._entries, layer.spans, self.labels)
            for document, layer, revision in written
            for one in definitions_in(document.text, layer.pairs or [])
        )
        spans = (
            span_row(revision, span, self.labels[span.label or ""], "import")
            for _, layer, revision in written
            for span in layer.spans
        )
        return len(Span.objects.bulk_create(spans))

    def _write_suggestions(self, parts: Sequence[_Part]) -> int:
        rows = Suggestion.objects.bulk_create(
            Suggestion(
                passage_id=part.row.pk,
                source=Suggestion.Source.IMPORT,
                spans=suggested_spans(dict.fromkeys(s for layer in part.layers for s in layer.spans), self.labels),
                pairs=list({(p.full, p.abbreviation): None for layer in part.layers for p in layer.pairs or []}),
            )
            for part in parts
            if part.layers
        )
        return sum(len(row.spans) for row in rows)

    def _annotator(self, name: str) -> Annotator:
        if name not in self._annotators:
            self._annotators[name] = self.project.annotators.get_or_create(name=name)[0]
        return self._annotators[name]

    def _label_set(self, unknown: frozenset[str]) -> LabelSet:
        if unknown not in self._label_sets:
            self._label_sets[unknown] = self.project.label_sets.create()
        return self._label_sets[unknown]

    def complete(self) -> list[str]:
        """Make it all visible, and name the labels that it added."""
        for unknown, label_set in self._label_sets.items():  # only now are the file's labels all known
            label_set.label_ids = sorted(pk for name, pk in self.labels.items() if name not in unknown)
            label_set.save()
        self.change.complete = True
        self.change.save()
        recount_change(self.change)
        return self.labels_added


def _shares(layer: Layer, ranges: Sequence[records.Range]) -> list[Layer | None]:
    """For each passage, the layer's work on it, or None if it did not review it."""
    reviewed = [True] * len(ranges) if layer.reviewed is None else covered(ranges, layer.reviewed)
    spans = by_passage(ranges, (span for span in layer.spans if span.label), lambda span: span.start)
    pairs = by_passage(ranges, layer.pairs or [], lambda pair: pair.abbreviation[0])
    return [
        replace(layer, spans=own_spans, pairs=None if layer.pairs is None else own_pairs) if seen else None
        for seen, own_spans, own_pairs in zip(reviewed, spans, pairs, strict=True)
    ]
