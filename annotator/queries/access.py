"""The one rule for who may do what. To an outsider, a project and everything in it do not exist."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotator.models import Document, Job, Passage, Project
from annotator.models.projects import ANNOTATOR, MANAGER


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
    return require(get_object_or_404(projects_of(request), pk=pk), need)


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
    passages = visible_passages().filter(project__memberships__user=user_of(request), project__deleted=None, pk=pk)
    for passage in passages.select_related("project").annotate(member_role=F("project__memberships__role")):
        passage.project.role = passage.member_role
        require(passage.project, need)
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
