"""Single sign-on. allauth speaks OpenID Connect, and every page and decision is made here.

Import this only where sign-on is set up: allauth's tables exist only then.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.openid_connect import views as protocol
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST
from requests import RequestException

from annotator.queries.access import user_of
from annotator.services import sign_on
from annotator.services.sign_on import Identity
from annotator.views.accounts import LoginForm
from annotator.views.forms import errors_shown
from models_ml.errors import BynameError

_PENDING, _PENDING_SECONDS = "sign_on", 15 * 60  # in the session, while someone says which account is theirs
logger = logging.getLogger("byname.sign_on")


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        given, account = sociallogin.user, sociallogin.account
        identity = Identity(
            account.uid, given.username or given.email.partition("@")[0], given.email, account.extra_data
        )
        if sociallogin.state.get("process") == AuthProcess.CONNECT:
            raise ImmediateHttpResponse(_link_own(request, identity))
        raise ImmediateHttpResponse(_arrive(request, identity, sociallogin.state.get("next") or reverse("projects")))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> None:
        if exception:
            logger.error("Sign-on failed: %r", exception)
        if error == AuthError.CANCELLED:
            reason = _("Logging in with {sign_on} was cancelled.").format(sign_on=settings.SIGN_ON)
        else:
            reason = _("Logging in with {sign_on} did not succeed. Try again.").format(sign_on=settings.SIGN_ON)
        raise ImmediateHttpResponse(_refuse(request, reason))


def _arrive(request: HttpRequest, identity: Identity, destination: str) -> HttpResponse:
    user = sign_on.owner_of(identity)
    if user is None and not sign_on.may_have_an_account(identity):
        with suppress(BynameError):  # the provider's name for them is no valid username, so they choose one
            user = sign_on.sign_up(identity, identity.name)
    if user:
        return _enter(request, user, destination)
    request.session[_PENDING] = {"identity": identity, "next": destination, "until": time.time() + _PENDING_SECONDS}
    return redirect("sign_on_account")


def _link_own(request: HttpRequest, identity: Identity) -> HttpResponse:
    if not request.user.is_authenticated:
        return _refuse(request, _("You have been logged out. Log in, and link your account again."))
    with errors_shown(request):
        sign_on.link(identity, user_of(request))
        messages.success(request, _("You can now log in with {sign_on}.").format(sign_on=settings.SIGN_ON))
    return redirect("tokens")


def _enter(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    request.session.pop(_PENDING, None)
    if not user.is_active:
        return _refuse(request, _("Your account has been deactivated. Ask an administrator."))
    login(request, user, settings.AUTHENTICATION_BACKENDS[0])
    return redirect(destination)


def _refuse(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("tokens" if request.user.is_authenticated else "login")


class NameForm(forms.Form):
    name = UsernameField(label=gettext_lazy("A name for the new account"), max_length=150)


@login_not_required
def choose_account(request: HttpRequest) -> HttpResponse:
    """An account is linked only by its password, since anyone may give any name or address to either side."""
    pending = request.session.get(_PENDING)
    if pending is None or pending["until"] < time.time():
        if request.user.is_authenticated:  # they came Back
            return redirect("projects")
        return _refuse(
            request, _("Too much time has passed. Continue with {sign_on} again.").format(sign_on=settings.SIGN_ON)
        )
    identity, is_new = Identity(*pending["identity"]), "name" in request.POST
    known = LoginForm(request, None if is_new else request.POST or None, label_suffix="")
    new = NameForm(request.POST if is_new else None, label_suffix="")
    try:
        if known.is_valid():
            sign_on.link(identity, known.get_user())
            messages.success(request, _("You can now log in with {sign_on}.").format(sign_on=settings.SIGN_ON))
            return _enter(request, known.get_user(), pending["next"])
        if new.is_valid():
            user = sign_on.owner_of(identity) or sign_on.sign_up(identity, new.cleaned_data["name"])
            return _enter(request, user, pending["next"])
    except BynameError as error:
        (new if is_new else known).add_error(None, str(error))
    context = {"identity": identity, "known": known, "new": new, "sign_on": settings.SIGN_ON}
    return render(request, "registration/sign_on.html", context | {"is_taken": sign_on.may_have_an_account(identity)})


@require_POST
def unlink(request: HttpRequest) -> HttpResponse:
    with errors_shown(request):
        sign_on.unlink(user_of(request))
        messages.success(request, _("Your account is no longer linked to {sign_on}.").format(sign_on=settings.SIGN_ON))
    return redirect("tokens")


@login_not_required
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _ask_provider(protocol.login, request, provider_id) if request.method == "POST" else redirect("login")


@login_not_required
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _ask_provider(protocol.callback, request, provider_id)


def _ask_provider(view: Callable[..., HttpResponse], request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return view(request, provider_id)
    except (RequestException, KeyError) as error:  # it is away, or what answered is no provider
        logger.error("The sign-on provider did not answer as it should: %r", error)
        return _refuse(
            request,
            _("The provider of {sign_on} did not answer as it should. Try again later.").format(
                sign_on=settings.SIGN_ON
            ),
        )


# allauth finds the first two by their names.
urlpatterns = [
    path("oidc/<str:provider_id>/login/", start, name="openid_connect_login"),
    path("oidc/<str:provider_id>/login/callback/", callback, name="openid_connect_callback"),
    path("sign-on/", choose_account, name="sign_on_account"),
    path("sign-on/unlink/", unlink, name="sign_on_unlink"),
]
