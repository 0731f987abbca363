from django.apps import AppConfig
from django.core.signals import request_finished
from django.db.backends.signals import connection_created
from django.utils import translation

from annotator.store import sessions
from models_ml import wording


class AnnotatorConfig(AppConfig):
    name = "annotator"
    verbose_name = "Byname"

    def ready(self) -> None:
        from annotator.models.field_names import translate_labels  # no model can be imported before now

        connection_created.connect(sessions.set_up)
        wording.translate_with(translation)
        request_finished.connect(_forget_language)
        for model in self.get_models():
            translate_labels(model)


def _forget_language(**signal: object) -> None:
    """Django would leave a request's language active in its thread."""
    translation.deactivate()
