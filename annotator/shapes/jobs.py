"""What each kind of job is told. A job's row holds this as JSON, in a layout that every release can read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, NotRequired, Self, TypedDict

from annotator.models import Job
from annotator.shapes.requests import ImportSettings, ModelChoices, Selection
from models_ml.settings import Settings


class Upload(TypedDict):
    name: str
    path: NotRequired[str]  # in Django's storage, until it is cleared away


@dataclass(frozen=True)
class JobOptions:
    KIND: ClassVar[Job.Kind]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)


@dataclass(frozen=True)
class ImportJob(JobOptions):
    KIND = Job.Kind.IMPORT
    files: Sequence[Upload]
    settings: ImportSettings

    def as_json(self) -> dict[str, Any]:
        return {"files": self.files, **asdict(self.settings)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["files"], ImportSettings(**{key: value for key, value in stored.items() if key != "files"}))


@dataclass(frozen=True)
class ExportJob(JobOptions):
    KIND = Job.Kind.EXPORT
    format: str
    filters: Selection
    name: str  # of its file

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["format"], Selection(**stored["filters"]), stored["name"])


@dataclass(frozen=True)
class SnapshotJob(JobOptions):
    KIND = Job.Kind.SNAPSHOT
    snapshot: str  # its name


@dataclass(frozen=True)
class CleanupJob(JobOptions):
    KIND = Job.Kind.CLEANUP


@dataclass(frozen=True)
class TrainingJob(JobOptions):
    KIND = Job.Kind.TRAINING
    settings: Settings
    automatic: bool = False
    snapshot: int | None = None  # to learn from, in place of the labels as they are
    # What automatic trainings take over once this one has given a model. None leaves them as they are.
    kept: ModelChoices | None = field(default=None, compare=False)
    chooses: bool = False  # between the two models, whichever `settings` names

    def as_json(self) -> dict[str, Any]:
        own = {"automatic": self.automatic, "snapshot": self.snapshot, "kept": self.kept, "chooses": self.chooses}
        return asdict(self.settings) | own

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        own = {key: stored[key] for key in ("automatic", "snapshot", "kept", "chooses") if key in stored}
        settings = Settings(**{key: value for key, value in stored.items() if key not in own})
        return cls(settings, **own)


@dataclass(frozen=True)
class MistakesJob(TrainingJob):
    KIND = Job.Kind.MISTAKES


@dataclass(frozen=True)
class ScoringJob(JobOptions):
    KIND = Job.Kind.SCORING
    version: int


@dataclass(frozen=True)
class ExamplesJob(JobOptions):
    KIND = Job.Kind.EXAMPLES
    version: int


@dataclass(frozen=True)
class PredictionJob(JobOptions):
    KIND = Job.Kind.PREDICTION
    version: int
    texts: Sequence[str] = ()  # dropped once the report holds them


@dataclass(frozen=True)
class TrialJob(PredictionJob):
    """A prediction for the Models page's box. No list of jobs has it, and its row goes once it has been shown."""

    KIND = Job.Kind.TRIAL


@dataclass(frozen=True)
class PackageJob(JobOptions):
    KIND = Job.Kind.PACKAGE
    version: int
    number: int  # the version's
    name: str = ""  # of its file, once that is built


@dataclass(frozen=True)
class ArchiveJob(JobOptions):
    KIND = Job.Kind.ARCHIVE
    version: int
    with_encoder: bool
    name: str  # of its file


@dataclass(frozen=True)
class GraphJob(JobOptions):
    KIND = Job.Kind.GRAPH
    files: Sequence[Upload]
    path: str = ""  # on the worker's machine. With no files either, it is the starter graph
