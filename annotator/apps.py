from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils import translation

from annotator.store import sessions
from models_ml import wording


class AnnotatorConfig(AppConfig):
    name = "annotator"
    verbose_name = "Byname"

    def ready(self) -> None:
        connection_created.connect(sessions.set_up)
        wording.translate_with(translation)
