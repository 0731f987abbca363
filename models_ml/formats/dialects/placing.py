"""Read another tool's JSON: settle how it counts, and turn each draft into a record."""

from collections.abc import Hashable, Iterable, Iterator

from models_ml.errors import BynameError, Problem
from models_ml.formats.dialects import jsonl
from models_ml.formats.dialects.counting import placer_for
from models_ml.formats.dialects.drafts import Draft, Mention, Tool, Work
from models_ml.formats.dialects.json_entries import Entry, entries_of
from models_ml.formats.fields import from_json
from models_ml.formats.links import read_links
from models_ml.formats.offsets import Mark, withhold
from models_ml.formats.record_limits import check_annotation_count
from models_ml.formats.source import Source
from models_ml.records import Layer, Range, Record, Span
from models_ml.wording import gettext, gettext_noop

Places = dict[Mark, Range | None]
_MOST_ASTRAY = 20  # annotations of one record; each costs a pass over the text, and so many mean that the text is wrong


def read(source: Source, tool: Tool, entries: Iterable[Entry] | None = None) -> Iterator[Record | Problem]:
    """`entries`, if they are not the file's own JSON, are gone through more than once."""
    entries = entries_of(source) if entries is None else entries
    placer = placer_for(source, entries, tool)

    def build(item: object) -> jsonl.Outcome:
        if (draft := tool.draft(item, source)) is None:
            return None, ""
        check_annotation_count(len(draft.layers))
        marks = list(dict.fromkeys(draft.marks()))
        places = dict(zip(marks, placer.place(draft.text, marks), strict=True))
        record = _record(source, draft, places)
        astray = [mark for mark in marks if places[mark] is None]
        return record, jsonl.not_placed(draft.text, astray, placer.counting) if astray else ""

    yield from jsonl.read_each(source, entries, build)


def _record(source: Source, draft: Draft, places: Places) -> Record:
    record = from_json(draft.fields)
    record.annotations = [Layer(work.annotator, work.status, []) for work in draft.layers]
    record.suggestions = [span for guess in draft.guesses if (span := _span(guess, places))] or None
    source.note(
        gettext_noop("suggestions that could not be placed"), len(draft.guesses) - len(record.suggestions or [])
    )
    opinions: list[tuple[Work, Layer | None]] = [(draft.work, None)] if draft.work else []
    opinions += zip(draft.layers, record.annotations, strict=True)
    for work, layer in opinions:
        _fill(source, layer or record, work, places)
    astray = [[mention.mark for mention in work.mentions if not places[mention.mark]] for work, _ in opinions]
    if sum(map(bool, astray)) > _MOST_ASTRAY:
        raise BynameError(
            gettext("more than {limit} of its annotations have spans that do not fit its text").format(
                limit=_MOST_ASTRAY
            )
        )
    for marks, (_, layer) in zip(astray, opinions, strict=True):
        withhold(source, record, marks, layer)
    return record


def _span(mention: Mention, places: Places) -> Span | None:
    if (place := places[mention.mark]) is None:
        return None
    return Span(*place, mention.label, None, mention.concept, None, mention.confidence, None, mention.attributes)


def _fill(source: Source, target: Record | Layer, work: Work, places: Places) -> None:
    placed = [(mention, span) for mention in work.mentions if (span := _span(mention, places))]
    target.spans = list(dict.fromkeys(span for _, span in placed))
    source.note(gettext_noop("spans that were given twice"), len(placed) - len(target.spans))
    if not work.links:
        return
    other_ends = [(mention, span) for mention in work.other_ends if (span := _span(mention, places))]
    ends: dict[Hashable, Span] = {}
    for mention, span in [*placed, *other_ends]:
        offsets = mention.mark.start, mention.mark.end
        for key in (mention.key, offsets, (*offsets, mention.label)):
            ends.setdefault(key, span)
    ends.pop(None, None)
    read_links(source, target, ((ends.get(head), ends.get(tail), kind) for head, tail, kind in work.links))
    if work.other_ends and target.relations:  # a pair may join any words, but a relation joins entities
        ranges = {span.range for span in target.spans}
        between_spans = [relation for relation in target.relations if ranges.issuperset(relation.ranges)]
        source.note(
            gettext_noop("relations between words that are not entities, left out"),
            len(target.relations) - len(between_spans),
        )
        target.relations = between_spans or None
