"""Replies about a project's progress and its people."""

from datetime import datetime
from typing import Literal, TypedDict

from annotator.shapes.corpus import OverallAgreement, SpanAgreement


class Totals(TypedDict):
    """`accepted` passages have been accepted whole, by anyone. `left` are in the queue."""

    documents: int
    passages: int
    accepted: int
    left: int


class Wholeness(TypedDict):
    """A document is `whole` if all its text has gold spans for every label.

    Of those, `awaiting_opinions` want another annotator. `lacking_labels` would be whole but for a label that came
    later. `begun` have accepted work and also unaccepted passages, which are `passages_to_finish` in all; and
    `nearly_whole` of them lack three passages or fewer. The queue `finishing` serves those passages.
    """

    whole: int
    awaiting_opinions: int
    lacking_labels: int
    begun: int
    nearly_whole: int
    passages_to_finish: int


class Speed(TypedDict):
    """In an hour."""

    passages: int
    tokens: int


class CurvePoint(TypedDict):
    model: int
    tokens: int
    hours: float
    f1: float
    interval: list[float]
    support: int


class Advice(TypedDict):
    gain: float
    low: float
    high: float
    go_on: bool


class Learning(TypedDict):
    curve: list[CurvePoint]
    enough: bool
    speed: Speed | None
    advice: Advice | None


class Progress(Totals, Wholeness, Learning):
    spans: dict[str, int]


class TwoPeople(SpanAgreement):
    names: list[str]
    passages: int


class Agreement(OverallAgreement):
    people: list[TwoPeople]


class Person(TypedDict):
    """`f1` compares them with the final labels, on passages where somebody else had a say."""

    name: str
    passages: int
    hours: float
    passages_an_hour: int | None
    f1: float | None
    changed_percent: float | None


class Estimate(TypedDict):
    value: float
    low: float
    high: float


class SuggestionBias(TypedDict):
    assisted: int
    unassisted: int
    seconds_saved: Estimate | None
    pull: Estimate | None


class People(TypedDict):
    people: list[Person]
    suggestion_bias: SuggestionBias


class Awaited(TypedDict):
    username: str
    passages: int


class Waiting(TypedDict):
    """Open passages that only certain people can move on.

    `assignees` have passages assigned that they have yet to do. The queue offers the other two kinds to nobody:
    every member has done or `skipped` them, or has done them and they are `short_of_people`. `passages` lists the
    first hundred of those.
    """

    assignees: list[Awaited]
    skipped: int
    short_of_people: int
    passages: list[int]


class NewInvitation(TypedDict):
    id: int
    role: Literal["annotator", "reviewer", "manager"]
    expires: datetime
    expired: bool
    made_by: str | None
    link: str


class Match(TypedDict):
    """Work under the name `annotator`, which may be that of the member `username`. A manager has yet to say, or has
    `declined` it.
    """

    username: str
    annotator: str
    passages: int
    declined: bool


class Account(TypedDict):
    username: str
    email: str


class NewToken(TypedDict):
    token: str
