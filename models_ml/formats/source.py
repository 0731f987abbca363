"""A file to be read: its bytes as lines of text."""

import bz2
import codecs
import gzip
import hashlib
import io
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple, cast

import chardet

from models_ml.errors import BynameError, Problem
from models_ml.formats.limits import MAX_WHOLE, most_unpacked
from models_ml.formats.lines import BLOCK, count_ends, count_lines, in_blocks, split, split_with_gaps
from models_ml.report_keys import OTHER_UNUSED_VALUES, UNUSED_VALUES
from models_ml.wording import gettext, gettext_noop, pgettext

_MOST_NOTES, _MOST_USED = 200, 10  # in an account, however many keys and files there are
_SAMPLE_BYTES = 1 << 20
_MEASURED_FIRST = 1 << 20  # bytes of a gzip or bzip2 so small that unpacking all of it takes about a second at most


class UnreadableFile(BynameError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(str(problem))
        self.problem = problem


def check_encoding(name: str) -> str:
    try:
        "".encode(name)  # unlike a codec lookup, this also refuses base64 and its like
    except (LookupError, ValueError):
        raise BynameError(
            gettext("unknown encoding {name!r}; try utf-8, windows-1252, utf-16 or gb18030").format(name=name)
        ) from None
    return codecs.lookup(name).name


class Question(NamedTuple):
    """The evidence leaves several readings of a file. `option` decides, and `answers` are its values, described."""

    file: str
    text: str
    option: str
    answers: dict[str, str]
    taken: str | None  # the answer that holds until one is given


@dataclass
class Options:
    """What only the user can know about some files, and the account that their readers give of them."""

    text_column: str = ""
    id_column: str = ""
    meta_columns: Sequence[str] | None = None  # None takes all the others
    tag_names: Sequence[str] = ()  # for tags that are numbers
    empty_is_reviewed: bool = False  # where a format writes "no entities" and "never opened" alike
    relations_are_reviewed: bool = False  # reviewed text with no relations has none, and is not unknown
    notes: Counter[str] = field(default_factory=Counter)  # what was left out or changed
    offsets: str = ""  # how the file counts, as `Counting.named` takes it
    separator: str = ""  # of a table's cells
    token_column: str = ""  # in a file of a token a line: a number from 1, or a header
    tag_columns: Sequence[str] = ()  # likewise, the outermost first
    # By aspect, such as "encoding", the values that were used. A dict keeps them in order.
    used: dict[str, dict[str, None]] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)  # the first about each option


@dataclass
class Source:
    name: str
    content: IO[bytes] | Path  # a stream is seekable, and the caller's to close
    encoding: str | None = None
    options: Options = field(default_factory=Options)

    def problem(self, line: int | None, cause: str, kept: bool = False, record: str = "") -> Problem:
        return Problem(self.name, line, cause, kept, record)

    def note(self, what: str, count: int = 1) -> None:
        """`what` is a key of the report, so it is in English, and `report_keys` puts it into words."""
        if count:
            self.options.notes[what] += count

    def use(self, aspect: str, value: str) -> None:
        """Say how it was read, as in `use("text column", "Body")`. Like a note, it is stored in English."""
        values = self.options.used.setdefault(aspect, {})
        if len(values) < _MOST_USED:
            values[f"{value:.100}"] = None

    def leave_out(self, kind: str, name: str, count: int = 1) -> None:
        """Count what the file has and the records do not, as in `leave_out(file_parts.COLUMN, "Lemma", rows)`."""
        what = UNUSED_VALUES.format(kind=kind, name=name)
        has_room = what in self.options.notes or len(self.options.notes) < _MOST_NOTES
        self.note(what if has_room else OTHER_UNUSED_VALUES.format(kind=kind), count)

    def ask(self, text: str, option: str, answers: dict[str, str], released: str | None = None) -> str:
        """For when the user has not given `option`. It takes the first release's reading, or else refuses the file."""
        self.options.questions.setdefault(option, Question(self.name, text, option, answers, released))
        if released is None:
            described = (
                gettext("{value} ({meaning})").format(value=value, meaning=meaning)
                for value, meaning in answers.items()
            )
            choices = pgettext("between choices", " or ").join(described)
            raise self.unreadable(
                None,
                gettext("{text}; give the option {option} as {choices}").format(
                    text=text, option=option, choices=choices
                ),
            )
        return released

    def no_spans(self) -> list[Any] | None:
        """The spans of a record that has none, in a format that cannot say whether anyone looked."""
        self.note(gettext_noop("records with no spans, left unreviewed"), not self.options.empty_is_reviewed)
        return [] if self.options.empty_is_reviewed else None

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    @cached_property
    def start(self) -> bytes:
        with self._unpacking() as stream:
            return stream.read(1024)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank."""
        return list(islice((line for _, line in self.lines_and_gaps() if line.strip()), 200))

    def unreadable(self, line: int | None, cause: str) -> UnreadableFile:
        return UnreadableFile(self.problem(line, cause))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes as they are stored, from the start."""
        if isinstance(self.content, Path):
            with self.content.open("rb") as stream:
                yield stream
        else:
            self.content.seek(0)
            yield self.content

    def digest(self) -> str:
        with self.open() as stream:
            return hashlib.file_digest(cast(Any, stream), "sha256").hexdigest()

    @contextmanager
    def plain(self) -> Iterator[IO[bytes]]:
        """The bytes, out of their gzip or bzip2 if they are in one, for a reader that takes them all."""
        if self._too_large:
            raise self._too_large
        with self._unpacking() as stream:
            yield stream

    @cached_property
    def _too_large(self) -> UnreadableFile | None:
        """Found by unpacking alone, which is far quicker than any reader."""
        room, ends = most_unpacked(self.size), 0
        with self._unpacking() as stream:
            while isinstance(stream, gzip.GzipFile | bz2.BZ2File) and (data := stream.read(1 << 20)):
                ends += data.count(b"\n", 0, room) or data.count(b"\r", 0, room)
                if (room := room - len(data)) < 0:
                    return self._past_its_size(ends + 1)
        return None

    def _past_its_size(self, line: int) -> UnreadableFile:
        most = most_unpacked(self.size) >> 20
        return self.unreadable(
            line, gettext("it unpacks to more than {limit:,} MB, the limit for a file of its size").format(limit=most)
        )

    @contextmanager
    def _unpacking(self) -> Iterator[IO[bytes]]:
        with self.open() as stream:
            start = stream.read(10)
            stream.seek(0)
            opener: Any = gzip.open if start[:2] == b"\x1f\x8b" else bz2.open if start[4:] == b"1AY&SY" else None
            try:
                yield opener(stream) if opener else stream
            except (EOFError, zlib.error, OSError) as error:
                if not opener or getattr(error, "errno", None):
                    raise
                raise self.unreadable(
                    None, gettext("the {packing} file is damaged or cut short").format(packing=opener.__module__)
                ) from None

    @cached_property
    def _codec(self) -> str:
        if self.encoding:
            return check_encoding(self.encoding)
        with self._unpacking() as stream:
            found = chardet.detect(stream.read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES)
        if found["encoding"] is None:
            raise self.unreadable(
                None, gettext("this is not text ({kind}); save it as plain text first").format(kind=found["mime_type"])
            )
        return "utf-8" if found["encoding"] == "ascii" else found["encoding"]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines from the start, with their own line ends and without a byte order mark."""
        for number, block in self.blocks():
            yield from enumerate(split(block), number)

    def lines_and_gaps(self, filler: str = "") -> Iterator[tuple[int, str]]:
        """As `lines`, but blank lines in a row may come as one. So may those that hold only `filler`."""
        for number, block in self.blocks():
            yield from split_with_gaps(number, block, filler)

    def blocks(self) -> Iterator[tuple[int, str]]:
        """The text in stretches of whole lines, each with the number of its first."""
        if self.size <= _MEASURED_FIRST and self._too_large:
            raise self._too_large
        number = 1
        for block in in_blocks(self._pieces()):
            yield number, block.removeprefix("\ufeff") if number == 1 else block
            number += count_lines(block)

    def _pieces(self) -> Iterator[str]:
        codec, room = self._codec, most_unpacked(self.size)
        self.use(gettext_noop("encoding"), codec)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), translate=False)
        number, line_length = 1, 0
        with self._unpacking() as stream:
            for data in chain(iter(partial(stream.read, BLOCK), b""), [b""]):
                if (room := room - len(data)) < 0:
                    raise self._past_its_size(number)
                try:
                    piece = decoder.decode(data, final=not data)
                except UnicodeError as error:
                    if isinstance(error, UnicodeDecodeError):
                        number += count_ends(error.object[: error.start].decode(error.encoding, "ignore"))
                    cause = gettext("not valid {codec}; name the right encoding with the encoding option").format(
                        codec=codec
                    )
                    raise self.unreadable(number, cause) from None
                ends = count_ends(piece)
                number, line_length = number + ends, 0 if ends else line_length + len(piece)
                if line_length > MAX_WHOLE:
                    raise self.unreadable(
                        number, gettext("a line may have at most {limit:,} characters").format(limit=MAX_WHOLE)
                    )
                yield piece
