from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import BaseUserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from annotator.queries.access import user_of
from annotator.services.accounts import add_user, create_token, revoke_token, setup_code


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", content_type="text/plain")


class Login(LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, no_accounts=not User.objects.exists())


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, code: str) -> HttpResponse:
    expected = setup_code()
    if expected is None or not constant_time_compare(code, expected):
        raise Http404
    form: BaseUserCreationForm[User] = BaseUserCreationForm(request.POST or None)
    if form.is_valid():
        login(
            request,
            add_user(name=form.cleaned_data["username"], password=form.cleaned_data["password1"], admin=True),
        )
        return redirect("projects")
    return render(request, "registration/setup.html", {"form": form})


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, token = user_of(request), None
    if request.POST.get("revoke", "").isdecimal():
        revoke_token(user=user, pk=int(request.POST["revoke"]))
    elif request.method == "POST":
        token = create_token(user=user)
    return render(request, "registration/tokens.html", {"token": token, "tokens": user.api_tokens.order_by("-pk")})
