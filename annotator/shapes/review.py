"""A passage, and the work on it, as the editor gets them."""

from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from annotator.shapes.records import Offsets, PairJson, RelationJson, Role, SpanJson, Status
from annotator.shapes.verdicts import VerdictJson

Unasked = Literal["settled", "finished", "taken", "assigned"]


class Neighbour(TypedDict):
    id: int
    start: int
    end: int
    text: str


class MentionJson(TypedDict):
    """`full` is where its full name is defined, or null if it comes from the glossary.

    `entity` is false for a generic term, if the project does not label those.
    """

    start: int
    end: int
    role: Role
    full: Offsets | None
    full_name: str
    entity: bool


class RevisionJson(TypedDict):
    """The spans, pairs and relations are those of the whole passage, as restoring this revision would leave it.

    `reviewed` gives the ranges that the revision itself speaks of, which after a join are only a part.
    """

    id: int
    annotator: str
    revision: int
    status: Status
    final: bool
    gold: bool
    created: datetime
    model_version: int | None
    spans: list[SpanJson]
    pairs: list[PairJson]
    relations: NotRequired[list[RelationJson]]
    reviewed: list[Offsets]
    label_ids: dict[str, int]
    relation_ids: NotRequired[dict[str, int]]
    attribute_ids: NotRequired[dict[str, int]]


class Passage(Neighbour):
    """`suggested` is false if any of it is saved work. `open` is whether it is still in the queue.

    `adjudicates` says that your save should be `final`, since others have accepted it. Send back `revision`, `start`,
    `end`, `ruling` and `label_ids` with a save. A reviewer gets the `opinions` of a conflict, and `doubt` comes in the
    queue of mistakes. `reason` says why it was chosen. `accepted` is whether anyone has accepted all of it. There are
    no `relations` if nobody has looked for them. `incoming` are the relations that other passages hold, and that end
    in a span of this one: they are changed there. `relation_ids` and `attribute_ids` name all that there are to review.

    `unasked` says why your opinion is not wanted: it is `settled` as you see it, `finished` by someone whose work you
    do not see, `taken` by a colleague's lease, or `assigned` to others. You may save it all the same.

    `verdicts` are those that stand on its single spans. Outside your own work, an accepted one is also among the
    `spans`, with the source `verdict`. Send back `last_verdict` with a save.
    """

    document: str | int
    document_id: int
    file_name: str
    tokens: list[Offsets]
    spans: list[SpanJson]
    pairs: list[PairJson]
    relations: NotRequired[list[RelationJson]]
    incoming: NotRequired[list[RelationJson]]
    mentions: list[MentionJson]
    label_ids: dict[str, int]
    relation_ids: NotRequired[dict[str, int]]
    attribute_ids: NotRequired[dict[str, int]]
    suggested: bool
    model_version: int | None
    uncertainty: float | None
    revision: int
    ruling: int
    status: Status | None
    reason: str
    open: bool
    accepted: bool
    unasked: Unasked | None
    flagged: bool
    held_out: bool
    adjudicates: bool
    opinions: NotRequired[list[RevisionJson]]
    doubt: NotRequired[Offsets]
    verdicts: NotRequired[list[VerdictJson]]
    last_verdict: NotRequired[int]
    before: NotRequired[list[Neighbour]]
    after: NotRequired[list[Neighbour]]


class Saved(TypedDict):
    """`overruled` lists the verdicts on single spans that you had not seen, and that your acceptance differs from."""

    revision: int
    status: Status
    overruled: NotRequired[list[VerdictJson]]


class Repeats(TypedDict):
    suggestions: int
    passages: list[int]


class Holder(TypedDict):
    """Someone with leases. `expires` is when the last of them ends."""

    annotator: str
    passages: list[int]
    expires: datetime
