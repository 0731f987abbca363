"""The routes of relation types and attributes, for the tests that visit every route."""

RULES = {  # as in `test_permissions`, by whole route
    "api/v1/projects/_/relation-types/": "get=a post=m",
    "api/v1/projects/_/relation-types/_/": "patch=m delete=m",
    "api/v1/projects/_/attributes/": "get=a post=m",
    "api/v1/projects/_/attributes/_/": "patch=m delete=m",
    **{
        f"projects/_/settings/{tail}/": "any=m"
        for tail in ("scheme", "relation-types/new", "relation-types/_", "attributes/new", "attributes/_")
    },
}


def furnish(owner):
    """The ids that its routes need, by the word before each."""
    return {
        "types": owner.post(f"{owner.base}/relation-types/", {"name": "owns"}).json()["id"],
        "attributes": owner.post(f"{owner.base}/attributes/", {"name": "listed"}).json()["id"],
    }


def operate(api):
    """Its part of the tour in `test_schema`."""
    label = api("GET projects/{id}/labels/")[0]["id"]
    relation_type = api("POST projects/{id}/relation-types/", {"name": "runs", "heads": [label]})["id"]
    attribute = api("POST projects/{id}/attributes/", {"name": "size", "choices": ["big", "small"]})["id"]
    assert api("GET projects/{id}/relation-types/") and api("GET projects/{id}/attributes/")
    api("PATCH projects/{id}/relation-types/{type_id}/", {"directed": False}, type_id=relation_type)
    api("PATCH projects/{id}/attributes/{attribute_id}/", {"default": "small"}, attribute_id=attribute)
    api("DELETE projects/{id}/relation-types/{type_id}/", type_id=relation_type)
    api("DELETE projects/{id}/attributes/{attribute_id}/", attribute_id=attribute)


def pages(server, project):
    """Its addresses in the tour of every page."""
    relation_type = server.api("POST", f"projects/{project}/relation-types/", {"name": "rival of"})["id"]
    attribute = server.api("POST", f"projects/{project}/attributes/", {"name": "scale", "choices": ["big", "small"]})
    tails = "scheme", f"relation-types/{relation_type}", f"attributes/{attribute['id']}", "attributes/new"
    return [f"/projects/{project}/settings/{tail}/" for tail in tails]
