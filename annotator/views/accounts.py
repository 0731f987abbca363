"""Logging in, the first account, invitations and tokens."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from annotator.backends import is_throttled
from annotator.queries.access import user_of
from annotator.services.accounts import create_token, new_user, revoke_token, setup_code, store_user
from annotator.services.members import accept_invitation, open_invitation
from annotator.views.forms import errors_shown, number


class LoginForm(AuthenticationForm):
    def get_invalid_login_error(self) -> ValidationError:
        if is_throttled(self.request, self.cleaned_data.get("username")):
            return ValidationError("Too many failed logins. Try again in ten minutes.")
        return super().get_invalid_login_error()


class Login(LoginView):
    form_class = LoginForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, no_accounts=not User.objects.exists(), sign_on=settings.SIGN_ON)


class AccountForm(BaseUserCreationForm):  # type: ignore[type-arg]
    class Meta(BaseUserCreationForm.Meta):
        fields = ("username", "email")
        help_texts = {"username": "", "email": "Optional: for a link, if you forget your password."}

    def account(self, admin: bool) -> User:
        given = self.cleaned_data
        return new_user(name=given["username"], password=given["password1"], admin=admin, email=given["email"])


def _welcome(request: HttpRequest, user: User) -> None:
    login(request, store_user(user), settings.AUTHENTICATION_BACKENDS[0])


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, code: str) -> HttpResponse:
    expected = setup_code()
    if expected is None or not constant_time_compare(code, expected):
        raise Http404
    form = AccountForm(request.POST or None, label_suffix="")
    if form.is_valid():
        _welcome(request, form.account(admin=True))
        return redirect("projects")
    return render(request, "registration/setup.html", {"form": form})


@login_not_required
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    if (found := open_invitation(code)) is None:
        raise Http404
    form = AccountForm(request.POST or None, label_suffix="")
    if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        with errors_shown(request):
            newcomer = None if request.user.is_authenticated else form.account(admin=False)
            with transaction.atomic():
                if newcomer:
                    _welcome(request, newcomer)
                accept_invitation(invitation=found, user=user_of(request))
            return redirect(found.project)
    return render(request, "registration/invitation.html", {"form": form, "invitation": found})


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, token = user_of(request), None
    if "revoke" in request.POST:
        revoke_token(user=user, pk=number(request.POST, "revoke"))
    elif request.method == "POST":
        token = create_token(user=user)
    return render(request, "registration/tokens.html", {"token": token, "tokens": user.api_tokens.order_by("-pk")})
