"""Work that the server does in the background."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from tqdm import tqdm

from byname._downloads import save
from byname._http import Connection, ServerError
from byname._shapes import Json
from byname._uploads import AnyPath
from byname._warning import warn
from models_ml.errors import BynameError, Problem
from models_ml.wording import counted

FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0  # seconds between two looks at a job
AWAY_SECONDS = 60  # for which a wait outlasts a server that is restarting
QUEUED_SECONDS = 60  # after which a wait says that no worker has taken the job
QUOTED_PROBLEMS = 3


class JobError(BynameError):
    """The `job` failed, was cancelled, left records out, or did not end in time."""

    def __init__(self, message: str, job: "Job") -> None:
        super().__init__(message)
        self.job = job


class Job:
    """As it was when the server was last asked."""

    def __init__(self, connection: Connection, reply: Json, shows_progress: bool, strict: bool = True) -> None:
        self._connection, self._shows_progress, self._strict = connection, shows_progress, strict
        self.id: int = reply["id"]
        self.kind: str = reply["kind"]
        self._take(reply)

    def _take(self, reply: Json) -> None:
        self.state: Literal["queued", "running", "done", "failed", "cancelled"] = reply["state"]
        self.progress: float = reply["progress"]  # in percent
        self.step: str = reply["step"]
        self.report: Json = reply["report"]
        self.error: str = reply["error"]
        self._has_file = bool(reply["file"])

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.kind}, {self.state}>"

    @property
    def problems(self) -> list[Problem]:
        """The first of what was wrong in its input, each with its `file`, `line` and `cause`."""
        listed = self.report.get("problems", [])
        return [Problem(row["file"], row["line"], row["cause"], row.get("kept", False)) for row in listed]

    def refresh(self) -> Self:
        self._take(self._connection.ask("GET", f"jobs/{self.id}/"))
        return self

    def cancel(self) -> Self:
        """A job that has ended stays as it is."""
        self._take(self._connection.ask("POST", f"jobs/{self.id}/cancel/"))
        return self

    def wait(self, timeout: float | None = None) -> Self:
        """Until it is done. If the wait ends early, by `timeout` seconds or by Ctrl-C, the job goes on."""
        layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        with tqdm(desc=self.kind.title(), total=100, bar_format=layout, disable=not self._shows_progress) as bar:
            for _ in self._looks(timeout):
                step = self.step if self.state == "running" else self.state
                if not bar.disable and (sys.stderr.isatty() or (bar.n, bar.postfix) != (self.progress, step)):
                    bar.n = self.progress
                    bar.set_postfix_str(step)  # which draws it. In a log, that is a new line
        if self.state == "failed":
            raise JobError(f"The {self.kind} job failed: {self.error}", self)
        if self.state == "cancelled":
            raise JobError(f"The {self.kind} job was cancelled.", self)
        self._mention_problems()
        return self

    def _looks(self, timeout: float | None) -> Iterator[None]:
        """It yields after each, until the job has ended."""
        started = answered = time.monotonic()
        pause, has_warned = FIRST_PAUSE, False
        yield
        while self.state in ("queued", "running"):
            time.sleep(pause)
            pause = min(1.5 * pause, LONGEST_PAUSE)
            try:
                self.refresh()
                answered = time.monotonic()
            except ServerError as error:
                if not error.may_pass or time.monotonic() - answered > AWAY_SECONDS:
                    raise
            yield
            waited = time.monotonic() - started
            if self.state in ("queued", "running") and timeout is not None and waited > timeout:
                raise JobError(f"Job {self.id} was still {self.state} after {timeout:g} seconds. It goes on.", self)
            if self.state == "queued" and waited > QUEUED_SECONDS and not has_warned:
                warn(f"Job {self.id} is still queued. The workers are busy, or none is running.")
                has_warned = True

    def _mention_problems(self) -> None:
        rejected = self.report.get("rejected")
        if isinstance(rejected, str):  # a training's, which says why its model did not take over
            warn(f"The new model did not take over. {rejected}")
        elif rejected:
            causes = "; ".join([str(problem) for problem in self.problems if not problem.kept][:QUOTED_PROBLEMS])
            message = f"The {self.kind} job left out {counted(rejected, 'record')}, and kept the rest. {causes}"
            if self._strict:
                raise JobError(message, self)
            warn(message)
        for remark in self._remarks():
            warn(f"The {self.kind} job reports: {remark}")

    def _remarks(self) -> Iterator[str]:
        """What it changed, guessed or did not use, short of losing a record."""
        report = self.report
        yield from [str(problem) for problem in self.problems if problem.kept][:QUOTED_PROBLEMS]
        notes = report.get("notes", [])  # a training's are sentences, and the others' are counts
        yield from notes if isinstance(notes, list) else (f"{note}: {count:,}" for note, count in notes.items())
        yield from (f"left out {what}: {count:,}" for what, count in report.get("left_out", {}).items())
        for question in report.get("questions", []):
            yield f"{question['file']}: {question['text']} It took {question['option']}={question['taken']!r}."
        if count := report.get("with_new_spans"):
            yield f"the new spans of {counted(count, 'known document')} were not added. Pass known_documents='work'."
        if missing := report.get("labels_missing"):
            yield f"the project lacks the labels {', '.join(missing)}. Pass add_labels=True, or a label_map."

    def download(self, path: AnyPath) -> Path:
        """The file that it made, or an import's rejected records. In a folder, it gets the server's name for it."""
        if not self._has_file:
            raise JobError(f"Job {self.id} has no file.", self)
        response = self._connection.send("GET", f"jobs/{self.id}/file/", stream_as="identity")
        return save(response, Path(path), as_folder=Path(path).is_dir() or str(path).endswith("/"))
