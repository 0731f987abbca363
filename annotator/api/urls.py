from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from annotator.api import exports, glossary, jobs, projects, review

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    path("projects/", projects.projects),
    path("projects/<int:id>/", projects.project),
    path("projects/<int:id>/labels/", projects.labels),
    path("projects/<int:id>/labels/<int:label_id>/", projects.label),
    path("projects/<int:id>/models/", projects.models),
    path("projects/<int:id>/imports/", jobs.imports),
    path("projects/<int:id>/trainings/", jobs.trainings),
    path("projects/<int:id>/glossary/", glossary.entries),
    path("projects/<int:id>/glossary/<int:entry_id>/", glossary.entry),
    path("projects/<int:id>/glossary/imports/", glossary.imports),
    path("projects/<int:id>/glossary/export/<str:kind>/", glossary.export, name="glossary-export"),
    path("projects/<int:id>/next/", review.next_passage),
    path("projects/<int:id>/export/<str:kind>/", exports.export, name="export"),
    path("passages/<int:id>/", review.passage),
    path("passages/<int:id>/annotation/", review.annotation),
    path("jobs/<int:id>/", jobs.job),
    path("jobs/<int:id>/cancel/", jobs.cancel),
]
