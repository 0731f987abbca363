"""A model's folder, its card and the code that runs it, as one wheel (PEP 427)."""

import base64
import csv
import hashlib
import io
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from models_ml.packaged.api import MODEL
from models_ml.packaged.cli import CARD
from models_ml.packaged.installed import ENTRY_POINTS
from models_ml.wheels.names import WheelName
from models_ml.wheels.sources import REQUIREMENTS, package_sources

_WHEEL = "Wheel-Version: 1.0\nGenerator: byname\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(name: WheelName, model: Path, card: str, out: Path) -> Path:
    """It appears in the folder `out` whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as folder:
        draft, record = Path(folder) / name.file, io.StringIO()
        rows = csv.writer(record, lineterminator="\n")
        with zipfile.ZipFile(draft, "w") as archive:
            for path, content in _contents(name, model, card):
                _add(archive, path, content)
                digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
                rows.writerow([path, f"sha256={digest}", len(content)])
            rows.writerow([path := f"{_information(name)}/RECORD", "", ""])
            _add(archive, path, record.getvalue().encode())
        return draft.replace(out / name.file)


def _add(archive: zipfile.ZipFile, path: str, content: bytes) -> None:
    entry = zipfile.ZipInfo(path)
    entry.external_attr = 0o100644 << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)  # weights shrink no further with more


def _information(name: WheelName) -> str:
    return f"{name.package}-{name.version}.dist-info"


def _contents(name: WheelName, model: Path, card: str) -> Iterator[tuple[str, bytes]]:
    for path, content in (package_sources(name.package) | {CARD: card.encode()}).items():
        yield f"{name.package}/{path}", content
    for file in sorted(filter(Path.is_file, model.rglob("*"))):
        yield f"{name.package}/{MODEL}/{file.relative_to(model).as_posix()}", file.read_bytes()
    for path, text in {"METADATA": _metadata(name, card), "WHEEL": _WHEEL, "entry_points.txt": _entries(name)}.items():
        yield f"{_information(name)}/{path}", text.encode()


def _metadata(name: WheelName, card: str) -> str:
    headers = [
        "Metadata-Version: 2.1",
        f"Name: {name.distribution}",
        f"Version: {name.version}",
        "Summary: A model of named entities, trained with Byname",
        "Requires-Python: >=3.11",
        "Provides-Extra: spacy",
        *(f"Requires-Dist: {requirement}" for requirement in REQUIREMENTS.values()),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*headers, "", card])


def _entries(name: WheelName) -> str:
    return f"""\
[console_scripts]
byname-tag = {name.package}.packaged.cli:tag_main
{name.distribution} = {name.package}.packaged.cli:main

[spacy_factories]
{name.package} = {name.package}.packaged.component:make_component

[{ENTRY_POINTS}]
{name.package} = {name.package}
"""
