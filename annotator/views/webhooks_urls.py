"""The addresses of webhooks."""

from django.urls import path

from annotator.views import webhooks

urlpatterns = [
    path("projects/<int:pk>/webhooks/", webhooks.webhooks, name="webhooks"),
    path("projects/<int:pk>/webhooks/<int:webhook_id>/", webhooks.webhook, name="webhook"),
]
