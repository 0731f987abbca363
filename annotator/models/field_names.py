"""What forms and the site's administration call the fields that do not say so themselves.

Django makes such a field's label from its name, in English. Here each gets a translation, which takes no migration.
"""

from django.db import models
from django.utils.translation import pgettext_lazy

_LABELS = {
    "active_model": pgettext_lazy("field", "active model"),
    "annotators_per_passage": pgettext_lazy("field", "annotators per passage"),
    "attempt": pgettext_lazy("field", "attempt"),
    "author": pgettext_lazy("field", "author"),
    "colour": pgettext_lazy("field", "colour"),
    "created": pgettext_lazy("field", "created"),
    "deleted": pgettext_lazy("field", "deleted"),
    "device": pgettext_lazy("field", "device"),
    "encoder_revision": pgettext_lazy("field", "encoder revision"),
    "error": pgettext_lazy("field", "error"),
    "file": pgettext_lazy("field", "file"),
    "finished": pgettext_lazy("field", "finished"),
    "folder": pgettext_lazy("field", "folder"),
    "graph": pgettext_lazy("field", "graph"),
    "guidelines": pgettext_lazy("field", "guidelines"),
    "heartbeat": pgettext_lazy("field", "heartbeat"),
    "hours": pgettext_lazy("field", "hours"),
    "job": pgettext_lazy("field", "job"),
    "key": pgettext_lazy("field", "key"),
    "kind": pgettext_lazy("field", "kind"),
    "language": pgettext_lazy("field", "language"),
    "name": pgettext_lazy("field", "name"),
    "number": pgettext_lazy("field", "number"),
    "overlap_share": pgettext_lazy("field", "overlap share"),
    "pinned": pgettext_lazy("field", "pinned"),
    "progress": pgettext_lazy("field", "progress"),
    "project": pgettext_lazy("field", "project"),
    "pruned": pgettext_lazy("field", "pruned"),
    "queue": pgettext_lazy("field", "queue"),
    "role": pgettext_lazy("field", "role"),
    "snapshot": pgettext_lazy("field", "snapshot"),
    "state": pgettext_lazy("field", "state"),
    "step": pgettext_lazy("field", "step"),
    "unassisted_share": pgettext_lazy("field", "unassisted share"),
    "user": pgettext_lazy("field", "user"),
}


def translate_labels(model: type[models.Model]) -> None:
    for field in model._meta.fields:
        if field.name in _LABELS and isinstance(field.verbose_name, str):
            field.verbose_name = _LABELS[field.name]
