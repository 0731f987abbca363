"""A choice that an import gathered from a file may quote a document, and goes when the last that has it is erased."""

from typing import Any

from annotator.models import ChangeSet, Passage, Project, Suggestion
from annotator.models.projects import Declaration
from annotator.queries.access import visible_passages
from annotator.services.declaring import NO_CHOICE
from annotator.services.scheme_rules import set_choices
from annotator.store import changes, scheme, suggestions
from annotator.store.derived import attribute_mark
from annotator.store.locks import writing
from annotator.store.packing import unpack
from models_ml.content import Content

Choice = tuple[str, str]  # an attribute's key, and a code


def forget_choices(hidden: ChangeSet) -> None:
    """`hidden` holds the document, which no longer shows and is about to be deleted."""
    project = hidden.project
    if not (gathered := _gathered(project)):
        return
    own = Passage.objects.filter(document__change_set=hidden)
    offered = Suggestion.objects.filter(passage__in=own).values_list("content", flat=True)
    going = gathered & changes.declared_ever_in(own).union(*(_choices_in(unpack(packed)) for packed in offered))
    elsewhere = visible_passages().filter(project=project)
    going -= changes.declared_ever_in(elsewhere) if going else set()
    for suggested in suggestions.outside_import(project.pk, hidden.pk) if going else ():
        going -= _choices_in(suggested.content)
    for key, code in sorted(going):
        with writing(project.pk):
            if not elsewhere.filter(marks__contains=attribute_mark(key, code)).exists():  # nobody has just given it
                _forget(project, int(key), code)


def _gathered(project: Project) -> set[Choice]:
    imports = project.change_sets.filter(kind=ChangeSet.Kind.IMPORT, details__has_key="gathered")
    return {(key, code) for details in imports.values_list("details", flat=True) for key, code in details["gathered"]}


def _choices_in(content: Content) -> set[Choice]:
    return {(key, str(value)) for span in content.spans for key, value in span.attributes}


def _forget(project: Project, pk: int, code: str) -> None:
    """Its code is kept with no name, so that no later choice takes it."""
    attribute = Declaration.with_retired.get(pk=pk)

    def without_it(choices: list[list[str]]) -> list[list[str]]:
        return [choice for choice in choices if choice[0] != code] or [[code, NO_CHOICE]]

    if attribute.choices:
        set_choices(attribute, without_it(attribute.choices))
    attribute.former_choices = [[own, "" if own == code else name] for own, name in attribute.former_choices]
    scheme.save(attribute)
    _forget_where_frozen(project, pk, code)
    for edit in project.change_sets.filter(kind=ChangeSet.Kind.LABEL, details__declaration=pk):
        if before := edit.details.get("before", {}).get("choices"):
            edit.details["before"]["choices"] = without_it(before)
            edit.save(update_fields=["details"])


def _forget_where_frozen(project: Project, pk: int, code: str) -> None:
    """Snapshots, model versions and their jobs list every choice that there was, under the names of their time."""
    for snapshot in project.snapshots.all():
        for attribute, choice in _names_of(pk, code, snapshot.attribute_ids, snapshot.choice_codes):
            _drop(snapshot.choice_codes, attribute, choice)
            snapshot.save(update_fields=["choice_codes"])
    for version in project.model_versions.select_related("job").filter(attribute_ids__isnull=False):
        for attribute, choice in _names_of(pk, code, version.attribute_ids, version.report.get("choice_codes")):
            _drop(version.report, "choice_codes", attribute, choice)
            _drop(version.scores, "attributes", attribute, "values", choice)
            version.save(update_fields=["report", "scores"])
            if job := version.job:
                _drop(job.report, "choice_codes", attribute, choice)
                _drop(job.report, "scores", "attributes", attribute, "values", choice)
                job.save(update_fields=["report"])


def _names_of(
    pk: int, code: str, attribute_ids: dict[str, int] | None, codes: dict[str, dict[str, str]] | None
) -> list[tuple[str, str]]:
    """What the attribute and its choice are called there, if it has them."""
    attributes = (name for name, own in (attribute_ids or {}).items() if own == pk)
    return [(name, choice) for name in attributes for choice, own in (codes or {}).get(name, {}).items() if own == code]


def _drop(nested: dict[str, Any] | None, *path: str) -> None:
    for key in path[:-1]:
        nested = (nested or {}).get(key)
    (nested or {}).pop(path[-1], None)
