"""The files in a folder or a zip."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from models_ml.formats.limits import MAX_UNPACKED, MAX_ZIP_ENTRIES, most_unpacked
from models_ml.formats.source import Source
from models_ml.parser_errors import parser_said
from models_ml.wording import gettext as _

# Files that are zips inside, and one document or table outside.
_OFFICE = "[Content_Types].xml"
_ENTRY_IN_MEMORY = 32 << 20  # bytes; any one document packs into less, so a zip of them needs no disk


def _hidden(path: PurePosixPath | Path) -> bool:
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in path.parts)


def visible_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.is_file() and not _hidden(file.relative_to(folder)))


@contextmanager
def sources_at(path: Path) -> Iterator[list[Source]]:
    """A file, the files in a zip, or every visible file under a folder."""
    if path.is_dir():
        yield [Source(str(file), file) for file in visible_files(path)]
    else:
        with unpacked(Source(str(path), path)) as sources:
            yield sources


@contextmanager
def unpacked(source: Source) -> Iterator[list[Source]]:
    """A zip's files, or else the source itself. They are unpacked under numbers, so no name can lead elsewhere."""
    if not source.start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield [source]
        return
    with tempfile.TemporaryDirectory(prefix="byname-") as folder:
        try:
            with source.plain() as stream:
                members = _extract(source, zipfile.ZipFile(stream), Path(folder))
        except (zipfile.BadZipFile, EOFError, zlib.error, NotImplementedError, RuntimeError) as error:
            raise source.unreadable(
                None, _("the zip cannot be opened: {error!s:.100}").format(error=parser_said(error))
            ) from None
        yield members


def _extract(source: Source, archive: zipfile.ZipFile, folder: Path) -> list[Source]:
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES:
        raise source.unreadable(None, _("a zip may hold at most {limit:,} files").format(limit=MAX_ZIP_ENTRIES))
    most = min(MAX_UNPACKED, most_unpacked(source.size))
    if sum(entry.file_size for entry in entries) > most:  # zipfile reads no more than the sizes that it is told
        raise source.unreadable(
            None,
            _("it would unpack to more than {limit:,} MB, the limit for a zip of its size").format(limit=most >> 20),
        )
    if any(entry.header_offset < 0 or not entry.filename for entry in entries):
        raise zipfile.BadZipFile(_("part of it is missing"))
    if _OFFICE in archive.namelist():
        return [source]
    members = []
    for number, entry in enumerate(sorted(entries, key=lambda entry: entry.filename)):
        if not entry.is_dir() and not _hidden(PurePosixPath(entry.filename)):
            with archive.open(entry) as packed, (folder / str(number)).open("wb") as file:
                shutil.copyfileobj(packed, file)
            members.append(
                Source(f"{source.name}/{entry.filename}", folder / str(number), source.encoding, source.options)
            )
    return members


def zipped(files: Iterable[tuple[str, Iterable[str | bytes]]]) -> Iterator[bytes]:
    """A zip of named contents, given file by file. The same contents give the same bytes."""
    with tempfile.SpooledTemporaryFile(_ENTRY_IN_MEMORY) as spool:
        tail = _Tail(spool)
        with zipfile.ZipFile(cast(IO[bytes], tail), "w") as archive:
            for name, chunks in files:
                entry = zipfile.ZipInfo(name)
                entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
                with archive.open(entry, "w", force_zip64=True) as file:
                    file.writelines(map(as_bytes, chunks))
                yield from tail.take()
        yield from tail.take()


class _Tail:
    """The end of a file whose start has been given away. zipfile goes back no further than its entry's header."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool, self._given = spool, 0

    def write(self, data: bytes) -> int:
        return self._spool.write(data)

    def tell(self) -> int:
        return self._given + self._spool.tell()

    def seek(self, position: int) -> None:
        self._spool.seek(position - self._given)

    def flush(self) -> None:
        pass

    def take(self) -> Iterator[bytes]:
        size = self._spool.tell()
        self._spool.seek(0)
        try:
            yield from iter(lambda: self._spool.read(1 << 16), b"")
        finally:
            self._given += size
            self._spool.seek(0)
            self._spool.truncate()


def as_bytes(chunk: str | bytes) -> bytes:
    return chunk.encode() if isinstance(chunk, str) else chunk
