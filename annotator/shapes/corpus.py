"""Replies about the corpus: its documents, searches, changes, glossary and snapshots."""

from typing import Literal, NotRequired, TypedDict

from annotator.shapes.records import RecordJson
from annotator.shapes.reports import ProblemJson, QuestionJson


class Erased(TypedDict):
    """The models that lost their weights, the snapshots that changed or went, and the backups that still hold it."""

    models: list[int]
    snapshots: list[str]
    backups: list[str]


class PreviewQuestion(QuestionJson):
    """`readings` has, for each answer, the first records on which the answers differ. Their texts are cut short."""

    readings: dict[str, list[RecordJson]]


class Preview(TypedDict):
    """It is of `records_read` records from `files_read` files, which is everything if it is `whole`.

    `columns` are a table's, and `token_columns` are those of a file with a token a line.
    `relations` are counted by type and `attributes` by name. `without_relations` counts the records that have spans
    and say nothing of relations. The other fields are as in an import's report.
    """

    formats: list[str]
    files: int
    records: list[RecordJson]
    labels: dict[str, int]
    relations: dict[str, int]
    attributes: dict[str, int]
    without_relations: int
    columns: list[str]
    notes: dict[str, int]
    problems: list[ProblemJson]
    token_columns: list[str]
    used: dict[str, list[str]]
    questions: list[PreviewQuestion]
    files_read: int
    records_read: int
    whole: bool
    rejected: int
    already_there: int
    with_new_spans: int
    ids_taken: int


class HitRelation(TypedDict):
    """`head` and `tail` are the words at its ends."""

    label: str
    head: str
    tail: str
    directed: bool


class HitJson(TypedDict):
    """A span's `attributes` come if it has any, and its `relations` of the type that was searched for."""

    passage: int
    document_id: int
    start: int
    end: int
    label: str | None
    before: str
    match: str
    after: str
    accepted: bool
    flagged: bool
    attributes: NotRequired[dict[str, str | bool]]
    relations: NotRequired[list[HitRelation]]


class SearchTotals(TypedDict):
    """Of all the pages. With `more`, counting stopped here. `matches` is null if no text or span was asked for."""

    matches: int | None
    passages: int
    documents: int
    more: bool


class SearchResults(TypedDict):
    """`next` is the `after` that gives the following page."""

    results: list[HitJson]
    next: int | None
    totals: NotRequired[SearchTotals]


class Changed(TypedDict):
    """`change` is what `undo` takes. It is null for a preview, and where nothing changed.

    `spellings` counts the places by how they are written there, for the commonest 50.
    """

    passages: int
    spans: int
    suggestions: int
    examples: list[HitJson]
    spellings: dict[str, int]
    change: int | None


class Undone(TypedDict):
    """In passages: `undone` are as they were before, and `kept` stay as people have saved them since."""

    undone: int
    kept: int


class LabelJson(TypedDict):
    id: int
    name: str
    colour: str
    key: str


class Merged(LabelJson):
    """`reviewed_for_one` counts passages that were reviewed for only one of the two. The queue `merged` has them."""

    change: int
    reviewed_for_one: int


class Example(TypedDict):
    passage: int
    before: str
    text: str
    after: str


class EntryRow(TypedDict):
    """`found` counts the definitions that the rules found."""

    id: int
    abbreviation: str
    full_name: str
    label: str | None
    state: Literal["found", "confirmed", "rejected", ""]
    found: int
    accepted: int
    refused: int


class EntryJson(EntryRow):
    examples: list[Example]


class GlossaryImport(TypedDict):
    entries: int
    rejected: int
    problems: list[ProblemJson]


class SpanDifference(TypedDict):
    change: str
    document: str
    start: int
    end: int
    label: str
    text: str


class Difference(TypedDict):
    """`old` and `new` are a span's label or other detail, a relation's type, or the full name of a pair's `text`."""

    change: Literal["added", "removed", "changed"]
    what: Literal["span", "pair", "role", "concept", "full name", "attributes", "relation"]
    document: str
    start: int
    end: int
    text: str
    old: str | None
    new: str | None


class Comparison(TypedDict):
    """`differences` is one page of all `total`, and `next` the `after` of the following. `examples` has only spans.

    `spans_changed` have kept their place and label, and differ in role, concept, full name or attributes.
    """

    documents_added: int
    documents_removed: int
    passages_added: int
    passages_removed: int
    spans_added: int
    spans_removed: int
    spans_changed: int
    pairs_added: int
    pairs_removed: int
    relations_added: int
    relations_removed: int
    labels: dict[str, dict[str, int]]
    examples: list[SpanDifference]
    differences: list[Difference]
    total: int
    next: int | None


class SpanAgreement(TypedDict):
    f1: float | None
    partial_f1: float | None


class RelationAgreement(TypedDict):
    """On the `passages` that two people reviewed for it. `shared_f1` is of relations between spans that both marked."""

    f1: float | None
    shared_f1: float | None
    passages: int


class RelationsAgreement(RelationAgreement):
    types: dict[str, RelationAgreement]


class DocumentAgreement(TypedDict):
    f1: float | None
    documents: int


class DocumentsAgreement(DocumentAgreement):
    types: dict[str, DocumentAgreement]


class AttributeAgreement(TypedDict):
    """On the `spans` that two people marked alike and gave a value. `percent` of their values are the same."""

    percent: float | None
    alpha: float | None
    spans: int


class StructureAgreement(TypedDict, total=False):
    """Each comes only if two people have reviewed the same text for it."""

    relations: RelationsAgreement
    document_relations: DocumentsAgreement
    attributes: dict[str, AttributeAgreement]


class OverallAgreement(SpanAgreement, StructureAgreement):
    pairs_f1: float | None
    alpha: float | None
    passages: int
    conflicts: int
    labels: dict[str, SpanAgreement]


class DeclarationGuidelines(TypedDict):
    """`kind` is `relation` or `attribute`."""

    kind: str
    name: str
    text: str


class DataSheet(TypedDict):
    """Those from `relations` on come only if there are any. `attribute_values` counts each attribute's values."""

    project: str
    documents: int
    passages: int
    tokens: int
    spans: int
    pairs: int
    conflicts_left_out: int
    labels: dict[str, int]
    guidelines: str
    agreement: OverallAgreement
    passages_with_suggestions: int
    unchanged_percent: float | None
    erased_documents: NotRequired[int]
    relations: NotRequired[int]
    relations_left_out: NotRequired[int]
    relation_types: NotRequired[dict[str, int]]
    attributes: NotRequired[int]
    attribute_values: NotRequired[dict[str, dict[str, int]]]
    single_spans_accepted: NotRequired[int]
    single_spans_rejected: NotRequired[int]
    label_guidelines: NotRequired[dict[str, str]]
    declaration_guidelines: NotRequired[list[DeclarationGuidelines]]
