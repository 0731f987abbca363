"""A file to be read: its bytes as lines of text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO, cast

import chardet

from models_ml.errors import BynameError, Problem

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
class Source:
    name: str
    stream: IO[bytes]  # seekable
    encoding: str | None = None

    def problem(self, line: int | None, cause: str, kept: bool = False) -> Problem:
        return Problem(self.name, line, cause, kept)

    def unreadable(self, line: int | None, cause: str) -> UnreadableFile:
        return UnreadableFile(self.problem(line, cause))

    def _bytes(self) -> IO[bytes]:
        self.stream.seek(0)
        packed = self.stream.read(2) == b"\x1f\x8b"
        self.stream.seek(0)
        return cast(IO[bytes], gzip.GzipFile(fileobj=self.stream, mode="rb")) if packed else self.stream

    @cached_property
    def _codec(self) -> str:
        if self.encoding:
            return check_encoding(self.encoding)
        found = chardet.detect(self._bytes().read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES)
        if found["encoding"] is None:
            raise self.unreadable(None, f"this is not text ({found['mime_type']}); save it as plain text first")
        return "utf-8" if found["encoding"] == "ascii" else found["encoding"]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines from the start, with their own line ends and without a byte order mark."""
        number = 0
        try:
            codec = self._codec
            reader = io.TextIOWrapper(self._bytes(), codec, newline="")
            try:
                for number, line in enumerate(reader, 1):
                    yield number, line.removeprefix("\ufeff") if number == 1 else line
            finally:
                if not reader.closed:
                    reader.detach()  # the stream is the caller's to close
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].decode(error.encoding, "ignore").count("\n")
            cause = f"not valid {self._codec}; name the right encoding with the encoding option"
            raise self.unreadable(number + 1, cause) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.unreadable(None, "the gzip file is damaged or cut short") from None
