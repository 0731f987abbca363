"""A project's documents in a list."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from annotator.shapes.records import RecordJson

STATUSES = {
    "unstarted": "Not begun",
    "begun": "Begun",
    "done": "All accepted",
    "flagged": "Flagged",
    "conflict": "In conflict",
}
RELATIONS = {"unreviewed": "Relations to review", "conflict": "Relations in conflict"}
ORDERS = {
    "oldest": "Oldest first",
    "newest": "Newest first",
    "title": "By title",
    "longest": "Longest first",
    "least-done": "Least done first",
    "most-done": "Most done first",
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
    """`title` is that of its metadata, or else its first words."""

    id: str | int
    document_id: int
    file_name: str
    title: str
    opening: str
    passages: int
    accepted: int
    assignees: list[str]


class DocumentTotals(TypedDict):
    """Of all the pages. `accepted` counts passages."""

    documents: int
    passages: int
    accepted: int


class DocumentPage(TypedDict):
    results: list[DocumentRow]
    next: int | None
    totals: NotRequired[DocumentTotals]


class DocumentRecord(RecordJson):
    document_id: int
    assignees: list[str]
