import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django_htmx.http import HttpResponseClientRefresh
from prometheus_client import Histogram

from annotator.models.accounts import chosen_language
from annotator.outages import RETRY_AFTER, outage

# Styles may be inline, for label colours. Scripts may not, and nothing comes from another origin.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponse]

SECONDS = Histogram("byname_request_seconds", "Time to answer, in this web process.", ["route", "status"])
logger = logging.getLogger("byname.requests")


def account_language(get_response: Handler) -> Handler:
    """An account's language outranks the browser's, which Django's own middleware has activated."""

    def handle(request: HttpRequest) -> HttpResponse:
        if language := chosen_language(request.user):
            translation.activate(language)
        return get_response(request)

    return handle


class PageMiddleware:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        # The sign-on button is a form whose answer sends the browser to the provider.
        self.policy = POLICY.replace("form-action 'self'; ", "") if settings.SIGN_ON else POLICY

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = self.get_response(request)
        # The route and not the address, which may hold a search, a document's id or a secret.
        route, seconds = request.resolver_match.route if request.resolver_match else "", time.perf_counter() - started
        SECONDS.labels(route, response.status_code).observe(seconds)
        logger.info("%s /%s %s %.0f ms", request.method, route, response.status_code, 1000 * seconds)
        if response.status_code == 302 and "HX-Request" in request.headers and not request.user.is_authenticated:
            response = HttpResponseClientRefresh()  # or htmx would put the login page inside a panel
        response.headers.setdefault("Content-Security-Policy", self.policy)
        response.headers.setdefault("Cache-Control", "no-store")  # or the browser's Back would show stale work
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if (message := outage(error)) is None:
            return None
        # Without the request, whose user and messages would ask the database again.
        return HttpResponse(render_to_string("503.html", {"message": message}), status=503, headers=RETRY_AFTER)
