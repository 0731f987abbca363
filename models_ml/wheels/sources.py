"""The part of this library that a packaged model runs, copied under the wheel's own name."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

LIBRARY = "models_ml"
_ROOT = Path(__file__).parents[1]
_STARTS = ("packaged/api.py", "packaged/cli.py", "packaged/component.py")
# For each library that those import, what pip is asked for. A wheel is kept for years, and next major versions
# break things: tokenizers 1.0 did.
REQUIREMENTS = {
    "ahocorasick_rs": "ahocorasick-rs>=1.0,<2",
    "chardet": "chardet>=7,<8",
    "click": "click>=8.2,<9",
    "inscriptis": "inscriptis>=2.5,<3",
    "lxml": "lxml>=6,<7",
    "numpy": "numpy>=2,<3",
    "onnxruntime": "onnxruntime>=1.22,<2",
    "openpyxl": "openpyxl>=3.1,<4",
    "pypdfium2": "pypdfium2>=4.30,<6",
    "rapidfuzz": "rapidfuzz>=3.9,<5",
    "regex": "regex>=2024.11",
    "safetensors": "safetensors>=0.5,<1",
    "sentencex": "sentencex>=1.0.32,<2",
    "spacy": 'spacy>=3.8,<4; extra == "spacy"',
    "striprtf": "striprtf>=0.0.35,<1",
    "threadpoolctl": "threadpoolctl>=3.5,<4",
    "tokenizers": "tokenizers>=0.22,<1",
    "tqdm": "tqdm>=4.66,<5",
    "waitress": "waitress>=3.0.2,<4",
}


def imports_of(file: Path) -> Iterator[str]:
    """Dotted names, some of which may be of things in a module."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def needed_modules() -> set[Path]:
    """All that the commands, the API and the component import, however indirectly."""
    needed: set[Path] = set()
    waiting = [_ROOT / start for start in _STARTS]
    while waiting:
        if (file := waiting.pop()) not in needed and file.is_file():
            needed.add(file)
            waiting += (_ROOT / folder / "__init__.py" for folder in file.relative_to(_ROOT).parents)
            for library, *path in (name.split(".") for name in imports_of(file)):
                if library == LIBRARY:
                    waiting += (_ROOT.joinpath(*parts).with_suffix(".py") for parts in (path, path[:-1]) if parts)
    return needed


def package_sources(package: str) -> dict[str, bytes]:
    """By their paths inside the package."""
    sources = {file: re.sub(rf"\b{LIBRARY}\b", package, file.read_text("utf-8")).encode() for file in needed_modules()}
    data = {file: file.read_bytes() for file in _ROOT.rglob("*.toml")}
    files = {file.relative_to(_ROOT).as_posix(): content for file, content in sorted((sources | data).items())}
    return files | {
        "__init__.py": f"from {package}.packaged.api import *\nfrom {package}.packaged.api import __all__\n".encode(),
        "__main__.py": f"from {package}.packaged.cli import main\n\nmain()\n".encode(),
        "py.typed": b"",
    }
