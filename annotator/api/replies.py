"""What every route has in common: how errors and content types are handled."""

from collections.abc import Iterable
from functools import cache
from typing import Any, cast

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig, TooManyFilesSent
from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from rest_framework import views
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, as_serializer_error

from annotator.errors import TOO_MANY_FILES, Conflict
from annotator.outages import RETRY_AFTER, outage
from models_ml.errors import BynameError


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if message := outage(error):
        return Response({"detail": message}, 503, headers=RETRY_AFTER)
    if isinstance(error, Conflict):
        return Response({"detail": str(error), **error.details}, 409)
    if isinstance(error, BynameError):
        return Response({"detail": str(error)}, 400)
    if isinstance(error, TooManyFilesSent):
        return Response({"detail": TOO_MANY_FILES}, 400)
    if isinstance(error, RecursionError | RequestDataTooBig):
        return Response({"detail": _("The request is too large, or nested too deeply.")}, 400)
    if isinstance(error, Http404) and isinstance(error.__context__, ObjectDoesNotExist) and get_language() != "en":
        error = NotFound()  # Django's own words for a missing row are never translated
    return views.exception_handler(error, context)


def validated(serializer: type[BaseSerializer[Any]], data: Any, partial: bool = False) -> Any:
    """A dictionary; or the value from `shapes` that the serializer makes of it."""
    try:
        return _unbound(cast(Any, serializer), partial).run_validation(data)
    except ValidationError as error:
        raise ValidationError(as_serializer_error(error)) from None


@cache
def _unbound(serializer: type[BaseSerializer[Any]], partial: bool) -> BaseSerializer[Any]:
    """One serves every request, since making it copies each of its fields: a tenth of a save's time."""
    return serializer(partial=partial)


def download(chunks: Iterable[str] | Iterable[bytes], media: str, name: str, extension: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(chunks, content_type=f"{media}; charset=utf-8" if "text/" in media else media)
    file_name = f"{slugify(name, allow_unicode=True) or 'corpus'}.{extension}"
    response["Content-Disposition"] = content_disposition_header(True, file_name) or ""
    return response


class AlwaysFirstRenderer(DefaultContentNegotiation):
    """Each route has one kind of reply, so a client's Accept header is no reason to refuse it."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
