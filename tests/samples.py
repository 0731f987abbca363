"""Invented text for the tests."""

import json
import random

import regex

from models_ml.formats.fields import to_json
from models_ml.records import Record, Span

_MARK = regex.compile(r"\[([^\]|]+)\|(\w+)(?:\|(\w))?\]")


def marked(text, **fields):
    """A record from `[Oslo|LOC]` or `[HSO|ORG|A]` marks."""
    spans, plain, done = [], "", 0
    for match in _MARK.finditer(text):
        plain += text[done : match.start()]
        spans.append(Span(len(plain), len(plain) + len(match[1]), match[2], match[3]))
        plain += match[1]
        done = match.end()
    return Record(plain + text[done:], spans=spans, **fields)


def jsonl(*records):
    return "".join(json.dumps(to_json(r) if isinstance(r, Record) else r) + "\n" for r in records).encode()


def corpus(count, seed=0):
    pick = random.Random(seed).choice
    places = ["Lima", "Oslo", "Quito", "Porto", "Arica"]
    names = [(a, b) for a in ("Harbour", "Forest", "River", "Grain") for b in ("Safety", "Trade", "Water")]
    records = []
    for number in range(count):
        first, second = pick(names)
        short = f"{first[0]}{second[0]}O"
        text = (
            f"The [{first} {second} Office|ORG] ([{short}|ORG]) opened in [{pick(places)}|LOC]. "
            f"We left [{pick(places)}|LOC] {pick(['today', 'early', 'at noon'])}. Staff of [{short}|ORG] stayed."
        )
        records.append(marked(text, id=f"d{seed}-{number}"))
    return records
