"""Errors that a user can act on."""

from dataclasses import dataclass

from models_ml.wording import gettext as _


class BynameError(Exception):
    """Its message is one line, written for the user: what was wrong and, where known, the remedy."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong at one place in a file. The record is lost unless `kept`."""

    file: str
    line: int | None
    cause: str
    kept: bool = False
    record: str = ""  # as it stood in the file, where the reader can tell

    def __str__(self) -> str:
        if self.line is None:
            return _("{file}: {cause}").format(file=self.file, cause=self.cause)
        return _("{file}, line {line}: {cause}").format(file=self.file, line=self.line, cause=self.cause)


def first_line(error: BaseException) -> str:
    """Of a library's message, which may go on for paragraphs."""
    return str(error).strip().partition("\n")[0]
