"""The addresses of guidelines, examples and practice."""

from django.urls import path

from annotator.views import examples, guidelines, practice

_PAGE = "projects/<int:pk>/guidelines"

urlpatterns = [
    path(f"{_PAGE}/", guidelines.page, name="guidelines"),
    path(f"{_PAGE}/panel/", guidelines.panel, name="guidelines-panel"),
    path(f"{_PAGE}/examples/<int:example_id>/", examples.example, name="example"),
    path(f"{_PAGE}/contradictions/", examples.contradicting, name="contradictions"),
    path(f"{_PAGE}/models/<int:model_id>/", examples.results, name="example-results"),
    path(f"{_PAGE}/practices/", practice.manage, name="practices"),
    path(f"{_PAGE}/practices/<int:practice_id>/", practice.report, name="practice-report"),
    # One name, and `reverse` chooses by the kind.
    path(f"{_PAGE}/project/", guidelines.edit, {"kind": "project"}, name="guideline"),
    path(f"{_PAGE}/labels/<int:subject_id>/", guidelines.edit, {"kind": "label"}, name="guideline"),
    path(f"{_PAGE}/relation-types/<int:subject_id>/", guidelines.edit, {"kind": "relation"}, name="guideline"),
    path(f"{_PAGE}/attributes/<int:subject_id>/", guidelines.edit, {"kind": "attribute"}, name="guideline"),
    path("projects/<int:pk>/practice/", practice.editor, name="practice"),
    path("projects/<int:pk>/practice/feedback/", practice.feedback, name="practice-feedback"),
]
