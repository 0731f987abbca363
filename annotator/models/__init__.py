from annotator.models.accounts import ApiToken
from annotator.models.corpus import ChangeSet, Document, FoundPair, Lease, Passage, Suggestion
from annotator.models.glossary import Entry
from annotator.models.jobs import Job, ModelVersion, Worker
from annotator.models.projects import Annotator, Label, LabelSet, Membership, Project
from annotator.models.revisions import Pair, Revision, Span

__all__ = [
    "Annotator",
    "ApiToken",
    "ChangeSet",
    "Document",
    "Entry",
    "FoundPair",
    "Job",
    "Label",
    "LabelSet",
    "Lease",
    "Membership",
    "ModelVersion",
    "Pair",
    "Passage",
    "Project",
    "Revision",
    "Span",
    "Suggestion",
    "Worker",
]
