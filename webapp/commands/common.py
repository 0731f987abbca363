"""What the commands that work on files share: options, reading, writing and progress bars."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from tqdm import tqdm

from models_ml.errors import BynameError, Problem
from models_ml.formats.bundles import as_bytes
from models_ml.formats.catalogue import READERS, format_name
from models_ml.formats.files import read_path
from models_ml.formats.source import Options
from models_ml.progress import Progress
from models_ml.records import Record
from webapp.paths import vector_cache_limits

if TYPE_CHECKING:
    from models_ml.neural.cache import VectorCache

Command = TypeVar("Command", bound=Callable[..., Any])
T = TypeVar("T")
EXISTING = click.Path(exists=True, path_type=Path)
_BAR: dict[str, Any] = {"delay": 1, "leave": False, "mininterval": 0.2 if sys.stderr.isatty() else 10}


class FormatChoice(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return format_name(str(choice))


def input_file(command: Command) -> Command:
    formats = FormatChoice(READERS)
    command = click.option("--encoding", help="Of FILE, if it is recognised wrongly.")(command)
    command = click.option("--from", "format", type=formats, help="Recognised from the content if not given.")(command)
    return click.argument("file", type=EXISTING)(command)


def with_bar(records: Iterable[T]) -> Iterable[T]:
    return tqdm(records, unit=" records", **_BAR)


def good_records(
    file: Path, format: str | None, encoding: str | None, options: Options | None = None
) -> Iterator[Record]:
    """Every good record. If there were bad ones, each is named and the command fails once the rest is done."""
    rejected: list[Problem] = []
    for item in with_bar(read_path(file, format, encoding, options)):
        if isinstance(item, Record):
            yield item
        elif item.kept:
            click.echo(str(item), err=True)
        else:
            rejected.append(item)
    if rejected:

        def fail() -> None:
            for problem in rejected[:-1]:
                click.echo(str(problem), err=True)
            raise BynameError(str(rejected[-1]))

        click.get_current_context().call_on_close(fail)


def write_out(chunks: Iterable[str | bytes]) -> None:
    for chunk in chunks:
        sys.stdout.buffer.write(as_bytes(chunk))  # UTF-8 whatever the locale
    sys.stdout.buffer.flush()


@contextmanager
def progress_bars() -> Iterator[Progress]:
    with tqdm(**_BAR) as bar:

        def show(step: str, done: int, total: int) -> None:
            if (step, total) != (bar.desc, bar.total):
                bar.set_description_str(step, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        yield show


def vector_cache() -> "VectorCache":
    from models_ml.neural.cache import VectorCache

    return VectorCache(*vector_cache_limits())
