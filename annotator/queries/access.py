"""Who may see what. To an outsider, a project and everything in it do not exist."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.models import Document, Job, Passage, Project


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware and DRF have turned everyone else away
    return request.user


def projects_of(request: HttpRequest) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user_of(request))


def project_or_404(request: HttpRequest, pk: int) -> Project:
    return get_object_or_404(projects_of(request), pk=pk)


def job_or_404(request: HttpRequest, pk: int) -> Job:
    return get_object_or_404(Job, pk=pk, project__memberships__user=user_of(request))


def passage_or_404(request: HttpRequest, pk: int) -> Passage:
    passages = visible_passages().filter(project__memberships__user=user_of(request))
    return get_object_or_404(passages.select_related("project"), pk=pk)


def visible_passages() -> QuerySet[Passage]:
    return Passage.objects.filter(document__change_set__complete=True)


def visible_documents(project: Project) -> QuerySet[Document]:
    return project.documents.filter(change_set__complete=True)
