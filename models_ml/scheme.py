"""What may be said about spans beyond their labels: the relation types and attributes of a project, file or model."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class RelationType:
    name: str
    directed: bool = True
    heads: frozenset[str] = frozenset()  # the labels allowed at that end; with none, any is
    tails: frozenset[str] = frozenset()
    of_document: bool = False  # it joins two entities for a whole document, and not two spans

    def fits(self, head: str, tail: str) -> bool:
        """Whether it may run from a span with the first label to one with the second."""
        return self._allows(head, tail) or (not self.directed and self._allows(tail, head))

    def _allows(self, head: str, tail: str) -> bool:
        return (not self.heads or head in self.heads) and (not self.tails or tail in self.tails)


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    labels: frozenset[str] = frozenset()  # whose spans have it; with none, all do
    choices: tuple[str, ...] = ()  # with none, it is a flag
    default: str | bool = False

    @property
    def values(self) -> tuple[str | bool, ...]:
        return self.choices or (False, True)

    def applies_to(self, label: str) -> bool:
        return not self.labels or label in self.labels


@dataclass(frozen=True, slots=True)
class Scheme:
    relation_types: tuple[RelationType, ...] = ()
    attributes: tuple[Attribute, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.relation_types or self.attributes)
