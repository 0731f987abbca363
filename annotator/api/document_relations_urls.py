"""The addresses of relations of whole documents."""

from django.urls import path

from annotator.api import document_relations

urlpatterns = [
    path("documents/<int:id>/relations/", document_relations.relations),
    path("documents/<int:id>/relations/history/", document_relations.history),
]
