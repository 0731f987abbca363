"""Filling in a relation type or an attribute from a request, and what it must satisfy. Nothing here writes."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.models.projects import Declaration
from annotator.services.validation import validate
from annotator.shapes.scheme import DeclarationFields
from annotator.store.vocabulary import Vocabulary
from models_ml.errors import BynameError
from models_ml.records import check_name

MAX_DECLARATIONS = 500  # relation types in a project, and likewise attributes
MAX_CHOICES = 200  # of one attribute
LABEL_LISTS = ("heads", "tails", "labels")


def fill_in(declaration: Declaration, fields: DeclarationFields, vocabulary: Vocabulary) -> None:
    if fields.name is not None:
        declaration.name = check_name(gettext_noop("The name"), fields.name.strip())
    if fields.key is not None:
        declaration.key = fields.key.lower()
    for column in ("heads", "tails") if declaration.is_relation_type else ("labels",):
        ids = getattr(fields, column)
        # A list that comes back unchanged stays as it was chosen, so that undoing a merge still parts its labels.
        if ids is not None and sorted(set(ids)) != vocabulary.declared.label_ids(getattr(declaration, column)):
            setattr(declaration, column, _checked_labels(ids, vocabulary))
    if declaration.is_relation_type:
        declaration.directed = declaration.directed if fields.directed is None else fields.directed
        declaration.of_document = declaration.of_document if fields.of_document is None else fields.of_document
    else:
        _fill_in_choices(declaration, fields)


def _checked_labels(ids: Sequence[int], vocabulary: Vocabulary) -> list[int]:
    for pk in ids:
        if str(pk) not in vocabulary.names:
            raise BynameError(_("The project has no label with the id {id}.").format(id=pk))
    return sorted(set(ids))


def _fill_in_choices(attribute: Declaration, fields: DeclarationFields) -> None:
    codes = _renamed(attribute, fields.renamed_choices)
    names = list(codes) if fields.choices is None else [name.strip() for name in fields.choices]
    if len(names) > max(MAX_CHOICES, len(codes)):
        raise BynameError(_("An attribute may have at most {most} choices.").format(most=MAX_CHOICES))
    if len(set(names)) < len(names):
        choice = next(name for name in names if names.count(name) > 1)
        raise BynameError(_("The choice {choice} is given twice.").format(choice=choice))
    choices = [
        [codes.get(name) or code_for(attribute, check_name(gettext_noop("A choice"), name)), name] for name in names
    ]
    set_choices(attribute, choices)
    if fields.default is not None:
        attribute.default = _stored_default(attribute, fields.default)


def _renamed(attribute: Declaration, renamed: Mapping[str, str]) -> dict[str, str]:
    """The code of each choice, by its new name."""
    if strange := renamed.keys() - {name for _, name in attribute.choices}:
        raise BynameError(
            _("{attribute} has no choice called {choice}.").format(attribute=attribute, choice=min(strange))
        )
    codes = {
        check_name(gettext_noop("A choice"), renamed.get(name, name).strip()): code for code, name in attribute.choices
    }
    if len(codes) < len(attribute.choices):
        raise BynameError(_("Two choices cannot have the same name."))
    return codes


def code_for(attribute: Declaration, name: str) -> str:
    """For a name that is not on offer: the code that it had if it was removed, or else a new one, which is noted."""
    offered = {code for code, _ in attribute.choices}
    last_names: dict[str, str] = dict(attribute.former_choices)
    for code, last_name in last_names.items():
        if last_name == name and code not in offered:
            return code
    code = str(max(map(int, [*offered, *last_names]), default=0) + 1)
    attribute.former_choices = [*attribute.former_choices, [code, name]]
    return code


def set_choices(attribute: Declaration, choices: list[list[str]]) -> None:
    """The names that go are remembered. If the default goes, the first choice takes its place."""
    known = dict.fromkeys(map(tuple, [*attribute.former_choices, *attribute.choices]))
    attribute.former_choices = [list(choice) for choice in known if list(choice) not in choices]
    attribute.choices = choices
    if not choices:
        attribute.default = attribute.default is True
    elif attribute.default not in [code for code, _ in choices]:
        attribute.default = choices[0][0]


def _stored_default(attribute: Declaration, default: str | bool) -> str | bool:
    if not attribute.choices:
        if not isinstance(default, bool):
            raise BynameError(_("An attribute with no choices is a flag, and its default is true or false."))
        return default
    for code, name in attribute.choices:
        if isinstance(default, str) and name == default.strip():
            return str(code)
    raise BynameError(_("The default must be one of the choices, and {default} is not.").format(default=default))


def check(declaration: Declaration) -> None:
    """Against the project's labels and its other declarations."""
    project = declaration.project
    others = project.declarations.exclude(pk=declaration.pk)
    if others.filter(kind=declaration.kind, name=declaration.name).exists():
        if declaration.is_relation_type:
            raise BynameError(_("There is already a relation type called {name}.").format(name=declaration.name))
        raise BynameError(_("There is already an attribute called {name}.").format(name=declaration.name))
    if owner := key_owner(declaration):
        raise BynameError(_("The key {key} belongs to {owner}.").format(key=declaration.key, owner=owner))
    validate(declaration)


def key_owner(declaration: Declaration) -> str | None:
    """The label, or the other declaration, that has its key."""
    if not declaration.key:
        return None
    project, key = declaration.project, declaration.key
    owner = project.labels.filter(key=key).first()
    other = project.declarations.exclude(pk=declaration.pk).filter(key=key).first()
    return str(owner or other) if owner or other else None
