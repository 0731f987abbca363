"""Patterns with a label: regular expressions and spaCy's token patterns, and the files that hold them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.dialects.json_entries import decoded, entries_of
from models_ml.formats.limits import MAX_FULL_NAME
from models_ml.formats.source import Source
from models_ml.formats.tables.rows import cell_at, find_column, open_table
from models_ml.formats.tables.term_lists import MAX_TERMS
from models_ml.records import Range, check_name
from models_ml.report_keys import UNUSED_PATTERNS
from models_ml.suggesters.expressions import Compiler
from models_ml.suggesters.folding import key_of
from models_ml.suggesters.terms import Strictness, Term
from models_ml.suggesters.token_patterns import TokenPattern, is_token_pattern
from models_ml.suggesters.token_tests import NotOnTheSurface
from models_ml.text import UNSTORABLE, trim
from models_ml.wording import gettext, gettext_noop

MAX_PATTERNS = 2000  # in one matcher
MAX_PARTS_IN_ALL = 1_000_000
SECONDS = 1.0  # of processor time, for one pattern on a text of up to 100,000 characters, and as much for each further
_SIGN_OF_AN_EXPRESSION = re.compile(r"\\[bdswDSW.]|\[\^?\w-\w|\(\?[:=!<i]|\{\d+,?\d*\}")
_PATTERN_HEADINGS = "pattern", "regex", "regexp", "regular expression", "expression"  # untranslated: headings in files
_LABEL_HEADINGS = "label", "type", "entity", "category", "class", "tag"
_STRICTNESS = {"ORTH": Strictness.EXACT, "TEXT": Strictness.EXACT, "LOWER": Strictness.ANY_CASE}


class PatternTooSlow(BynameError):
    pass


@dataclass(frozen=True)
class Pattern:
    """A regular expression, or a token pattern as JSON. One that cannot be used raises `BynameError` as it is made."""

    label: str
    pattern: str
    concept: str | None = None

    def __post_init__(self) -> None:
        check_name(gettext_noop("a pattern's label"), self.label)
        try:
            if not self.pattern.strip():
                raise BynameError(gettext("it is empty"))
            _ = self.parts
        except BynameError as error:
            raise BynameError(gettext("{pattern} cannot be used: {error}").format(pattern=self, error=error)) from error

    def __str__(self) -> str:
        shown = " ".join(self.pattern[:200].split())
        shown = shown if len(shown) <= 60 else shown[:59] + "…"
        return gettext("the pattern “{pattern}” for {label}").format(pattern=shown, label=self.label)

    @cached_property
    def parts(self) -> int:
        """What it costs in memory. It is kept compiled only once it is used, so that a whole set is measured first."""
        self._compile(compiler := Compiler())
        return compiler.parts

    @cached_property
    def _compiled(self) -> regex.Pattern[str] | TokenPattern:
        return self._compile(Compiler())

    def _compile(self, compiler: Compiler) -> regex.Pattern[str] | TokenPattern:
        return (
            TokenPattern(self.pattern, compiler) if is_token_pattern(self.pattern) else compiler.compile(self.pattern)
        )

    def find(self, text: str, seconds: float | None = None) -> list[Range]:
        """Its matches, without white space at their ends. Past the time limit, it raises `PatternTooSlow`."""
        limit = SECONDS * max(1, len(text) / 100_000) if seconds is None else max(seconds, 0.001)
        try:
            if isinstance(self._compiled, TokenPattern):
                found = self._compiled.find(text, limit)
            else:
                found = [match.span() for match in self._compiled.finditer(text, timeout=limit)]
        except (TimeoutError, MemoryError):
            raise PatternTooSlow(
                gettext(
                    "{pattern} took more than {limit:.2g} s on one text; "
                    "avoid a repeat inside a repeat, such as (a+)+, and choices that match the same text"
                ).format(pattern=self, limit=limit)
            ) from None
        return [(start, end) for start, end in (trim(text, *place) for place in found) if start < end]


def read_patterns(source: Source) -> Iterator[Pattern | Term | Problem]:
    """From a file of spaCy's EntityRuler or of Prodigy, or a table of labels and regular expressions.

    Phrases and plain runs of words come as terms. Each pattern that is left out is a problem, and those that need a
    trained pipeline are also counted in the source's account. A file that cannot be read raises `UnreadableFile`.
    """
    is_json = not source.start.startswith(b"PK\x03\x04") and "".join(source.head[:1]).lstrip().startswith(("{", "["))
    patterns = 0
    for count, (number, entry) in enumerate(_json_entries(source) if is_json else _table_entries(source)):
        try:
            item = entry if isinstance(entry, Problem) else _item_of(entry, source)
        except BynameError as error:
            if isinstance(error.__cause__, NotOnTheSurface):
                source.note(UNUSED_PATTERNS.format(attribute=error.__cause__.attribute))
            item = source.problem(number, str(error))
        if (patterns := patterns + isinstance(item, Pattern)) > MAX_PATTERNS or count >= MAX_TERMS:
            cause = gettext(
                "a file may have at most {max_patterns:,} patterns, and {max_terms:,} plain phrases"
            ).format(max_patterns=MAX_PATTERNS, max_terms=MAX_TERMS)
            raise source.unreadable(number, cause)
        yield item


def _json_entries(source: Source) -> Iterator[tuple[int | None, object]]:
    source.use(gettext_noop("format"), gettext_noop("patterns of spaCy or Prodigy"))
    for number, entry in entries_of(source):
        try:
            yield number, decoded(entry)
        except (ValueError, RecursionError):
            yield number, source.problem(number, gettext("this is not valid JSON"))


def _table_entries(source: Source) -> Iterator[tuple[int | None, object]]:
    def places(cells: list[str]) -> tuple[int | None, int | None]:
        return find_column(cells, *_LABEL_HEADINGS), find_column(cells, *_PATTERN_HEADINGS)

    table = open_table(source, lambda cells: None not in places(cells))
    if not table.header:
        cause = gettext("patterns must be JSON lines with a label and a pattern, or a table with those two headings")
        raise source.unreadable(None, cause)
    label, pattern = places(table.names)
    for row in table.rows():
        if isinstance(row, Problem):
            yield row.line, row
        elif any(row[1][len(table.names) :]):
            yield row[0], source.problem(row[0], gettext("a pattern that holds the separator needs quotation marks"))
        else:
            named = enumerate(zip(table.names, row[1], strict=False))
            others = {name.lower(): cell for at, (name, cell) in named if cell and at not in (label, pattern)}
            yield row[0], others | {"label": cell_at(row[1], label), "regex": cell_at(row[1], pattern)}


def _item_of(entry: object, source: Source) -> Pattern | Term:
    if not isinstance(entry, dict) or not (entry.keys() & {"pattern", "regex"}):
        raise BynameError(gettext('each entry needs a "label" and a "pattern"'))
    if not isinstance(label := entry.get("label"), str):
        raise BynameError(gettext('the pattern has no "label"'))
    label = check_name(gettext_noop("a pattern's label"), _storable(label.strip()))
    concept = None if entry.get("id") in (None, "") else check_name(gettext_noop("an id"), _storable(str(entry["id"])))
    for key in entry.keys() - {"label", "pattern", "regex", "id"}:
        source.leave_out(file_parts.KEY, key)
    pattern = entry.get("pattern")
    if isinstance(expression := entry.get("regex"), str):
        return Pattern(label, expression, concept)
    if isinstance(pattern, str):
        return _phrase(label, pattern, concept)
    if not isinstance(pattern, list) or not pattern or not isinstance(pattern[0], dict):
        raise BynameError(gettext("a pattern must be a phrase or a list of tokens"))
    return _plain_words(label, pattern, concept) or _tokens(label, pattern, concept)


def _storable(name: str) -> str:
    return UNSTORABLE.sub("\ufffd", name)


def _phrase(label: str, phrase: str, concept: str | None) -> Pattern | Term:
    if _SIGN_OF_AN_EXPRESSION.search(phrase):
        raise BynameError(
            gettext('the phrase {phrase!r:.60} looks like a regular expression; if it is one, name it "regex"').format(
                phrase=phrase
            )
        )
    if not phrase.strip() or len(phrase) > MAX_FULL_NAME:
        raise BynameError(gettext("a phrase must have between 1 and {limit:,} characters").format(limit=MAX_FULL_NAME))
    if key_of(phrase):
        return Term(phrase, label, concept, strictness=Strictness.EXACT)
    return Pattern(label, regex.escape(phrase), concept)


def _plain_words(label: str, tokens: list[object], concept: str | None) -> Term | None:
    """Prodigy writes each of a list's terms this way, and thousands of terms cost less than one pattern."""
    wanted = [next(iter(token.items())) if isinstance(token, dict) and len(token) == 1 else ("", 0) for token in tokens]
    kinds = {_STRICTNESS.get(name.upper()) for name, _ in wanted}
    words = [word for _, word in wanted if isinstance(word, str) and word.split() == [word] and word != "n't"]
    if len(words) < len(tokens) or len(kinds) > 1 or not (strictness := kinds.pop()):
        return None
    text = " ".join(words)
    can_match = strictness == Strictness.EXACT or text == text.lower()
    if can_match and key_of(words[0]) and key_of(words[-1]) and len(text) <= MAX_FULL_NAME:
        return Term(text, label, concept, strictness=strictness)
    return None


def _tokens(label: str, tokens: list[object], concept: str | None) -> Pattern:
    written = json.dumps(tokens, ensure_ascii=False)
    if not is_token_pattern(written):
        raise BynameError(gettext("{written:.60} has an attribute that tokens do not have").format(written=written))
    return Pattern(label, _storable(written), concept)
