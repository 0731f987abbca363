"""Work that does not mention a relation type or an attribute takes it from other work. Saying nothing removes none."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from models_ml.content import UNSAID, Content, holds, without
from models_ml.moves import Place, followed, moves_between
from models_ml.records import Range, Relation, Span
from models_ml.relations import Succession
from models_ml.scheme import Attribute, RelationType, Scheme

Decided = Mapping[Place, Collection[str]]  # for some spans, the attributes that are meant to be just as they are


def completed(
    content: Content, others: Iterable[Content], merged: Mapping[str, str], decided: Decided | None = None
) -> Content:
    """With what the others say wherever it says nothing itself. Of the others, the first to speak counts.

    Relations and attributes follow a span that has been mended or relabelled. The result counts as reviewed for what
    they were, but for no more than is known of its own spans.
    """
    others = [other for other in others if not other.is_plain]
    if not others:
        return content
    relations, relation_coverage, types = _relations(content, others, merged)
    spans, attributes = _attributes(content, others, merged, decided or {})
    whole = replace(content, spans=spans, relations=relations, relation_coverage=relation_coverage)
    return whole.with_scheme(Scheme(types, attributes))


def _relations(
    content: Content, others: Sequence[Content], merged: Mapping[str, str]
) -> tuple[tuple[Relation, ...], tuple[Range, ...], tuple[RelationType, ...]]:
    relations, coverage = list(content.relations), list(content.relation_coverage)
    settled: dict[str, list[Range]] = {}  # by type, where somebody has looked for it
    versions: dict[str, list[RelationType]] = {}
    for source in (content, *(other.clip(*content.ranges) for other in others)):
        if source is not content:
            open_ones = [one for one in source.relations if not holds(settled.get(one.label, ()), source.home_of(one))]
            relations += _carried_over(open_ones, source, content, merged)
            coverage += without(source.relation_coverage, coverage)
        for reviewed in source.coverage:
            looked_at = without([reviewed.range], without([reviewed.range], source.relation_coverage))
            for relation_type in reviewed.scheme.relation_types:
                if new := without(looked_at, settled.get(relation_type.name, ())):
                    settled.setdefault(relation_type.name, []).extend(new)
                    versions.setdefault(relation_type.name, []).append(relation_type)
    everywhere = (name for name, parts in settled.items() if all(holds(parts, span.start) for span in content.spans))
    types = tuple(filter(None, (_narrowest(versions[name]) for name in everywhere)))
    return tuple(dict.fromkeys(relations)), tuple(sorted(coverage)), types


def _carried_over(
    relations: Sequence[Relation], source: Content, content: Content, merged: Mapping[str, str]
) -> list[Relation]:
    if not relations:
        return []
    succession = Succession(source.spans, content.spans, merged)
    mended = [move for move in moves_between(source.spans, content.spans, merged).items() if move[0][0] != move[1][0]]
    return followed(map(succession.followed, relations), content.spans, mended, merged)


def _narrowest(versions: Sequence[RelationType]) -> RelationType | None:
    """Parts of a passage may have been reviewed when the type allowed other labels."""
    lists = []
    for ends in ([one.heads for one in versions], [one.tails for one in versions]):
        limited = [labels for labels in ends if labels]
        if limited and not frozenset.intersection(*limited):
            return None
        lists.append(frozenset.intersection(*limited) if limited else frozenset())
    return replace(versions[0], heads=lists[0], tails=lists[1])


def _attributes(
    content: Content, others: Sequence[Content], merged: Mapping[str, str], decided: Decided
) -> tuple[tuple[Span, ...], tuple[Attribute, ...]]:
    asked: dict[str, Attribute] = {}
    for reviewed in (reviewed for source in (content, *others) for reviewed in source.coverage):
        for attribute in reviewed.scheme.attributes:
            asked[attribute.name] = _widest(asked.get(attribute.name, attribute), attribute)
    if not asked and not any(span.attributes for other in others for span in other.spans):
        return content.spans, ()
    forebears = [(other, _forebears(other, content, merged)) for other in others]
    spans = []
    for span in content.spans:
        label = span.label or ""
        values = {name: value for name, value in span.attributes if value != UNSAID}
        meant = decided.get((span.range, label), ())
        said = {*meant, *content.values_of(span)}  # a file that gave no choice has not said that there is none
        known = said | content.known_of(span)
        for other, by_heir in forebears:
            olds = by_heir.get((span.range, merged.get(label, label)), ())
            offered = dict(sorted((item for old in olds for item in old.attributes), key=repr))
            for name, value in offered.items():
                spells_out = value is False and name not in values and name not in meant
                if value != UNSAID and (name not in said or spells_out):
                    values[name] = value
            said.update(*(other.values_of(old) for old in olds))
            known.update(*(other.known_of(old) for old in olds))
        values |= {name: UNSAID for name, one in asked.items() if name not in known and one.applies_to(label)}
        spans.append(replace(span, attributes=tuple(sorted(values.items()))))
    return tuple(spans), tuple(asked.values())


def _widest(one: Attribute, other: Attribute) -> Attribute:
    return replace(one, labels=one.labels | other.labels if one.labels and other.labels else frozenset())


def _forebears(source: Content, content: Content, merged: Mapping[str, str]) -> dict[Place, list[Span]]:
    """The source's spans, by what each is in the content, under the label that it counts as."""

    def now(place: Place) -> Place:
        return place[0], merged.get(place[1], place[1])

    moves = {now(old): now(new) for old, new in moves_between(source.spans, content.spans, merged).items()}
    forebears: dict[Place, list[Span]] = {}
    for span in source.spans:
        place = now((span.range, span.label or ""))
        forebears.setdefault(moves.get(place, place), []).append(span)
    return forebears
