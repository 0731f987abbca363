"""Adding an import's spans to documents that are already there, as their annotators' work or as suggestions."""

import io
import pickle
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import IO, NamedTuple

from django.utils.translation import gettext_noop

from annotator.models import ChangeSet, Passage, Suggestion
from annotator.queries.completing import completed_gold
from annotator.services.cutting import as_suggestions, cut
from annotator.services.documents import Brought, Importer
from annotator.store import ledger, passages, suggestions
from annotator.store.changes import Edit, Staging
from annotator.store.ledger import Provenance
from annotator.store.packing import unpack
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion
from annotator.store.suggestions import NewSuggestion
from models_ml.completing import completed
from models_ml.content import Content, without_attributes
from models_ml.errors import BynameError, Problem
from models_ml.moves import moves_since
from models_ml.records import Range, Record, Relation, Span, contains, overlaps

_CROSSING = gettext_noop(
    "spans that cross the border of a known passage, not added; the others there became suggestions"
)
_OWN_STANDS = gettext_noop("known passages where work that was done here stands, and the file's was not added")
_UNNAMED = gettext_noop(
    "known passages that annotators have accepted, where spans with no annotator's name were not added"
)
_CLOSED = gettext_noop("known passages that got suggestions, but are not in the queue because they have been reviewed")


class Effect(NamedTuple):
    """On one passage."""

    is_changed: bool
    spans: int
    notes: dict[str, int]


class _Spooled(NamedTuple):
    range: Range
    position: int


class Additions:
    """It keeps the records' work in a temporary file until all has been read, since only then are the labels known."""

    def __init__(self, importer: Importer, as_work: bool, spool: IO[bytes]) -> None:
        self._importer, self._project, self._as_work, self._spool = importer, importer.project, as_work, spool
        self._records: dict[int, list[list[_Spooled]]] = defaultdict(list)  # by document, each in reading order
        self._growth: Counter[int] = Counter()  # by passage
        self._new_documents: set[int] = set()  # that this very import brought, in an earlier record
        self.effects: list[Effect] = []

    def take(self, records: Sequence[Record], file: str, report: Callable[[Problem, Record], None]) -> None:
        records = [
            one
            for one in records
            if one.spans is not None
            or any((one.annotations, one.suggestions, one.accepted, one.rejected, one.relations))
        ]
        documents = self._project.documents.filter(key__in=[str(record.id) for record in records])
        ids = {}
        for key, pk, change in documents.values_list("key", "pk", "change_set"):
            ids[key] = pk
            self._new_documents.update([pk] if change == self._importer.change.pk else [])
        known: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        rows = Passage.objects.filter(document__in=ids.values()).values_list("document", "start", "end", "pk")
        for document, start, end, pk in sorted(rows):
            known[document].append((start, end, pk))
        cut_records = []
        for record in (record for record in records if str(record.id) in ids):  # unless it has just been erased
            as_known = replace(record, tokens=None, sentences=[row[:2] for row in known[ids[str(record.id)]]])
            try:
                cut_records.append((record, cut(as_known, self._project.language_code, self._as_work)))
            except BynameError as error:
                self._importer.counts["already_there"] -= 1
                report(Problem(file, record.line, str(error), record=record.text), record)
        for (record, _), work in zip(cut_records, self._importer.work_in(cut_records), strict=True):
            self._keep(ids[str(record.id)], known[ids[str(record.id)]], work)

    def _keep(self, document: int, known: Sequence[tuple[int, int, int]], work: Sequence[Brought]) -> None:
        spooled = []
        for brought in work if known else ():
            spooled.append(_Spooled(brought.range, self._spool.seek(0, io.SEEK_END)))
            size = self._spool.write(pickle.dumps(brought))
            nearest = max(0, bisect_right(known, brought.range[0], key=lambda row: row[0]) - 1)
            self._growth[known[nearest][2]] += size // 2  # a pickle is larger than what it takes to store
        if spooled:
            self._records[document].append(spooled)

    def _passages_of(self, documents: Sequence[int]) -> list[int]:
        groups = (
            documents[at : at + passages.BATCH_PASSAGES] for at in range(0, len(documents), passages.BATCH_PASSAGES)
        )
        return sorted(
            pk for some in groups for pk in Passage.objects.filter(document__in=some).values_list("pk", flat=True)
        )

    def write_to_new_documents(self) -> None:
        """Two annotators' files may come in one import. Its documents are hidden, so their work needs no staging."""
        change, source = self._importer.change, Suggestion.Source.IMPORT.value
        for batch in passages.batches(self._passages_of(sorted(self._new_documents)), self._growth):
            with self._importer.attempt.writing_a_batch():
                states = passages.read(self._project.pk, batch, to_write=True)
                edits = self._plan(states)
                work = [(state, edits[state.id].opinions) for state in states if state.id in edits]
                ledger.append(self._project, work, Provenance(change.author_id, change.pk))
                offered = {pk: edit.suggested for pk, edit in edits.items() if edit.suggested}
                suggestions.add([NewSuggestion(pk, source, suggestions.packed(one)) for pk, one in offered.items()])
            self.effects += [edit.outcome for edit in edits.values()]

    @property
    def has_older_documents(self) -> bool:
        return not self._new_documents.issuperset(self._records)

    def staging(self, addition: ChangeSet) -> tuple[Staging[Effect], list[int]]:
        """For the documents that were there before the import, with their passages."""
        staging = Staging(addition, self._plan, self._growth)
        return staging, self._passages_of(sorted(self._records.keys() - self._new_documents))

    def _plan(self, states: list[PassageState]) -> dict[int, Edit[Effect]]:
        self._importer.attempt.beat()
        offered: dict[int, set[Span | Relation]] = defaultdict(set)
        earlier = Suggestion.objects.filter(passage__in=[state.id for state in states], source=Suggestion.Source.IMPORT)
        for passage, content in earlier.values_list("passage", "content"):
            offered[passage].update((suggested := unpack(content)).spans, suggested.relations)
        work = ((state, list(self._brought_for(state))) for state in states)
        return {state.id: self._edit(state, brought, offered[state.id]) for state, brought in work if brought}

    def _brought_for(self, state: PassageState) -> Iterator[Brought]:
        for spooled in self._records.get(state.document, ()):
            at = bisect_right(spooled, state.range[0], key=lambda one: one.range[1])
            while at < len(spooled) and overlaps(spooled[at].range, state.range):
                self._spool.seek(spooled[at].position)
                yield pickle.load(self._spool)
                at += 1

    def _edit(self, state: PassageState, work: Sequence[Brought], offered: set[Span | Relation]) -> Edit[Effect]:
        opinions: list[Opinion] = []
        guesses: list[Content] = []
        notes: dict[str, int] = {}
        for brought in work:
            guesses += [brought.suggested] if brought.suggested else []
            if not contains(state.range, brought.range):  # some span has no passage here, so none of this is gold
                guesses += [opinion.content for opinion in brought.opinions]
                continue
            reviewed = (
                replace(opinion, content=self._importer.as_reviewed(opinion.content, brought.unknown))
                for opinion in brought.opinions
            )
            for opinion in (opinion for opinion in reviewed if not _is_said(state, opinion)):
                if obstacle := _obstacle(state, opinion):
                    notes[obstacle] = 1
                else:
                    opinions.append(replace(opinion, content=_with_own_earlier(state, opinion)))
        spans = {span for content in guesses for span in content.spans if contains(state.range, (span.start,) * 2)}
        notes[_CROSSING] = sum(span.start < state.range[1] < span.end for span in spans)
        suggested = as_suggestions([content.clip(state.range) for content in guesses])
        gold = Content.join([piece.content for piece in state.standing.gold()])
        known = offered.union(gold.spans, without_attributes(gold.spans), gold.relations)
        is_news = not known.issuperset([*suggested.spans, *suggested.relations])
        notes[_CLOSED] = is_news and not state.flags.open
        count = sum(len(opinion.content.spans) for opinion in opinions) + is_news * len(suggested.spans)
        return Edit(Effect(bool(opinions) or is_news, count, notes), opinions, suggested if is_news else None)


def _is_said(state: PassageState, new: Opinion) -> bool:
    """Whether its annotator says just that already. For spans with no name, the gold will do too."""
    part, merged = new.content.coverage[0].range, state.vocabulary.merged
    names = {key: merged.get(key, key) for key in state.vocabulary.labels}
    stretches = [stretch for stretch in state.standing.stretches if overlaps(stretch.range, part)]
    own = [stretch.latest.get(new.annotator) for stretch in stretches]
    for said in (own, [] if new.name else [stretch.gold for stretch in stretches]):
        if said and all(old and old.status == new.status for old in said):
            if said is own:
                old = Content.join([opinion.content.clip(part) for opinion in dict.fromkeys(said) if opinion])
            else:
                old = Content.join([piece.content for piece in completed_gold(state.standing, merged)]).clip(part)
            if _says_all_of(old.relabel(names), new.content.relabel(names)):
                return True
    return False


def _says_all_of(old: Content, new: Content) -> bool:
    """A file that lacks pairs, relations or attributes takes none away, since most formats cannot hold them."""
    return set(old.pairs) >= set(new.pairs) and replace(completed(new, [old], {}), pairs=old.pairs).says_the_same(old)


def _with_own_earlier(state: PassageState, new: Opinion) -> Content:
    """With the relations and attributes of the work that it replaces, as far as it does not mention any."""
    pieces = state.standing.pieces(lambda stretch: stretch.latest.get(new.annotator))
    earlier, content = Content.join([piece.content for piece in pieces]), new.content
    if state.vocabulary.declared.has_had_relation_types:
        moves = moves_since(content.spans, [(earlier.spans, earlier.moved)], state.vocabulary.merged)
        content = replace(content, moved=moves)
    return completed(content, [earlier], state.vocabulary.merged)


def _obstacle(state: PassageState, new: Opinion) -> str | None:
    """A file replaces only what a file brought: it may be an old export of work that has been corrected since."""
    part = new.content.coverage[0].range
    there = [one for one in state.standing.current() if any(overlaps(part, own) for own in one.content.ranges)]
    if any(not one.from_file and (new.final or one.annotator == new.annotator) for one in there):
        return _OWN_STANDS
    stretches = (stretch for stretch in state.standing.stretches if overlaps(stretch.range, part))
    if not new.name and not new.final and any(stretch.people or stretch.ruling for stretch in stretches):
        return _UNNAMED
    return None
