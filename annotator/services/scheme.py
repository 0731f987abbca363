"""Adding, changing and deleting relation types and attributes. None of these touches work, and each is logged."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotator.errors import Conflict
from annotator.models import ChangeSet, Project
from annotator.models.projects import Declaration
from annotator.queries.document_queue import whose_work_has
from annotator.services.activity import description_of, log
from annotator.services.labels import work_of
from annotator.services.scheme_rules import LABEL_LISTS, MAX_DECLARATIONS, check, fill_in, key_owner, set_choices
from annotator.shapes.scheme import DeclarationFields
from annotator.store import changes, labels, ledger, scheme
from annotator.store.changes import Edit, Staging
from annotator.store.locks import writing
from annotator.store.passages import PassageState
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import UNSAID, Content
from models_ml.errors import BynameError
from models_ml.records import Relation

# The columns whose changes are logged and can be undone, with what the log calls each.
_LOGGED = {
    "name": "name",
    "directed": "direction",
    "of_document": "reach",
    "heads": "labels",
    "tails": "labels",
    "labels": "labels",
    "choices": "choices",
    "default": "default",
}


class InUse(BynameError):
    """Work has what a change would take away."""


def add_declaration(project: Project, user: User | None, kind: str, fields: DeclarationFields) -> Declaration:
    """`kind` is of `Declaration.Kind`. It is unknown, not absent, in the passages that were accepted before it."""
    with writing(project.pk):
        declaration = Declaration(project=project, kind=kind, key=next(iter(labels.free_keys(project)), ""))
        if project.declarations.filter(kind=kind).count() >= MAX_DECLARATIONS:
            if declaration.is_relation_type:
                raise BynameError(_("A project may have at most {most} relation types.").format(most=MAX_DECLARATIONS))
            raise BynameError(_("A project may have at most {most} attributes.").format(most=MAX_DECLARATIONS))
        fill_in(declaration, fields, vocabulary_now(project.pk))
        check(declaration)
        scheme.save(declaration)
        log(project, user, "declared", _named(declaration))
    return declaration


def edit_declaration(declaration: Declaration, user: User, fields: DeclarationFields) -> Declaration:
    """Work stays as it is, even if its labels are no longer allowed. A change that would falsify work is refused."""
    project = declaration.project

    def edit(edited: Declaration) -> None:
        fill_in(edited, fields, vocabulary_now(project.pk))
        check(edited)

    with changes.taking_turn(project, ChangeSet.Kind.LABEL, user.pk) as change:
        with _editing(declaration, change, edit) as (old, new):
            before = {
                column: getattr(old, column) for column in _LOGGED if getattr(old, column) != getattr(new, column)
            }
            if before:
                change.details |= {"declaration": new.pk, "before": before, "last_revision": ledger.last_revision_id()}
                newest = project.document_revisions.order_by("pk").values_list("pk", flat=True).last()
                change.details["last_document_revision"] = newest or 0
                change.details["codes"] = [code for code, _ in new.choices]
                changes.show(change)
                _log_edit(old, new, before, user, change)
        return new


def _log_edit(old: Declaration, new: Declaration, columns: Collection[str], user: User, change: ChangeSet) -> None:
    if set(columns) == {"name"}:
        log(new.project, user, "declaration-renamed", _named(new) | {"old": old.name}, change)
        return
    *first, last = dict.fromkeys(_LOGGED[column] for column in columns)
    what = f"{', '.join(first)} and {last}" if first else last  # untranslated: stored, and worded when shown
    log(new.project, user, "declaration-changed", _named(old) | {"what": what}, change)


@contextmanager
def _editing(
    declaration: Declaration, change: ChangeSet, edit: Callable[[Declaration], None], undone: ChangeSet | None = None
) -> Iterator[tuple[Declaration, Declaration]]:
    """The block holds the project, and gets it as it was and as it has just been saved. It is in the change's turn.

    A direction may come back if no work that is newer than the `undone` change has the type.
    """
    old = _live(declaration)
    edit(new := deepcopy(old))
    key, obstacle = str(old.pk), _obstacle(old, new)
    details = undone.details if undone else {}
    since = details.get("last_revision", 0)
    since_document = details.get("last_document_revision", 0) if old.of_document == new.of_document else 0
    removed = {code: name for code, name in old.choices if code not in dict(new.choices)}

    def refuse(content: Content, act: int, whose: str) -> None:
        values = _values_in(content, key)
        if values and obstacle and (act > since or old.directed == new.directed):
            raise InUse(obstacle.format(name=old, whose=whose))
        for code in values & removed.keys():
            raise InUse(
                _("The choice {choice} is in use, in {whose}. It can be renamed, but not removed.").format(
                    choice=removed[code], whose=whose
                )
            )

    with _checking_work(change, key, refuse if obstacle or removed else None, since_document):
        edit(new := _live(declaration))  # again, since a label or a key may have been taken meanwhile
        scheme.save(new, former_name=old.name)
        if old.directed != new.directed:
            change.details["disputable"] = [key]
        yield old, new


def _obstacle(old: Declaration, new: Declaration) -> str | None:
    """The refusal of what cannot be done while any work has it."""
    if old.of_document != new.of_document:
        return _("{name} is in use, in {whose}, so it cannot change between spans and whole documents.")
    if new.directed and not old.directed:
        return _(
            "{name} is in use, in {whose}, so it cannot get a direction: nobody has said which way its relations run."
        )
    if bool(old.choices) != bool(new.choices):
        return _("{name} is in use, in {whose}, so it cannot change between a flag and a choice.")
    return None


def delete_declaration(declaration: Declaration, user: User, even_if_used: bool = False) -> None:
    """Work that has it keeps it unseen, and undoing the deletion brings it all back."""
    project, key = declaration.project, str(declaration.pk)

    def refuse(content: Content, act: int, whose: str) -> None:
        if _values_in(content, key):
            raise InUse(_("{name} is in use, in {whose}.").format(name=declaration, whose=whose))

    with (
        changes.taking_turn(project, ChangeSet.Kind.LABEL, user.pk) as change,
        _checking_work(change, key, None if even_if_used else refuse),
    ):
        deleted = _live(declaration)
        scheme.retire(project, [deleted.pk])
        change.details = {"declaration": deleted.pk, "disputable": [key]}
        changes.show(change)
        log(project, user, "declaration-deleted", _named(deleted), change)


@contextmanager
def _checking_work(
    change: ChangeSet, key: str, refuse: Callable[[Content, int, str], None] | None, since_document: int = 0
) -> Iterator[None]:
    """The block holds the project, after `refuse` has seen all current work that may have the declaration.

    Of whole documents, it sees only what is newer than the revision `since_document`.
    """

    def look(states: list[PassageState]) -> dict[int, Edit[None]]:
        for opinion in (opinion for state in states for opinion in state.standing.in_use() if refuse):
            assert refuse
            refuse(opinion.content, opinion.act, work_of(opinion.name))
        return {}

    staging = Staging(change, look)
    candidates = changes.with_declared(change.project, key).values_list("pk", flat=True)
    with staging.staged(sorted(candidates) if refuse else []):
        if refuse and (name := whose_work_has(change.project, key, since_document)) is not None:
            # A relation of a whole document has no place among the passages' revisions, so it counts as the newest.
            refuse(Content(relations=(Relation("", "", key),)), sys.maxsize, work_of(name))
        yield


def _values_in(content: Content, key: str) -> set[Any]:
    """Those of an attribute; or True, if it has a relation of that type."""
    values = {value for span in content.spans for name, value in span.attributes if name == key and value != UNSAID}
    return values | {True for relation in content.relations if relation.label == key}


def _live(declaration: Declaration) -> Declaration:
    """As it is now."""
    present = declaration.project.declarations.filter(pk=declaration.pk).first()
    if present is None:
        raise Conflict(_("{name} has just been deleted.").format(name=declaration))
    return present


def _named(declaration: Declaration) -> dict[str, str]:
    kind = "relation type" if declaration.is_relation_type else "attribute"  # untranslated: worded when shown
    return {"kind": kind, "name": declaration.name}


@contextmanager
def reverting(change: ChangeSet, undoing: ChangeSet) -> Iterator[None]:
    """Undoes a change to a declaration, in the turn of `undoing`. The block holds the project, and shows that."""
    project = change.project
    declaration = Declaration.with_retired.get(pk=change.details["declaration"])
    declaration.project = project
    in_force = project.change_sets.filter(kind=ChangeSet.Kind.LABEL, complete=True, undone=False)
    if later := in_force.filter(details__declaration=declaration.pk, pk__gt=change.pk).order_by("pk").last():
        raise Conflict(
            _("A later change stands in the way. First undo “{change}”.").format(change=description_of(later))
        )
    if "before" not in change.details:
        with writing(project.pk):
            declaration.retired = False
            declaration.key = "" if key_owner(declaration) else declaration.key
            _check_restored(declaration)
            scheme.save(declaration)
            undoing.details["disputable"] = [str(declaration.pk)]
            yield
        return
    if declaration.retired:
        raise Conflict(_("{name} went with the import that brought it.").format(name=declaration))

    def edit(edited: Declaration) -> None:
        before = change.details["before"]
        for column in before.keys() - {"choices"}:
            setattr(edited, column, before[column])
        set_choices(edited, _earlier_choices(change, edited))
        _check_restored(edited)

    try:
        with _editing(declaration, undoing, edit, change):
            yield
    except InUse as error:
        raise Conflict(str(error)) from None


def _earlier_choices(change: ChangeSet, attribute: Declaration) -> list[list[str]]:
    """With those that imports have brought since."""
    earlier: list[list[str]] = change.details["before"].get("choices", attribute.choices)
    known = {*change.details["codes"], *(code for code, _ in earlier)}
    brought = [[code, name] for code, name in attribute.choices if code not in known]
    for name in {name for _code, name in earlier} & {name for _code, name in brought}:
        raise Conflict(_("Another choice is now called {name}. Rename that one first.").format(name=name))
    return [*earlier, *brought]


def _check_restored(declaration: Declaration) -> None:
    vocabulary = vocabulary_now(declaration.project_id)
    for ids in (vocabulary.declared.label_ids(getattr(declaration, column)) for column in LABEL_LISTS):
        if ids and str(ids[0]) not in vocabulary.names:
            label = vocabulary.past_names[str(ids[0])]
            raise Conflict(
                _("{name} would allow only the label {label}, which has been deleted.").format(
                    name=declaration, label=label
                )
            )
    rivals = declaration.project.declarations.filter(kind=declaration.kind, name=declaration.name)
    if rivals.exclude(pk=declaration.pk).exists():
        if declaration.is_relation_type:
            raise Conflict(
                _("Another relation type is now called {name}. Rename that one first.").format(name=declaration.name)
            )
        raise Conflict(
            _("Another attribute is now called {name}. Rename that one first.").format(name=declaration.name)
        )
