"""CoNLL and its relatives: a token a line, with its tags in columns beside it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import regex

from models_ml.errors import Problem
from models_ml.formats.losses import count_lost
from models_ml.formats.source import Source
from models_ml.formats.tables.rows import SEPARATORS
from models_ml.formats.tagged import conllu, evidence
from models_ml.formats.tagged.blocks import Blocks
from models_ml.formats.tagged.cells import DOCSTART, SHEET, separators
from models_ml.formats.tagged.layout import Layout, guess, settle
from models_ml.formats.tagged.row_reader import RowReader
from models_ml.formats.tagged.sample import sample_of
from models_ml.formats.tagged.styles import UNTYPED, UNTYPED_LABEL
from models_ml.formats.tagged.words import Sentence, Word, record_of
from models_ml.pairs.mentions import with_roles
from models_ml.passages import by_passage, covered, passages_of, tokens_of
from models_ml.records import MAX_NAME, Range, Record, Span
from models_ml.report_keys import TAGS_AS_IN, TOKENS_WITHOUT_PREFIX, UNTYPED_TAGS_AS_IN
from models_ml.tags import Tag, to_iob2, to_nern
from models_ml.text import split_tokens, trim
from models_ml.wording import gettext, gettext_noop

LONGEST_DOCUMENT = 500_000  # tokens; some tools write one -DOCSTART- for a whole corpus
Rows = list[tuple[list[str], Tag]]  # a sentence: each token's cells, and its tag
_SPACE = regex.compile(r"\s+")
_DOCSTART_LINE = regex.compile(rf"(?i)(?<![^\r\n])[^\r\n]{{0,10}}{DOCSTART}")
_NEW_DOCUMENT_LINE = regex.compile(r"#\s?(?:newdoc|(?:\w{1,20}:)?doc(?:ument)?_id\s?=)")


def _layouts(source: Source) -> list[Layout]:
    """One for each separator that cuts the lines into columns."""
    return [guess(source, sample) for separator in separators(source) if (sample := sample_of(source, separator))]


def resembles(source: Source) -> bool:
    return any(evidence.has_tagged_tokens(one) or evidence.has_tokens(source, one) for one in _layouts(source))


def _likeliest(source: Source) -> Layout | None:
    def rank(layout: Layout) -> tuple[bool, ...]:
        return evidence.has_tagged_tokens(layout), evidence.has_tokens(source, layout), bool(layout.tags)

    return max(_layouts(source), key=rank, default=None)


def columns_of(source: Source) -> list[str]:
    layout = _likeliest(source)
    return layout.sample.names if layout else []


def read(source: Source) -> Iterator[Record | Problem]:
    """A bad line costs its sentence, not its document."""
    if not (likeliest := _likeliest(source)):
        if source.start.startswith(b"PK") or any(DOCSTART not in line for line in source.head):
            raise source.unreadable(None, gettext("expected a token and a tag such as O or B-ORG on each line"))
        return
    layout = settle(source, likeliest.sample)
    if not layout.tags and not conllu.resembles(layout.sample.rows):
        raise source.unreadable(None, _no_tags(layout))
    if not layout.tags:
        yield source.problem(
            None, gettext("no column holds tags such as B-ORG, so its text is left to review"), kept=True
        )
    reader = RowReader(source, layout)
    _account(source, reader)
    yield from _documents(source, reader)


def _no_tags(layout: Layout) -> str:
    names = layout.sample.names
    first = ", ".join(f"{name} ({cell!r:.20})" for name, cell in zip(names[:15], layout.sample.rows[0], strict=False))
    return gettext(
        "it has a token on each line, but no column holds tags such as O and B-ORG. Its columns are {first}. "
        "Name one as tag_columns, with tag_names if its tags are numbers; to read the file as it is, choose "
        "text"
    ).format(first=first)


def _account(source: Source, reader: RowReader) -> None:
    layout, names = reader.layout, reader.sample.names
    parts: dict[str, Sequence[int | None]] = {
        gettext_noop("token column"): [layout.token],
        gettext_noop("tag columns"): list(layout.tags),
        gettext_noop("columns of sentence and token numbers"): [*layout.sentence, layout.index],
        gettext_noop("document column"): [layout.document],
        gettext_noop("columns kept with the tokens"): [at for at in reader.further if any(reader.sample.columns[at])],
    }
    for aspect, columns in parts.items():
        if used := [names[at] for at in columns if at is not None]:
            source.use(aspect, ", ".join(used))
    for style in reader.styles.values():
        wording = UNTYPED_TAGS_AS_IN if style.kind == UNTYPED else TAGS_AS_IN
        source.use(gettext_noop("tags"), wording.format(example=style.kind, label=UNTYPED_LABEL))
    if reader.grid.separator not in ("", SHEET):
        spelled = {mark: name for name, mark in SEPARATORS.items()}
        source.use(gettext_noop("separator"), spelled.get(reader.grid.separator, reader.grid.separator))
    if reader.spelling.has_positions:
        source.use(
            gettext_noop("tokens"),
            gettext_noop("characters, without the digit that gives each one's place in its word"),
        )
    if reader.spelling.prefix:
        source.use(gettext_noop("tokens"), TOKENS_WITHOUT_PREFIX.format(prefix=reader.spelling.prefix))


def _has_documents(source: Source, layout: Layout) -> bool:
    if layout.document is not None or layout.sample.grid.separator == SHEET:
        return layout.document is not None or layout.sample.has_docstart
    # Label Studio writes one -DOCSTART- for the whole file, and then each task as a sentence.
    if sum(DOCSTART in line for line in source.head) == 1 and all(
        line.split()[1:3] == ["-X-", "_"] for line in source.head[1:]
    ):
        return False
    return any(
        (DOCSTART in block.upper() and _DOCSTART_LINE.search(block))
        or (not layout.is_classic and _NEW_DOCUMENT_LINE.search(block))
        for _, block in source.blocks()
    )


def _documents(source: Source, reader: RowReader) -> Iterator[Record | Problem]:
    has_documents = _has_documents(source, reader.layout)
    sentences: list[Sentence] = []
    key, part, line, size = "", 0, 0, 0

    def document() -> Record:
        record = record_of(sentences, line)
        record.id = f"{key}#{part + 1}" if key and part else key or None
        record.spans = record.spans if reader.styles else None
        return record

    for block in Blocks(reader):
        if sentences and (block.starts_document or not has_documents or size > LONGEST_DOCUMENT):
            yield document()
            sentences, size, part = [], 0, part + 1
        if block.starts_document:
            key, part = block.document_id if len(block.document_id) < MAX_NAME - 10 else "", 0
            source.note(gettext_noop("document ids that are too long, not used"), key != block.document_id)
        yield from block.problems
        if block.problems:
            source.note(gettext_noop("tokens in sentences that were left out"), len(block.sentence.words))
        elif block.sentence.words:
            line = line if sentences else block.line
            size += len(block.sentence.words)
            sentences.append(block.sentence)
    if sentences:
        yield document()


def record_from(sentences: list[Rows], line: int | None = None) -> Record:
    return record_of([Sentence([Word(cells[0], (tag,), cells[1:]) for cells, tag in rows]) for rows in sentences], line)


def write(records: Iterable[Record], lost: Counter[str], scheme: str) -> Iterator[str]:
    """`scheme` is iob2, bioes or nern."""
    for record in records:
        count_lost(record, lost, holds={"roles"} if scheme == "nern" else ())
        lost[gettext_noop("ids")] += record.id is not None
        spans = with_roles(record.text, record.spans or [], record.pairs) if scheme == "nern" else record.spans or []
        columns = {token[0]: row for token, row in zip(record.tokens or [], record.columns or [], strict=False)}
        width = max(map(len, columns.values()), default=0)
        lines = []
        for tokens, tags in tagged_passages(record, spans, lost):
            lost[gettext_noop("spaces in labels")] += sum(
                tag.position in "BS" and bool(_SPACE.search(tag.label)) for tag in tags
            )
            for (start, end), tag in zip(tokens, tags, strict=True):
                more = columns.get(start, [])
                cells = [record.text[start:end], *more, *["_"] * (width - len(more)), str(_SCHEMES[scheme](tag))]
                lines.append(" ".join(_SPACE.sub("_", cell) or "_" for cell in cells))
            lines.append("")
        yield "\n".join([" ".join([DOCSTART, *["-X-"] * width, "O"]), "", *lines, ""]) if lines else ""


_SCHEMES: dict[str, Callable[[Tag], Tag]] = {
    "iob2": to_iob2,
    "bioes": lambda tag: Tag(*tag[:2]),
    "nern": lambda tag: tag,
}


def tagged_passages(record: Record, spans: list[Span], lost: Counter[str]) -> Iterator[tuple[list[Range], list[Tag]]]:
    """Reviewed passages alone: tags cannot say that a token is unknown."""
    passages = passages_of(record)
    reviewed = covered(passages, record.reviewed_ranges())
    lost[gettext_noop("unreviewed passages")] += reviewed.count(False)
    for passage, known, own in zip(
        passages, reviewed, by_passage(passages, spans, lambda span: span.start), strict=True
    ):
        if known:
            pieces = split_tokens(tokens_of(record, passage), (border for span in own for border in span.range))
            tokens = [token for piece in pieces if (token := trim(record.text, *piece))[0] < token[1]]
            tags, left_out = to_nern(tokens, own)
            lost[gettext_noop("nested, overlapping or untyped spans")] += left_out
            if tokens:
                yield tokens, tags
