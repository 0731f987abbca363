"""A project's documents in a list."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from annotator.shapes.records import RecordJson
from models_ml.wording import gettext_noop

STATUSES = {
    "unstarted": gettext_noop("Not begun"),
    "begun": gettext_noop("Begun"),
    "done": gettext_noop("All accepted"),
    "whole": gettext_noop("Whole"),
    "not-whole": gettext_noop("Not whole"),
    "flagged": gettext_noop("Flagged"),
    "conflict": gettext_noop("In conflict"),
}
RELATIONS = {"unreviewed": gettext_noop("Relations to review"), "conflict": gettext_noop("Relations in conflict")}
ORDERS = {
    "oldest": gettext_noop("Oldest first"),
    "newest": gettext_noop("Newest first"),
    "title": gettext_noop("By title"),
    "longest": gettext_noop("Longest first"),
    "least-done": gettext_noop("Least done first"),
    "most-done": gettext_noop("Most done first"),
}
NOBODY = "(nobody)"  # as an assignee. No username has brackets


@dataclass(frozen=True)
class DocumentFilter:
    q: str = ""
    status: str = ""
    assignee: str = ""
    label: str = ""
    meta: str = ""
    order: str = "oldest"
    relations: str = ""
    relation_type: str = ""


class DocumentRow(TypedDict):
    """`title` is that of its metadata, or else its first words. `whole` has gold spans for every label throughout."""

    id: str | int
    document_id: int
    file_name: str
    title: str
    opening: str
    passages: int
    accepted: int
    whole: bool
    assignees: list[str]


class DocumentTotals(TypedDict):
    """Of all the pages. `accepted` counts passages, and `whole` documents."""

    documents: int
    whole: int
    passages: int
    accepted: int


class DocumentPage(TypedDict):
    results: list[DocumentRow]
    next: int | None
    totals: NotRequired[DocumentTotals]


class DocumentRecord(RecordJson):
    document_id: int
    assignees: list[str]
