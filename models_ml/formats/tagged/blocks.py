"""The lines of a file of tokens, gathered into sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from models_ml.errors import Problem
from models_ml.formats.lines import count_ends
from models_ml.formats.tagged import conllu
from models_ml.formats.tagged.cells import is_docstart, lines_of, trimmed
from models_ml.formats.tagged.row_reader import RowReader
from models_ml.formats.tagged.sample import SENTENCE_NAME
from models_ml.formats.tagged.words import Sentence
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

MAX_SENTENCE = 1_000_000  # tokens
_SEPARATOR_HINT = re.compile(r"(?i)sep=.\s*")  # Excel's


@dataclass
class Block:
    """The lines between two borders of sentences."""

    line: int
    starts_document: bool = False
    document_id: str = ""
    sentence: Sentence = field(default_factory=Sentence)
    ids: list[str] = field(default_factory=list)  # of its words
    problems: list[Problem] = field(default_factory=list)


class Blocks:
    """One pass over the file."""

    def __init__(self, reader: RowReader) -> None:
        self._reader, self._source, self._layout = reader, reader.source, reader.layout
        self._block = Block(1)
        self._in_body = False
        document = [] if self._layout.document is None else [self._layout.document]
        self._borders = dict.fromkeys([*self._layout.sentence, *document], "")  # what each such column said last

    def __iter__(self) -> Iterator[Block]:
        reader, layout = self._reader, self._layout
        gaps_are_borders = not set(layout.sentence) & set(layout.sample.named(SENTENCE_NAME))
        is_numbered = bool(self._borders) or layout.index is not None
        after_gap = 0  # the number of that line
        for number, text, cells in lines_of(self._source, reader.grid.separator, counts=True):
            if not cells:
                after_gap = number + count_ends(text) if gaps_are_borders else 0
                continue
            if "-" in text and is_docstart(cells):
                yield from self._end(number)
                self._block.line, self._block.starts_document, after_gap = number + 1, True, 0
                continue
            row = reader.row(text, cells)
            if after_gap and not self._goes_on(row):
                yield from self._end(number)
                self._block.line = after_gap
            after_gap = 0
            self._in_body = self._in_body or (number >= layout.sample.body and reader.is_numbered(row))
            tags = reader.tags(row) if number >= layout.sample.body else None
            if cells[0][:1] == "#" and reader.is_comment(text, cells, row, tags):
                yield from self._comment(number, text, cells)
            elif tags is None or reader.is_header(cells) or not (self._in_body or reader.may_start(row)):
                lacks_only_a_tag = max(2, reader.grid.width - 1) <= len(cells) <= reader.grid.width
                if is_numbered and self._in_body and lacks_only_a_tag and not reader.is_header(cells):
                    yield from self._follow_numbers(number, row)
                yield from self._other_line(number, text, cells)
                self._in_body |= number + 1 == layout.sample.body
            else:
                self._in_body = True
                if is_numbered:
                    yield from self._follow_numbers(number, row)
                words = self._block.sentence.words
                words.append(reader.word(row, tags))
                if len(words) > MAX_SENTENCE:
                    cause = _("a sentence may have at most {limit:,} tokens; put a blank line after each").format(
                        limit=MAX_SENTENCE
                    )
                    raise self._source.unreadable(self._block.line, cause)
        yield from self._end(0)

    def _goes_on(self, row: list[str]) -> bool:
        """Where each sentence numbers its tokens anew, an empty row between 4 and 5 ends nothing."""
        index, ids = self._layout.index, self._block.ids
        if index is None or not ids or not self._layout.numbers_anew:
            return False
        return row[index] != "1" and ids[-1].isdecimal() and len(ids[-1]) < 10 and row[index] == str(int(ids[-1]) + 1)

    def _comment(self, number: int, text: str, cells: list[str]) -> Iterator[Block]:
        line = text.strip() if text[0] == "#" and not self._reader.grid.separator else ",".join(trimmed(cells))
        if not self._reader.is_classic and (match := conllu.NEW_DOCUMENT.match(line)):
            yield from self._end(number)
            self._block.starts_document, self._block.document_id = True, (match[1] or match[2] or "").strip()
        elif not self._reader.is_classic and (match := conllu.TEXT.match(line)):
            yield from self._end(number)
            self._block.sentence.text = match[1].strip()
        elif not conllu.declared_columns(line):
            self._source.note(gettext_noop("comment lines, not used"))

    def _other_line(self, number: int, text: str, cells: list[str]) -> Iterator[Block]:
        source = self._source
        names_the_columns = number + 1 == self._layout.sample.body and not self._reader.is_classic
        cause = _("expected a token and a tag such as O or B-ORG, found {found!r:.60}").format(found=text.strip())
        if self._in_body and self._reader.is_header(cells):
            source.note(gettext_noop("rows that repeat the header"))
        elif self._in_body:
            self._block.problems.append(
                source.problem(number, _("{cause}; its sentence was left out").format(cause=cause), record=text)
            )
        elif not names_the_columns and not _SEPARATOR_HINT.fullmatch(text):
            yield Block(
                number,
                problems=[source.problem(number, _("{cause}; taken as a heading").format(cause=cause), kept=True)],
            )

    def _follow_numbers(self, number: int, row: list[str]) -> Iterator[Block]:
        """End the sentence if the row's ids say that it starts another."""
        index, document = self._layout.index, self._layout.document
        changed = [at for at, last in self._borders.items() if row[at] and row[at] != last]
        if changed or (index is not None and self._block.ids and _starts_again(self._block.ids[-1], row[index])):
            yield from self._end(number)
            self._borders.update((at, row[at]) for at in changed)
        if document in changed:
            self._block.starts_document, self._block.document_id = True, row[document]
        if index is not None:
            self._block.ids.append(row[index])

    def _end(self, next_line: int) -> Iterator[Block]:
        """The sentence so far, if one has begun."""
        block, source = self._block, self._source
        words = block.sentence.words
        if not words and not block.problems:
            return
        if not block.problems and not all(map(str.isdecimal, block.ids)):
            words = list(conllu.surface_words(source, block.ids, words))
        spaces = [word for word in words if not word.form]
        if len(spaces) == len(words):
            source.note(gettext_noop("sentences with no token, left out"), bool(words))
            words = []
        elif not self._reader.spelling.is_joined:
            source.note(
                gettext_noop("lines with a tag and no token, read as a space"),
                sum(not one.is_contracted for one in spaces),
            )
        block.sentence.words = words
        self._block = Block(next_line)
        yield block


def _starts_again(before: str, key: str) -> bool:
    """Whether a token's number is that of a sentence's first. After 1-2 or 0, a 1 only goes on."""
    if key.partition("-")[0] not in ("0", "1") or ("-" in before and key.isdecimal()):
        return False
    return not (before.partition(".")[0] == "0" and key[0] == "1")
