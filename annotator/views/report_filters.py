"""Template filters that put a stored report's English phrases into the reader's language."""

from collections.abc import Mapping, Sequence

from django.template import Library

from models_ml import report_keys

register = Library()


@register.filter
def in_words(phrase: str | None) -> str:
    return report_keys.in_words(phrase or "")


@register.filter
def used_in_words(used: Mapping[str, Sequence[str]] | None) -> list[tuple[str, list[str]]]:
    """A report that lacks `used` gives a template an empty string for it."""
    return report_keys.used_in_words(used or {})
