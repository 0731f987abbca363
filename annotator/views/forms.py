"""What the forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from rest_framework.serializers import BaseSerializer

from models_ml.errors import BynameError


@contextmanager
def errors_shown(request: HttpRequest) -> Iterator[None]:
    """A service's refusal becomes a message on the next page."""
    try:
        yield
    except BynameError as error:
        messages.error(request, str(error))


def checked(serializer: type[BaseSerializer[Any]], data: Any) -> dict[str, Any]:
    """A form's values, held to the same rules as the REST route that does the same."""
    bound = serializer(data=data)
    if not bound.is_valid():
        raise BynameError(
            " ".join(f"{name}: {' '.join(map(str, found))}" for name, found in dict(bound.errors).items())
        )
    return dict(bound.validated_data)
