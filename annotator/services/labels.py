"""Adding, renaming, merging and deleting labels. None of these touches a span, and the last three can be undone."""

from collections.abc import Iterable, Mapping, Sequence

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.errors import Conflict
from annotator.models import ChangeSet, Label, Project
from annotator.queries.walks import count_passages, reviewed_for_one
from annotator.services.activity import description_of, log
from annotator.services.trust import relearn_if_any
from annotator.services.validation import validate
from annotator.shapes.corpus import Merged
from annotator.shapes.requests import LabelFields
from annotator.store import changes, labels, ledger
from annotator.store.changes import Edit, Staging
from annotator.store.locks import writing
from annotator.store.passages import PassageState
from annotator.store.vocabulary import vocabulary_now
from models_ml.errors import BynameError
from models_ml.records import check_name

MAX_LABELS = 5000  # in a project


def check_room(project: Project, more: int) -> None:
    if more and project.labels.count() + more > MAX_LABELS:
        raise BynameError(_("A project may have at most {most:,} labels.").format(most=MAX_LABELS))


def add_labels(project: Project, names: Iterable[str]) -> None:
    """Those that it does not have yet."""
    wanted = dict.fromkeys(check_name(gettext_noop("A label"), name.strip()) for name in names)
    with writing(project.pk):
        taken = vocabulary_now(project.pk).keys
        if new := [name for name in wanted if name not in taken]:
            check_room(project, len(new))
            labels.add(project, new)


def add_label(project: Project, fields: LabelFields) -> Label:
    with writing(project.pk):
        check_room(project, 1)
        colour, key = labels.colour_at(project.labels.count()), next(iter(labels.free_keys(project)), "")
        return _save(Label(project=project, colour=colour, key=key), fields)


def edit_label(label: Label, user: User, fields: LabelFields) -> Label:
    edit_labels(label.project, user, {label: fields})
    return label


def edit_labels(project: Project, user: User, edits: Mapping[Label, LabelFields]) -> None:
    """All or none. They may swap names or keys."""
    with writing(project.pk):
        old = {label.pk: _in_use(label).name for label in edits}
        for label, fields in edits.items():
            _fill_in(label, fields)
        _check(project, list(edits))
        renamed = [label for label in edits if label.name != old[label.pk]]
        labels.save_together(project, list(edits), {label.pk: old[label.pk] for label in renamed})
        for label in renamed:
            details = {"label": label.pk, "name": old[label.pk]}
            change = project.change_sets.create(kind=ChangeSet.Kind.LABEL, author=user, complete=True, details=details)
            log(project, user, "label-renamed", {"old": old[label.pk], "new": label.name}, change)


def _in_use(label: Label) -> Label:
    """As it is now. Hold the project first."""
    project = label.project
    label.refresh_from_db(from_queryset=Label.with_retired.all())
    label.project = project
    if label.retired:
        raise Conflict(_("{label} has just been merged or deleted.").format(label=label))
    return label


def _save(label: Label, fields: LabelFields) -> Label:
    old = label.name
    _fill_in(label, fields)
    _check(label.project, [label])
    labels.save(label, former_name=old if old != label.name else None)
    return label


def _fill_in(label: Label, fields: LabelFields) -> None:
    label.name = label.name if fields.name is None else fields.name.strip()
    label.colour = fields.colour or label.colour
    label.key = label.key if fields.key is None else fields.key.lower()


def _check(project: Project, changed: Sequence[Label]) -> None:
    """Against the project's other labels, and each other."""
    others = project.labels.exclude(pk__in=[label.pk for label in changed if label.pk])
    names = set(others.filter(name__in=[label.name for label in changed]).values_list("name", flat=True))
    owners = dict(others.exclude(key="").values_list("key", "name"))
    owners.update(project.declarations.exclude(key="").values_list("key", "name"))
    for label in changed:
        if label.name in names:
            raise BynameError(_("There is already a label called {name}.").format(name=label.name))
        if label.key and label.key in owners:
            raise BynameError(_("The key {key} belongs to {owner}.").format(key=label.key, owner=owners[label.key]))
        validate(label)
        names.add(label.name)
        owners[label.key] = label.name


def merge_labels(label: Label, into: Label, user: User) -> Merged:
    """In all of history. People who differed only in these two labels now agree."""
    project = label.project
    if into == label:
        raise BynameError(_("A label cannot be merged into itself."))
    with changes.taking_turn(project, ChangeSet.Kind.LABEL, user.pk) as change, writing(project.pk):
        vocabulary = vocabulary_now(project.pk)
        sides = [sorted(vocabulary.family(str(_in_use(one).pk))) for one in (label, into)]
        labels.retire(project, [label.pk], into)
        change.details = {"label": label.pk, "sides": sides, "last_revision": ledger.last_revision_id()}
        changes.show(change)
        log(project, user, "label-merged", {"label": label.name, "into": into.name}, change)
    relearn_if_any(project)
    partly = count_passages(reviewed_for_one(change))
    return Merged(
        id=into.pk, name=into.name, colour=into.colour, key=into.key, change=change.pk, reviewed_for_one=partly
    )


def work_of(name: str) -> str:
    """For a refusal that says where something is in use."""
    return _("the work of {name}").format(name=name) if name else _("imported work")


def delete_label(label: Label, user: User) -> None:
    """Only one that no current work uses."""
    project = label.project
    with changes.taking_turn(project, ChangeSet.Kind.LABEL, user.pk) as change:
        family = vocabulary_now(project.pk).family(str(label.pk))

        def refuse_if_used(states: list[PassageState]) -> dict[int, Edit[None]]:
            for opinion in (opinion for state in states for opinion in state.standing.in_use()):
                if not family.isdisjoint(opinion.content.labels):
                    whose = work_of(opinion.name)
                    raise BynameError(
                        _(
                            "{label} is in use, in {whose}. "
                            "Merge it into another label, or first delete its spans from the search page."
                        ).format(label=label, whose=whose)
                    )
            for decision in (decision for state in states for decision in state.standing_decisions):
                if decision.decided and decision.decided.label in family:
                    raise BynameError(
                        _(
                            "{label} is in use, in a single span that was accepted. "
                            "Merge it into another label, or first delete its spans from the search page."
                        ).format(label=label)
                    )
            return {}

        staging = Staging(change, refuse_if_used)
        with staging.staged(sorted(changes.with_label(project, family).values_list("pk", flat=True))):
            for row in vocabulary_now(project.pk).declared.needing_one_of({str(label.pk)}):
                if row.is_relation_type:
                    message = _(
                        "{label} is the only label that the relation type {name} allows. Change or delete that first."
                    )
                else:
                    message = _(
                        "{label} is the only label that the attribute {name} allows. Change or delete that first."
                    )
                raise BynameError(message.format(label=label, name=row.name))
            labels.retire(project, [_in_use(label).pk])
            change.details = {"label": label.pk}
            changes.show(change)
            log(project, user, "label-deleted", {"label": label.name}, change)


def revert_label_change(change: ChangeSet, undoing: ChangeSet) -> None:
    """Hold the project first."""
    project = change.project
    label = Label.with_retired.get(pk=change.details["label"])
    label.project = project
    if "name" in change.details:
        _check_no_later_change(change, label)
        _check_name_is_free(project, change.details["name"], label)
        _save(label, LabelFields(name=change.details["name"]))
    elif label.retired:  # an import that used it has otherwise brought it back
        _check_name_is_free(project, label.name, label)
        if label.merged_into_id:
            vocabulary, key = vocabulary_now(project.pk), str(label.pk)
            leaving = vocabulary.family(key)
            undoing.details["sides"] = [sorted(leaving), sorted(vocabulary.family(vocabulary.merged[key]) - leaving)]
        label.retired, label.merged_into = False, None
        is_taken = any(rows.filter(key=label.key).exists() for rows in (project.labels, project.declarations))
        _save(label, LabelFields(key="" if is_taken else None))


def changes_in_force(project: Project, label: int) -> list[ChangeSet]:
    """To one label, newest first."""
    in_force = project.change_sets.filter(kind=ChangeSet.Kind.LABEL, complete=True, undone=False)
    return list(in_force.filter(details__label=label).order_by("-pk"))


def _check_no_later_change(change: ChangeSet, label: Label) -> None:
    for later in changes_in_force(change.project, label.pk):
        if later.pk > change.pk:
            raise Conflict(
                _("A later change stands in the way. First undo “{change}”.").format(change=description_of(later))
            )
    if label.retired:
        raise Conflict(_("{label} went with the import that brought it.").format(label=label))


def _check_name_is_free(project: Project, name: str, label: Label) -> None:
    if project.labels.filter(name=name).exclude(pk=label.pk).exists():
        raise Conflict(_("Another label is now called {name}. Rename that one first.").format(name=name))
