"""Members' roles as pages name them. Forms and REST send the role itself."""

from django import template
from django.utils.translation import pgettext_lazy

from annotator.models.projects import ANNOTATOR, MANAGER, REVIEWER

register = template.Library()

_NAMES = {
    ANNOTATOR: pgettext_lazy("a member's role", "annotator"),
    REVIEWER: pgettext_lazy("a member's role", "reviewer"),
    MANAGER: pgettext_lazy("a member's role", "manager"),
}


@register.filter
def role_name(role: str) -> str:
    return str(_NAMES.get(role, role))
