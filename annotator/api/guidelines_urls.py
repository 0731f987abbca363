"""The addresses of guidelines, examples and practice."""

from django.urls import path

from annotator.api import examples, guidelines, practice

urlpatterns = [
    path("projects/<int:id>/guidelines/", guidelines.guidelines),
    path("projects/<int:id>/guidelines/project/", guidelines.guideline, {"kind": "project"}),
    path("projects/<int:id>/guidelines/labels/<int:subject_id>/", guidelines.guideline, {"kind": "label"}),
    path("projects/<int:id>/guidelines/relation-types/<int:subject_id>/", guidelines.guideline, {"kind": "relation"}),
    path("projects/<int:id>/guidelines/attributes/<int:subject_id>/", guidelines.guideline, {"kind": "attribute"}),
    path("passages/<int:id>/examples/", examples.new_example),
    path("projects/<int:id>/examples/", examples.examples),
    path("projects/<int:id>/examples/<int:example_id>/", examples.example),
    path("projects/<int:id>/examples/<int:example_id>/exceptions/", examples.exception),
    path("projects/<int:id>/contradictions/", examples.contradicting),
    path("projects/<int:id>/models/<int:model_id>/examples/", examples.results),
    path("projects/<int:id>/practices/", practice.practices),
    path("projects/<int:id>/practices/<int:practice_id>/", practice.waiver),
    path("projects/<int:id>/practice/", practice.own),
    path("projects/<int:id>/practice/attempts/", practice.attempt),
]
