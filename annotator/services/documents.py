"""Records become rows, in bulk."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from annotator import sql
from annotator.models import ChangeSet, Document, FoundPair, LabelSet, Passage, Suggestion
from annotator.queries.search import folded
from annotator.services.entries import entries_for, recount_change
from annotator.services.gold import HALF_DONE, Verdict, standing_of
from annotator.services.projects import add_label, label_ids
from annotator.services.revisions import New, insert_revisions
from models_ml import records
from models_ml.active.rounds import cold_priority, lot_of, spread
from models_ml.errors import Problem
from models_ml.pairs.extract import find_pairs
from models_ml.pairs.mentions import definitions_in, mentions_of
from models_ml.passages import by_passage, covered, passages_of, tokens_of
from models_ml.records import ACCEPTED, DRAFT, Layer, Record

# A longer document is held out in blocks, or a project of a few books would have no held-out text, or too much.
LONG_DOCUMENT, BLOCK = 60, 10  # passages
_END = itemgetter(1)


@dataclass(slots=True)
class _Part:
    """A passage that is ready to be written, with each annotator's share of the record's work."""

    row: dict[str, Any]
    found: list[records.Pair]
    layers: list[Layer]  # to be accepted
    guesses: list[Layer]  # to be suggested
    unknown_labels: frozenset[str]
    gold: int | None = None
    final: bool = False  # the record's own spans, which come first, settle what its annotators disagree on


Prepared = tuple[Record, list[_Part]]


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
        earlier = self.project.change_sets.filter(complete=True).values_list("document_count", "passage_count")
        self._units, self._position = (sum(row[column] for row in earlier) for column in (0, 1))
        self.labels = label_ids(self.project)
        self.labels_added: list[str] = []
        self._annotators: dict[str, int] = {}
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
                prepared.append((record, list(self._parts(record))))
            elif texts[key] == record.text:
                self.counts["already_there"] += 1
            else:
                report(Problem(file, record.line, f"the id {key} already belongs to another text", record=record.text))
        return prepared

    def _hold_out_next(self) -> bool:
        # Evenly spaced rather than random: a small project gets its exact share, and its first document trains.
        self._units += 1
        return int(self._units * self.project.holdout + 1e-9) > int((self._units - 1) * self.project.holdout + 1e-9)

    def _parts(self, record: Record) -> Iterator[_Part]:
        pairs = find_pairs(record.text)
        if record.sentences:  # they are the user's, and no guess of the rules may join two
            pairs = [pair for pair in pairs if not _straddles(record.sentences, pair)]
        whole = [half for pair in pairs for half in (pair.full, pair.abbreviation)]
        ranges = passages_of(
            record, self.project.language_code, whole + [one.range for one in record.suggestions or []]
        )
        found = by_passage(ranges, pairs, lambda pair: pair.abbreviation[0])
        mentioned = covered(ranges, [one.range for one in mentions_of(record.text, pairs)] if pairs else [])
        unknown = {label: covered(ranges, parts) for label, parts in record.unknown_labels.items()}
        own = [] if record.spans is None else [Layer("", ACCEPTED, record.spans, record.pairs, record.reviewed)]
        shares = [_shares(layer, ranges) for layer in (*own, *record.annotations)]
        guessed = _shares(Layer("", DRAFT, record.suggestions), ranges) if record.suggestions else []
        for index, (start, end) in enumerate(ranges):
            if not index or (len(ranges) > LONG_DOCUMENT and not index % BLOCK):
                held_out = self._hold_out_next()
            row = self._row(record.text[start:end], held_out, bool(found[index]), mentioned[index])
            row |= {"start": start, "end": end, "tokens": tokens_of(record, (start, end)) if record.tokens else None}
            layers = [layer for share in shares if (layer := share[index])]
            guesses = [layer for layer in guessed[index : index + 1] if layer and layer.spans]
            labels = frozenset(name for name, flags in unknown.items() if flags[index])
            work = (layers, guesses) if self.accept else ([], layers + guesses)
            yield _settled(_Part(row, found[index], *work, labels))

    def _row(self, text: str, held_out: bool, defines: bool, mentions: bool) -> dict[str, Any]:
        project, position = self.project, self._position
        self._position += 1
        draw = (position + 1) * 2**0.5 % 1
        return {
            "project_id": project.pk,
            "text": text,
            "folded": folded(text),
            "held_out": held_out,
            "draw": draw,
            "wanted": project.annotators_per_passage if draw < project.overlap_share else 1,
            "priority": -spread(position, 1) if held_out else cold_priority(position, defines, mentions),
            "lot": lot_of(position),
        }

    def write(self, prepared: Sequence[Prepared], file: str) -> None:
        shared = {"project_id": self.project.pk, "change_set_id": self.change.pk, "file_name": file}
        documents = [
            shared
            | {"key": str(record.id), "key_is_number": isinstance(record.id, int), "text": record.text}
            | {"meta": record.meta, "tokens": record.tokens, "columns": record.columns}
            for record, _ in prepared
        ]
        parts = []
        for pk, (record, own) in zip(sql.insert(Document, documents), prepared, strict=True):
            for part in own:
                part.row["document_id"] = pk
                parts.append((record.text, part))
                for label in (
                    *(s.label for layer in part.layers + part.guesses for s in layer.spans),
                    *part.unknown_labels,
                ):
                    self._need_label(label)
        for pk, (_, part) in zip(sql.insert(Passage, [part.row for _, part in parts]), parts, strict=True):
            part.row["id"] = pk
        found = [(part, one) for text, part in parts for one in definitions_in(text, part.found)]
        entries = entries_for(self.project, [one for _, one in found])
        pairs = [
            {"document_id": part.row["document_id"], "passage_id": part.row["id"], "entry_id": entries[one]}
            | {"rule": one.pair.rule or "", "confidence": one.pair.confidence, **FoundPair.values_of(one)}
            for part, one in found
            if one.pair
        ]
        sql.insert(FoundPair, pairs)
        new = [one for text, part in parts for one in self._revisions(text, part)]
        insert_revisions(self.project, new, self.labels)
        sql.insert(Suggestion, suggestions := [self._suggestion(part) for _, part in parts if part.guesses])
        # A record's own spans may repeat what its annotators agree on.
        spans = sum(len({span for layer in part.layers for span in layer.spans}) for _, part in parts)
        spans += sum(len(row["spans"]) for row in suggestions)
        self.counts.update(documents=len(prepared), passages=len(parts), pairs_found=len(found), spans=spans)

    def _need_label(self, name: str | None) -> None:
        if name is not None and name not in self.labels:
            label = self.project.labels.filter(name=name).first() or add_label(project=self.project, name=name)
            self.labels[name] = label.pk
            self.labels_added.append(name)

    def _revisions(self, text: str, part: _Part) -> Iterator[New]:
        for index, layer in enumerate(part.layers):
            if layer.annotator not in self._annotators:
                self._annotators[layer.annotator] = self.project.annotators.get_or_create(name=layer.annotator)[0].pk
            if part.unknown_labels not in self._label_sets:
                self._label_sets[part.unknown_labels] = self.project.label_sets.create()
            flags = {"number": 1, "latest": True, "standing": layer.status != DRAFT, "gold": index == part.gold}
            yield New(
                part.row["id"],
                part.row["document_id"],
                self._annotators[layer.annotator],
                layer.status,
                layer.spans,
                None if layer.pairs is None else definitions_in(text, layer.pairs),
                self._label_sets[part.unknown_labels].pk,
                part.final and not index,
                flags | {"author_id": self.change.author_id, "change_set_id": self.change.pk},
            )

    def _suggestion(self, part: _Part) -> dict[str, Any]:
        return {
            "passage_id": part.row["id"],
            "source": Suggestion.Source.IMPORT.value,
            "spans": suggested_spans(
                dict.fromkeys(span for layer in part.guesses for span in layer.spans), self.labels
            ),
            "pairs": list(
                {(pair.full, pair.abbreviation): None for layer in part.guesses for pair in layer.pairs or []}
            ),
        }

    def complete(self) -> list[str]:
        """Make it all visible, and name the labels that it added."""
        for unknown, label_set in self._label_sets.items():  # only now are the file's labels all known
            label_set.label_ids = sorted(pk for name, pk in self.labels.items() if name not in unknown)
            label_set.save()
        self.change.complete, self.change.details = True, {"labels": [self.labels[name] for name in self.labels_added]}
        self.change.document_count, self.change.passage_count = self.counts["documents"], self.counts["passages"]
        self.change.save()
        recount_change(self.change)
        return self.labels_added


def _straddles(sentences: Sequence[records.Range], pair: records.Pair) -> bool:
    halves = pair.full, pair.abbreviation
    return any(
        bisect_right(sentences, start, key=_END) != bisect_left(sentences, end, key=_END) for start, end in halves
    )


def _settled(part: _Part) -> _Part:
    """With its gold, and the fields of its row that follow from its layers."""
    accepted = [index for index, layer in enumerate(part.layers) if layer.status == ACCEPTED]
    verdicts = [Verdict(bool(part.layers[index].annotator), False, part.layers[index].spans) for index in accepted]
    state = standing_of(verdicts, part.row["wanted"])
    if len(verdicts) > 1 and not verdicts[0].named:
        part.final = state.gold is None or set(verdicts[state.gold].spans) != set(verdicts[0].spans)
        if not part.final:  # it only repeats them, and must not close the passage to further annotators
            return _settled(replace(part, layers=part.layers[1:]))
        state = standing_of([verdicts[0]._replace(final=True), *verdicts[1:]], part.row["wanted"])
    part.gold = None if state.gold is None else accepted[state.gold]
    part.row |= zip(state._fields[1:], state[1:], strict=True)
    if state.open and state.done:
        part.row["priority"] = HALF_DONE
    return part


def _shares(layer: Layer, ranges: Sequence[records.Range]) -> list[Layer | None]:
    """For each passage, the layer's work on it, or None if it did not review it."""
    if len(ranges) == 1 and layer.reviewed is None and all(span.label for span in layer.spans):
        return [layer]
    reviewed = [True] * len(ranges) if layer.reviewed is None else covered(ranges, layer.reviewed)
    spans = by_passage(ranges, (span for span in layer.spans if span.label), lambda span: span.start)
    pairs = by_passage(ranges, layer.pairs or [], lambda pair: pair.abbreviation[0])
    return [
        replace(layer, spans=own_spans, pairs=None if layer.pairs is None else own_pairs) if seen else None
        for seen, own_spans, own_pairs in zip(reviewed, spans, pairs, strict=True)
    ]
