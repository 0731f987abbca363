"""Invented records with relations, attributes and nested spans."""

import random
from dataclasses import replace

from models_ml.records import Record, Relation, Span
from tests.samples import marked

PEOPLE = ["Ana", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana"]
PLACES = ["Lima", "Oslo", "Quito", "Porto", "Arica"]


def _with(span, **attributes):
    return replace(span, attributes=tuple(sorted(attributes.items())))


def payments(count, seed=0):
    """Who paid whom, said either way round; a payer's `mood`; a flag `absent`; and places inside banks' names."""
    choose = random.Random(seed)
    records = []
    for _ in range(count):
        one, other, third = choose.sample(PEOPLE, 3)
        verb = choose.choice(["paid", "was paid by", "greeted"])
        mood, is_absent, place = choose.choice(["glad", "sad"]), choose.random() < 0.4, choose.choice(PLACES)
        record = marked(
            f"A {mood} [{one}|PER] {verb} [{other}|PER] at the [Bank of {place}|ORG] "
            f"{'without' if is_absent else 'beside'} [{third}|PER]."
        )
        first, second, bank, last = record.spans
        inner = Span(bank.end - len(place), bank.end, "LOC")
        ends = {"paid": [(first, second)], "was paid by": [(second, first)], "greeted": []}[verb]
        record.spans = [_with(first, mood=mood), second, bank, inner, _with(last, absent=True) if is_absent else last]
        record.relations = [Relation(head.range, tail.range, "paid") for head, tail in ends]
        records.append(record)
    return records


def answers(count, seed=0):
    """A relation that reaches into the next sentence."""
    choose = random.Random(seed)
    records = []
    for _ in range(count):
        (one, other), verb = choose.sample(PEOPLE, 2), choose.choice(["answered", "slept"])
        record = marked(f"Then [{one}|PER] called out. At once [{other}|PER] {verb} there.")
        caller, second = record.spans
        record.relations = [Relation(second.range, caller.range, "answers")] if verb == "answered" else []
        records.append(record)
    return records


def homes(count, seed=0, linked=True) -> list[Record]:
    """A relation of the whole document, between concepts or, unless `linked`, entities."""
    choose = random.Random(seed)
    records = []
    for _ in range(count):
        person, (home, abroad) = choose.choice(PEOPLE), choose.sample(PLACES, 2)
        sentences = [f"Now [{person}|PER] lives in [{home}|LOC].", f"Once [{person}|PER] flew over [{abroad}|LOC]."]
        record = marked(" ".join(choose.sample(sentences, 2)))
        field = "concept" if linked else "entity"
        record.spans = [replace(span, **{field: f"id:{record.text[span.start : span.end]}"}) for span in record.spans]
        record.relations = [Relation(f"id:{person}", f"id:{home}", "lives_in")]
        records.append(record)
    return records
