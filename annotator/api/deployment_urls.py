"""The address of packaging a model."""

from django.urls import path

from annotator.api import learning

urlpatterns = [path("projects/<int:id>/models/<int:model_id>/package/", learning.package)]
