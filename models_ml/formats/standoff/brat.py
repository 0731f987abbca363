"""brat's standoff format: a text file, and beside it an .ann file of the same name."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats.bundles import zipped
from models_ml.formats.flags import count_choices_like_flags, flag_or_choice
from models_ml.formats.links import links_of
from models_ml.formats.losses import count_lost
from models_ml.formats.parts import reviewed_parts
from models_ml.formats.prose.text import joined
from models_ml.formats.source import Source
from models_ml.formats.standoff.brat_names import ROLE, Configuration, restored
from models_ml.formats.standoff.file_names import stem_for
from models_ml.formats.standoff.mentions import Mention, Tie, annotated, place
from models_ml.records import ROLES, Record, Span, check_name
from models_ml.wording import gettext, gettext_noop

_ENTITY = regex.compile(r"(T\w+)\s+(\S+) +(\d{1,12} +\d{1,12}(?: *; *\d{1,12} +\d{1,12})*)(?:\s(.*))?", regex.DOTALL)
_OTHER = regex.compile(r"[REAMN#*]\w*\s")
_LINE = regex.compile(r"\S(?:[^\r\n\x0b\x0c\x1c-\x1e\x85\u2028\u2029]*\S)?")
_NO_DATABASE = "concept:"  # brat wants each reference to name one


def resembles(lines: list[str]) -> bool:
    entities = [bool(_ENTITY.match(line)) and "\t" in line for line in lines]
    return any(entities) and 2 * (sum(entities) + sum(map(bool, map(_OTHER.match, lines)))) > len(lines)


def read_pair(marks: Source, text_source: Source, key: str) -> Iterator[Record | Problem]:
    text = joined(text_source, text_source.blocks())
    mentions: list[Mention] = []
    by_id: dict[str, Mention] = {}
    others = []
    number = None
    try:
        for number, line in marks.lines_and_gaps():
            if match := _ENTITY.fullmatch(line.strip()):
                parts = sorted((int(start), int(end)) for start, end in map(str.split, match[3].split(";")))
                by_id[match[1]] = Mention(
                    parts, match[4], check_name(gettext_noop("a label"), restored(match[2])), number
                )
                mentions.append(by_id[match[1]])
            elif _OTHER.match(line.lstrip()):
                others.append(line.split())
            elif line.strip():
                raise BynameError(
                    gettext("expected an id such as T1, a type and offsets, found {found!r:.60}").format(
                        found=line.strip()
                    )
                )
        number = None
        ties = [tie for cells in others for tie in _apply(marks, cells, by_id)]
        place(marks, text, mentions, bom=True)
        yield from annotated(marks, Record(text, check_name(gettext_noop("the id"), key)), mentions, ties)
    except BynameError as error:
        yield marks.problem(number, str(error))


def _apply(marks: Source, cells: list[str], by_id: dict[str, Mention]) -> list[Tie]:
    """Puts an attribute or a concept on its span, or gives the line's relations."""
    kind, (_, name, first, second) = cells[0][0], [*cells, "", "", ""][:4]
    if kind == "R":
        arguments = (second, first) if first.startswith("Arg2:") else (first, second)
        head, tail = (by_id.get(argument.rpartition(":")[2]) for argument in arguments)
        return [(head, tail, restored(name))]
    if kind == "*" and second:  # a set of equals, which brat draws as a chain
        return [(by_id.get(head), by_id.get(tail), restored(name)) for head, tail in pairwise(cells[2:])]
    if kind not in "AMN":
        marks.note(gettext_noop("events, left out") if kind == "E" else gettext_noop("notes, left out"))
    elif not (mention := by_id.get(first)):
        marks.note(gettext_noop("attributes and normalisations of what is not a span, left out"))
    elif kind == "N":
        marks.note(gettext_noop("further normalisations of one span, left out"), mention.concept is not None)
        mention.concept = second.removeprefix(_NO_DATABASE)
    elif name == ROLE and second in ROLES:
        mention.role = second
    else:
        marks.note(gettext_noop("further values of one attribute, left out"), restored(name) in mention.attributes)
        mention.attributes[restored(name)] = flag_or_choice(restored(" ".join(cells[3:]))) if second else True
    return []


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[bytes]:
    return zipped(_files(records, lost))


def _files(records: Iterable[Record], lost: Counter[str]) -> Iterator[tuple[str, Iterable[str]]]:
    configuration = Configuration(lost)
    taken: Counter[str] = Counter()
    for record in records:
        count_lost(record, lost, holds={"pairs", "roles", "concepts", "relations", "attributes"})
        for part in reviewed_parts(record, lost):
            stem = stem_for(part, taken, lost)
            yield f"{stem}.txt", [part.text]
            yield f"{stem}.ann", list(_lines(part, configuration, lost))
    yield from configuration.files()


def _lines(record: Record, configuration: Configuration, lost: Counter[str]) -> Iterator[str]:
    spans = [span for span in record.spans or [] if record.text[span.start : span.end].strip()]
    lost[gettext_noop("spans of white space alone")] += len(record.spans or []) - len(spans)
    count_choices_like_flags(record, lost)
    attribute_count = 0
    for number, span in enumerate(spans, 1):
        lines = list(_LINE.finditer(record.text, span.start, span.end))  # a fragment may not hold a line break
        offsets = ";".join(f"{line.start()} {line.end()}" for line in lines)
        yield f"T{number}\t{configuration.entity(span.label or '')} {offsets}\t{' '.join(line[0] for line in lines)}\n"
        for name, value in _attributes(span, configuration, lost):
            attribute_count += 1
            yield f"A{attribute_count}\t{name} T{number} {value}".rstrip() + "\n"
        if concept := regex.sub(r"\s", "_", span.concept or ""):
            lost[gettext_noop("spaces in concepts")] += concept != span.concept
            yield f"N{number}\tReference T{number} {'' if ':' in concept else _NO_DATABASE}{concept}\t{concept}\n"
    written = Record(record.text, spans=spans, pairs=record.pairs, relations=record.relations)
    for number, (head, tail, label) in enumerate(links_of(written, lost), 1):
        yield f"R{number}\t{configuration.relation(label)} Arg1:T{head + 1} Arg2:T{tail + 1}\n"


def _attributes(span: Span, configuration: Configuration, lost: Counter[str]) -> Iterator[tuple[str, str]]:
    if span.role:
        yield ROLE, span.role
    for name, value in span.attributes:
        if name == ROLE and (span.role or value in ROLES):
            lost[gettext_noop("attributes that would pass for a role")] += 1
        elif value is False:
            lost[gettext_noop("flags that are off")] += 1  # brat has a line for a flag that is on, and none otherwise
        else:
            yield configuration.attribute(name, value)
