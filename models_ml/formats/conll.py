"""CoNLL: a token a line with its tag last, and a blank line after each sentence."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import regex

from models_ml.errors import Problem
from models_ml.formats.source import Source
from models_ml.pairs.mentions import with_roles
from models_ml.passages import by_passage, covered, passages_of, tokens_of
from models_ml.records import MAX_NAME, Record
from models_ml.tags import OUTSIDE, Tag, parse_tag, to_iob2, to_nern, to_spans
from models_ml.text import UNSPACED, split_tokens, trim

DOCSTART = "-DOCSTART-"
_SPACE = regex.compile(r"\s+")
_SEPARATOR = regex.compile("[ \t]+")  # not \s: an ideographic or no-break space can be a token
_NEEDS_NO_SPACE = regex.compile(rf"[{UNSPACED}\u3000-\u303f\uff01-\uff65]")


@dataclass
class _Sentence:
    line: int
    starts_document: bool = False
    rows: list[tuple[list[str], Tag]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def _cells(line: str) -> list[str]:
    line = line.strip(" \t\r\n")
    if not line.strip():
        return []
    return [cell.strip(" ") for cell in line.split("\t") if cell] if "\t" in line else _SEPARATOR.split(line)


def _tag(cells: list[str], with_role: bool = True) -> Tag | None:
    return parse_tag(cells[-1], with_role) if len(cells) > 1 and len(cells[-1]) <= MAX_NAME else None


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and _tag(cells) is None


def resembles(lines: list[str]) -> bool:
    rows = [cells for line in lines if (cells := _cells(line)) and not _is_comment(cells)]
    tagged = sum(cells[0].upper() == DOCSTART or (len(cells) < 12 and _tag(cells) is not None) for cells in rows)
    return tagged > 0.6 * len(rows)


def read(source: Source) -> Iterator[Record | Problem]:
    """A bad line costs its sentence, not its document."""
    has_documents = any(line.lstrip()[: len(DOCSTART)].upper() == DOCSTART for _, line in source.lines())
    document: list[_Sentence] = []
    for sentence in _sentences(source, _has_roles(source)):
        if document and (sentence.starts_document or not has_documents):
            yield _record(document)
            document = []
        yield from sentence.problems
        if sentence.rows and not sentence.problems:
            document.append(sentence)
    if document:
        yield _record(document)


def _has_roles(source: Source) -> bool:
    """NERN only if every entity tag ends in a role: a label may be called Class-A."""
    tags = (_tag(_cells(line)) for _, line in source.lines())
    return all(tag.role for tag in islice((tag for tag in tags if tag and tag != OUTSIDE), 1000))


def _sentences(source: Source, with_role: bool) -> Iterator[_Sentence]:
    sentence = _Sentence(1)
    in_body = False
    for number, line in source.lines():
        cells = _cells(line)
        if not cells or cells[0].upper().startswith(DOCSTART):
            yield sentence
            sentence = _Sentence(number + 1, starts_document=bool(cells))
        elif tag := _tag(cells, with_role):
            in_body = True
            sentence.rows.append((cells[:-1], tag))
        elif not _is_comment(cells):
            cause = f"expected a token and a tag such as O or B-ORG, found {line.strip()!r:.60}"
            if in_body:
                sentence.problems.append(source.problem(number, f"{cause}; its sentence was left out"))
            else:  # a title or a header row
                yield _Sentence(number, problems=[source.problem(number, f"{cause}; taken as a heading", kept=True)])
    yield sentence


def _record(sentences: list[_Sentence]) -> Record:
    parts: list[str] = []
    tokens, ranges, spans, columns = [], [], [], []
    size = 0
    for sentence in sentences:
        own = []
        for (word, *more), _ in sentence.rows:
            if parts and not (_NEEDS_NO_SPACE.match(word) and _NEEDS_NO_SPACE.match(parts[-1][-1])):
                parts.append(" ")
                size += 1
            parts.append(word)
            own.append((size, size + len(word)))
            columns.append(more)
            size += len(word)
        tokens += own
        ranges.append((own[0][0], size))
        spans += to_spans(own, [tag for _, tag in sentence.rows])
    return Record(
        "".join(parts),
        spans=spans,
        tokens=tokens,
        sentences=ranges,
        columns=columns if any(columns) else None,
        line=sentences[0].line,
    )


def write_iob2(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    return (_document(record, lost, nern=False) for record in records)


def write_nern(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    return (_document(record, lost, nern=True) for record in records)


def _document(record: Record, lost: Counter[str], nern: bool) -> str:
    """Its reviewed passages alone: tags cannot say that a token is unknown."""
    text, spans = record.text, record.spans or []
    passages = passages_of(record)
    reviewed = covered(passages, record.reviewed_ranges())
    unknown = covered(passages, [part for ranges in record.unknown_labels.values() for part in ranges])
    lost["unreviewed passages"] += reviewed.count(False)
    lost["marks that a passage was not reviewed for a later label"] += sum(unknown)
    lost["pairs"] += len(record.pairs or [])
    lost["concept ids"] += sum(span.concept is not None for span in spans)
    lost["annotators' own layers"] += len(record.annotations)
    if nern:
        spans = with_roles(text, spans, record.pairs)
    else:
        lost["roles"] += sum(span.role is not None for span in spans)
    columns = {token[0]: row for token, row in zip(record.tokens or [], record.columns or [], strict=False)}
    width = max(map(len, columns.values()), default=0)
    lines = []
    groups = by_passage(passages, spans, lambda span: span.start)
    for passage, known, own in zip(passages, reviewed, groups, strict=True):
        if not known:
            continue
        pieces = split_tokens(tokens_of(record, passage), (border for span in own for border in span.range))
        tokens = [token for piece in pieces if (token := trim(text, *piece))[0] < token[1]]
        tags, left_out = to_nern(tokens, own)
        lost["nested, overlapping or untyped spans"] += left_out
        lost["spaces in labels"] += sum(tag.position in "BS" and bool(_SPACE.search(tag.label)) for tag in tags)
        for (start, end), tag in zip(tokens, tags, strict=True):
            more = columns.get(start, [])
            cells = [text[start:end], *more, *["_"] * (width - len(more)), str(tag if nern else to_iob2(tag))]
            lines.append(" ".join(_SPACE.sub("_", cell) or "_" for cell in cells))
        lines.append("")
    return "\n".join([" ".join([DOCSTART, *["-X-"] * width, "O"]), "", *lines, ""]) if lines else ""
