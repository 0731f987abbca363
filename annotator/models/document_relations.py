"""What people say about the entities of a whole document. Relation types and labels are known here by their keys."""

from django.conf import settings
from django.db import models

from annotator.models.corpus import ChangeSet, Document
from annotator.models.projects import Annotator, Project
from models_ml.records import ACCEPTED, DRAFT


class DocumentRevision(models.Model):
    """As a passage's revision, it never changes: an edit is the next one. A change set hides it until that shows."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="document_revisions")
    document = models.ForeignKey(Document, models.CASCADE, related_name="revisions", db_index=False)
    annotator = models.ForeignKey(Annotator, models.RESTRICT, related_name="document_revisions")
    number = models.PositiveIntegerField()
    status = models.CharField(max_length=8, choices=[(status, status) for status in (DRAFT, ACCEPTED)])
    links = models.JSONField(default=list)  # as `store.document_links` writes them
    reviewed_for = models.TextField(blank=True)  # the types, as "3 7". Any other may have more relations than it gives
    final = models.BooleanField(default=False)  # a reviewer's ruling
    from_file = models.BooleanField(default=False)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, null=True, related_name="document_revisions")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "annotator", "number"], name="one_document_revision_a_number"),
        ]

    def __str__(self) -> str:
        return f"Revision {self.number} of document {self.document_id}"


class DocumentConflict(models.Model):
    """People differ about a document's relations of one type. The whole row is derived by `store.document_ledger`."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="conflicts")
    type_key = models.CharField(max_length=20)

    def __str__(self) -> str:
        return f"Conflict in document {self.document_id}"


class DocumentSuggestion(models.Model):
    """Relations proposed for a document by the model or, with a change set, by an imported file."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="suggestions")
    links = models.JSONField(default=list)
    model_version = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, null=True, related_name="document_suggestions")

    def __str__(self) -> str:
        return f"Suggestions for document {self.document_id}"
