"""The lists that narrow a search or the documents."""

from collections.abc import Mapping

from django.utils.translation import gettext_lazy, pgettext_lazy

# By the name of its parameter: what a list is called, and its first option, which narrows nothing.
_WORDS = {
    "label": (gettext_lazy("Label"), gettext_lazy("Any label")),
    "relation": (gettext_lazy("Relation"), gettext_lazy("Any relation")),
    "relations": (gettext_lazy("Relations"), gettext_lazy("Any relations")),
    "attribute": (gettext_lazy("Attribute"), gettext_lazy("Any attribute")),
    "role": (pgettext_lazy("in a pair", "Role"), pgettext_lazy("in a pair", "Any role")),
    "status": (gettext_lazy("Status"), gettext_lazy("Any status")),
    "source": (gettext_lazy("Source"), gettext_lazy("Any source")),
    "annotator": (gettext_lazy("Annotator"), gettext_lazy("Any annotator")),
    "assignee": (gettext_lazy("Assignee"), gettext_lazy("Any assignee")),
}


class Select:
    def __init__(self, name: str, options: Mapping[str, object], chosen: str | None) -> None:
        self.name, self.chosen = name, chosen
        self.options = list(options.items())  # a template would take a label that is called "items" for the method
        self.title, self.unfiltered = _WORDS[name]
