"""Members' roles as pages name them. Forms and REST send the role itself."""

from django import template

from annotator.models.projects import ROLE_NAMES

register = template.Library()


@register.filter
def role_name(role: str) -> str:
    return str(ROLE_NAMES.get(role, role))
