"""The addresses of webhooks."""

from django.urls import path

from annotator.api import webhooks

_WEBHOOK = "projects/<int:id>/webhooks/<int:webhook_id>/"

urlpatterns = [
    path("projects/<int:id>/webhooks/", webhooks.webhooks),
    path(_WEBHOOK, webhooks.webhook),
    path(f"{_WEBHOOK}secret/", webhooks.secret),
    path(f"{_WEBHOOK}test/", webhooks.test),
    path(f"{_WEBHOOK}redeliver/", webhooks.redeliver_all),
    path(f"{_WEBHOOK}deliveries/", webhooks.deliveries),
    path(f"{_WEBHOOK}deliveries/<int:delivery_id>/", webhooks.delivery),
    path(f"{_WEBHOOK}deliveries/<int:delivery_id>/redeliver/", webhooks.redeliver_one),
]
