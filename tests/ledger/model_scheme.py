"""The model's relation types and attributes, which allow any label, and the changes to them that can be undone."""

from dataclasses import dataclass, field

from tests.ledger.model_labels import Refused

TYPE, ATTRIBUTE = "relation-types", "attributes"  # as their routes have it
CHOICES = ("p", "q")
UNSAID = ""  # the value of a span that nobody was asked about


@dataclass(eq=False)
class Declaration:
    kind: str
    name: str
    directed: bool = True
    choices: tuple = ()
    default: str | bool = False
    id: int | None = None  # the product's
    former_names: list = field(default_factory=list)
    deleted: bool = False

    @property
    def values(self):
        return self.choices or (False, True)


class Declarations:
    def __init__(self):
        self.all = []  # oldest first

    def live(self, kind):
        return {one.name: one for one in self.all if one.kind == kind and not one.deleted}

    @property
    def has_had_types(self):
        return any(one.kind == TYPE for one in self.all)

    def add(self, kind, name, **fields):
        self.check_free(kind, name, 400)
        self.all.append(Declaration(kind, name, **fields))
        return self.all[-1]

    def check_free(self, kind, name, status, but_for=None):
        if self.live(kind).get(name, but_for) is not but_for:
            raise Refused(status, "the name is taken")

    def meant_by(self, kind, name, known):
        """The one that the client knew by that name, even if it is deleted; else by a present or a former name."""
        live = self.live(kind)
        renamed = (one for one in live.values() if name in one.former_names)
        if meant := (known or {}).get(name) or live.get(name) or next(renamed, None):
            return meant
        raise Refused(400, "no such relation type or attribute")
