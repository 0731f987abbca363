from django.contrib import admin
from django.urls import include, path

import webapp.celery  # noqa: F401 (configures the app that jobs are sent through, under manage.py too)

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("annotator.api.urls")),
    path("", include("annotator.urls")),
]
