"""Choosing a language, and the catalogue that gives it to the scripts."""

import hashlib
from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import override
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag, require_POST, require_safe
from django.views.i18n import JavaScriptCatalog

from annotator.queries.access import user_of
from annotator.services.accounts import set_language


@login_not_required
@require_POST
def choose(request: HttpRequest) -> HttpResponse:
    """For this browser, and for the account if somebody is logged in. An empty choice takes both back."""
    language, page = request.POST.get("language"), request.POST.get("next", "")
    if language is None or language not in ("", *dict(settings.LANGUAGES)):
        raise BadRequest
    if request.user.is_authenticated:
        set_language(user=user_of(request), language=language)
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    response = redirect(page if is_ours else "projects")
    if language:
        response.set_cookie(
            settings.LANGUAGE_COOKIE_NAME,
            language,
            max_age=settings.LANGUAGE_COOKIE_AGE,
            secure=settings.LANGUAGE_COOKIE_SECURE,
            httponly=True,
        )
    else:
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
    return response


@cache
def _script(language: str) -> bytes:
    if language not in dict(settings.LANGUAGES):
        raise Http404
    with override(language):
        return JavaScriptCatalog(packages=["annotator"]).get(HttpRequest()).content


@login_not_required
@require_safe
@cache_control(no_cache=True)  # kept and revalidated, like the scripts that it goes with
@etag(lambda request, language: hashlib.sha256(_script(language)).hexdigest())
def script_catalogue(request: HttpRequest, language: str) -> HttpResponse:
    """The language is in the address, so that a page's scripts speak as the page does whatever is chosen meanwhile."""
    headers = {"Content-Language": language}
    return HttpResponse(_script(language), content_type="text/javascript; charset=utf-8", headers=headers)
