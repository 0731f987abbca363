"""What the forms share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from models_ml.errors import BynameError


@contextmanager
def errors_shown(request: HttpRequest) -> Iterator[None]:
    """A service's refusal becomes a message on the next page."""
    try:
        yield
    except BynameError as error:
        messages.error(request, str(error))
