"""Read files in any format: one, several that belong together, a zip or a folder."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import carried
from models_ml.formats.bundles import unpacked, visible_files
from models_ml.formats.catalogue import READERS, detect_format, format_name
from models_ml.formats.dialects import doccano
from models_ml.formats.fields import to_json
from models_ml.formats.lines import count_lines
from models_ml.formats.record_limits import check_record
from models_ml.formats.source import Options, Source, UnreadableFile
from models_ml.formats.standoff import brat, inception
from models_ml.records import Layer, Record, Relation, Span
from models_ml.text import UNSTORABLE
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

Items = Iterator[Record | Problem]


@dataclass
class Reading:
    """A file, or the first of several that are read as one. A file that cannot be read has no format."""

    source: Source
    format: str
    reader: Callable[[], Items]
    lines: int = 0  # known once `items` has begun

    def parse(self) -> Items:
        """The reader's items, with a problem in place of each record that is past a limit."""
        if self.format:
            self.source.use(gettext_noop("format"), READERS[self.format].title)
        for item in self.reader():
            if isinstance(item, Record):
                if carried.CARRIED in item.meta:
                    item = carried.unpacked(self.source, item)
                if self.source.options.relations_are_reviewed:
                    _take_as_reviewed_for_relations(item)
                try:
                    check_record(item)
                except BynameError as error:
                    item = self.source.problem(item.line, str(error), record=json.dumps(to_json(item)))
            yield item

    def items(self) -> Items:
        """Good records and located problems, in file order. Of a file that is not valid text, nothing is given."""
        try:
            suspect = not self.format or READERS[self.format].binary or self.format in ("brat", "webanno")
            for number, block in () if suspect else self.source.blocks():
                self.lines = number + count_lines(block) - 1
                suspect = suspect or "\x00" in block or "\\u" in block  # JSON can spell such characters as escapes
            for item in self.parse():
                if suspect and isinstance(item, Record) and (clean := _storable(item)) != item:
                    yield self.source.problem(item.line, _("NUL or lone surrogate characters became U+FFFD"), kept=True)
                    item = clean
                yield item
        except UnreadableFile as error:
            yield error.problem


def _take_as_reviewed_for_relations(record: Record) -> None:
    if record.spans is not None:
        record.relations = record.relations or []
    for layer in record.annotations:
        layer.relations = layer.relations or []


@contextmanager
def readings(sources: Sequence[Source], format: str | None = None) -> Iterator[list[Reading]]:
    if format and (format := format_name(format)) not in READERS:
        raise BynameError(
            _("unknown format {format!r}; use one of {names}").format(format=format, names=", ".join(READERS))
        )
    with ExitStack() as stack:
        found: list[Reading] = []
        for source in sources:
            try:
                members = [_reading(member, format) for member in stack.enter_context(unpacked(source))]
            except UnreadableFile as error:
                members = [Reading(source, "", partial(iter, [error.problem]))]
            if len(members) > 1 and {one.format for one in members} == {"doccano"}:
                members = [
                    Reading(members[0].source, "doccano", partial(doccano.read_people, [one.source for one in members]))
                ]
            found += members
        yield _with_brat_paired(_with_inception_gathered(found))


def _reading(source: Source, format: str | None) -> Reading:
    try:
        name = format or detect_format(source)
    except UnreadableFile as error:
        return Reading(source, "", partial(iter, [error.problem]))
    return Reading(source, name, partial(READERS[name].read, source))


def _with_inception_gathered(found: list[Reading]) -> list[Reading]:
    if not (tables := [one.source for one in found if one.format == "webanno"]):
        return found
    documents, taken = inception.gather(tables, [one.source for one in found if one.format != "webanno"])
    others = [one for one in found if id(one.source) not in taken]
    return others + [Reading(source, "webanno", reader) for source, reader in documents]


def _with_brat_paired(found: list[Reading]) -> list[Reading]:
    def stem(reading: Reading) -> str:
        return reading.source.name.rpartition(".")[0]

    def suffix(reading: Reading) -> str:
        return PurePath(reading.source.name).suffix.lower()

    texts = {stem(one): one.source for one in found if suffix(one) == ".txt"}
    marks = {stem(one): one.source for one in found if suffix(one) == ".ann" and stem(one) in texts}
    taken = {id(source) for name in marks for source in (marks[name], texts[name])}
    others = [one for one in found if id(one.source) not in taken and not (marks and suffix(one) == ".conf")]
    # Two folders may each have a doc1.txt, so ids keep as much of the path as tells them apart.
    names = {name: PurePath(name).name for name in marks}
    keys = names if len(set(names.values())) == len(names) else {name: name[-200:] for name in marks}
    return others + [
        Reading(marks[name], "brat", partial(brat.read_pair, marks[name], texts[name], keys[name])) for name in marks
    ]


def read(source: Source, format: str | None = None) -> Items:
    with readings([source], format) as found:
        for reading in found:
            yield from reading.items()


def relabelled(record: Record, names: Mapping[str, str | None]) -> Record:
    """With each label in `names` under its new name, or left out if that is empty."""

    def mapped(spans: Iterable[Span]) -> list[Span]:
        renamed = (replace(span, label=names[span.label or ""]) if span.label in names else span for span in spans)
        return list(dict.fromkeys(span for span in renamed if span.label))

    def linked(work: Record | Layer) -> list[Relation] | None:
        """Without those that have lost an end: a span, or every mention of an `entity`."""
        if not work.relations:
            return work.relations
        ends = {
            (span.range, label)
            for span in work.spans or []
            if names.get(span.label or "", True)
            for label in (None, span.label)
        }
        gone = {span.entity for span in work.spans or [] if span.entity != span.concept} - {
            span.entity for span in work.spans or [] if names.get(span.label or "", True)
        }
        return [
            replace(
                one,
                head_label=names.get(one.head_label or "", one.head_label),
                tail_label=names.get(one.tail_label or "", one.tail_label),
            )
            for one in work.relations
            if all(
                end not in gone if isinstance(end, str) else (end, label) in ends
                for end, label in ((one.head, one.head_label), (one.tail, one.tail_label))
            )
        ]

    return replace(
        record,
        spans=record.spans and mapped(record.spans),
        relations=linked(record),
        suggestions=record.suggestions and mapped(record.suggestions),
        accepted=mapped(record.accepted),
        rejected=[*(span for span in record.rejected if span.label is None), *mapped(record.rejected)],
        annotations=[
            replace(layer, spans=mapped(layer.spans), relations=linked(layer)) for layer in record.annotations
        ],
        unknown_labels={new: parts for old, parts in record.unknown_labels.items() if (new := names.get(old, old))},
    )


def _storable(value: Any) -> Any:
    """A copy in which each character that no database takes is replaced, one for one."""
    if isinstance(value, str):
        return UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, list | tuple):
        return type(value)(map(_storable, value))
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field.name: _storable(getattr(value, field.name)) for field in fields(value)})
    return value


def read_path(
    path: Path, format: str | None = None, encoding: str | None = None, options: Options | None = None
) -> Items:
    """From a file, or from every visible file under a folder."""
    files = visible_files(path) if path.is_dir() else [path]
    if path.suffix.lower() == ".ann" and path.with_suffix(".txt").is_file():
        files.append(path.with_suffix(".txt"))
    options = options or Options()
    with readings([Source(str(file), file, encoding, options) for file in files], format) as found:
        for reading in found:
            yield from reading.items()


def read_records(path: str | Path, format: str | None = None, encoding: str | None = None) -> Iterator[Record]:
    """The records of a file or folder. The first bad one raises `BynameError`."""
    for item in read_path(Path(path), format, encoding):
        if isinstance(item, Record):
            yield item
        elif not item.kept:
            raise BynameError(str(item))
