from django.contrib.auth import views as auth
from django.urls import path

from annotator.views import accounts, glossary, jobs, projects, review, settings

urlpatterns = [
    path("", projects.projects, name="projects"),
    path("healthz", accounts.health),
    path("setup/<str:code>/", accounts.setup),
    path("accounts/login/", accounts.Login.as_view(), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("accounts/tokens/", accounts.tokens, name="tokens"),
    path("projects/<int:pk>/", projects.home, name="project"),
    path("projects/<int:pk>/review/", review.review, name="review"),
    path("projects/<int:pk>/glossary/", glossary.glossary, name="glossary"),
    path("projects/<int:pk>/glossary/<int:entry_id>/", glossary.entry, name="entry"),
    path("projects/<int:pk>/import/", jobs.imports, name="import"),
    path("projects/<int:pk>/train/", jobs.train, name="train"),
    path("projects/<int:pk>/settings/", settings.settings, name="settings"),
    path("projects/<int:pk>/labels/", settings.label, name="labels"),
    path("projects/<int:pk>/labels/<int:label_id>/", settings.label, name="label"),
    path("jobs/<int:pk>/", jobs.job, name="job"),
]
