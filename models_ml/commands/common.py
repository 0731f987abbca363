"""What the commands that work on files share: choices, writing and progress bars."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
from tqdm import tqdm

from models_ml.errors import BynameError
from models_ml.formats.bundles import as_bytes
from models_ml.formats.catalogue import format_name
from models_ml.progress import Progress

T = TypeVar("T")
EXISTING = click.Path(exists=True, path_type=Path)
_BAR: dict[str, Any] = {"delay": 1, "leave": False, "mininterval": 0.2 if sys.stderr.isatty() else 10}


class FormatChoice(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return format_name(str(choice))


def with_bar(records: Iterable[T]) -> Iterable[T]:
    return tqdm(records, unit=" records", **_BAR)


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


def run(command: click.Command, name: str) -> None:
    """A failure is one line on standard error."""
    try:
        command(prog_name=name, standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        sys.exit(error.format_message())
    except click.Abort:
        sys.exit(130)
    except click.ClickException as error:
        sys.exit(f"{name}: {' '.join(error.format_message().split())}")
    except (BynameError, OSError) as error:
        sys.exit(f"{name}: {error}")
