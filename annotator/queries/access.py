"""The one rule for who may do what. To an outsider, a project and everything in it do not exist."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotator.models import Annotator, Document, Job, Passage, Project
from annotator.models.projects import ANNOTATOR, MANAGER
from annotator.queries.matches import name_for_work
from annotator.store import members


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware and DRF have turned everyone else away
    return request.user


def projects_of(request: HttpRequest, deleted: bool = False) -> QuerySet[Project]:
    mine = Project.objects.filter(memberships__user=user_of(request), deleted__isnull=not deleted)
    return mine.annotate(role=F("memberships__role"))  # type: ignore[no-redef]


def require(project: Project, need: str) -> Project:
    if not project.allows(need):
        if need == MANAGER:
            raise PermissionDenied(_("Only a project's managers may do this."))
        raise PermissionDenied(_("Only a project's reviewers may do this."))
    return project


def project_or_404(request: HttpRequest, pk: int, need: str = ANNOTATOR) -> Project:
    if (project := members.project_for(user_of(request), pk)) is None:
        raise Http404
    return require(project, need)


def project_of_passage(request: HttpRequest, passage: int) -> Project:
    """Also of one that has been joined to another, so that a late act on it can be told what happened."""
    if (project := members.project_of_passage(user_of(request), passage)) is None:
        raise Http404
    return project


def any_project_or_404(request: HttpRequest, pk: int) -> Project:
    """For its manager, even if it has been deleted."""
    gone = projects_of(request, deleted=True).filter(pk=pk).first()
    return gone if gone and gone.can_manage else project_or_404(request, pk, MANAGER)


def job_or_404(request: HttpRequest, pk: int) -> Job:
    """A job is its managers', and a prediction also its author's. Pasted text is reached only through its box."""
    job = get_object_or_404(Job.objects.exclude(kind=Job.Kind.TRIAL), pk=pk)
    is_own = job.kind == Job.Kind.PREDICTION and job.author_id == request.user.pk
    job.project = project_or_404(request, job.project_id, ANNOTATOR if is_own else MANAGER)
    return job


def document_or_404(request: HttpRequest, pk: int) -> Document:
    document = get_object_or_404(Document.objects.only("project", "key", "file_name"), pk=pk, change_set__complete=True)
    document.project = project_or_404(request, document.project_id)
    return document


def viewer_of(project: Project, user: User) -> Annotator:
    """Whose work the user sees as their own. Reading writes nothing, so someone with no work yet has the id 0."""
    viewer = project.viewer or Annotator(pk=0, user=user, name=name_for_work(project, user))
    viewer.project = project  # with the role that it carries
    return viewer


def visible_passages() -> QuerySet[Passage]:
    return Passage.objects.filter(document__change_set__complete=True)


def visible_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(change_set__complete=True)
