"""Records as PubTator. Its lines hold no line break or tab, so those become spaces, one for one, and offsets hold."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import regex

from models_ml.formats.links import links_of
from models_ml.formats.losses import BETWEEN_CONCEPTS, BETWEEN_SPANS, count_lost
from models_ml.formats.parts import reviewed_parts
from models_ml.formats.standoff.pubtator import LETTER, span_end
from models_ml.passages import passages_of
from models_ml.records import Record, Span
from models_ml.wording import gettext_noop

_HOLDS = {"concepts", "attributes", BETWEEN_SPANS, BETWEEN_CONCEPTS}
_BREAK = regex.compile(r"[^\S ]")


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    """The first sentence is the title."""
    for number, record in enumerate(records, 1):
        count_lost(record, lost, _HOLDS)
        for index, part in enumerate(reviewed_parts(record, lost, _HOLDS)):
            text, changed = _BREAK.subn(" ", part.text)
            lost[gettext_noop("line breaks and tabs")] += changed
            key = f"{number}-{index}" if part.id is None else regex.sub(r"[|\s,;]", "_", str(part.id))
            lost[gettext_noop("ids that had to change")] += part.id is not None and key != str(part.id)
            cut = next((end for _, end in passages_of(part)[:-1] if text[end] == " "), len(text))
            yield f"{key}|t|{text[:cut]}\n{key}|a|{text[cut + 1 :]}\n"
            for cells in *(_mention(text, span) for span in part.spans or []), *_relations(part, lost):
                yield "\t".join(_BREAK.sub(" ", cell) for cell in (key, *cells)) + "\n"
            yield "\n"


def _mention(text: str, span: Span) -> list[str]:
    cells = [*map(str, span.range), text[span.start : span.end], span.label or "", span.concept or ""]
    return [*cells, "", json.dumps(dict(span.attributes), ensure_ascii=False)] if span.attributes else cells


def _relations(record: Record, lost: Counter[str]) -> list[list[str]]:
    ends = [span_end(span.label or "", span.range) for span in record.spans or []] if record.relations else []
    rows = [[label, ends[head], ends[tail]] for head, tail, label in links_of(replace(record, pairs=None), lost)]
    rows += [[one.label, str(one.head), str(one.tail)] for one in record.relations or [] if not one.ranges]
    written = [cells for cells in rows if LETTER.search(cells[0])]
    lost[gettext_noop("relations whose type has no letter")] += len(rows) - len(written)
    return written
