"""Guidelines, their examples, and what is tested against those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from annotator.shapes.records import Offsets, RelationJson, SpanJson
from models_ml.examples import Fault
from models_ml.records import Relation, Span

Subject = Literal["project", "label", "relation", "attribute"]
ExampleKind = Literal["example", "counter"]

MAX_PROJECT_GUIDELINES, MAX_GUIDELINES = 50_000, 10_000  # characters; the second is for a label or a declaration
MAX_EXAMPLES = 500  # in a project
MAX_EXAMPLE_TEXT, MAX_NOTE = 5_000, 1_000  # characters
MAX_EXAMPLE_SPANS = 200  # and as many relations
MAX_EXCEPTIONS = 1_000  # to one example
MAX_QUESTIONS = 50  # in one practice


@dataclass(frozen=True)
class Labelling:
    """What a client shows on a passage. Its labels, relation types and attributes are names."""

    spans: Sequence[Span] = ()
    relations: Sequence[Relation] | None = None  # None says nothing of them
    # What the names meant where they were given. Each also lists all that the client knew of.
    label_ids: Mapping[str, int] = field(default_factory=dict)
    relation_ids: Mapping[str, int] = field(default_factory=dict)
    attribute_ids: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class NewExample:
    kind: ExampleKind = "example"
    labelling: Labelling | None = None  # None takes the passage's gold
    note: str = ""
    # The passage's, as the client saw it:
    start: int | None = None
    end: int | None = None


class GuidelineJson(TypedDict):
    """`text` is Markdown, unless it is `plain`: it is older than the use of Markdown, or too long to be read so.

    Send `version` back with a change. A label that was merged away is listed while it has guidelines, and
    `merged_into` is then the id of the label in its place.
    """

    kind: Subject
    id: int
    name: str
    text: str
    html: str
    plain: bool
    version: str
    merged_into: int | None


class GuidelineExample(TypedDict):
    """Offsets count from the start of the document. `passage` is the one that now holds `start`.

    A counter-example has one span, which must not be given. If its label is null, no span may lie within it.
    It is `suspended` while a merge of labels has changed what it would mean. It `clashes` if another example of
    that text says otherwise.

    `elsewhere` is whether other passages with the same words are checked. It is `withheld` from annotators while its
    passage awaits independent opinions.
    """

    id: int
    kind: ExampleKind
    document_id: int
    passage: int
    start: int
    end: int
    text: str
    spans: list[SpanJson]
    relations: list[RelationJson]
    note: str
    elsewhere: bool
    exceptions: int
    held_out: bool
    withheld: bool
    suspended: bool
    clashes: bool
    author: str | None
    created: datetime


class MadeExample(GuidelineExample):
    """`replaced` is the earlier example of the same text, which is now removed. `is_new` is false for a repeat."""

    replaced: int | None
    is_new: bool


class ExampleDifference(TypedDict):
    fault: Fault
    start: int
    end: int
    message: str


class Contradiction(TypedDict):
    """Accepted work that differs from an example: `here` in its own passage, in one with the `same-text`, or only on
    the `same-words`, where another context may make it right.

    `annotator` is empty for imported labels. `place` is what to send to make it an exception.
    """

    example: int
    where: Literal["here", "same-text", "same-words"]
    passage: int
    document_id: int
    annotator: str
    place: Offsets
    excerpt: str
    differences: list[ExampleDifference]


class Contradictions(TypedDict):
    """A request reads a part of a large project, so go on while there is a `next`, even if `results` is empty."""

    results: list[Contradiction]
    next: int | None


class ExampleResult(TypedDict):
    """`learned` says that the version was trained on that very passage, so being right there proves little.

    There are no `differences` for text that is held out blind.
    """

    example: int
    outcome: Literal["right", "wrong", "untried"]
    learned: bool
    differences: NotRequired[list[ExampleDifference]]


class ExampleResults(TypedDict):
    """`learned` counts the right ones that it was trained on."""

    model_version: int
    right: int
    wrong: int
    untried: int
    learned: int
    results: list[ExampleResult]


class PracticeJson(TypedDict):
    """Of its `questions`, one for each passage, so many were `answered`, and so many `right` at the first attempt."""

    id: int
    username: str
    state: Literal["due", "done", "waived"]
    questions: int
    answered: int
    right: int
    created: datetime


class PracticeQuestion(TypedDict):
    """A text to label. Offsets count from the start of its document."""

    id: int
    start: int
    end: int
    text: str
    tokens: list[Offsets]


class OwnPractice(TypedDict):
    """Your last practice, if you have had any, and the next `question` if it is due."""

    practice: PracticeJson | None
    question: PracticeQuestion | None


class Marked(TypedDict):
    """Your first attempt, and the examples that it was marked against. `right` is null if those were removed first."""

    question: int
    right: bool | None
    spans: list[SpanJson]
    relations: list[RelationJson]
    differences: list[ExampleDifference]
    examples: list[GuidelineExample]


class Practices(TypedDict):
    """With `practice_first`, each annotator who joins is set a practice."""

    practice_first: bool
    results: list[PracticeJson]
