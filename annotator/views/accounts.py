"""Logging in, the first account, invitations, and one's own account."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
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
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from annotator.backends import THROTTLED, is_throttled
from annotator.models import Invitation
from annotator.queries.access import user_of
from annotator.queries.matches import undecided
from annotator.services import accounts
from annotator.services.invitations import accept_invitation, invitation_with
from annotator.views.forms import errors_shown, number
from annotator.views.once import forget_secret, new_form_key, redirect_with_secret, secret_just_made
from models_ml.errors import BynameError


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": gettext_lazy("The username or the password is wrong.")
    }

    def get_invalid_login_error(self) -> ValidationError:
        if is_throttled(self.request, self.cleaned_data["username"]):
            return ValidationError(THROTTLED)
        return super().get_invalid_login_error()


class Login(LoginView):
    form_class = LoginForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, no_accounts=not User.objects.exists(), sign_on=settings.SIGN_ON)


def free_name(name: str, owner: User | None = None) -> str:
    """For a form's `clean_username`."""
    try:
        accounts.check_name_is_free(name, owner)
    except BynameError as error:
        raise ValidationError(str(error)) from None
    return name


class AccountForm(BaseUserCreationForm):  # type: ignore[type-arg]
    class Meta(BaseUserCreationForm.Meta):
        fields = ("username", "email")
        help_texts = {"username": "", "email": gettext_lazy("Optional: for a link, if you forget your password.")}

    def clean_username(self) -> str:
        return free_name(self.cleaned_data["username"])

    def account(self, admin: bool) -> User:
        given = self.cleaned_data
        return accounts.new_user(name=given["username"], password=given["password1"], admin=admin, email=given["email"])


def _log_in(request: HttpRequest, user: User) -> None:
    login(request, user, settings.AUTHENTICATION_BACKENDS[0])


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, code: str) -> HttpResponse:
    expected = accounts.setup_code()
    if expected is None or not constant_time_compare(code, expected):
        raise Http404
    form = AccountForm(request.POST or None, label_suffix="")
    if form.is_valid():
        with errors_shown(request):
            _log_in(request, accounts.store_user(form.account(admin=True)))
            return redirect("projects")
    return render(request, "registration/setup.html", {"form": form})


@login_not_required
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    if (found := invitation_with(code)) is None:
        raise Http404
    if found.expired:
        return render(request, "registration/invitation.html", {"invitation": found}, status=404)
    form = AccountForm(request.POST or None, label_suffix="")
    if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        with errors_shown(request):
            _join(request, found, None if request.user.is_authenticated else form.account(admin=False))
            return redirect(found.project)
    held = found.project.memberships.filter(user=request.user.pk).values_list("role", flat=True).first()
    context = {"form": form, "invitation": found, "held": held, "gives_nothing": not found.gives_more_than(held)}
    return render(request, "registration/invitation.html", context | {"sign_on": settings.SIGN_ON})


def _join(request: HttpRequest, found: Invitation, newcomer: User | None) -> None:
    with transaction.atomic():  # if the link has just been used, no account is left behind
        user = accounts.store_user(newcomer) if newcomer else user_of(request)
        accept_invitation(invitation=found, user=user)
    if newcomer:
        _log_in(request, newcomer)
    if any(member.user == user for member in undecided(found.project)):
        messages.info(
            request, _("This project already has work under your name. If it is yours, ask a manager to confirm that.")
        )


class EmailForm(forms.Form):
    email = forms.EmailField(label=gettext_lazy("E-mail address"), required=False, max_length=254)
    password = forms.CharField(
        label=gettext_lazy("Your password"),
        strip=False,
        max_length=accounts.MAX_PASSWORD,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = EmailForm(request.POST if "email" in request.POST else None, initial={"email": user.email}, label_suffix="")
    if not user.has_usable_password():
        del form.fields["password"]
    if form.is_bound:
        if form.is_valid() and _save_email(request, form):
            return redirect("tokens")
    elif "revoke" in request.POST:
        accounts.revoke_token(user=user, pk=number(request.POST, "revoke"))
        return redirect("tokens")
    elif request.method == "POST":
        return redirect_with_secret(request, lambda token: accounts.create_token(user=user, token=token))
    token = secret_just_made(request)
    context = {
        "form": form,
        "token": token if token and user.api_tokens.filter(digest=accounts.token_digest(token)).exists() else None,
        "tokens": user.api_tokens.order_by("-pk"),
        "once": new_form_key(),
        "sign_on": settings.SIGN_ON,
    }
    return forget_secret(request, render(request, "registration/tokens.html", context))


def _save_email(request: HttpRequest, form: EmailForm) -> bool:
    user, given = user_of(request), form.cleaned_data
    try:
        accounts.set_email(request, user=user, email=given["email"], password=given.get("password", ""))
    except BynameError as error:
        form.add_error("password", str(error))
        return False
    messages.success(
        request,
        _("Your address is now {email}.").format(email=user.email) if user.email else _("Your account has no address."),
    )
    return True
