"""WebAnno TSV 3, which INCEpTION writes: a document a file, a token a row, and columns for each layer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.flags import flag_or_choice
from models_ml.formats.offsets import CODE_POINTS, UTF_16
from models_ml.formats.source import Source, UnreadableFile
from models_ml.formats.standoff.mentions import Mention, Tie, annotated
from models_ml.formats.standoff.webanno_syntax import (
    FORMAT,
    RELATIONS,
    SPANS,
    TITLE_LINES,
    LineFault,
    Row,
    Schema,
    Table,
    counts_code_points,
    parse,
    stacked,
)
from models_ml.records import MAX_NAME, ROLES, Range, Record
from models_ml.text import split_tokens, trim
from models_ml.wording import gettext, gettext_noop

ENTITY_LAYER = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
# Byname writes attributes on a layer of their own, so that the entities can be on the one that every project has.
ATTRIBUTE_LAYER, ATTRIBUTE_FEATURES = "webanno.custom.EntityAttribute", ["entity", "name", "value"]
ROLE = "Byname role"  # untranslated: part of the file
_BUILT_IN = ("de.tudarmstadt.ukp.dkpro.", "org.dkpro.")  # parts of speech, lemmas, chunks and the like
_LABEL_FEATURES = ("value", "label", "labels", "type", "entitytype", "entity_type", "category", "tag", "class")
_CONCEPT_FEATURES = ("identifier", "concept", "iri", "uri")


@dataclass(slots=True)
class _Annotation:
    values: dict[str, str]  # of the features that have one
    first: Row
    last: Row
    mention: Mention | None = None

    @property
    def place(self) -> Range | None:
        return (self.first.place[0], self.last.place[1]) if self.first.place and self.last.place else None


# By row and number in brackets, which is "0" if there is none. Under a layer's name, and under "" for any layer.
_Index = dict[tuple[str, str, str], _Annotation]


def resembles(lines: list[str]) -> bool:
    return any(map(FORMAT.match, lines[: TITLE_LINES + 1]))


def stem_of(source: Source) -> str:
    return PurePath(source.name.removesuffix(".gz")).stem


def read(source: Source, key: str | None = None) -> Iterator[Record | Problem]:
    """A document's id is its file's name. Files that were joined end to end give several, which are numbered."""
    key = (key or stem_of(source))[10 - MAX_NAME :].strip()
    count = 0

    def document_number(numbered: tuple[int, str]) -> int:
        nonlocal count
        count += bool(FORMAT.match(numbered[1]))
        return max(1, count)

    for number, lines in groupby(source.lines_and_gaps(), document_number):
        try:
            yield from _document(source, parse(lines), (key if number == 1 else f"{key}~{number}") or None)
        except UnreadableFile:
            raise
        except BynameError as error:
            yield source.problem(error.line if isinstance(error, LineFault) else None, str(error))


def _document(source: Source, table: Table, key: str | None) -> list[Record | Problem]:
    source.note(gettext_noop("sentence ids, not used"), table.sentence_ids)
    source.note(gettext_noop("comment and title lines, not used"), table.comments)
    source.note(gettext_noop("cells that the header does not declare, not used"), table.extra_cells)
    if not table.rows:
        source.note(gettext_noop("documents with no sentences, left out"))
        return []
    source.use(gettext_noop("offsets"), (CODE_POINTS if any(map(counts_code_points, table.rows)) else UTF_16).title)
    index: _Index = {}
    mentions: list[Mention] = []
    attributes: list[_Annotation] = []
    entity_layers = _entity_layers(source, table.layers)
    for layer in table.layers:
        if (layer.name, layer.features) == (ATTRIBUTE_LAYER, ATTRIBUTE_FEATURES):
            attributes += _annotations(source, layer, table.rows, {})
        elif layer.column in entity_layers:
            mentions += _mentions(source, layer, _annotations(source, layer, table.rows, index))
        elif layer.kind != RELATIONS:
            _leave_out(source, layer, table.rows)
    _add_attributes(source, attributes, mentions)
    bases = {layer.name for layer in table.layers if layer.kind == SPANS}
    read_bases = {layer.name for layer in entity_layers.values()}
    ties: list[Tie] = []
    for layer in (layer for layer in table.layers if layer.kind == RELATIONS):
        base = layer.features[-1].removeprefix("BT_")
        if base in read_bases or base not in bases:
            ties += _ties(source, layer, table.rows, index, base if base in bases else "")
        else:
            _leave_out(source, layer, table.rows)
    mentions.sort(key=lambda mention: mention.parts[0][0])
    return annotated(source, _bare_record(source, table, key, mentions), mentions, ties)


def _bare_record(source: Source, table: Table, key: str | None, mentions: list[Mention]) -> Record:
    tokens = [row.place for row in table.rows if not row.is_part]
    source.note(gettext_noop("tokens that are not in their sentence's text, not used"), tokens.count(None))
    borders = (border for mention in mentions for border in mention.place or ())
    sentences = (trim(table.text, *sentence) for sentence in dict.fromkeys(row.sentence for row in table.rows))
    return Record(
        table.text,
        key,
        tokens=split_tokens(filter(None, tokens), borders) if all(tokens) else None,
        sentences=[(start, end) for start, end in sentences if start < end],
        line=table.rows[0].line,
    )


def _entity_layers(source: Source, layers: list[Schema]) -> dict[int, Schema]:
    """By their first columns: those that `tag_columns` names, or else the named entities and a project's own."""
    chosen = {name.lower() for name in source.options.tag_columns}
    spans = [layer for layer in layers if layer.kind == SPANS]
    if not chosen:
        found = [layer for layer in spans if layer.name == ENTITY_LAYER or not layer.name.startswith(_BUILT_IN)]
    else:
        found = [layer for layer in spans if layer.short_name.lower() in chosen or _chosen_feature(source, layer)]
        if spans and not found:
            names = ", ".join(layer.short_name for layer in spans)
            raise BynameError(
                gettext("the option tag_columns names none of its layers, which are {names:.200}").format(names=names)
            )
    return {layer.column: layer for layer in found}


def _chosen_feature(source: Source, layer: Schema) -> str | None:
    chosen = {name.lower() for name in source.options.tag_columns}
    named = (name for name in layer.features if {name.lower(), f"{layer.short_name}.{name}".lower()} & chosen)
    return next(named, None)


def _leave_out(source: Source, layer: Schema, rows: list[Row]) -> None:
    source.leave_out(file_parts.LAYER, layer.short_name, sum(row.cells[layer.column] != "_" for row in rows))


def _is_slot(feature: str) -> bool:
    """A slot, as events have, takes a column for its roles and one that is named after its targets' layer."""
    return feature.startswith("ROLE_") or "." in feature


def _stack(features: list[str], cells: list[str]) -> list[tuple[dict[str, str], dict[str, str]]]:
    """Each annotation that these cells describe. By feature, it has its values and its numbers in brackets."""
    stack: list[tuple[dict[str, str], dict[str, str]]] = []
    for name, cell in zip(features, cells, strict=True):
        for depth, (value, number) in enumerate(stacked(cell)):
            if depth == len(stack):
                stack.append(({}, {}))
            values, numbers = stack[depth]
            if value:
                values[name] = value
            if number:
                numbers[name] = number
    return stack


def _annotations(source: Source, layer: Schema, rows: list[Row], index: _Index) -> list[_Annotation]:
    annotations: list[_Annotation] = []
    by_number: dict[str, _Annotation] = {}
    targets = {name for name in layer.features if _is_slot(name) and not name.startswith("ROLE_")}
    for row in rows:
        if (cells := layer.cells(row)).count("_") == len(cells):
            continue
        for values, numbers in _stack(layer.features, cells):
            number = next((own for name, own in numbers.items() if name not in targets), "")
            annotation = by_number.get(number) if number else None
            if annotation and row.token - annotation.last.token <= 1:
                annotation.last = row
            else:
                annotations.append(annotation := _Annotation(values, row, row))
                by_number[number] = annotation
            for name in layer.name, "":
                index.setdefault((name, row.id, number or "0"), annotation)
    empty = [one for one in annotations if one.place and one.place[0] >= one.place[1]]
    source.note(gettext_noop("spans of no width, left out"), len(empty))
    return [one for one in annotations if not one.place or one.place[0] < one.place[1]]


def _label_feature(features: list[str], annotations: Iterable[dict[str, str]]) -> str | None:
    """The one that is named like a label, or else the first that holds words."""
    by_name = {name.lower(): name for name in features}
    if usual := next((by_name[name] for name in _LABEL_FEATURES if name in by_name), None):
        return usual
    worded = {
        name
        for values in annotations
        for name, value in values.items()
        if value not in ("true", "false") and not _is_concept(name, value) and not _is_slot(name)
    }
    return next((name for name in features if name in worded), None)


def _is_concept(feature: str, value: str) -> bool:
    return feature.lower() in _CONCEPT_FEATURES or value.startswith(("http://", "https://"))


def _mentions(source: Source, layer: Schema, annotations: list[_Annotation]) -> Iterator[Mention]:
    feature = _chosen_feature(source, layer) or _label_feature(layer.features, (one.values for one in annotations))
    source.use(gettext_noop("tag columns"), f"{layer.short_name}.{feature}" if feature else layer.short_name)
    for annotation in annotations:
        first, values = annotation.first, annotation.values
        label = values.pop(feature or "", "")
        source.note(gettext_noop("spans with no value, labelled with their layer's name"), bool(feature) and not label)
        mention = Mention([annotation.place or first.sentence], None, label or layer.short_name, first.line)
        mention.place = annotation.place
        if not mention.place:
            stray = annotation.last if first.place else first
            mention.fault = gettext("the token {text!r:.60} is not at its place in the sentence's text").format(
                text=stray.text
            )
        for name, value in values.items():
            if _is_slot(name):
                source.note(
                    gettext_noop("slots of events, left out"), name.startswith("ROLE_") and value.count(";") + 1
                )
            elif _is_concept(name, value) and not mention.concept:
                mention.concept = value
            else:
                mention.attributes[name] = flag_or_choice(value)
        annotation.mention = mention
        yield mention


def _add_attributes(source: Source, attributes: list[_Annotation], mentions: list[Mention]) -> None:
    by_place = {(mention.place, label): mention for mention in mentions for label in (None, mention.label)}
    for attribute in attributes:
        label, name, value = map(attribute.values.get, ATTRIBUTE_FEATURES)
        if not (mention := by_place.get((attribute.place, label))) or not name or not value:
            source.note(gettext_noop("attributes of what is not a span, left out"))
        elif name == ROLE and value in ROLES:
            mention.role = value
        else:
            mention.attributes[name] = flag_or_choice(value)


def _ties(source: Source, layer: Schema, rows: list[Row], index: _Index, base: str) -> Iterator[Tie]:
    """A relation stands on its tail's row. Its last cell has the head's row, as `1-4` or `1-4[head_tail]`."""
    reference = layer.features[-1]
    relations = [
        (row, values.pop(reference, ""), numbers.get(reference, "").partition("_"), values)
        for row in rows
        if (cells := layer.cells(row))[-1] != "_"
        for values, numbers in _stack(layer.features, cells)
    ]
    feature = _label_feature(layer.features[:-1], (values for *_, values in relations))
    for row, head_row, (head_number, _, tail_number), values in relations:
        head = index.get((base, head_row, head_number or "0"))
        tail = index.get((base, row.id, tail_number or "0"))
        label = values.pop(feature or "", layer.short_name)
        yield head.mention if head else None, tail.mention if tail else None, label
        for name in values:
            source.leave_out(file_parts.RELATION_FEATURE, name)
