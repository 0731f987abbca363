"""What each column of a table of documents holds, by its heading and by its first values."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TypeVar

from models_ml.errors import BynameError, Problem
from models_ml.formats.flags import flag_or_choice
from models_ml.formats.source import Source
from models_ml.formats.tables.rows import Table, cell_at, find_column, open_table, plain_heading
from models_ml.formats.tables.span_cells import (
    ENDS,
    LABELS,
    MENTIONS,
    STARTS,
    is_blank,
    spans_in,
    tagged_spans_in,
    words_in,
)
from models_ml.text import on_token_borders
from models_ml.wording import gettext

TEXTS = ("passage", "text", "fulltext", "content", "body", "abstract", "sentence", "document", "文本", "正文", "内容")
IDS = ("id", "docid", "documentid", "pmid", "key", "编号")
DETAILS = ("role", "concept", "full_name")
_ANNOTATORS = ("annotator", "annotatorid", "completedby", "labeller", "labeler", "coder", "rater")
_OF_AN_ANNOTATION = ("created_at", "updated_at", "lead_time", "agreement")  # Label Studio's
_ANNOTATIONS = {"entities", "entity", "spans", "annotations", "ner", "nertags", "mention", "mentions", "namedentities"}
_LIKE_ANNOTATIONS = re.compile(r"""^\s*[\[{(].*?(["'](start|label)|\d, ?\d+, ?["'])|(^|[\s'",])[BI]-[A-Z]{2}""", re.S)
_GUESSED = re.compile("predict|suggest|^preds?$|^model")
_NUMBER = re.compile(r"\d{1,12}([.,]\d{1,20})?([eE]\+?\d{1,2})?")
_DATE = re.compile(r"\d[-/:]\d|\d\.\d+\.\d|^\d{4}$")
_NEVER_TEXT = set(map(plain_heading, (*IDS, *_ANNOTATORS, *_OF_AN_ANNOTATION, *STARTS, *ENDS)))
_TAGS = re.compile(r"""[\s,]['"]?[BISU]-\w|^\W{0,2}[BISU]-\w+['"]?[\s,]""")  # more than one, and one of a name
_ONLY_TAGS = re.compile(r"(\W*+(O\b|[BIESLUM]-[\w-]++))++\W*+")
_ATTRIBUTE = re.compile(r"(?is)attr(?:ibute)?s?\s*[:：.]\s*(\S.*)")
_WIDEST = 200  # columns in which spans are looked for
Cells = list[str]
Item = TypeVar("Item")


@dataclass
class Layout:
    names: list[str]
    places: dict[str, int] = field(default_factory=dict)  # by what the column holds: text, id, start, label…
    span_cells: list[int] = field(default_factory=list)
    suggestion_cells: list[int] = field(default_factory=list)
    attributes: dict[int, str] = field(default_factory=dict)
    meta: dict[int, str] = field(default_factory=dict)
    unused: set[int] = field(default_factory=set)
    unread: list[str] = field(default_factory=list)  # columns that look like annotations

    def cell(self, cells: Cells, what: str) -> str:
        return cell_at(cells, self.places.get(what))

    def text_of(self, cells: Cells) -> str:
        text = self.cell(cells, "text")
        return " ".join(words_in(text) or [text]) if self.places.get("tokens") == self.places["text"] else text

    def place(self, what: str, *headings: str) -> None:
        if (at := find_column(self.names, *headings)) is not None:
            self.places[what] = at

    @property
    def has_spans(self) -> bool:
        return bool(self.span_cells or self.suggestion_cells or self.places.keys() & {"start", "tags"})


def whole_number(cell: str) -> int | None:
    """Spreadsheets and data frames turn 4 into 4.0."""
    if not _NUMBER.fullmatch(cell := cell.strip()):
        return None
    return int(number) if (number := float(cell.replace(",", "."))).is_integer() else None


def attribute_value(cell: str) -> str | bool:
    """A spreadsheet spells a flag as TRUE, and a data frame as True."""
    flag = flag_or_choice(cell.strip().lower())
    return flag if isinstance(flag, bool) else cell.strip()


def open_documents(source: Source) -> Table:
    """Where no heading names the text, the header is the first row that fills the table's width."""
    wanted = [source.options.text_column] if source.options.text_column else TEXTS
    table = open_table(source, lambda cells: find_column(cells, *wanted) is not None)
    filled = [sum(map(bool, cells)) for cells in table.sample[:10]]
    if table.header or max(filled, default=0) < 2:
        return _with_spaces_that_offsets_count(table)
    width = max(max(filled) - 1, 2)
    header = next(cells for cells, count in zip(table.sample, filled, strict=False) if count >= width)
    return open_table(source, lambda cells: cells == header)


def _with_spaces_that_offsets_count(table: Table) -> Table:
    """Where a space follows each separator, any further ones may belong to the text."""
    layout = Layout(table.names)
    for what, headings in ("text", TEXTS), ("start", STARTS), ("end", ENDS):
        layout.place(what, *headings)
    if not table.padding or len(layout.places) < 3:
        return table
    choices = table, table.with_padding(1)
    return max(choices, key=lambda choice: sum(_fits(layout, cells) for cells in choice.sample))


def layout_of(table: Table) -> Layout:
    """Of a table with a header. It has no text column if none is named so and no spans point to one."""
    options, layout, sample = table.source.options, Layout(table.names), _telling_rows(table)
    layout.place("text", *([options.text_column] if options.text_column else TEXTS))
    is_header = not any(name.startswith(("[", "{")) or len(name.split()) > 5 for name in layout.names)
    if "text" not in layout.places and not options.text_column and is_header:
        _find_text_by_spans(layout, sample)
    if "text" not in layout.places:
        return layout
    for name in filter(None, (options.id_column, *(options.meta_columns or ()))):
        if find_column(layout.names, name) is None:
            raise _refusal(
                table,
                gettext("no column is called {name}; there are {names}").format(
                    name=name, names=", ".join(layout.names)
                ),
            )
    layout.place("id", *([options.id_column] if options.id_column else IDS))
    layout.place("passage_start", "passage_start")
    if _find_span_rows(layout, sample, is_text_chosen=bool(options.text_column)):
        _check_span_rows(table, layout, sample)
    else:
        _find_span_cells(table.source, layout, sample)
    if layout.has_spans:
        layout.place("annotator", *_ANNOTATORS)
    if layout.span_cells:
        layout.place("annotation_id", "annotation_id")
    _share_out_the_rest(layout, sample, options.meta_columns)
    return layout


def looks_annotated(rows: Sequence[Cells]) -> bool:
    """Whatever the headings: a column has lists of spans or tags, or two have offsets into the longest cell."""
    columns = range(min(max(map(len, rows), default=0), _WIDEST))

    def marks_words(at: int, cells: Cells) -> bool:
        return _marks_words(max(cells, key=len), cell_at(cells, at), cell_at(cells, at + 1))

    def has_tags(at: int) -> bool:
        column = [cell_at(cells, at) for cells in rows]
        return any(map(_TAGS.search, column)) and _most(map(_ONLY_TAGS.fullmatch, column[1:]))

    return any(_holds_spans(rows, at, None) or has_tags(at) for at in columns) or (
        len(columns) > 3 and any(_most(map(partial(marks_words, at), rows[1:])) for at in columns)
    )


def _refusal(table: Table, cause: str) -> BynameError:
    return table.source.unreadable(table.header[0] if table.header else None, cause)


def _most(answers: Iterable[object]) -> bool:
    given = list(map(bool, answers))
    return 2 * sum(given) > len(given)


def _telling_rows(table: Table) -> list[Cells]:
    """The first rows and, if those leave a column blank, the first that fill it: spans may begin far down."""
    headings = list(map(plain_heading, table.names[:_WIDEST]))
    blank = [
        at
        for at, heading in enumerate(headings)
        if (values := {cell_at(cells, at) for cells in table.sample})
        and all(map(is_blank, values))
        and ("[]" in values or "annotationid" in headings or heading in {*_ANNOTATIONS, *STARTS, "label", "labels"})
    ]
    if not blank or table.is_sampled_whole:
        return table.sample
    rows = (row[1] for row in table.rows(counts=False) if not isinstance(row, Problem))
    return [
        *table.sample,
        *islice((cells for cells in rows if not all(is_blank(cell_at(cells, at)) for at in blank)), 50),
    ]


def _marks_words(text: str, start_cell: str, end_cell: str) -> bool:
    start, end = whole_number(start_cell), whole_number(end_cell)
    if start is None or end is None or not start < end <= len(text) or text[start].isspace():
        return False
    return on_token_borders(text, start, end)


def _find_text_by_spans(layout: Layout, sample: list[Cells]) -> None:
    """The column with the longest values, if the spans fit it."""
    columns = [at for at in range(len(layout.names[:_WIDEST])) if not _holds_spans(sample, at, None)]
    columns = [at for at in columns if plain_heading(layout.names[at]) not in _NEVER_TEXT]
    columns.sort(key=lambda at: -sum(len(cell_at(cells, at)) for cells in sample))
    fitting = [at for at in columns[:5] if _is_pointed_at(Layout(layout.names, {"text": at}), sample)]
    if len(fitting) == 1:
        layout.places["text"] = fitting[0]


def _is_pointed_at(trial: Layout, sample: list[Cells]) -> bool:
    if _find_span_rows(trial, sample, is_text_chosen=True):
        rows = (cells for cells in sample if trial.cell(cells, "start") and trial.text_of(cells))
        return _most(_fits(trial, cells) for cells in rows)
    if _find_tags(trial, sample):
        return True
    answers = []
    for at in (at for at in range(len(trial.names[:_WIDEST])) if _holds_spans(sample, at, None)):
        for cells in sample:
            text = trial.text_of(cells)
            for (start, end, quoted), *_ in filter(None, _tried(spans_in, cell_at(cells, at), text)[:20]):
                answers.append(quoted in text if quoted else _marks_words(text, str(start), str(end)))
    return _most(answers)


def _tried(read: Callable[..., list[Item] | None], *arguments: object) -> list[Item]:
    try:
        return read(*arguments) or []
    except BynameError:
        return []


def _fits(layout: Layout, cells: Cells) -> bool:
    text, mention = layout.text_of(cells), layout.cell(cells, "mention").strip()
    start, end = layout.cell(cells, "start"), layout.cell(cells, "end")
    if mention:
        return mention in text and whole_number(start) is not None
    return _marks_words(text, start, end) or _marks_words(text, start, str((whole_number(end) or 0) + 1))


def _find_span_rows(layout: Layout, sample: list[Cells], is_text_chosen: bool) -> bool:
    """A start and an end may as well be dates or seconds, so other headings than Byname's need values that fit."""
    trial = Layout(layout.names, dict(layout.places))
    trial.place("start", *STARTS)
    trial.place("end", *ENDS)
    if not {"start", "end"} <= trial.places.keys():
        return False
    marked = [cells for cells in sample if not is_blank(trial.cell(cells, "start"))]
    if marked and all(whole_number(trial.cell(cells, "start")) is None for cells in marked):
        return False
    marked = [cells for cells in marked if trial.text_of(cells)]

    def quotes(part: int, whole: int) -> bool:
        pairs = [(cell_at(cells, part).strip(), cell_at(cells, whole)) for cells in marked]
        return _most(one in other for one, other in pairs if one) and any(one != other for one, other in pairs)

    for at in () if is_text_chosen else _columns(trial, TEXTS):
        if quotes(trial.places["text"], at):  # as in: sentence, text, start, end
            trial.places["text"] = at
    if mentions := [at for at in _columns(trial, MENTIONS) if quotes(at, trial.places["text"])]:
        trial.places["mention"] = mentions[0]
    if labels := _columns(trial, LABELS):
        trial.places["label"] = labels[0]
    is_bynames = _has(layout, "start", "end", "label") or _has(layout, "start", "end", "mention")
    if not is_bynames and not (labels and _most(_fits(trial, cells) for cells in marked)):
        return False
    for name in (*DETAILS, "status"):
        trial.place(name, name)
    layout.places = trial.places
    layout.attributes = {at: match[1] for at, name in enumerate(layout.names) if (match := _ATTRIBUTE.fullmatch(name))}
    return True


def _has(layout: Layout, *headings: str) -> bool:
    return all(find_column(layout.names, heading) is not None for heading in headings)


def _columns(layout: Layout, headings: Sequence[str]) -> list[int]:
    """Those that have one of the headings and no use yet."""
    found = (find_column(layout.names, heading) for heading in headings)
    return [at for at in found if at is not None and at not in layout.places.values()]


def _check_span_rows(table: Table, layout: Layout, sample: list[Cells]) -> None:
    if "label" not in layout.places:
        raise _refusal(table, gettext("its rows are spans, but no column is called label"))
    rows = [
        (whole_number(layout.cell(cells, "start")) or 0, whole_number(layout.cell(cells, "end")) or 0, cells)
        for cells in sample
    ]
    is_mention = (end - start == len(layout.text_of(cells)) for start, end, cells in rows if start)
    if "passage_start" not in layout.places and _most(is_mention):
        name = layout.names[layout.places["text"]]
        raise _refusal(
            table,
            gettext("the column {name} has each span's own words; add the whole text that the offsets count").format(
                name=name
            ),
        )


def _holds_spans(rows: Sequence[Cells], at: int, text_at: int | None) -> bool:
    filled = [cells for cells in rows if not is_blank(cell_at(cells, at))][:20]
    lists = [cells for cells in filled if cell_at(cells, at).lstrip()[:1] in "[{("]
    found = sum(any(_tried(spans_in, cell_at(cells, at), cell_at(cells, text_at))) for cells in lists)
    return found > 0 and 3 * found >= len(filled)


def _find_span_cells(source: Source, layout: Layout, sample: list[Cells]) -> None:
    names, text = layout.names, layout.places["text"]
    found = [at for at in range(len(names[:_WIDEST])) if at != text and _holds_spans(sample, at, text)]
    if not found:
        _find_tags(layout, sample)
        return
    wanted = set(map(plain_heading, source.options.tag_columns))
    chosen = [at for at in found if {plain_heading(names[at]), str(at + 1)} & wanted]
    layout.suggestion_cells = [at for at in found if at not in chosen and _GUESSED.search(plain_heading(names[at]))]
    layout.span_cells = chosen or [at for at in found if at not in layout.suggestion_cells]
    labels = [
        {str(span.details["label"]) for cells in sample for span in _tried(spans_in, cell_at(cells, at), "") if span}
        for at in layout.span_cells
    ]
    if not chosen and not _has(layout, "annotation_id") and sum(map(len, labels)) > len(set().union(*labels)):
        answers = {
            names[at] or str(at + 1): gettext("the spans in column {number}").format(number=at + 1)
            for at in layout.span_cells[:10]
        }
        source.ask(gettext("several columns hold spans with the same labels"), "tag_columns", answers)


def _find_tags(layout: Layout, sample: list[Cells]) -> bool:
    trial = Layout(layout.names, dict(layout.places))
    trial.place("tokens", "tokens", "words")
    if not _most(_tried(words_in, trial.cell(cells, "tokens")) for cells in sample):
        trial.places.pop("tokens", None)
    for at in (at for at in range(len(layout.names[:_WIDEST])) if at not in trial.places.values()):
        tagged = [cells for cells in sample if _TAGS.search(cell_at(cells, at)[:10_000])][:20]
        words = (_tried(words_in, trial.cell(cells, "tokens")) for cells in tagged)
        is_ner = not re.search("pos|chunk", plain_heading(layout.names[at]))
        if is_ner and _most(
            _tried(tagged_spans_in, cell_at(cells, at), trial.text_of(cells), own)
            for cells, own in zip(tagged, words, strict=True)
        ):
            layout.places = trial.places | {"tags": at}
            return True
    return False


def _share_out_the_rest(layout: Layout, sample: list[Cells], meta_columns: Sequence[str] | None) -> None:
    names = layout.names
    used = {*layout.places.values(), *layout.span_cells, *layout.suggestion_cells, *layout.attributes}
    if "start" in layout.places:
        used.discard(layout.places.get("annotator", -1))  # one person's name stays in the metadata
    elif "passage_start" in layout.places:
        used.discard(layout.places["passage_start"])
    rest = [at for at in range(len(names)) if at not in used]
    if meta_columns is None:
        left_out: tuple[str, ...] = _OF_AN_ANNOTATION if "annotation_id" in layout.places else ()
        left_out += ("mention", "confidence") if "start" in layout.places else ()
        dropped = _columns(layout, left_out)
        kept = [at for at in rest if names[at] and at not in dropped]
    else:
        kept = sorted({at for name in meta_columns if (at := find_column(names, name)) is not None})
    layout.meta = {at: names[at] for at in kept}
    layout.unused = {at for at in rest if at not in layout.meta and at != layout.places.get("annotator")}
    if not layout.has_spans:
        asked_for = () if meta_columns is None else layout.meta
        layout.unread = [names[at] for at in _like_annotations(layout, sample, rest[:_WIDEST]) if at not in asked_for]


def _like_annotations(layout: Layout, sample: list[Cells], columns: list[int]) -> list[int]:
    def values(at: int) -> list[str]:
        return [cell[:200] for cells in sample if not is_blank(cell := cell_at(cells, at))]

    offsets = [*_columns(layout, STARTS[:-1])[:1], *_columns(layout, ENDS[:-1])[:1]]
    are_numbers = all(
        _most(map(_NUMBER.search, values(at))) and not _most(map(_DATE.search, values(at))) for at in offsets
    )
    if len(offsets) < 2 or not are_numbers:
        offsets = []
    return [
        at
        for at in columns
        if at in offsets
        or (values(at) and plain_heading(layout.names[at]) in _ANNOTATIONS)
        or any(map(_LIKE_ANNOTATIONS.search, values(at)))
    ]
