"""The one rule for who may do what. To an outsider, a project and everything in it do not exist."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotator import sql
from annotator.models import Document, Job, Passage, Project
from annotator.models.projects import ANNOTATOR, MANAGER

_LAST_ID = 2**63 - 1  # SQLite takes no larger number


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware and DRF have turned everyone else away
    return request.user


def projects_of(request: HttpRequest, deleted: bool = False) -> QuerySet[Project]:
    mine = Project.objects.filter(memberships__user=user_of(request), deleted__isnull=not deleted)
    return mine.annotate(role=F("memberships__role"))  # type: ignore[no-redef]


def require(project: Project, need: str) -> Project:
    if not project.allows(need):
        raise PermissionDenied(f"Only a project's {need}s may do this.")
    return project


def project_or_404(request: HttpRequest, pk: int, need: str = ANNOTATOR) -> Project:
    mine = "JOIN annotator_membership m ON m.project_id = t.id WHERE t.id = %s AND m.user_id = %s AND t.deleted IS NULL"
    for project in sql.select(Project, mine, [min(pk, _LAST_ID), user_of(request).pk], role="m.role"):
        return require(project, need)
    raise Http404


def any_project_or_404(request: HttpRequest, pk: int) -> Project:
    """For its manager, even if it has been deleted."""
    gone = projects_of(request, deleted=True).filter(pk=pk).first()
    return gone if gone and gone.can_manage else project_or_404(request, pk, MANAGER)


def job_or_404(request: HttpRequest, pk: int) -> Job:
    """A job is its managers', and a prediction also its author's."""
    job = get_object_or_404(Job, pk=pk)
    own = job.kind == Job.Kind.PREDICTION and job.author_id == request.user.pk
    job.project = project_or_404(request, job.project_id, ANNOTATOR if own else MANAGER)
    return job


def passage_or_404(request: HttpRequest, pk: int, need: str = ANNOTATOR) -> Passage:
    visible = "JOIN annotator_document d ON d.id = t.document_id JOIN annotator_changeset c ON c.id = d.change_set_id"
    for passage in sql.select(Passage, f"{visible} WHERE t.id = %s AND c.complete", [min(pk, _LAST_ID)]):
        passage.project = project_or_404(request, passage.project_id, need)
        return passage
    raise Http404


def document_or_404(request: HttpRequest, pk: int) -> Document:
    document = get_object_or_404(Document.objects.only("project", "key", "file_name"), pk=pk, change_set__complete=True)
    document.project = project_or_404(request, document.project_id)
    return document


def visible_passages() -> QuerySet[Passage]:
    return Passage.objects.filter(document__change_set__complete=True)


def visible_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(change_set__complete=True)
