"""Gold from before a relation type or an attribute existed, or allowed its labels, where that could apply."""

import re
from collections.abc import Collection

from django.db.models import Q

from annotator.store.passages import PassageState
from annotator.store.vocabulary import Vocabulary
from models_ml.content import Content
from models_ml.scheme import RelationType, Scheme

_ANY = "[0-9]+"
_ITEM = "(^| )"  # where a label begins in a passage's tally


def where_unasked(vocabulary: Vocabulary, declaration: int = 0) -> Q | None:
    """A condition on gold revisions, for all declarations or for one. None if there can be no such work."""
    if not vocabulary.declared.stored_scheme:
        return None
    sets: dict[str, list[int]] = {}
    patterns: dict[str, str] = {}
    for pk, packed in vocabulary.packed_schemes.items():
        if packed not in patterns:
            lacking = _patterns(vocabulary, vocabulary.set_schemes[pk], vocabulary.declared.partly_said(packed))
            wanted = {pattern for key, pattern in lacking.items() if declaration in (0, int(key))}
            patterns[packed] = "|".join(sorted(wanted))
        if patterns[packed]:
            sets.setdefault(patterns[packed], []).append(pk)
    conditions = [Q(reviewed_for__in=ids, passage__tally__regex=pattern) for pattern, ids in sets.items()]
    return Q(*conditions, _connector=Q.OR) if conditions else None


def unasked_by(vocabulary: Vocabulary, label_set: int, tally: str) -> list[str]:
    """The keys of those for which gold with that label set waits, in a passage with that tally."""
    partly_said = vocabulary.declared.partly_said(vocabulary.packed_schemes[label_set])
    patterns = _patterns(vocabulary, vocabulary.set_schemes[label_set], partly_said)
    return [key for key, pattern in patterns.items() if re.search(pattern, tally)]


def unasked_in(state: PassageState) -> list[str]:
    """The names of those that bring it into the queue."""
    vocabulary, names = state.vocabulary, []
    for piece in state.standing.gold() if vocabulary.declared else ():
        gold: Content = piece.opinion.content
        for key, pattern in _patterns(vocabulary, gold.coverage[0].scheme, gold.partly_said).items():
            if re.search(pattern, state.flags.tally):
                names.append(vocabulary.declared.rows[key].name)
    return list(dict.fromkeys(names))


def _patterns(vocabulary: Vocabulary, asked: Scheme, partly_said: Collection[str]) -> dict[str, str]:
    """For each declaration that such work lacks, what the tally of a passage where it could apply looks like."""
    present, patterns = vocabulary.declared.stored_scheme, {}
    types = {one.name: one for one in asked.relation_types}
    for relation_type in present.relation_types:
        if pattern := _pairs_beyond(relation_type, types.get(relation_type.name), vocabulary):
            patterns[relation_type.name] = pattern
    attributes = {one.name: one.labels for one in asked.attributes if one.name not in partly_said}
    for attribute in present.attributes:
        if (labels := _beyond(attribute.labels, attributes.get(attribute.name), vocabulary)) is not None:
            patterns[attribute.name] = f"{_ITEM}{_one_of(labels)}:"
    return patterns


def _beyond(allowed: frozenset[str], asked: frozenset[str] | None, vocabulary: Vocabulary) -> frozenset[str] | None:
    """The labels that are allowed and were not then, where an empty set is all labels. None if there is no such."""
    if asked is None:
        return allowed
    return ((allowed or frozenset(vocabulary.names)) - asked or None) if asked else None


def _pairs_beyond(present: RelationType, asked: RelationType | None, vocabulary: Vocabulary) -> str:
    if asked is None:
        return _pair(present.heads, present.tails)
    heads, tails = _beyond(present.heads, asked.heads, vocabulary), _beyond(present.tails, asked.tails, vocabulary)
    with_new_head = [] if heads is None else [_pair(heads, present.tails)]
    with_new_tail = [] if tails is None else [_pair(present.heads, tails)]
    return "|".join([*with_new_head, *with_new_tail])


def _pair(heads: frozenset[str], tails: frozenset[str]) -> str:
    """Two spans, of which one may be a head and the other a tail."""
    head, tail = _one_of(heads), _one_of(tails)
    patterns = [f"{_ITEM}{head}:.* {tail}:", f"{_ITEM}{tail}:.* {head}:"]
    if not heads or not tails or heads & tails:
        either = heads & tails if heads and tails else heads or tails
        patterns.append(f"{_ITEM}{_one_of(either)}:([2-9]|1[0-9])")
    return "|".join(patterns)


def _one_of(labels: frozenset[str]) -> str:
    return f"({'|'.join(sorted(labels))})" if labels else _ANY
