"""Checksums, by which a file that was cut short, zeroed or mixed up is known before it is believed."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from models_ml.errors import BynameError
from models_ml.wording import gettext as _

CHECKSUMS = "checksums.json"  # in a folder, for its other files


class Damaged(BynameError):
    def __init__(self, what: str, fault: str) -> None:
        super().__init__(_("{what} is damaged: {fault}").format(what=what, fault=fault))


def checksums_of(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def check_files(what: str, files: Mapping[str, bytes], expected: Mapping[str, str]) -> None:
    _compare(what, checksums_of({name: files[name] for name in expected if name in files}), expected)


def seal_folder(folder: Path) -> None:
    names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    checksums = {name: _checksum(folder / name) for name in names if name != CHECKSUMS}
    (folder / CHECKSUMS).write_text(json.dumps(checksums, indent=1))


def check_folder(what: str, folder: Path) -> None:
    """One that was never sealed passes."""
    if not (folder / CHECKSUMS).exists():
        return
    try:
        expected = dict(json.loads((folder / CHECKSUMS).read_bytes()).items())
    except (ValueError, AttributeError) as error:
        raise Damaged(what, _("{file} cannot be read").format(file=CHECKSUMS)) from error
    present = {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}
    _compare(what, {name: _checksum(folder / name) for name in present & expected.keys()}, expected)


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _compare(what: str, actual: Mapping[str, str], expected: Mapping[str, str]) -> None:
    for name, checksum in expected.items():
        if actual.get(name) != checksum:
            fault = _("{file} does not match its checksum") if name in actual else _("{file} is missing")
            raise Damaged(what, fault.format(file=name))
