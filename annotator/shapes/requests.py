"""What people ask for, once it has been checked for its form. The rules are in the services."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from annotator.shapes.scheme import Allowed
from models_ml.records import Pair, Relation, Span
from models_ml.relations import End

BULK_ACTIONS = ("label", "relabel", "delete")
SEARCH_STATUSES = ("unreviewed", "accepted", "draft", "skipped", "flagged", "conflict")
EXPORT_STATUSES = ("accepted", "unreviewed", "all", "whole")
PARTS = ("train", "dev", "test")
TREAT_AS = ("accepted", "suggested")
KNOWN_DOCUMENTS = ("keep", "work", "suggestions")  # they stay as they are, or get a file's spans as one of these
WALKS = ("skipped", "search", "labels", "mistakes", "conflicts", "merged")
FINISHING = "finishing"  # the queue of what begun documents lack. Like the main one, it hands out leases
QUEUES = (*WALKS, FINISHING)


@dataclass(frozen=True)
class Submission:
    """One person's work on one passage. Its labels are names."""

    revision: int  # their own, which they edited; 0 at first
    status: str
    spans: Sequence[Span] = ()  # one with no label is a suggestion that was left untyped
    pairs: Sequence[Pair] | None = None  # None says nothing of pairs
    reviewed_for: Sequence[str] | None = None  # None is every label
    label_ids: Mapping[str, int] = field(default_factory=dict)  # what the names meant where they were given
    seconds: float | None = None
    final: bool = False
    # What they saw, so that a save can be refused if that has changed since:
    start: int | None = None
    end: int | None = None
    ruling: int | None = None  # 0 if they saw none
    if_wanted: bool = False  # they did not see that others had finished it
    last_verdict: int | None = None  # on a single span. A later one refuses nothing, but they are told of it
    # Whatever these and the spans' attributes do not mention stays as it is in the work that the person is shown:
    relations: Sequence[Relation] | None = None
    without_attributes: Collection[End] = ()  # the spans that are said to have none
    # As `label_ids`, and all that they knew of, which is what they reviewed it for. None is all that there are.
    relation_ids: Mapping[str, int] | None = None
    attribute_ids: Mapping[str, int] | None = None
    declarations: Mapping[int, Allowed] | None = None  # by id. If given, they reviewed it for no more than these


@dataclass(frozen=True)
class SearchTerms:
    q: str = ""
    whole: bool = False  # whole words; or, of a span, its whole text
    label: str = ""
    role: str = ""
    source: str = ""
    status: str = ""
    annotator: str = ""
    meta: str = ""  # key=value
    document: str = ""
    match_case: bool = False
    relation: str = ""  # a type's name
    attribute: str = ""  # name=value, or a name alone
    match_forms: bool = False  # tell 華 from 华, and Ａ from A

    @property
    def names_spans(self) -> bool:
        return bool(self.label or self.role or self.source or self.relation or self.attribute)

    def asks_only_for(self, label: str = "") -> bool:
        """For a label's spans; or, with none, for nothing. How a text is matched says nothing without a text."""
        return self == SearchTerms(
            label=label, whole=self.whole, match_case=self.match_case, match_forms=self.match_forms
        )


@dataclass(frozen=True)
class BulkChange:
    terms: SearchTerms
    action: str
    to: str = ""  # the label to give
    preview: bool = False


@dataclass(frozen=True)
class NextPassage:
    exclude: Sequence[int] = ()  # what the caller already holds
    fresh: bool = False
    queue: str = ""  # one of `QUEUES`, in place of the main queue
    search: SearchTerms = SearchTerms()
    after: int = 0
    change: int = 0  # the merge that the queue `merged` goes through
    declaration: int = 0  # the one relation type or attribute that the queue `labels` is for


@dataclass(frozen=True)
class Selection:
    """Which of a project's work an export holds."""

    status: str = "accepted"  # of documents: those with accepted work, those with none, both, or the whole ones
    label: Sequence[str] = ()
    annotator: str = ""  # their own layer in place of the gold
    since: str = ""  # ISO dates, both included
    until: str = ""
    suggestions: bool = False
    split: Sequence[float] = ()  # with none, a `part` is of 80, 10 and 10
    part: str = ""
    seed: int = 0
    document: str | None = None
    entities: bool | None = None  # on each span, from the register. By default, only once someone has opened that

    @property
    def is_several_files(self) -> bool:
        return bool(self.split) and not self.part


@dataclass(frozen=True)
class ImportSettings:
    format: str = ""  # recognised from each file, if none is given
    encoding: str = ""
    treat_as: str = TREAT_AS[0]
    label_map: Mapping[str, str | None] = field(default_factory=dict)
    text_column: str = ""
    id_column: str = ""
    meta_columns: Sequence[str] | None = None
    tag_names: Sequence[str] = ()
    empty_is_reviewed: bool = False
    relations_are_reviewed: bool = False
    offsets: str = ""
    separator: str = ""
    token_column: str = ""
    tag_columns: Sequence[str] = ()
    prefix_ids: bool = False  # with the file's name
    annotator: str = ""  # whose work the spans are, in records that name nobody
    known_documents: str = KNOWN_DOCUMENTS[0]
    answers: Mapping[str, str] = field(default_factory=dict)  # by option, for the files that raise a question about it


class ModelChoices(TypedDict, total=False):
    """The fields of `models_ml.settings.Settings` that a person may set."""

    model: str
    encoder: str
    finetune: bool
    head: str
    epochs: int
    seed: int
    wide: bool
    meanings: bool
    entity: bool
    geru: bool
    relation: bool
    query: bool
    matches: bool
    view: bool
    pretrain: bool
    layer_heads: bool


class ProjectSettings(TypedDict, total=False):
    """Whatever is left out stays as it is."""

    name: str
    language: str
    guidelines: str
    generic_entities: bool
    auto_train: bool
    strategy: str
    order: str
    holdout: float
    blind_holdout: bool
    annotators_per_passage: int
    overlap_share: float
    unassisted_share: float


@dataclass(frozen=True)
class LabelFields:
    """None leaves a field as it is, or for a new label takes the next free colour or key."""

    name: str | None = None
    colour: str | None = None
    key: str | None = None


@dataclass(frozen=True)
class EntryChange:
    """An empty `label`, or the state found, leaves that to people's work."""

    state: str | None = None
    label: str | None = None
    full_name: str | None = None
    merge_into: int | None = None
    separate: bool = False
