"""A table's own rules for its fields, as a refusal that a person can read."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import get_language, pgettext

from models_ml.errors import BynameError


def validate(row: models.Model) -> None:
    try:
        row.full_clean(validate_constraints=False)
    except ValidationError as error:
        faults = (
            pgettext("a field and its fault", "{field}: {fault}").format(
                field=_name_of(row, field), fault=" ".join(messages)
            )
            for field, messages in error.message_dict.items()
        )
        raise BynameError(" ".join(faults)) from None


def _name_of(row: models.Model, field: str) -> str:
    """In English, that is its name in REST."""
    words = {known.name: known.verbose_name for known in row._meta.fields}
    return field if get_language() == settings.LANGUAGE_CODE else str(words.get(field, field))
