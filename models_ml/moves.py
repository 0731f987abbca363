"""Where spans went in an edit, so that a relation finds its end again after that was mended or relabelled.

A relation that another passage holds is never rewritten. The work that changed the span records the move, and whoever
reads both follows it.
"""

from collections.abc import Iterable, Mapping, Sequence

from models_ml.records import Range, Relation, Span, overlaps
from models_ml.relations import Succession, labels_by_range

Place = tuple[Range, str]  # a span's offsets and label
Move = tuple[Place, Place]  # from where, and to where
_MOST_PAIRS = 250_000  # of spans that went and came. An edit with more is a fresh start, and mends nothing


def moves_between(before: Iterable[Span], after: Iterable[Span], merged: Mapping[str, str]) -> dict[Place, Place]:
    """A span has moved if a new one took its very place, or if it and a new one overlap only each other."""
    before, after = list(before), list(after)
    old, new = _places(before, merged), _places(after, merged)
    gone, come = sorted(old.keys() - new.keys()), sorted(new.keys() - old.keys())
    if not gone or not come:
        return {}
    succession, moves = Succession(before, after, merged), {}
    for place, label in gone:
        if successor := succession.label_after(place, label):
            moves[place, label] = place, merged.get(successor, successor)
    for by_label in (True, False):
        arrived = set(moves.values())
        gone, come = [one for one in gone if one not in moves], [one for one in come if one not in arrived]
        moves |= _mended(gone, come, by_label)
    return {old[source]: new[target] for source, target in moves.items()}


def _places(spans: Iterable[Span], merged: Mapping[str, str]) -> dict[Place, Place]:
    """From each span with the label that it now counts as, to the same with the label that it has."""
    return {(span.range, merged.get(span.label, span.label)): (span.range, span.label) for span in spans if span.label}


def _mended(gone: Sequence[Place], come: Sequence[Place], by_label: bool) -> dict[Place, Place]:
    if len(gone) * len(come) > _MOST_PAIRS:
        return {}
    heirs: dict[Place, list[Place]] = {}
    sources: dict[Place, list[Place]] = {}
    for old in gone:
        for new in come:
            if overlaps(old[0], new[0]) and (old[1] == new[1] or not by_label):
                heirs.setdefault(old, []).append(new)
                sources.setdefault(new, []).append(old)
    return {old: new for old, (new, *others) in heirs.items() if not others and len(sources[new]) == 1}


def moves_since(
    spans: Sequence[Span], earlier: Iterable[tuple[Sequence[Span], Sequence[Move]]], merged: Mapping[str, str]
) -> tuple[Move, ...]:
    """From each earlier work's spans, and from where those had come, to these.

    For each place, the first move that leads to one of the spans counts. Failing that the first is kept, since a span
    that is deleted may come back.
    """
    present, moves = _places(spans, merged), dict[Place, Place]()

    def is_present(place: Place) -> bool:
        return (place[0], merged.get(place[1], place[1])) in present

    for old_spans, old_moves in earlier:
        step = moves_between(old_spans, spans, merged)
        for source, target in (*step.items(), *((source, step.get(via, via)) for source, via in old_moves)):
            is_better = source not in moves or (is_present(target) and not is_present(moves[source]))
            if is_better and not is_present(source):
                moves[source] = target
    return tuple(sorted(moves.items()))


def followed(
    relations: Iterable[Relation], spans: Iterable[Span], moves: Iterable[Move], merged: Mapping[str, str]
) -> list[Relation]:
    """Each end that is no longer one of the spans goes where its span has moved."""
    leaving: dict[Range, list[Move]] = {}
    for move in moves:
        leaving.setdefault(move[0][0], []).append(move)
    if not leaving:
        return list(relations)
    labels = {place: {merged.get(one, one) for one in own} for place, own in labels_by_range(spans).items()}

    def end_now(end: Range | str, label: str | None) -> tuple[Range | str, str | None]:
        meant = label and merged.get(label, label)
        if isinstance(end, str) or (end in labels and (meant is None or meant in labels[end])):
            return end, label
        targets = (target for (_, old), target in leaving.get(end, ()) if meant in (None, merged.get(old, old)))
        return next(targets, (end, label))

    def now(relation: Relation) -> Relation:
        head, head_label = end_now(relation.head, relation.head_label)
        tail, tail_label = end_now(relation.tail, relation.tail_label)
        return Relation(head, tail, relation.label, head_label, tail_label, relation.confidence)

    return list(map(now, relations))
