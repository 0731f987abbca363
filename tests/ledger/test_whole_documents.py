"""Seeded sequences in which three people relate a document's entities while everything around them changes.

The machine's texts have no entities, so these have a story of their own. It knows each thing by where it is mentioned,
whatever has become of its spans. `DOCUMENT_SEEDS=100 pytest tests/ledger/test_whole_documents.py` runs more of them.
"""

import os
import random
from itertools import count, permutations

import pytest

from annotator.models import Snapshot
from annotator.queries.snapshots import snapshot_records
from annotator.services.health import faults
from models_ml.formats.fields import to_json
from tests.annotator.conftest import Caller
from tests.annotator.document_relations import Panel, declare
from tests.annotator.entities import Entities
from tests.annotator.test_document_relation_sequences import MENTIONS, STARTS, TEXT, THINGS, Model, Said

STEPS, SEEDS = 30, int(os.environ.get("DOCUMENT_SEEDS", 4))
PLACES = [(start, start + len(name)) for start, name in zip(STARTS, MENTIONS, strict=True)]


def thing_at(start, end):
    (thing,) = (name for name, place in zip(MENTIONS, PLACES, strict=True) if start < place[1] and place[0] < end)
    return thing


def things_by_end(spans):
    """What each string that a relation may end in stands for. A merged entity is several things."""
    things = {}
    for span in spans:
        for end in {span.get("concept"), span.get("entity")} - {None}:
            things.setdefault(end, set()).add(thing_at(span["start"], span["end"]))
    return things


class Story:
    def __init__(self, ada, seed):
        self.ada, self.random, self.model, self.numbers = ada, random.Random(seed), Model(), count()
        self.entities = Entities(ada)
        self.types = [declare(ada, "owns")["id"], declare(ada, "meets", directed=False)["id"]]
        self.undirected = {self.types[1]}
        self.changes, self.decisions = [], []
        self.merged = set()  # things that the register has been told to merge with another
        self.respelt, self.thinned = set(), set()  # those of which a mention has had other borders, or was deleted
        ada.add({"id": "n1", "text": TEXT, "spans": [{"start": at, "end": to, "label": "ORG"} for at, to in PLACES]})
        people = {"ada": ada, "uma": ada.colleague("uma"), "zed": ada.colleague("zed")}
        self.panels = {name: Panel(caller) for name, caller in people.items()}

    def passages(self):
        return self.ada.get(f"/api/v1/documents/{self.panels['ada'].document}/passages/").json()

    def labels(self):
        return self.ada.get(f"{self.ada.base}/labels/").json()

    def type_names(self):
        return {one["id"]: one["name"] for one in self.ada.get(f"{self.ada.base}/relation-types/").json()}

    def some_pairs(self, type, things):
        pairs = [pair for pair in list(permutations(THINGS, 2))[:4] if set(pair) <= things]
        chosen = self.random.sample(pairs, min(len(pairs), self.random.choice([0, 1, 1, 2])))
        return frozenset(tuple(sorted(pair)) if type in self.undirected else pair for pair in chosen)

    # People's work

    def save(self):
        who, status = self.random.choice(list(self.panels)), self.random.choice(["accepted"] * 5 + ["draft"])
        if not (view := self.panels[who].view())["types"]:
            return
        declared, ends = self.random.choice(view["types"]), {}
        for entity in reversed(view["entities"]):
            if len(things := {thing_at(*place) for place in entity["mentions"]}) == 1:
                ends[things.pop()] = entity["id"]
        type, pairs = declared["id"], self.some_pairs(declared["id"], set(ends))
        final = who == "ada" and self.random.random() < 0.2
        relations = [
            {"head": ends[head], "tail": ends[tail], "label": declared["name"]} for head, tail in sorted(pairs)
        ]
        body = {"revision": view["revision"], "status": status, "relations": relations, "final": final}
        reply = self.panels[who].put(body | {"relation_ids": {declared["name"]: type}})
        assert reply.status_code == 200, reply.content
        final = status == "accepted" and (final or (who == "ada" and bool(self.model.words(type)[0])))
        self.model.said.append(Said(who, type, pairs, status, final))
        return who, type, sorted(pairs), status, final

    def correct_a_mention(self):
        """A reviewer deletes it, or gives it other borders or another label."""
        start, end = self.random.choice(PLACES)
        passage = next(one for one in self.passages() if one["start"] <= start < one["end"])
        spans = [one for one in passage["spans"] if one["end"] <= start or end <= one["start"]]
        spans = [one for one in spans if not one.get("suggested")]
        if self.random.random() < 0.6:
            start = max(passage["start"], self.random.choice([start, start - len("The ")]))
            spans.append({"start": start, "end": end, "label": self.random.choice(self.labels())["name"]})
            self.respelt |= set() if (start, end) in PLACES else {thing_at(start, end)}
        else:
            self.thinned.add(thing_at(start, end))
        reply = self.ada.save(passage, spans=spans, final=True)
        assert reply.status_code == 200, reply.content
        return passage["start"], spans

    def join_or_split(self):
        before, passage = self.record(), self.random.choice(self.passages())
        inside = [end + 1 for _, end in PLACES if passage["start"] < end + 1 < passage["end"]]
        if inside and self.random.random() < 0.5:
            self.ada.post(f"/api/v1/passages/{passage['id']}/split/", {"at": self.random.choice(inside)})
        else:
            self.ada.post(f"/api/v1/passages/{passage['id']}/join/", {"side": "after"})
        assert self.record().get("relations") == before.get("relations")

    # A manager's changes, each of which is sometimes undone at once

    def change(self, request):
        before, last = self.record(), self.last_change()
        reply = request()
        assert reply.status_code < 500
        if (change := self.last_change()) != last:
            if self.random.random() < 0.3:
                assert self.ada.post(f"{self.ada.base}/changes/{change}/undo/").status_code == 200
                assert self.record() == before
                return "undone"
            self.changes.append(change)
            return change

    def last_change(self):
        return max(line["change"] or 0 for line in self.ada.get(f"{self.ada.base}/activity/").json())

    def change_in_bulk(self):
        action = self.random.choice(["relabel", "relabel", "delete", "label"])
        body = {"action": action, "q": self.random.choice(THINGS), "to": self.random.choice(self.labels())["name"]}
        self.thinned |= {body["q"]} if action == "delete" else set()
        return body, self.change(lambda: self.ada.post(f"{self.ada.base}/changes/", body))

    def change_a_label(self):
        if len(self.labels()) < 2:
            self.ada.post(f"{self.ada.base}/labels/", {"name": f"L{next(self.numbers)}"})
        label, other = self.random.sample(self.labels(), 2)
        address = f"{self.ada.base}/labels/{label['id']}/"
        requests = {
            "rename": lambda: self.ada.patch(address, {"name": f"L{next(self.numbers)}"}),
            "merge": lambda: self.ada.post(f"{address}merge/", {"into": other["id"]}),
            "delete": lambda: self.ada.delete(address),
        }
        act = self.random.choice(list(requests))
        self.thinned |= set(THINGS) if act == "delete" else set()
        return act, label["name"], other["name"], self.change(requests[act])

    def change_a_type(self):
        address = f"{self.ada.base}/relation-types/{self.random.choice(self.types)}/"
        if self.random.random() < 0.7:
            return self.change(lambda: self.ada.patch(address, {"name": f"t{next(self.numbers)}"}))
        return self.change(lambda: self.ada.delete(f"{address}?even_if_used=true"))

    def add_a_file(self):
        """With the relations of someone who is no member."""
        names, label = self.type_names(), self.labels()[0]["name"]
        if not names:
            return
        type = self.random.choice(list(names))
        pairs = self.some_pairs(type, set(THINGS)) | {THINGS[:2]}
        spans = [{"start": at, "end": to, "label": label, "entity": thing_at(at, to)} for at, to in PLACES]
        relations = [{"head": head, "tail": tail, "label": names[type]} for head, tail in sorted(pairs)]
        layer = {"annotator": "kim", "spans": [], "reviewed": [], "relations": relations}
        record = {"id": "n1", "text": TEXT, "suggestions": spans, "annotations": [layer]}
        report = self.ada.add(record, known_documents="work")["report"]
        if report.get("related"):
            self.changes.append(report["change"])
            self.model.said.append(Said("kim", type, pairs, change=report["change"]))
        return type, sorted(pairs), report.get("change")

    def undo_a_change(self):
        if self.changes:
            change = self.changes.pop(self.random.randrange(len(self.changes)))
            reply = self.ada.post(f"{self.ada.base}/changes/{change}/undo/")
            assert reply.status_code in (200, 409), reply.content
            if reply.status_code == 200:
                self.model.said = [one for one in self.model.said if one.change != change]
            self.ada.run_waiting()
            return change, reply.status_code

    def decide_in_the_register(self):
        if len(every := self.entities.all()) < 2:
            return
        before, (entity, other) = self.record(), self.random.sample(every, 2)
        act, body = self.random.choice(
            [
                ("merge", {"others": [other["id"]]}),
                ("split", {"mentions": [self.random.choice(self.entities.mentions(entity))["id"]]}),
                ("link", {"concept": f"Q{next(self.numbers)}"}),
            ]
        )
        reply = self.entities.ask(act, entity, **body)
        assert reply.status_code in (200, 400), reply.content
        if reply.status_code == 200 and reply.json()["decision"]:
            if self.random.random() < 0.4:
                assert self.entities.undo(reply.json()).status_code == 200
                assert self.record() == before
                return act, "undone"
            self.decisions.append(reply.json())
            names = " ".join(name for one in (entity, other) for name in (one["name"], *one["aliases"]))
            self.merged |= {thing for thing in THINGS if act == "merge" and thing in names}
        return act, entity["name"], other["name"], body

    def undo_a_decision(self):
        if self.decisions:
            assert self.entities.undo(self.decisions.pop()).status_code in (200, 409)

    # What must hold after each step

    def record(self):
        (record,) = self.ada.export()
        return record

    def check(self, relations, things, expected):
        """Every relation was said, and all that was said is there unless an end has no mention or both are one.

        An end may also be lost if its mention was deleted, and the thing's other mention is no longer spelt alike.
        """
        types = {name: pk for pk, name in self.type_names().items()}
        readings = []
        meanings = {end: own | self.merged if own & self.merged else own for end, own in things.items()}
        for relation in (one for one in relations if one["head"] in things and one["tail"] in things):
            type = types[relation["label"]]
            pairs = [(head, tail) for head in meanings[relation["head"]] for tail in meanings[relation["tail"]]]
            readings.append({(type, *(sorted(pair) if type in self.undirected else pair)) for pair in pairs})
        assert all(own & expected for own in readings), f"nobody said one of {readings}"
        mentioned = set().union(*things.values()) - (self.respelt & self.thinned)
        for type, *ends in expected.difference(*readings):
            is_one = any(set(ends) <= own for own in things.values())
            assert is_one or not set(ends) <= mentioned, f"lost: {type}, {ends}"

    def check_the_gold(self, record):
        gold = {(type, *pair) for type in self.type_names() for pair in self.model.outcome(type)[1]}
        spans = [{"entity": f"at {span['start']}"} | span for span in record["spans"]]
        self.check(record.get("relations", ()), things_by_end(spans), gold)

    def move_to_another_project(self):
        """Its snapshot holds the gold too. Its export, imported elsewhere, has those relations again."""
        record, bea = self.record(), Caller("bea").start()
        self.ada.run(self.ada.post(f"{self.ada.base}/snapshots/", {"name": "Last"}))
        self.check_the_gold(to_json(next(snapshot_records(Snapshot.objects.get()))))
        for pk, name in self.type_names().items():
            declare(bea, name, directed=pk not in self.undirected)
        assert bea.add(record)["state"] == "done"
        assert self.in_short(bea.export()[0]) >= self.in_short(record)

    def in_short(self, record):
        """The relations between things that are mentioned, and are not merged with others."""
        things = {end: min(own) for end, own in things_by_end(record["spans"]).items() if len(own) == 1}
        names = {name for pk, name in self.type_names().items() if pk in self.undirected}
        return {
            (one["label"], (frozenset if one["label"] in names else tuple)([things[one["head"]], things[one["tail"]]]))
            for one in record.get("relations", ())
            if one["head"] in things and one["tail"] in things
        }

    def compare(self):
        record, names = self.record(), self.type_names()
        self.check_the_gold(record)
        known = names.values() - record.get("unknown_relations", {}).keys() if "relations" in record else set()
        assert known == {name for type, name in names.items() if self.model.outcome(type)[0] == "gold"}
        view = self.panels["uma"].view()
        things = {one["id"]: {thing_at(*at) for at in one["mentions"]} for one in view["entities"] if one["mentions"]}
        own = {(type, *pair) for type in names if (said := self.model.own("uma", type)) for pair in said.pairs}
        self.check(view["relations"], things, own)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_relation_is_lost_or_made_up(files, seed):
    story = Story(Caller("ada").start(("ORG", "LOC", "PER")), seed)
    acts = {story.save: 6, story.correct_a_mention: 4, story.join_or_split: 2, story.change_in_bulk: 3}
    acts |= {story.change_a_label: 1.5, story.change_a_type: 1, story.add_a_file: 1, story.undo_a_change: 2}
    acts |= {story.decide_in_the_register: 2 * (seed % 2), story.undo_a_decision: seed % 2}
    for act in [story.save, story.save, *story.random.choices(list(acts), list(acts.values()), k=STEPS)]:
        print(act.__name__, act())
        story.compare()
    assert faults(["ledger"]) == {"ledger": None}
    story.move_to_another_project()
