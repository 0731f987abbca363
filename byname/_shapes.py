"""The client's keyword arguments and plain replies, as types. A test holds them to the server's."""

from collections.abc import Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from typing import Any, Literal, TypedDict

from models_ml.errors import BynameError

Json = dict[str, Any]


class ProjectSettings(TypedDict, total=False):
    language: str
    guidelines: str
    generic_entities: bool
    auto_train: bool
    strategy: str
    goal: Literal["model", "corpus"]
    order: Literal["passages", "documents"]
    holdout: float
    blind_holdout: bool
    annotators_per_passage: int
    overlap_share: float
    unassisted_share: float


class ImportOptions(TypedDict, total=False):
    treat_as: Literal["accepted", "suggested"]
    label_map: Mapping[str, str | None]
    annotator: str
    known_documents: Literal["keep", "work", "suggestions"]
    relations_are_reviewed: bool


class FileImportOptions(ImportOptions, total=False):
    format: str
    encoding: str
    offsets: str
    separator: str
    text_column: str
    id_column: str
    meta_columns: Sequence[str]
    token_column: str
    tag_columns: Sequence[str]
    tag_names: str
    empty_is_reviewed: bool
    prefix_ids: bool
    answers: Mapping[str, str]


class PushOptions(TypedDict, total=False):
    label_map: Mapping[str, str | None]
    add_labels: bool
    by_text: bool
    take: Literal["spans", "suggestions"]


class TrainingOptions(TypedDict, total=False):
    model: Literal["taner", "kawr", "best"]
    encoder: str
    snapshot: int
    finetune: bool
    head: Literal["crf", "softmax"]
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


class ExportFilters(TypedDict, total=False):
    status: Literal["accepted", "unreviewed", "all", "whole"]
    label: Sequence[str]
    annotator: str
    since: date | str
    until: date | str
    suggestions: bool
    entities: bool
    split: str
    part: Literal["train", "dev", "test"]
    seed: int


class DocumentFilters(TypedDict, total=False):
    q: str
    status: Literal["unstarted", "begun", "done", "whole", "not-whole", "flagged", "conflict"]
    assignee: str
    label: str
    meta: str
    relations: Literal["unreviewed", "conflict"]
    relation_type: str
    order: Literal["oldest", "newest", "title", "longest", "least-done", "most-done"]


class DocumentRow(TypedDict):
    id: str | int
    document_id: int
    file_name: str
    title: str
    opening: str
    passages: int
    accepted: int
    whole: bool
    assignees: list[str]


class ModelRow(TypedDict):
    id: int
    number: int
    active: bool
    pinned: bool
    pruned: bool
    settings: Json
    encoder_revision: str
    graph: int | None
    snapshot: int | None
    report: Json
    scores: Json | None
    label_ids: dict[str, int]
    relation_ids: dict[str, int] | None
    attribute_ids: dict[str, int] | None
    created: str


def checked(given: Mapping[str, object], shape: type) -> Json:
    """The server passes over a field that it does not know, so a misspelt option would do nothing, unseen."""
    known = list(shape.__annotations__)
    for name in given:
        if name not in known:
            advice = "Did you mean {}?" if (near := get_close_matches(name, known, 1)) else "There are {}."
            raise BynameError(f"There is no option called {name}. {advice.format(', '.join(near or known))}")
    return {name: value for name, value in given.items() if value is not None}
