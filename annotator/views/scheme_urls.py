"""The addresses of relation types and attributes."""

from django.urls import path

from annotator.models.projects import Declaration
from annotator.views import scheme

_SETTINGS = "projects/<int:pk>/settings"
_RELATION, _ATTRIBUTE = {"kind": Declaration.Kind.RELATION}, {"kind": Declaration.Kind.ATTRIBUTE}

urlpatterns = [
    path(f"{_SETTINGS}/scheme/", scheme.overview, name="scheme"),
    path(f"{_SETTINGS}/relation-types/new/", scheme.add, _RELATION, name="new-relation"),
    path(f"{_SETTINGS}/relation-types/<int:declaration_id>/", scheme.edit, _RELATION, name="declared-relation"),
    path(f"{_SETTINGS}/attributes/new/", scheme.add, _ATTRIBUTE, name="new-attribute"),
    path(f"{_SETTINGS}/attributes/<int:declaration_id>/", scheme.edit, _ATTRIBUTE, name="declared-attribute"),
]
