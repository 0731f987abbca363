"""Folders that appear whole or not at all, and travel as one zip."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from models_ml.errors import BynameError
from models_ml.parser_errors import parser_said
from models_ml.wording import gettext as _


@contextmanager
def written_whole(folder: Path) -> Iterator[Path]:
    """A draft that becomes `folder`, unless another process made that meanwhile."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder.parent))
    try:
        yield draft
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def pack(folder: Path, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(file, file.relative_to(folder))


def unpack(stream: IO[bytes], folder: Path) -> None:
    try:
        with zipfile.ZipFile(stream) as archive, written_whole(folder) as draft:
            archive.extractall(draft)  # it keeps every path inside the folder
    except (zipfile.BadZipFile, EOFError) as error:
        raise BynameError(_("the archive is damaged: {error}").format(error=parser_said(error))) from error
