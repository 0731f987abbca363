"""A project's files in Django's storage, which may be a folder or S3."""

import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.errors import DISK_FULL, Unavailable, is_disk_full
from models_ml.folders import pack


def folder_of(project: int) -> str:
    return f"projects/{project}"


def store(project: int, kind: str, stream: IO[bytes]) -> str:
    name = f"{folder_of(project)}/{kind}/{uuid.uuid4()}"
    try:
        return default_storage.save(name, File(stream))
    except OSError as error:
        default_storage.delete(name)
        if is_disk_full(error):
            raise Unavailable(str(DISK_FULL)) from error
        raise


@contextmanager
def spooled(chunks: Iterable[bytes] = ()) -> Iterator[IO[bytes]]:
    with tempfile.SpooledTemporaryFile(1 << 20) as file:
        for chunk in chunks:
            file.write(chunk)
        yield file


def store_folder(project: int, kind: str, folder: Path) -> str:
    with spooled() as file:
        pack(folder, file)
        return store(project, kind, file)


def files_under(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in files)
        for name in folders:
            yield from files_under(f"{folder}/{name}")


def remove_folder(folder: str) -> None:
    for name in list(files_under(folder)):
        default_storage.delete(name)
