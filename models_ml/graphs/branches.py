"""Everything below a class, as terms to look for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from models_ml.errors import BynameError
from models_ml.graphs.thesaurus import Thesaurus
from models_ml.suggesters.terms import Term
from models_ml.wording import gettext as _


def terms_under(graph: Thesaurus, branches: Mapping[str, Sequence[str]], prefix: str = "") -> Iterator[Term]:
    """Each name and alias of what lies below each label's classes, the best-known concepts first.

    `prefix` keeps to the ids that begin with it. A class that the graph lacks is refused at once.
    """
    members = {label: entities_under(graph, ids, prefix) for label, ids in branches.items()}
    return _terms(graph, members)


def _terms(graph: Thesaurus, members: Mapping[str, NDArray[np.int64]]) -> Iterator[Term]:
    for label, entities in members.items():
        for entity in entities.tolist():
            concept = graph.concept(entity).id
            for name in graph.names_of(entity):
                yield Term(name, label, concept)


def entities_under(graph: Thesaurus, ids: Iterable[str], prefix: str = "") -> NDArray[np.int64]:
    """A class is not one of its own members, since "city" names no city. One with nothing below stands for itself."""
    graph.check_has_classes()
    level = np.array([_entity(graph, id) for id in ids], np.int32)
    is_member = np.zeros(len(graph), bool)
    is_member[level[graph.children.lengths(level) == 0]] = True
    while len(level):
        level = np.unique(graph.children.joined(level))
        level = level[~is_member[level]]
        is_member[level] = True
    (members,) = is_member.nonzero()
    return members[graph.have_prefix(members, prefix)]


def _entity(graph: Thesaurus, id: str) -> int:
    entity = graph.find(id)
    if entity is None:
        raise BynameError(_("the graph has no concept with the id {id!r}").format(id=id))
    return entity
