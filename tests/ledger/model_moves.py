"""The model's account of where spans went in an edit. A place is an `End` that has its label."""

from tests.ledger.model_statements import End


def as_merged(place):
    return place._replace(label=place.label.now)


def as_stored(place):
    return place


def places_of(spans, counted_as=as_merged):
    """From what each counts as, to what it is."""
    return {counted_as(End(*span[:3])): End(*span[:3]) for span in spans}


def moves_between(before, after, counted_as=as_merged):
    old, new = places_of(before, counted_as), places_of(after, counted_as)
    gone, come, moves = old.keys() - new.keys(), new.keys() - old.keys(), {}
    for is_heir in (
        lambda source, target: source[:2] == target[:2],
        lambda source, target: source.words & target.words and source.label is target.label,
        lambda source, target: source.words & target.words,
    ):
        pairs = [(source, target) for source in gone for target in come if is_heir(source, target)]
        for source, target in pairs:
            if sum(source == one or target == other for one, other in pairs) == 1:
                moves[source] = target
        gone, come = gone - moves.keys(), come - set(moves.values())
    return {old[source]: new[target] for source, target in moves.items()}


def moves_since(spans, earlier, counted_as=as_merged):
    """For each place, the first move that leads to one of the spans, or else the first."""
    present, candidates = places_of(spans, counted_as), {}
    for work in earlier:
        step = moves_between(work.spans, spans, counted_as)
        for source, target in (*step.items(), *((source, step.get(via, via)) for source, via in work.moved)):
            if counted_as(source) not in present:
                candidates.setdefault(source, []).append(target)
    moves = (
        (source, next((one for one in targets if counted_as(one) in present), targets[0]))
        for source, targets in candidates.items()
    )
    return tuple(sorted(moves, key=lambda move: (*move[0][:2], str(move[0].label.id))))


def followed(relations, spans, moves):
    def is_meant(end, place):
        return end[:2] == place[:2] and (end.label is None or end.label.now is place.label.now)

    def now(end):
        if any(is_meant(end, span) for span in spans):
            return end
        return next((target for source, target in moves if is_meant(end, source)), end)

    return tuple(relation.with_ends(now) for relation in relations)
