"""What each kind of job says when it has ended, and what a model or a graph says of itself."""

from typing import NotRequired, TypedDict

from annotator.shapes.records import RecordJson
from annotator.shapes.register import RegisterReport, TaggingReport
from annotator.shapes.suggester_reports import SuggesterReport


class ProblemJson(TypedDict):
    """Something wrong at one place in a file. The record was lost unless `kept`."""

    file: str
    line: int | None
    cause: str
    kept: bool


class QuestionJson(TypedDict):
    """A file can be read in several ways. `option` decides, and `answers` are its values, each with its meaning.

    `taken` is the one that was used. If it is null, the file was refused.
    """

    file: str
    text: str
    option: str
    answers: dict[str, str]
    taken: str | None


class ImportReport(TypedDict):
    """`used` says how the files were read, and `notes` counts what was left out or changed.

    Of the records that were `already_there`, `with_new_spans` have spans that the project lacks and that were not
    added, while `added_to` counts the passages that did get some. `ids_taken` are among the `rejected`.
    `related` counts the known documents that got relations between their entities.
    `spans_left_out` have a label that `label_map` drops.
    Those from `labels_added` on come only once it is done, and `undone` only once that has happened.
    """

    documents: int
    passages: int
    spans: int
    pairs_found: int
    already_there: int
    empty: int
    rejected: int
    problems: list[ProblemJson]
    notes: NotRequired[dict[str, int]]
    used: NotRequired[dict[str, list[str]]]
    questions: NotRequired[list[QuestionJson]]
    spans_left_out: NotRequired[int]
    ids_taken: NotRequired[int]
    with_new_spans: NotRequired[int]
    labels_added: NotRequired[list[str]]
    relation_types_added: NotRequired[list[str]]
    attributes_added: NotRequired[list[str]]
    widened: NotRequired[list[str]]  # relation types and attributes that got more labels or choices
    added_to: NotRequired[int]
    related: NotRequired[int]
    formats: NotRequired[list[str]]
    change: NotRequired[int]
    undone: NotRequired[bool]


class ExportReport(TypedDict):
    """`empty` says that nothing was written; `empty_parts`, the parts of a split that have nothing in them."""

    documents: int
    parts: dict[str, int]
    left_out: dict[str, int]
    empty: NotRequired[bool]
    empty_parts: NotRequired[list[str]]


class SnapshotReport(TypedDict):
    snapshot: int
    sha256: str


class Measures(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class RelationScores(Measures):
    types: dict[str, Measures]


class AttributeScores(Measures):
    accuracy: float
    values: dict[str, Measures]


class Scores(Measures):
    """On held-out passages, in percent. `confusion` goes by the gold label and then the predicted one.

    Those from `inner` on come only where the model has learned such. Relations and attributes are scored on the
    accepted spans.
    """

    labels: dict[str, Measures]
    confusion: dict[str, dict[str, int]]
    unseen: NotRequired[Measures]
    interval: list[float]
    passages: int
    inner: NotRequired[Measures]
    relations: NotRequired[RelationScores]
    document_relations: NotRequired[RelationScores]
    attributes: NotRequired[dict[str, AttributeScores]]


class ModelComparison(TypedDict):
    """Each model's F1 on the held-out passages, when both were last trained."""

    taner: float
    kawr: float
    passages: int  # that they learned from
    graph: int  # its id


class ModelReport(TypedDict, total=False):
    passages: int
    tokens: int
    spans: dict[str, int]
    nested_spans_left_out: int
    inner_spans: int
    relations: dict[str, int]  # the examples of each type that it learned
    attributes: dict[str, int]  # likewise
    reviewed_for: dict[str, int]  # by the id of each relation type and attribute, the passages that were
    choice_codes: dict[str, dict[str, str]]  # how the project stores each choice, by attribute
    epochs: int
    cold_tokens: int
    device: str
    seconds: float
    notes: list[str]
    rejected: str
    snapshot_deleted: bool
    partly_known_passages: int  # beside `passages`: those of which only single spans were decided on
    practised_passages: int  # unreviewed ones, whose matches it learned from first
    matchers: list[str]  # the keys of the lists, patterns and branches that it reads
    links: bool  # it remembers people's links to concepts
    comparison: ModelComparison  # by which its kind of model was chosen


class TrainingReport(ModelReport, total=False):
    """Only `skipped`, if there was nothing new to learn from."""

    model_version: int
    scores: Scores | None
    predicted: int
    skipped: str


class ScoringReport(TypedDict):
    model_version: NotRequired[int]
    predicted: int


class PredictionReport(TypedDict):
    model_version: int
    records: list[RecordJson]


class MistakesReport(TypedDict):
    """`passages` were searched. `decided` ones are doubted too, but stay as a reviewer left them after a search."""

    mistakes: int
    passages: NotRequired[int]
    decided: NotRequired[int]


class ArchiveReport(TypedDict):
    bytes: int


class GraphReport(TypedDict, total=False):
    """`rejected` counts the lines or triples that could not be read, and `problems` lists the first of them."""

    entities: int
    triples: int
    relations: int
    vectors: str
    without_vector: int
    held_back: int
    mrr: float
    hits_at_10: float
    seconds: float
    credit: str
    rejected: int
    problems: list[ProblemJson]


class NoReport(TypedDict):
    """Of a clean-up, and of any job that has not ended."""


Report = (
    ImportReport
    | ExportReport
    | SnapshotReport
    | TrainingReport
    | ScoringReport
    | PredictionReport
    | MistakesReport
    | ArchiveReport
    | GraphReport
    | SuggesterReport
    | RegisterReport
    | TaggingReport
    | NoReport
)
