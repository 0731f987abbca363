"""Seeded sequences of acts on one document's relations, each compared with a plain model that knows things by name.

`DOCUMENT_SEEDS=200 pytest tests/annotator/test_document_relation_sequences.py -m slow` runs more of them.
"""

import os
import random
from itertools import count, permutations
from typing import NamedTuple

import pytest

from annotator.services.health import faults
from tests.annotator.conftest import Caller
from tests.annotator.document_relations import Panel, declare, listed
from tests.annotator.entities import Entities

THINGS = ("Orla Mills", "Vey Docks", "Tarn Yard")
MENTIONS = [*THINGS, *THINGS]
TEXT = " ".join(f"The {name} grew." for name in MENTIONS)
STARTS = [sum(len(f"The {name} grew. ") for name in MENTIONS[:index]) + 4 for index in range(len(MENTIONS))]
TYPES = ("owns", "sues")
STEPS, SEEDS = 40, int(os.environ.get("DOCUMENT_SEEDS", 3))


class Said(NamedTuple):
    who: str
    type: str
    pairs: frozenset
    status: str = "accepted"
    final: bool = False
    change: int | None = None  # the import that brought it


class Model:
    def __init__(self):
        self.said = []

    def words(self, type):
        """The ruling, and the last acceptance under each name."""
        accepted = [one for one in self.said if one.type == type and one.status == "accepted"]
        rulings = [one for one in accepted if one.final]
        return rulings[-1] if rulings else None, {one.who: one for one in accepted if not one.final}

    def outcome(self, type):
        """Its state, and the relations that an export has."""
        ruling, words = self.words(type)
        sides = {one.pairs for who, one in words.items() if who}
        if ruling or not sides:
            gold = ruling or words.get("")
            return ("gold", gold.pairs) if gold else ("unreviewed", frozenset())
        return "gold" if len(sides) == 1 else "conflict", frozenset.intersection(*sides)

    def own(self, who, type):
        return next((one for one in reversed(self.said) if (one.who, one.type) == (who, type)), None)


class Team:
    def __init__(self, ada, seed):
        self.ada, self.random, self.model = ada, random.Random(seed), Model()
        self.types = {name: declare(ada, name)["id"] for name in TYPES}
        self.spans = [
            {"start": at, "end": at + len(name), "label": "ORG"} for at, name in zip(STARTS, MENTIONS, strict=True)
        ]
        self.hidden, self.concepts, self.imports = set(), count(), []
        ada.add(self.record())
        people = {"ada": ada, "uma": ada.colleague("uma"), "zed": ada.colleague("zed")}
        self.panels = {name: Panel(caller) for name, caller in people.items()}

    def record(self, **more):
        shown = (pair for index, pair in enumerate(zip(self.spans, MENTIONS, strict=True)) if index not in self.hidden)
        return {"id": "n1", "text": TEXT, "spans": [span | {"entity": name} for span, name in shown], **more}

    def some_pairs(self):
        return frozenset(self.random.sample(list(permutations(THINGS, 2))[:3], self.random.randint(0, 2)))

    def thing_at(self, offset):
        return MENTIONS[max(index for index, start in enumerate(STARTS) if start - 4 <= offset)]

    def save(self):
        who, status = self.random.choice(list(self.panels)), self.random.choice(["accepted"] * 3 + ["draft"])
        panel, types = self.panels[who], self.random.sample(TYPES, self.random.randint(1, 2))
        said, view = {type: self.some_pairs() for type in types}, panel.view()
        ends = {self.thing_at(one["mentions"][0][0]): one for one in view["entities"]}

        def end(thing):
            return self.random.choice([ends[thing]["id"], *ends[thing]["mentions"]])

        relations = [
            {"head": end(head), "tail": end(tail), "label": type} for type in types for head, tail in sorted(said[type])
        ]
        final = who == "ada" and self.random.random() < 0.1
        body = {"revision": view["revision"], "status": status, "relations": relations, "final": final}
        body["relation_ids"] = {type: self.types[type] for type in types}
        assert panel.put(body | {"revision": view["revision"] + 1}).status_code == 409
        for _ in range(self.random.randint(1, 2)):
            assert panel.put(body).json()["revision"] == view["revision"] + 1
        final = status == "accepted" and (final or (who == "ada" and any(self.model.words(type)[0] for type in types)))
        self.model.said += [Said(who, type, said[type], status, final) for type in types]

    def add_a_file(self):
        """Under a name that no member has, and with no spans of its own to add."""
        type, pairs = self.random.choice(TYPES), self.some_pairs() | {THINGS[:2]}
        relations = [{"head": head, "tail": tail, "label": type} for head, tail in sorted(pairs)]
        layer = {"annotator": "kim", "spans": [], "reviewed": [], "relations": relations}
        record = self.record()
        record |= {"annotations": [layer]}
        report = self.ada.add(record, known_documents="work")["report"]
        own = self.model.own("kim", type)
        assert report.get("related", 0) == (not own or own.pairs != pairs)
        if report.get("related"):
            self.imports.append(report["change"])
            self.model.said.append(Said("kim", type, pairs, change=report["change"]))

    def undo_a_file(self):
        if self.imports:
            change = self.imports.pop(self.random.randrange(len(self.imports)))
            assert self.ada.post(f"{self.ada.base}/changes/{change}/undo/").status_code == 200
            self.model.said = [one for one in self.model.said if one.change != change]

    def link(self):
        thing, concept = self.random.choice(THINGS), self.random.choice([None, f"Q{next(self.concepts)}"])
        for span, name in zip(self.spans, MENTIONS, strict=True):
            if name == thing:
                span["concept"] = concept
        self.ada.add(self.record(), known_documents="work")

    def delete_or_restore_a_mention(self):
        """Each thing keeps one."""
        index = self.random.randrange(len(MENTIONS))
        if (index + len(THINGS)) % len(MENTIONS) not in self.hidden:
            self.hidden ^= {index}
            self.ada.add(self.record(), known_documents="work")

    def open_the_register(self):
        Entities(self.ada).all()

    def compare(self):
        outcomes = {type: self.model.outcome(type) for type in TYPES}
        (record,) = self.ada.export()
        assert self.in_a_file(record) == {(type, *pair) for type, (_, pairs) in outcomes.items() for pair in pairs}
        known = set(TYPES) - record.get("unknown_relations", {}).keys() if "relations" in record else set()
        assert known == {type for type, (state, _) in outcomes.items() if state == "gold"}
        for type, (state, _) in outcomes.items():
            assert bool(listed(self.ada, "conflict", relation_type=type)) == (state == "conflict")
            assert bool(listed(self.ada, "unreviewed", relation_type=type)) == (state == "unreviewed")
        view = self.panels["uma"].view()
        things = {one["id"]: self.thing_at(one["mentions"][0][0]) for one in view["entities"]}
        own = {(type, *pair) for type in TYPES if (said := self.model.own("uma", type)) for pair in said.pairs}
        assert {(one["label"], things[one["head"]], things[one["tail"]]) for one in view["relations"]} == own

    def in_a_file(self, record):
        things = {span.get("concept") or span.get("entity"): self.thing_at(span["start"]) for span in record["spans"]}
        return {(one["label"], things[one["head"]], things[one["tail"]]) for one in record.get("relations", ())}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_product_agrees_with_the_model(ada, seed):
    team = Team(ada, seed)
    acts = {team.save: 10, team.add_a_file: 2, team.undo_a_file: 1, team.link: 3}
    acts |= {team.delete_or_restore_a_mention: 3, team.open_the_register: 0.5}
    for act in team.random.choices(list(acts), list(acts.values()), k=STEPS):
        print(act.__name__)
        act()
        team.compare()
    assert faults(["ledger"]) == {"ledger": None}
    again = Caller("bea").start()
    again.add(*ada.export())
    assert team.in_a_file(again.export()[0]) == team.in_a_file(ada.export()[0])
