"""What people say in the state machine, drawn from one source of chance."""

from tests.ledger.model_scheme import ATTRIBUTE, TYPE

DECLARED = {TYPE: ("in", "of", "to"), ATTRIBUTE: ("x", "y", "z")}  # their names


def some_spans(chance, start, end, name):
    """They may nest, cross, and share their borders."""
    starts = chance.choices(range(start, end), k=chance.choice([0, 1, 1, 1, 2, 2, 3]))
    return sorted({(first, min(end, first + chance.choice([1, 1, 2])), name()) for first in starts})


def some_links(chance, spans, document, declared):
    """The relations and attributes of a save. A relation may reach any span that anyone has given the document."""
    others = sorted({span.shown for statement in document.statements for span in statement.spans})
    if chance.random() < 0.1:  # names that may be unknown, or former ones
        declared = {kind: {name: declared[kind].get(name) for name in names} for kind, names in DECLARED.items()}
    relations = some_relations(chance, spans, spans + others if chance.random() < 0.6 else spans, list(declared[TYPE]))
    attributes = some_attributes(chance, spans, declared[ATTRIBUTE])
    return {"relations": chance.choice([None, relations, relations]), "attributes": attributes}


def some_relations(chance, near, far, types):
    def end(spans):
        start, end, name = chance.choice(spans)
        return start, end, name if chance.random() < 0.7 else None

    ends = (chance.sample([end(near), end(far)], 2) for _ in range(chance.randint(0, 4) if near and types else 0))
    return [(head, tail, chance.choice(types)) for head, tail in ends if head[:2] != tail[:2]]


def some_attributes(chance, spans, attributes):
    """`attributes` has None for a name that is not declared."""

    def values():
        some = (item for item in attributes.items() if chance.random() < 0.5)
        return {name: chance.choice(one.values if one else (False, True)) for name, one in some}

    return {span: values() for span in spans if chance.random() < 0.5}


def some_pairs(chance, words, length):
    full, abbreviation = chance.randrange(length), chance.choice(sorted(words))
    return chance.choice([None, [], [(full, abbreviation)] if full != abbreviation else []])
