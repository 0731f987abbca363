"""How every command reads records: its flags, and the account that it gives on standard error."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any

import click

from models_ml.commands.common import EXISTING, FormatChoice, with_bar
from models_ml.errors import BynameError, Problem
from models_ml.formats.catalogue import READERS
from models_ml.formats.files import read_path
from models_ml.formats.offsets import Counting
from models_ml.formats.source import Options, Question
from models_ml.records import Record

_FLAGS = (
    click.argument("file", type=EXISTING),
    click.option("--from", "format", type=FormatChoice(READERS), help="Recognised from the content if not given."),
    click.option("--encoding", help="Of FILE, if it is recognised wrongly."),
    click.option("--offsets", default="", help="code-points, utf-16 or utf-8, with any of lf, bom and inclusive."),
    click.option("--separator", default="", help="Of a table's cells."),
    click.option("--text-column", default="", help="Of a table, or the field of a Label Studio task."),
    click.option("--id-column", default=""),
    click.option("--meta-column", "meta_columns", multiple=True, help="By default, all the other columns."),
    click.option("--token-column", default="", help="Of a file with a token a line: a number from 1, or a header."),
    click.option("--tag-column", "--tag-columns", "tag_columns", multiple=True, help="Likewise, the outermost first."),
    click.option("--tag-names", default="", help="For tags that are numbers, as in O,B-PER,I-PER."),
    click.option("--empty-is-reviewed", is_flag=True, help="Take a record with no spans as checked, if it cannot say."),
    click.option("--relations-are-reviewed", is_flag=True, help="Take text with no relations as checked for them."),
)
_PLAIN_OPTIONS = (
    "offsets",
    "separator",
    "text_column",
    "id_column",
    "token_column",
    "empty_is_reviewed",
    "relations_are_reviewed",
)


@dataclass
class Reader:
    """Reads each of a command's files with the same flags."""

    format: str | None
    encoding: str | None
    options: dict[str, Any]
    _rejected: list[Problem] = field(default_factory=list)
    _accounts: list[str] = field(default_factory=list)

    def good_records(self, file: Path) -> Iterator[Record]:
        """If there were bad ones, each is named and the command fails once the rest is done."""
        for item in self._items(file):
            if isinstance(item, Record):
                yield item
            else:
                self._rejected.append(item)

    def all_records(self, file: Path) -> list[Record]:
        """The first bad one ends the command."""
        records = []
        for item in self._items(file):
            if isinstance(item, Problem):
                raise BynameError(str(item))
            records.append(item)
        return records

    def _items(self, file: Path) -> Iterator[Record | Problem]:
        options, has_records = Options(**self.options), False
        for item in with_bar(read_path(file, self.format, self.encoding, options)):
            if isinstance(item, Problem) and item.kept:
                click.echo(str(item), err=True)
            else:
                has_records = has_records or isinstance(item, Record)
                yield item
        if used := "; ".join(f"{aspect}: {', '.join(values)}" for aspect, values in options.used.items()):
            self._accounts.append(f"Read {file} with {used}")
        for question in options.questions.values():
            if question.taken is not None and has_records:
                click.echo(_worded(question), err=True)
        for what, count in options.notes.items() if has_records or not self._rejected else ():
            click.echo(f"In {file}: {what}: {count}", err=True)

    def conclude(self) -> None:
        """How the files were read comes last, so that a failure stays one line."""
        if not self._rejected:
            for account in self._accounts:
                click.echo(account, err=True)
            return
        for problem in self._rejected[:-1]:
            click.echo(str(problem), err=True)
        raise BynameError(str(self._rejected[-1]))


def _worded(question: Question) -> str:
    flag = "--from" if question.option == "format" else f"--{question.option.replace('_', '-')}"
    answers = {value: f"{flag} {value} ({meaning})" for value, meaning in question.answers.items()}
    taken = answers.pop(question.taken or "", f"{flag} {question.taken}")
    return f"In {question.file}: {question.text}. It was read as with {taken}, and not {' or '.join(answers.values())}"


def input_file(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command its `file`, and a `reader` in place of the flags."""

    @wraps(command)
    def run(
        format: str | None,
        encoding: str | None,
        meta_columns: Sequence[str],
        tag_columns: Sequence[str],
        tag_names: str,
        **more: Any,
    ) -> None:
        options = {name: more.pop(name) for name in _PLAIN_OPTIONS}
        options["meta_columns"] = meta_columns or None
        options["tag_columns"] = [name.strip() for given in tag_columns for name in given.split(",") if name.strip()]
        options["tag_names"] = tag_names.replace(",", " ").split()
        Counting.named(options["offsets"])  # to refuse a wrong one once, and not for each file
        reader = Reader(format, encoding, options)
        command(reader=reader, **more)
        reader.conclude()

    decorated: Callable[..., None] = run
    for flag in reversed(_FLAGS):
        decorated = flag(decorated)
    return decorated
