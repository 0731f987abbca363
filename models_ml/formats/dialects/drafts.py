"""A record as another tool gives it, before it is known how the file counts its offsets."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from models_ml.errors import BynameError
from models_ml.formats.offsets import CODE_POINTS, UTF_16, Counting, Mark
from models_ml.formats.source import Source
from models_ml.records import ACCEPTED, Attributes, check_name
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

# A browser counts UTF-16 units, and may have seen a line end as one character.
BROWSER_OR_PYTHON = (CODE_POINTS, UTF_16, Counting(lf=True), Counting("utf-16", lf=True))


class Mention(NamedTuple):
    mark: Mark
    label: str | None
    key: Hashable = None  # what the file's relations call it
    concept: str | None = None
    confidence: float | None = None
    attributes: Attributes = ()


@dataclass
class Work:
    """One opinion of a text. A link's ends are mentions' keys, their offsets, or their offsets and label."""

    mentions: list[Mention]
    links: list[tuple[Hashable, Hashable, str]] = field(default_factory=list)
    annotator: str = ""
    status: str = ACCEPTED
    other_ends: list[Mention] = field(default_factory=list)  # words that a link joins and that are no entity


@dataclass
class Draft:
    fields: dict[str, Any]  # the record's JSON, as far as no offset is in doubt: its text, id and meta
    work: Work | None = None  # None is unreviewed
    layers: list[Work] = field(default_factory=list)
    guesses: list[Mention] = field(default_factory=list)
    may_include_ends: bool = False  # its keys are those of files that do

    @property
    def text(self) -> str:
        return str(self.fields["text"])

    def marks(self) -> Iterator[Mark]:
        for work in [self.work, *self.layers] if self.work else self.layers:
            yield from (mention.mark for mention in (*work.mentions, *work.other_ends))
        yield from (mention.mark for mention in self.guesses)


class Tool(NamedTuple):
    """How to read one tool's items. `draft` may trust an item's shape, and gives None for an empty one."""

    draft: Callable[[Any, Source], Draft | None]
    ways: Sequence[Counting] = BROWSER_OR_PYTHON  # likeliest first
    released: Counting | None = None  # how the first release counted in such a file
    ends_vary: bool = False  # other programs write this shape too, and some include the end where others do not


def text_of(value: object) -> str:
    if not isinstance(value, str):
        raise BynameError(
            _("the text must be a string, not {value:.40}").format(value="null" if value is None else repr(value))
        )
    return value


def name_of(what: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BynameError(_("{what} must be a string or a number").format(what=_(what)))
    return check_name(what, str(value)).strip()


def label_of(value: object) -> str | None:
    return None if value is None else name_of(gettext_noop("a label"), value)


def confidence_of(value: object) -> float | None:
    return value if type(value) is float else None
