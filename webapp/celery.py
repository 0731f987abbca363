import os
from typing import Any

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks would load every view into every worker

# A Redis that has stopped answering would otherwise hold each request that queues a job, for good.
SENDING = {"socket_timeout": 2, "socket_connect_timeout": 2, "max_retries": 0}


class App(Celery):
    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        """Only sending gives up. A worker has nothing better to do than wait."""
        return super().connection_for_write(url, **{"transport_options": SENDING} | options)


app = App("byname")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # `annotator` sends tasks by name, from any thread
