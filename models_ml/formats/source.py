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
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import chardet

from models_ml.errors import BynameError, Problem
from models_ml.formats.limits import MAX_WHOLE, most_unpacked

_SAMPLE_BYTES = 1 << 20


class UnreadableFile(BynameError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(str(problem))
        self.problem = problem


def check_encoding(name: str) -> str:
    try:
        "".encode(name)  # unlike a codec lookup, this also refuses base64 and its like
    except (LookupError, ValueError):
        raise BynameError(f"unknown encoding {name!r}; try utf-8, windows-1252, utf-16 or gb18030") from None
    return codecs.lookup(name).name


@dataclass
class Options:
    """What only the user can know about a file, and counts of what its reader had to leave out."""

    text_column: str = ""
    id_column: str = ""
    meta_columns: Sequence[str] | None = None  # None takes all the others
    tag_names: Sequence[str] = ()  # for tags that are numbers
    empty_is_reviewed: bool = False  # where a format writes "no entities" and "never opened" alike
    notes: Counter[str] = field(default_factory=Counter)


@dataclass
class Source:
    name: str
    content: IO[bytes] | Path  # a stream is seekable, and the caller's to close
    encoding: str | None = None
    options: Options = field(default_factory=Options)

    def problem(self, line: int | None, cause: str, kept: bool = False, record: str = "") -> Problem:
        return Problem(self.name, line, cause, kept, record)

    def note(self, what: str, count: int = 1) -> None:
        if count:
            self.options.notes[what] += count

    def no_spans(self) -> list[Any] | None:
        """The spans of a record that has none, in a format that cannot say whether anyone looked."""
        self.note("records with no spans, left unreviewed", not self.options.empty_is_reviewed)
        return [] if self.options.empty_is_reviewed else None

    @cached_property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    @cached_property
    def start(self) -> bytes:
        with self.plain() as stream:
            return stream.read(1024)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank."""
        return list(islice((line for _, line in self.lines() if line.strip()), 200))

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
        """The bytes, out of their gzip or bzip2 if they are in one."""
        with self.open() as stream:
            start = stream.read(10)
            stream.seek(0)
            opener: Any = gzip.open if start[:2] == b"\x1f\x8b" else bz2.open if start[4:] == b"1AY&SY" else None
            try:
                yield opener(stream) if opener else stream
            except (EOFError, zlib.error, OSError) as error:
                if not opener or getattr(error, "errno", None):
                    raise
                raise self.unreadable(None, f"the {opener.__module__} file is damaged or cut short") from None

    @cached_property
    def _codec(self) -> str:
        if self.encoding:
            return check_encoding(self.encoding)
        with self.plain() as stream:
            found = chardet.detect(stream.read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES)
        if found["encoding"] is None:
            raise self.unreadable(None, f"this is not text ({found['mime_type']}); save it as plain text first")
        return "utf-8" if found["encoding"] == "ascii" else found["encoding"]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines from the start, with their own line ends and without a byte order mark."""
        number, codec = 0, self._codec
        room = most_unpacked(self.size)
        longest = min(room, MAX_WHOLE)
        with self.plain() as stream:
            reader = io.TextIOWrapper(stream, codec, newline="")
            try:
                for number, line in enumerate(iter(partial(reader.readline, longest), ""), 1):
                    if (room := room - len(line)) <= 0 or len(line) == longest:
                        raise self.unreadable(
                            number, "it unpacks to more than any real text would, or a line is too long"
                        )
                    yield number, line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    number += error.object[: error.start].decode(error.encoding, "ignore").count("\n")
                cause = f"not valid {codec}; name the right encoding with the encoding option"
                raise self.unreadable(number + 1, cause) from None
            finally:
                if not reader.closed:
                    reader.detach()

    def as_utf8(self) -> IO[bytes]:
        """For a parser that takes nothing else."""
        return io.BufferedReader(_Recoded(line.rstrip("\r\n").encode() + b"\n" for _, line in self.lines()))


class _Recoded(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or next(self._chunks, b"")
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
