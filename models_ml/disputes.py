"""Whether two people who agree on the spans differ on a relation or an attribute. Only what both reviewed counts."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from models_ml.content import Content
from models_ml.moves import Place
from models_ml.records import Range, overlaps
from models_ml.relations import attached, in_order, labels_by_range, may_fit, with_end_labels


def differ(
    one: Content, other: Content, part: Range, merged: Mapping[str, str], ignored: frozenset[str] = frozenset()
) -> bool:
    """On that range, which both cover. `merged` maps each label that was merged away to the one in its place."""
    schemes = one.coverage[0].scheme, other.coverage[0].scheme
    if not all(schemes):
        return False
    asked, also_asked = ({attribute.name for attribute in scheme.attributes} for scheme in schemes)
    compared = (asked & also_asked) - ignored
    own_values, other_values = (_values(work, compared, part, merged) for work in (one, other))
    if any(other_values.get(what, value) != value for what, value in own_values.items()):
        return True
    own, others = _claims(one, other, part, merged), _claims(other, one, part, merged)
    return any(
        claim.label not in ignored and not any(_is_alike(claim, rival, part) for rival in unmatched)
        for claims, unmatched in ((own - others, others - own), (others - own, own - others))
        for claim in claims
    )


def _values(
    work: Content, names: Collection[str], part: Range, merged: Mapping[str, str]
) -> dict[tuple[Place, str], str | bool]:
    """By span and attribute. Where a merge has made twins of two spans, the value is the one that is exported."""
    values = [
        (((span.range, merged.get(span.label, span.label)), name), value)
        for span in (work.spans if names else ())
        if span.label and overlaps(span.range, part)
        for name, value in work.values_of(span).items()
        if name in names
    ]
    return dict(sorted(values, key=lambda item: repr(item[1])))


class _Claim(NamedTuple):
    label: str
    ends: tuple[tuple[Range | str, str | None], ...]


def _claims(work: Content, rival: Content, part: Range, merged: Mapping[str, str]) -> set[_Claim]:
    """Its relations that both could have drawn."""
    spans = [span for span in work.spans if span.label and overlaps(span.range, part)]
    stored_labels = labels_by_range(spans)
    relations = []
    undirected: set[str] = set()
    for relation in work.relations:
        home = work.home_of(relation)
        asked = [side.looked_for(relation.label, home) for side in (work, rival)]
        if part[0] <= home < part[1] and all(one and may_fit(one, relation, stored_labels) for one in asked):
            relations.append(relation)
            undirected.update(one.name for one in asked if one and not one.directed)

    def as_merged(place: Range, label: str | None) -> str | None:
        return merged.get(label, label) if label and overlaps(place, part) else None

    spans = [span.labelled(merged.get(span.label or "", span.label or "")) for span in spans]
    whole = attached((with_end_labels(relation, as_merged) for relation in relations), spans, part)
    ordered = (in_order(one) if one.label in undirected else one for one in whole)
    return {_Claim(one.label, ((one.head, one.head_label), (one.tail, one.tail_label))) for one in ordered}


def _is_alike(one: _Claim, other: _Claim, part: Range) -> bool:
    """A span elsewhere may have been mended between their saves. Its borders are settled where it is."""

    def is_one_far_span(own: Range | str, others: Range | str) -> bool:
        if isinstance(own, str) or isinstance(others, str):
            return False
        return overlaps(own, others) and not overlaps(own, part) and not overlaps(others, part)

    ends = zip(one.ends, other.ends, strict=True)
    return one.label == other.label and all(own == others or is_one_far_span(own[0], others[0]) for own, others in ends)
