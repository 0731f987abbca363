"""The routes of webhooks, for the tests that visit every route."""

RULES = {  # as in `test_permissions`, by whole route
    "api/v1/projects/_/webhooks/": "get=m post=m",
    "api/v1/projects/_/webhooks/_/": "get=m patch=m delete=m",
    "api/v1/projects/_/webhooks/_/secret/": "post=m",
    "api/v1/projects/_/webhooks/_/test/": "post=m",
    "api/v1/projects/_/webhooks/_/redeliver/": "post=m",
    "api/v1/projects/_/webhooks/_/deliveries/": "get=m",
    "api/v1/projects/_/webhooks/_/deliveries/_/": "get=m",
    "api/v1/projects/_/webhooks/_/deliveries/_/redeliver/": "post=m",
    "projects/_/webhooks/": "any=m",
    "projects/_/webhooks/_/": "any=m",
}
# The tours' servers are offline, so this name is not even looked up.
NEW = {"url": "https://receiver.invalid/byname", "events": ["model.activated"]}


def furnish(owner):
    """The ids that its routes need, by the word before each."""
    webhook = owner.post(f"{owner.base}/webhooks/", NEW).json()["id"]
    return {"webhooks": webhook, "deliveries": owner.post(f"{owner.base}/webhooks/{webhook}/test/").json()["id"]}


def operate(api):
    """Its part of the tour in `test_schema`."""
    one = "projects/{id}/webhooks/{webhook_id}/"
    api(f"DELETE {one}", webhook_id=api("POST projects/{id}/webhooks/", NEW)["id"])
    api.ids["webhook_id"] = api("POST projects/{id}/webhooks/", NEW)["id"]
    api.ids["delivery_id"] = api(f"POST {one}test/")["id"]
    for tail in ("secret/", "redeliver/", "deliveries/{delivery_id}/redeliver/"):
        api(f"POST {one}{tail}")
    for tail in ("", "deliveries/", "deliveries/{delivery_id}/"):
        api(f"GET {one}{tail}")
    api(f"PATCH {one}", {"enabled": False})
    api("GET projects/{id}/webhooks/")


def pages(server, project):
    """Its addresses in the tour of every page."""
    webhook = server.api("POST", f"projects/{project}/webhooks/", NEW)["id"]
    server.api("POST", f"projects/{project}/webhooks/{webhook}/test/")
    return [f"/projects/{project}/webhooks/", f"/projects/{project}/webhooks/{webhook}/"]
