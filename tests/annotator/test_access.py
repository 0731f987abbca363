import re

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from annotator import urls
from annotator.api import urls as api_urls
from annotator.models import ApiToken, Entry, Label, Project
from annotator.services.accounts import add_user, setup_code
from annotator.services.demo import add_demo

PUBLIC = ("healthz", "setup/", "accounts/login/")
ROUTES = [f"/{route.pattern}" for route in urls.urlpatterns if not str(route.pattern).startswith(PUBLIC)]
ROUTES += [f"/api/v1/{route.pattern}" for route in api_urls.urlpatterns]
METHODS = ("get", "post", "put", "patch", "delete")


@pytest.fixture
def address(ada):
    job = ada.add({"text": "The Harbour Safety Office (HSO) opened."})
    ids = {
        "projects": ada.project,
        "jobs": job["id"],
        "passages": ada.next()["id"],
        "glossary": Entry.objects.get().pk,
        "labels": Label.objects.first().pk,
    }

    def fill(route):
        return re.sub(r"(\w+)/<int:\w+>", lambda match: f"{match[1]}/{ids[match[1]]}", route).replace(
            "<str:kind>", "jsonl"
        )

    return fill


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_needs_a_login_and_hides_others_projects(route, address, client, caller):
    for method in METHODS:
        reply = getattr(client, method)(address(route))
        assert reply.status_code == 401 if "/api/" in route else reply.url.startswith("/accounts/login/")
    client.force_login(caller("outsider", admin=True).user)
    if "<int:" in route:
        assert {getattr(client, method)(address(route)).status_code for method in METHODS} in (
            {404},
            {404, 405},
        )
    else:
        assert b"Test" not in client.get(route).content


def test_the_setup_link_works_once(db, client):
    link = f"/setup/{setup_code()}/"
    assert client.get("/setup/guess/").status_code == 404
    client.post(link, {"username": "ada", "password1": "long-password", "password2": "long-password"})
    assert User.objects.get().is_superuser
    assert client.get("/").status_code == 200
    assert client.get(link).status_code == 404


def test_tokens_are_stored_hashed_and_can_be_revoked(page, ada):
    ApiToken.objects.all().delete()
    token = page.post("/accounts/tokens/").context["token"]
    assert token not in str(ApiToken.objects.values().get())
    ada.credentials(HTTP_AUTHORIZATION=f"Token {token}")
    assert ada.get("/api/v1/projects/").status_code == 200
    page.post("/accounts/tokens/", {"revoke": ApiToken.objects.get().pk})
    assert ada.get("/api/v1/projects/").status_code == 401


def test_the_demo_is_added_once_and_goes_to_the_first_account(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    add_demo()
    add_demo()
    first, _ = (add_user(name=name, password="long-password", admin=False) for name in ("ada", "bo"))
    project = Project.objects.get()
    assert project.memberships.get().user == first
    assert 50 < project.passages.filter(accepted=True).count() < project.passages.count() - 100


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yml")
    assert "/api/v1/passages/{id}/annotation/" in (tmp_path / "schema.yml").read_text()
