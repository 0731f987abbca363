"""A project's relation types and attributes, as its settings pages show them."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from annotator.models import Project
from annotator.models.projects import Declaration
from annotator.queries.access import visible_documents
from annotator.queries.document_queue import waiting_for_review
from annotator.queries.walks import lacking_declarations
from annotator.store.vocabulary import vocabulary_now

_NAMED = 8  # labels or choices in a row of the list


def values_of(declaration: Declaration) -> dict[str, Any]:
    """What its form edits, as REST gives it."""
    label_ids = vocabulary_now(declaration.project_id).declared.label_ids
    values: dict[str, Any] = {"name": declaration.name, "key": declaration.key}
    if declaration.is_relation_type:
        values |= {"directed": declaration.directed, "of_document": declaration.of_document}
        return values | {"heads": label_ids(declaration.heads), "tails": label_ids(declaration.tails)}
    choices = dict(declaration.choices)
    default = choices.get(declaration.default, declaration.default)
    return values | {"labels": label_ids(declaration.labels), "choices": list(choices.values()), "default": default}


def listed(project: Project) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The relation types and the attributes, with their lists in words and with how much is `unreviewed` for each."""
    vocabulary, lacking = vocabulary_now(project.pk), lacking_declarations(project)

    def labels(ids: Sequence[int]) -> str:
        return _in_short([vocabulary.past_names[str(pk)] for pk in ids]) or pgettext("label", "any")

    types: list[dict[str, Any]] = []
    for row in vocabulary.declared.types_json():
        unreviewed = lacking.get(row["id"], 0)
        if row["of_document"]:
            unreviewed = waiting_for_review(visible_documents(project), project, [str(row["id"])]).count()
        types.append({**row, "heads": labels(row["heads"]), "tails": labels(row["tails"]), "unreviewed": unreviewed})
    attributes = [
        {
            **row,
            "labels": labels(row["labels"]),
            "choices": _in_short(row["choices"]),
            "unreviewed": lacking.get(row["id"], 0),
        }
        for row in vocabulary.declared.attributes_json()
    ]
    return types, attributes


def _in_short(names: Sequence[str]) -> str:
    if len(names) <= _NAMED:
        return _(", ").join(names)
    return _("{names} and {count:,} more").format(
        names=_(", ").join(names[: _NAMED - 1]), count=len(names) - _NAMED + 1
    )
