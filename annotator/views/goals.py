"""The question of a project's goal, which its forms ask in place of the setting `order`."""

from django.utils.translation import gettext_lazy

from annotator.models import Project

GOALS = [
    (Project.Order.PASSAGES, gettext_lazy("A model: the most useful passages first")),
    (Project.Order.DOCUMENTS, gettext_lazy("A finished corpus: one whole document after another")),
]
