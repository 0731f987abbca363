"""The files in a folder or a zip."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from models_ml.formats.limits import MAX_UNPACKED, MAX_ZIP_ENTRIES
from models_ml.formats.source import Source

# Files that are zips inside, and one document or table outside.
_OFFICE = "[Content_Types].xml"


def _hidden(path: PurePosixPath | Path) -> bool:
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in path.parts)


@contextmanager
def sources_at(path: Path, encoding: str | None = None) -> Iterator[list[Source]]:
    """A file, the files in a zip, or every visible file under a folder."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file() and not _hidden(file.relative_to(path)))
        yield [Source(str(file), file, encoding) for file in files]
    else:
        with unpacked(Source(str(path), path, encoding)) as sources:
            yield sources


@contextmanager
def unpacked(source: Source) -> Iterator[list[Source]]:
    """A zip's files, or else the source itself. They are unpacked under numbers, so no name can lead elsewhere."""
    with ExitStack() as stack:
        stream = stack.enter_context(source.open())
        if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            yield [source]
            return
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="byname-")))
        try:
            members = _extract(source, zipfile.ZipFile(stream), folder)
        except (zipfile.BadZipFile, EOFError, zlib.error, NotImplementedError, RuntimeError) as error:
            raise source.unreadable(None, f"the zip cannot be opened: {error!s:.100}") from None
        yield members


def _extract(source: Source, archive: zipfile.ZipFile, folder: Path) -> list[Source]:
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES:
        raise source.unreadable(None, f"a zip may hold at most {MAX_ZIP_ENTRIES:,} files")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED:  # zipfile reads no more than the sizes it is told
        raise source.unreadable(None, f"it would unpack to more than {MAX_UNPACKED >> 30} GB")
    if _OFFICE in archive.namelist():
        return [source]
    members = []
    for number, entry in enumerate(sorted(entries, key=lambda entry: entry.filename)):
        if not entry.is_dir() and not _hidden(PurePosixPath(entry.filename)):
            with archive.open(entry) as packed, (folder / str(number)).open("wb") as file:
                shutil.copyfileobj(packed, file)
            members.append(Source(f"{source.name}/{entry.filename}", folder / str(number), source.encoding))
    return members
