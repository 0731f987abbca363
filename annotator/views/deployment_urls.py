"""The addresses of trying a model on pasted text."""

from django.urls import path

from annotator.views import pasted

urlpatterns = [
    path("projects/<int:pk>/models/pasted/", pasted.start, name="pasted"),
    path("projects/<int:pk>/models/pasted/result/", pasted.result, name="pasted-result"),
]
