"""The last answer to an error that no view has dealt with."""

import sys

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

from annotator.errors import TOO_MANY_FILES
from annotator.outages import RETRY_AFTER, outage


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A form that is too large is refused before its view runs, when a middleware looks for its CSRF token."""
    if isinstance(exception, TooManyFilesSent):
        message = str(TOO_MANY_FILES)
    elif isinstance(exception, RequestDataTooBig):
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20
        message = _("A form may hold at most {most} MB of text. Send it as a file.").format(most=most)
    else:
        return defaults.bad_request(request, exception)
    if request.headers.get("HX-Target") == "preview":  # htmx shows nothing of a reply that failed
        return HttpResponse(render_to_string("annotator/_preview.html", {"error": message}))
    return HttpResponse(render_to_string("400.html", {"message": message}), status=400)


def server_error(request: HttpRequest) -> HttpResponse:
    """The database can fail before any view runs, when a middleware looks up who is asking."""
    error = sys.exception()
    if not isinstance(error, Exception) or (message := outage(error)) is None:
        return defaults.server_error(request)
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": message}, status=503, headers=RETRY_AFTER)
    return HttpResponse(render_to_string("503.html", {"message": message}), status=503, headers=RETRY_AFTER)
