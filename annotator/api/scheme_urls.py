"""The addresses of relation types and attributes."""

from django.urls import path

from annotator.api import scheme

urlpatterns = [
    path("projects/<int:id>/relation-types/", scheme.relation_types),
    path("projects/<int:id>/relation-types/<int:type_id>/", scheme.relation_type),
    path("projects/<int:id>/attributes/", scheme.attributes),
    path("projects/<int:id>/attributes/<int:attribute_id>/", scheme.attribute),
]
