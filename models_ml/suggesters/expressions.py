"""Users' regular expressions, which may take neither much memory to compile nor long to run."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import regex

from models_ml.errors import BynameError
from models_ml.parser_errors import parser_said
from models_ml.wording import gettext as _

parser: Any = import_module("regex._regex_core")  # the library has no public way to parse without compiling

MAX_LENGTH = 10_000  # characters
MAX_PARTS = 20_000  # once its repeats are written out, as the compiler does: ((a{99}){99}){99} has a million
MAX_PLAIN_TEXT = 300  # characters. Preparing to search for more takes cubic time, which no time limit interrupts


class Compiler:
    """It counts the parts of all that it compiles, since a token pattern may hold many expressions."""

    def __init__(self) -> None:
        self.parts = 0

    def compile(self, expression: str) -> regex.Pattern[str]:
        if len(expression) > MAX_LENGTH:
            raise BynameError(
                _("it is longer than {limit:,} characters; put long lists of words into a term list").format(
                    limit=MAX_LENGTH
                )
            )
        with _in_plain_words(expression):
            parsed, info = _parsed(expression)
            self.parts += _parts(parsed)
            if self.parts > MAX_PARTS:
                raise BynameError(_("its repeats multiply to too many; use smaller counts, or * in place of a count"))
            compiled = regex.compile(expression, cache_pattern=False)
            info.flags, is_reversed = compiled.flags, bool(compiled.flags & regex.REVERSE)
            parsed.fix_groups(expression, is_reversed, False)
            if _longest_text(parsed.optimise(info, is_reversed).pack_characters(info)) > MAX_PLAIN_TEXT:
                raise BynameError(
                    _("it has more than {limit} plain characters in a row; use a term list").format(
                        limit=MAX_PLAIN_TEXT
                    )
                )
            return compiled


@contextmanager
def _in_plain_words(expression: str) -> Iterator[None]:
    try:
        yield
    except parser.error as error:
        if error.pos is None:
            raise BynameError(parser_said(error.msg)) from None
        place = min(error.pos + 1, len(expression))
        raise BynameError(_("{error} at character {place}").format(error=parser_said(error.msg), place=place)) from None
    except RecursionError:
        raise BynameError(_("its brackets are nested too deeply")) from None
    except (ValueError, KeyError, OverflowError):
        raise BynameError(_("its flags or counts do not go together")) from None


def _parsed(expression: str) -> tuple[Any, Any]:
    """Its tree and its flags. A flag such as (?V1) makes the parser start again."""
    flags = 0
    while True:
        source = parser.Source(expression)
        info = parser.Info(flags, source.char_type, {})
        info.guess_encoding = regex.UNICODE
        source.ignore_space = bool(info.flags & regex.VERBOSE)
        try:
            return parser._parse_pattern(source, info), info
        except parser._UnscopedFlagSet:
            flags = info.global_flags


def _parts(node: Any) -> int:
    if isinstance(node, parser.CallGroup):
        raise BynameError(_("it calls itself or one of its groups, which is not supported"))
    inner = sum(map(_parts, _children(node)))
    if isinstance(node, parser.GreedyRepeat):  # as lazy and possessive ones are, too
        inner *= node.min_count + (node.max_count != node.min_count) or 1
    is_a_class = isinstance(node, parser.SetBase | parser.Range)
    if is_a_class and node.case_flags == parser.FULLIGNORECASE:  # it is written out with each letter such as ß
        return 100 + inner
    return 1 + inner


def _longest_text(node: Any) -> int:
    return (
        len(node.characters) if isinstance(node, parser.String) else max(map(_longest_text, _children(node)), default=0)
    )


def _children(node: Any) -> Iterator[Any]:
    for value in vars(node).values():
        yield from (one for one in (value if isinstance(value, list | tuple) else [value]) if _is_node(one))


def _is_node(value: object) -> bool:
    return isinstance(value, parser.RegexBase)
