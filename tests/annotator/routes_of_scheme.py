"""The routes of relation types and attributes, for the tests that visit every route."""

RULES = {}  # as in `test_permissions`, by whole route


def furnish(owner):
    """The ids that its routes need, by the word before each."""
    return {}


def operate(api):
    """Its part of the tour in `test_schema`."""


def pages(server, project):
    """Its addresses in the tour of every page."""
    return []
