from annotator.models import document_relations, entities, examples, language_model, suggesters, webhooks
from annotator.models.accounts import ApiToken, FailedLogin, Invitation, Preference, UsedForm
from annotator.models.corpus import ChangeSet, Document, FoundPair, JoinedPassage, Lease, Passage, Suggestion
from annotator.models.glossary import Entry
from annotator.models.jobs import Graph, Job, ModelVersion, Snapshot, Worker
from annotator.models.logs import Activity, Backup, Erasure
from annotator.models.projects import Annotator, Label, LabelSet, Membership, Project
from annotator.models.revisions import Comment, Mistake, Pair, Revision
from annotator.models.verdicts import Verdict

__all__ = [
    "Activity",
    "Annotator",
    "ApiToken",
    "Backup",
    "ChangeSet",
    "Comment",
    "Document",
    "Entry",
    "Erasure",
    "FailedLogin",
    "FoundPair",
    "Graph",
    "Invitation",
    "Job",
    "JoinedPassage",
    "Label",
    "LabelSet",
    "Lease",
    "Membership",
    "Mistake",
    "ModelVersion",
    "Pair",
    "Passage",
    "Preference",
    "Project",
    "Revision",
    "Snapshot",
    "Suggestion",
    "UsedForm",
    "Verdict",
    "Worker",
    "document_relations",
    "entities",
    "examples",
    "language_model",
    "suggesters",
    "webhooks",
]
