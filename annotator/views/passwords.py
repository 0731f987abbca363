"""Asking for a link that sets a new password."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import get_language, override
from django.utils.translation import gettext as _

from annotator.models.accounts import chosen_language
from annotator.services import mail
from annotator.services.accounts import reset_path_of

_DELIVERY = "reset_delivery"  # in the session


class ResetForm(PasswordResetForm):
    def messages(self, request: HttpRequest) -> list[EmailMessage]:
        """One for each account that has the address."""
        accounts: Any = self.get_users(self.cleaned_data["email"])
        return [_reset_message(request, account) for account in accounts]


def _reset_message(request: HttpRequest, account: User) -> EmailMessage:
    context = {"name": account.username, "link": request.build_absolute_uri(reset_path_of(account))}
    with override(chosen_language(account) or get_language()):
        return EmailMessage(
            _("Set a new password for Byname"), render_to_string("accounts/reset.txt", context), to=[account.email]
        )


@login_not_required
def reset(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None, label_suffix="")
    if form.is_valid():
        delivery = mail.send(form.messages(request))
        if delivery is not mail.Delivery.FAILED:
            request.session[_DELIVERY] = delivery.name
            return redirect("password_reset_done")
        form.add_error(None, _("The mail server did not take the message, so no link was sent. Try again later."))
    return render(request, "accounts/form.html", {"form": form, "title": _("Reset your password")})


@login_not_required
def reset_asked(request: HttpRequest) -> HttpResponse:
    if _DELIVERY not in request.session:
        return redirect("password_reset")
    return render(request, "accounts/reset_asked.html", {"delivery": request.session[_DELIVERY]})
