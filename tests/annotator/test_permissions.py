"""Every route and method, as each role, an outsider and nobody."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.models import Entry, Job, ModelVersion, Project
from tests.annotator.routes import PARTS
from tests.samples import marked

METHODS = ("get", "post", "put", "patch", "delete")
ROLES = "arm"  # annotator, reviewer, manager
# The least role for each method that a route takes. A page reads on any method but POST, unless it names its methods.
API = {
    "passages/_/": "get=a patch=a",
    "passages/_/annotation/": "put=a",
    "passages/_/history/": "get=a",
    "passages/_/comments/": "get=a post=a",
    **{f"passages/_/{action}/": "post=a" for action in ("join", "split", "repeats")},
    "documents/_/passages/": "get=a",
    "jobs/_/": "get=m",
    "jobs/_/cancel/": "post=m",
    "jobs/_/file/": "get=m",
}
IN_PROJECT = {
    "get=a": "progress/ documents/ search/ concepts/ comments/",
    "post=a": "next/ predictions/ leases/extend/ leases/end/",
    "get=r": "glossary/ models/ agreement/ people/ waiting/ leases/",
    "patch=a": "comments/_/",
    "get=m": "activity/ jobs/ export/*/ glossary/export/*/ snapshots/_/export/*/"
    " snapshots/_/sheet/ snapshots/_/compare/_/",
    "post=m": "restore/ erase/ labels/_/merge/ imports/ imports/preview/ changes/ changes/_/undo/ glossary/imports/"
    " trainings/ models/_/archive/ mistakes/ exports/ leases/free/",
    "delete=m": "members/_/ invitations/_/ snapshots/_/",
    "get=a patch=m delete=m": ".",
    "get=a post=m": "labels/",
    "patch=m delete=m": "labels/_/",
    "get=r patch=m delete=m": "documents/*/",
    "get=r patch=m": "glossary/_/ models/_/",
    "get=r post=m delete=m": "graph/",
    "get=r post=m": "members/",
    "get=m post=m": "snapshots/ invitations/ matches/",
}
PAGES = {
    "get=a": ". review/",
    "get=r": "models/",
    "post=m": "import/preview/ train/ models/_/ graph/ labels/ labels/_/ removal/ leases/ first-steps/",
    "any=a post=m": "documents/ search/",
    "any=a": "comments/",
    "any=r post=m": "glossary/ glossary/_/ team/",
    "any=m": "activity/ import/ export/ settings/",
}
RULES = {f"api/v1/{route}": rule for route, rule in API.items()} | {"documents/_/": "get=a", "jobs/_/": "any=m"}
for prefix, table in ("api/v1/projects/_/", IN_PROJECT), ("projects/_/", PAGES):
    RULES |= {prefix + tail.strip("."): rule for rule, tails in table.items() for tail in tails.split()}
for part in PARTS:
    RULES |= part.RULES
PUBLIC = ("healthz", "readyz", "setup/", "invitations/", "accounts/login/", "accounts/reset/", "language/")
ANY_ACCOUNT = ("", "metrics", "accounts/logout/", "accounts/tokens/", "accounts/password/", "accounts/password/done/")
ANY_ACCOUNT += tuple(f"api/v1/{tail}" for tail in ("projects/", "account/", "tokens/", "tokens/_/", "schema/", "docs/"))


def routes(patterns=None, prefix=""):
    for entry in patterns or get_resolver().url_patterns:
        route = prefix + re.sub(r"<[^>]+>", "*", re.sub(r"<int:\w+>", "_", str(entry.pattern)))
        if not isinstance(entry, URLResolver):
            yield route
        elif route != "admin/":  # Django's own, for staff alone
            yield from routes(entry.url_patterns, route)


def furnish(owner):
    """A project with one of everything, and their ids by the word that comes before each in a route."""
    owner.start()
    job = owner.add(
        marked("The [Harbour Safety Office|ORG] (HSO) opened.", id="d"), {"text": "Open. Still open."}, {"text": 1}
    )
    owner.run(owner.post(f"{owner.base}/snapshots/", {"name": "v1"}))
    project = Project.objects.get(pk=owner.project)
    version = ModelVersion.objects.create(
        project=project, number=1, settings={}, report={"passages": 1}, revision_ids=[]
    )
    return {
        "projects": project.pk,
        "jobs": job["id"],
        "changes": job["report"]["change"],
        "passages": project.passages.first().pk,
        "comments": owner.post(f"/api/v1/passages/{project.passages.first().pk}/comments/", {"text": "?"}).json()["id"],
        "documents": project.documents.first().pk,
        "glossary": Entry.objects.get(project=project).pk,
        "labels": project.labels.last().pk,
        "models": version.pk,
        **dict.fromkeys(("snapshots", "compare"), project.snapshots.get().pk),
        "members": project.memberships.get().pk,
        "invitations": owner.post(f"{owner.base}/invitations/", {"role": "annotator"}).json()["id"],
        "tokens": owner.user.api_tokens.get().pk,
        **{word: pk for part in PARTS for word, pk in part.furnish(owner).items()},
    }


def address(route, ids):
    filled = re.sub(r"(\w+)/_", lambda match: f"{match[1]}/{ids[match[1]]}", route)
    return "/" + filled.replace("glossary/export/*", "glossary/export/csv").replace("export/*", "export/jsonl").replace(
        "*", "d"
    )


def status(client, method, path):
    with transaction.atomic():
        reply = getattr(client, method)(path)
        transaction.set_rollback(True)
    return "login" if getattr(reply, "url", "").startswith("/accounts/login/") else reply.status_code


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def test_every_route_has_a_rule():
    assert {route for route in routes() if not route.startswith(PUBLIC)} == RULES.keys() | set(ANY_ACCOUNT)


@pytest.mark.parametrize("method", METHODS)
def test_one_rule_decides_for_every_route(method, caller):
    owner, outsider = caller("ada"), caller("outsider", admin=True)
    ids, foreign = furnish(owner), furnish(outsider)
    members = [logged_in(one.user) for one in (owner.colleague("bo"), owner.colleague("cy", "reviewer"), owner)]
    stranger, nobody = logged_in(outsider.user), Client()
    for route in ANY_ACCOUNT:
        assert status(nobody, method, address(route, ids)) in (401, "login"), route
    assert status(stranger, "delete", address("api/v1/tokens/_/", ids)) == 404
    for route, rule in RULES.items():
        least, path = dict(part.split("=") for part in rule.split()), address(route, ids)
        assert status(nobody, method, path) == (401 if "api" in route else "login"), route
        if (need := least.get(method, least.get("any"))) is None:
            assert {status(client, method, path) for client in (*members, stranger)} == {405}, route
            continue
        assert status(stranger, method, path) == 404, route
        for role, client in zip(ROLES, members, strict=True):
            allowed = (
                200,
                201,
                202,
                204,
                302,
                400,
                *[404] * route.endswith(("graph/", "activity/")),
            )  # no graph, and no change named
            allowed += (409,) * route.endswith("undo/")  # someone has commented on the import
            assert status(client, method, path) in (allowed if ROLES.index(role) >= ROLES.index(need) else (403,)), (
                route,
                role,
            )
        if route.count("_") > 1:  # one's own project, with a thing from another
            assert status(stranger, method, address(route, ids | {"projects": foreign["projects"]})) == 404, route


def test_a_deleted_project_is_gone_for_everyone_until_it_is_restored(ada):
    job = ada.upload({"text": "One."}).json()
    bo = ada.colleague("bo")
    assert ada.delete(f"{ada.base}/").status_code == 204
    assert [one.get(f"{ada.base}/").status_code for one in (ada, bo)] == [404, 404]
    assert (Job.objects.get(pk=job["id"]).state, bo.post(f"{ada.base}/restore/").status_code) == ("cancelled", 404)
    ada.post(f"{ada.base}/restore/")
    assert bo.get(f"{ada.base}/").status_code == 200


def test_only_an_administrator_names_a_path(ada):
    assert ada.post(f"{ada.base}/graph/", {"path": "graphs"}).status_code == 403
