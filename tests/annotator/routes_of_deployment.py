"""The routes of trying and packaging a model, for the tests that visit every route."""

RULES = {  # as in `test_permissions`, by whole route
    "api/v1/projects/_/models/_/package/": "post=m",
    "projects/_/models/pasted/": "post=r",
    "projects/_/models/pasted/result/": "post=r",
}


def furnish(owner):
    """The ids that its routes need, by the word before each."""
    return {}


def operate(api):
    """Its part of the tour in `test_schema`."""
    api("POST jobs/{id}/cancel/", id=api("POST projects/{id}/models/{model_id}/package/")["id"])


def pages(server, project):
    """Its addresses in the tour of every page."""
    return []
