"""What a kind of suggester must provide, and the table of kinds."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple, cast

from annotator.models.suggesters import Edition, Suggester
from annotator.services.jobs import Attempt
from annotator.shapes.jobs import Upload
from annotator.shapes.suggester_reports import SuggesterProblem, SuggesterReport
from annotator.shapes.suggesters import MatchingJob, SuggestingJob
from annotator.store.editions import PAGE_PASSAGES, Text
from models_ml.errors import Problem
from models_ml.records import Relation, Span
from models_ml.text import UNSTORABLE

PROBLEMS_LISTED = 20


class Reach(Enum):
    """Which passages a kind reads."""

    EVERY = auto()  # with those that are imported later
    HEAD = auto()  # those that people are about to see, and the held-out ones that it is scored on
    GIVEN = auto()  # those of the documents that its finder names, once


class Finder(ABC):
    """One job's means of finding an edition's spans. A `BynameError` fails the job with its message."""

    batch = PAGE_PASSAGES  # given to `find` at once, and then written
    # For `Reach.HEAD`:
    further = 0  # passages that a job reads beyond those, if there is time
    seconds = math.inf  # after which its job makes way for others, and is continued by a new one

    def __init__(self, attempt: Attempt, edition: Edition) -> None:
        self.attempt, self.edition, self.project = attempt, edition, attempt.job.project
        # Both are saved with each batch, and go on from where the edition's last job left them.
        self.report = cast(SuggesterReport, edition.report)
        self.notes = Counter(self.report.get("notes", {}))
        self.given_up: set[int] = set()  # passages that it leaves unread, and is not to be asked for again
        self.report.pop("paused", None)
        self.report.pop("paused_until", None)

    @abstractmethod
    def prepare(self, files: Sequence[Upload]) -> Collection[str]:
        """Only in the job that makes the edition, whose `settings` and `file` it may set. Gives its labels' names."""

    @abstractmethod
    def find(self, texts: Sequence[Text]) -> Sequence[Sequence[Span] | None]:
        """With offsets into the document, and the labels that `prepare` gave. None leaves a passage unread.

        Attributes and relation types are as the project stores them.
        Setting `report["stopped"]` ends the reading after this batch, and for good. `report["paused"]` ends only this
        job's, and no other starts by itself before `report["paused_until"]`.
        """

    def relations_in(self, text: Text) -> Sequence[Relation]:
        """Between the spans that it finds, with their heads in that passage."""
        return ()

    def documents(self) -> Sequence[int]:
        """For `Reach.GIVEN`."""
        return ()

    def reject(self, problem: Problem) -> None:
        self.report["rejected"] = self.report.get("rejected", 0) + 1
        if len(listed := self.report.setdefault("problems", [])) < PROBLEMS_LISTED:
            listed.append(SuggesterProblem(file=problem.file, line=problem.line, cause=storable(problem.cause)))


def storable(text: str) -> str:
    """For what a report quotes of a file."""
    return UNSTORABLE.sub("\ufffd", text)


class Kind(NamedTuple):
    """Its code goes by name, since the web process may not import all of it."""

    job: type[MatchingJob]
    reach: Reach
    finder: str  # a `Finder`
    check: str | None = None  # takes the project, the user and the settings, and refuses what they may not ask for


KINDS: dict[str, Kind] = {
    Suggester.Kind.TERMS: Kind(MatchingJob, Reach.EVERY, "annotator.services.matchers.TermFinder"),
    Suggester.Kind.PATTERNS: Kind(MatchingJob, Reach.EVERY, "annotator.services.matchers.PatternFinder"),
    Suggester.Kind.GRAPH: Kind(
        MatchingJob, Reach.EVERY, "annotator.services.matchers.BranchFinder", "annotator.services.matchers.check_graph"
    ),
    Suggester.Kind.PUSHED: Kind(MatchingJob, Reach.GIVEN, "annotator.services.pushed.PushedFinder"),
    Suggester.Kind.TAGGER: Kind(
        SuggestingJob, Reach.HEAD, "worker.taggers.TaggerFinder", "annotator.services.outside.check_tagger"
    ),
    Suggester.Kind.LLM: Kind(
        SuggestingJob,
        Reach.HEAD,
        "annotator.services.language_model.LanguageModelFinder",
        "annotator.services.outside.check_language_model",
    ),
}
