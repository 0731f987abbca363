from django.apps import AppConfig
from django.db.backends.signals import connection_created

from annotator.store import sessions


class AnnotatorConfig(AppConfig):
    name = "annotator"
    verbose_name = "Byname"

    def ready(self) -> None:
        connection_created.connect(sessions.set_up)
