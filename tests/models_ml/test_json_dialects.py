"""Other tools' JSON: each shape is read right, and whatever is not used is counted."""

import io
import json
from collections import Counter
from dataclasses import replace

import pytest

from models_ml.errors import Problem
from models_ml.formats.bundles import zipped
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.files import read, readings
from models_ml.formats.limits import MAX_META
from models_ml.formats.rejected import line_for, recognised
from models_ml.formats.source import Options, Source
from models_ml.records import Layer, Pair, Record, Relation, Span

TEXT = "Orvik Mills sells in Lima."
ORG, LOC = Span(0, 11, "ORG"), Span(21, 25, "LOC")
TRIPLES = [[0, 11, "ORG"], [21, 25, "LOC"]]
OBJECTS = [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]


class Import:
    def __init__(self, content, name="file", **options):
        self.options = Options(**options)
        data = content.encode() if isinstance(content, str) else content
        items = list(read(Source(name, io.BytesIO(data), "utf-8", self.options)))
        self.records = [item for item in items if isinstance(item, Record)]
        self.problems = [item for item in items if isinstance(item, Problem)]

    @property
    def names(self):
        return [(one.text[span.start : span.end], span.label) for one in self.records for span in one.spans or []]

    def count(self, words):
        return sum(count for what, count in self.options.notes.items() if words in what)


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def spelled(shape):
    return [shape(start, end, label, TEXT[start:end]) for start, end, label in TRIPLES]


def region(start, end, quoted, key="r", **value):
    return {"id": key, "value": {"start": start, "end": end, "text": quoted, **(value or {"labels": ["LOC"]})}}


def task(text, *result):
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": list(result)}]}


SHAPES = {
    "triples": {"text": TEXT, "entities": TRIPLES},
    "label first": {"text": TEXT, "labels": spelled(lambda s, e, label, _: [label, s, e])},
    "with the mention": {"text": TEXT, "entities": spelled(lambda s, e, label, name: [name, s, e, label])},
    "triples as spans": {"text": TEXT, "spans": TRIPLES},
    "objects": {"Text": TEXT, "Entities": OBJECTS},
    "types": {"sentence": TEXT, "mentions": spelled(lambda s, e, label, _: {"begin": s, "end": e, "type": label})},
    "lengths": {"text": TEXT, "entities": spelled(lambda s, e, tag, _: {"offset": s, "length": e - s, "tag": tag})},
    "pairs": {"text": TEXT, "denotations": spelled(lambda s, e, obj, _: {"span": {"begin": s, "end": e}, "obj": obj})},
    "columns": {"text": TEXT, "entities": {"start": [0, 21], "end": [11, 25], "label": ["ORG", "LOC"]}},
    "ends included": {"text": TEXT, "entities": spelled(lambda s, e, k, _: {"start": s, "end": e - 1, "type": k})},
    "rasa": {"text": TEXT, "entities": spelled(lambda s, e, k, _: {"start": s, "end": e, "entity": k, "value": "in"})},
    "cmeee": {
        "text": TEXT,
        "entities": spelled(lambda s, e, k, name: {"start_idx": s, "end_idx": e - 1, "type": k, "entity": name}),
    },
    "cluener": {"text": TEXT, "label": {"ORG": {"Orvik Mills": [[0, 10]]}, "LOC": {"Lima": [[21, 24]]}}},
    "old doccano": {
        "text": TEXT,
        "annotations": spelled(lambda s, e, k, _: {"start_offset": s, "end_offset": e, "label": k, "user": 3}),
    },
    "tuple": [TEXT, {"entities": TRIPLES}],
    "doc": {"text": TEXT, "ents": OBJECTS[:1], "spans": {"sc": OBJECTS}, "tokens": [{"id": 0, "start": 0, "end": 5}]},
    "dataturks": {
        "content": TEXT,
        "annotation": spelled(lambda s, e, k, name: {"label": [k], "points": [{"start": s, "end": e - 1}]}),
    },
    "argilla 1": {"text": TEXT, "tokens": TEXT.split(), "annotation": spelled(lambda s, e, k, _: [k, s, e])},
    "argilla 2": {"fields": {"text": TEXT}, "responses": {"ner": [{"value": OBJECTS, "user_id": "u1"}]}},
    "argilla, flat": {"text": TEXT, "ner.responses": [OBJECTS], "ner.responses.status": ["submitted"]},
    "prodigy": {"text": TEXT, "spans": OBJECTS, "answer": "accept"},
    "label studio": task(TEXT, *spelled(lambda s, e, k, name: region(s, e, name, k, labels=[k]))),
    "byname": {"text": TEXT, "spans": OBJECTS},
}
LAYOUTS = {
    "lines": lambda items: lines(*items),
    "an array": json.dumps,
    "an indented array": lambda items: "\ufeff" + json.dumps(items, indent=2).replace("\n", "\r\n"),
    "a wrapper": lambda items: json.dumps({"examples": items}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_its_spans_and_empty_entries_are_counted(shape, layout):
    found = Import(LAYOUTS[layout]([None, SHAPES[shape], {}, []]))
    assert [(one.text, one.spans) for one in found.records] == [(TEXT, [ORG, LOC])]
    assert (found.problems, found.count("empty entries"), found.options.questions) == ([], 3, {})


@pytest.mark.parametrize("key", ["spans", "entities", "label"])
def test_a_null_among_the_spans_is_counted(key):
    found = Import(lines({"text": TEXT, key: [None, *OBJECTS]}))
    assert (found.records[0].spans, found.count("empty entries")) == ([ORG, LOC], 1)


@pytest.mark.parametrize(("start", "unit"), [(8, "code points"), (10, "UTF-16 units")])
@pytest.mark.parametrize("wrap", [lambda text, spans: {"text": text, "label": spans}, lambda *item: list(item)])
def test_triples_count_in_either_unit_however_late_the_evidence_comes(wrap, start, unit):
    found = Import(lines(*[wrap(TEXT, TRIPLES)] * 300, wrap("🌧🌧 near Quito today", [[start, start + 5, "LOC"]])))
    assert (found.names[-1], list(found.options.used["offsets"])) == (("Quito", "LOC"), [unit])


def test_where_both_units_fit_the_released_one_is_taken_or_else_the_file_is_refused():
    text = "🌧我在北京大学读书"
    released = Import(lines({"text": text, "label": [[4, 6, "LOC"]]}))
    assert (released.names, released.options.questions["offsets"].taken) == ([("北京", "LOC")], "utf-16")
    content = lines({"text": text, "entities": [{"start": 4, "end": 6, "label": "LOC"}]})
    assert "give the option offsets" in Import(content).problems[0].cause
    assert Import(content, offsets="utf-16").names == [("北京", "LOC")]


def test_an_end_that_may_be_included_is_asked_about():
    genitive = Import(lines({"text": "Oslos hamn", "label": [[0, 4, "LOC"]]}))
    assert (genitive.names, "offsets" in genitive.options.questions) == ([("Oslo", "LOC")], True)
    content = lines({"text": "我在北京大学读书", "entities": [{"start_idx": 2, "end_idx": 3, "type": "LOC"}]})
    assert "offsets" in Import(content).problems[0].cause
    assert Import(content, offsets="inclusive").names == [("北京", "LOC")]


@pytest.mark.parametrize(("text", "start"), [("🌧🌧 in Lima", 8), ("a\r\nb\r\nin Lima", 7), ("🌧\r\n🌧\r\n Lima", 7)])
def test_quoted_text_settles_a_browsers_offsets(text, start):
    assert Import(lines(task(text, region(start, start + 4, "Lima")))).names == [("Lima", "LOC")]
    span = {"start": start, "end": start + 4, "label": "LOC", "text": "Lima"}
    assert Import(lines({"text": text, "spans": [span]})).names == [("Lima", "LOC")]


def test_label_studio_writes_a_line_break_as_two_characters():
    found = Import(lines(task("a\r\nCape\r\nTown", region(2, 11, "Cape\\nTown"))))
    assert found.names == [("Cape\r\nTown", "LOC")]


@pytest.mark.parametrize(
    "item",
    [
        task("Lima is dry. Then came Quito.", region(0, 4, "Lima"), region(13, 18, "Quito", "q")),
        {
            "text": "Lima is dry. Then came Quito.",
            "sentences": [[0, 12], [13, 29]],
            "spans": [
                {"start": 0, "end": 4, "label": "LOC"},
                {"start": 13, "end": 18, "label": "LOC", "text": "Quito"},
            ],
        },
    ],
)
def test_a_passage_with_a_span_that_cannot_be_placed_is_not_gold(item):
    found = Import(lines(item))
    assert (found.names, found.records[0].reviewed) == ([("Lima", "LOC")], [(0, 12)])
    assert [(one.kept, "'Quito'" in one.cause) for one in found.problems] == [(True, True)]


def test_spans_that_count_tokens_are_refused():
    item = {"tokens": TEXT.split(), "entities": [{"start": 0, "end": 2, "type": "ORG"}]}
    assert ['count "tokens"' in one.cause for one in Import(lines(item, item | {"text": TEXT})).problems] == [True] * 2


def test_rasas_wrapper_roles_and_normal_forms():
    entity = {"start": 21, "end": 25, "entity": "city", "value": "LIM", "role": "market"}
    data = {"common_examples": [{"text": TEXT, "intent": "sell", "entities": [entity]}], "entity_synonyms": [{"a": 1}]}
    found = Import(json.dumps({"rasa_nlu_data": data}, indent=1))
    city = Span(21, 25, "city", attributes=(("role", "market"),))
    assert found.records == [Record(TEXT, spans=[city], meta={"intent": "sell"})]
    assert (found.count("'value'"), found.count("'entity_synonyms'")) == (1, 1)


def test_ner_annotator_and_python_code():
    found = Import(
        '{"classes": ["ORG"],\n"annotations": ' + json.dumps([["", {"entities": []}], SHAPES["tuple"]]) + "}"
    )
    assert (found.records, found.count("empty entries")) == ([Record(TEXT, spans=[ORG, LOC])], 1)
    assert "json.dump" in Import(f"TRAIN = [\n  ({TEXT!r}, {{'entities': []}}),\n]").problems[0].cause


def v2(raw, *sentences):
    tagged = [{"tokens": [{"orth": word, "ner": tag} for word, tag in sentence]} for sentence in sentences]
    return {"raw": raw, "sentences": tagged}


def test_spacy_2_paragraphs_with_and_without_raw_text_or_known_tags():
    known, partly = [("New", "B-LOC"), (" ", "I-LOC"), ("York", "L-LOC"), (".", "O")], [("Lima", "U-LOC"), ("x", "-")]
    paragraphs = [v2("New  York.\nLima x", known, partly), v2(None, [("Oslo", "U-LOC"), ("won", "O")])]
    found = Import(json.dumps([{"id": 0, "paragraphs": [*paragraphs, v2("Hm", [("Hm", "?")])]}]))
    first, second = found.records
    assert (found.names, second.text) == ([("New  York", "LOC"), ("Oslo", "LOC")], "Oslo won")
    assert (first.reviewed, first.suggestions) == ([(0, 10)], [Span(11, 15, "LOC")])
    assert json.loads(found.problems[0].record)["raw"] == "Hm"


def test_a_doc_keeps_its_tokens_and_counts_what_else_is_known_of_them():
    tokens = [{"id": 0, "start": 0, "end": 4, "pos": "PROPN"}, {"id": 1, "start": 4, "end": 5}]
    ent = {"start": 0, "end": 4, "label": "LOC"}
    found = Import(lines({"text": "Lima\n", "ents": [ent | {"kb_id": "Q1"}], "spans": {"x": [ent]}, "tokens": tokens}))
    assert found.records == [Record("Lima\n", spans=[Span(0, 4, "LOC", concept="Q1")], tokens=[(0, 4)])]
    assert (found.count("'pos'"), found.count("span group 'x'")) == (1, 1)


def test_only_argillas_validated_or_submitted_work_is_reviewed():
    old = {"text": TEXT, "tokens": [], "annotation": OBJECTS[:1], "prediction": None}
    found = Import(lines(*(old | {"status": status} for status in ("Validated", "Edited", "Discarded"))))
    assert [(one.spans, one.suggestions) for one in found.records] == [([ORG], None), (None, [ORG]), (None, None)]
    answers = [{"value": OBJECTS, "user_id": "ana", "status": "draft"}, {"value": [], "user_id": "bo"}]
    item = {"fields": {"text": TEXT}, "responses": {"q": answers}, "suggestions": {"q": {"value": OBJECTS[1:]}}}
    (record,) = Import(lines(item)).records
    assert record.annotations == [Layer("ana", "draft", [ORG, LOC]), Layer("bo", "accepted", [])]
    assert (record.spans, record.suggestions) == ([], [LOC])


def test_old_doccano_has_a_layer_for_each_user():
    spans = [{"start_offset": 0, "end_offset": 11, "label": label, "user": user} for label, user in [(4, 1), (5, 2)]]
    (record,) = Import(lines({"text": TEXT, "annotations": spans})).records
    assert [(layer.annotator, layer.spans[0].label) for layer in record.annotations] == [
        ("annotator 1", "4"),
        ("annotator 2", "5"),
    ]
    assert record.spans is None


def test_prodigys_rejected_spans_and_answers_that_are_not_about_spans():
    spans = [OBJECTS[0] | {"answer": "reject"}, OBJECTS[1], {"start": 12, "end": 17, "label": "X", "answer": "ignore"}]
    found = Import(
        lines(
            {"text": TEXT, "spans": spans, "answer": "accept"},
            {"text": TEXT, "answer": "accept", "_view_id": "classification", "label": "TRADE"},
        )
    )
    assert [one.spans for one in found.records] == [[LOC], None]
    assert (found.count("rejected or ignored spans"), found.count("'label'")) == (2, 1)


def test_prodigys_annotators_become_layers_only_where_they_share_a_text():
    def answer(who, text, spans, answer="accept"):
        return {"text": text, "spans": spans, "answer": answer, "_annotator_id": who}

    apart = [answer("ana", TEXT, OBJECTS), answer("bo", "Dry.", [])]
    assert Import(lines(*apart)).records == [Record(TEXT, spans=[ORG, LOC]), Record("Dry.", spans=[])]
    disputed, agreed = Import(
        lines(*apart, answer("bo", TEXT, OBJECTS[:1]), answer("cy", "Dry.", [], "ignore"))
    ).records
    assert disputed.annotations == [Layer("ana", "accepted", [ORG, LOC]), Layer("bo", "accepted", [ORG])]
    assert (disputed.spans, agreed.spans, agreed.annotations[1].status) == (None, [], "skipped")


@pytest.mark.parametrize("format", ["doccano", "label-studio", "prodigy"])
def test_relations_and_attributes_go_both_ways(format):
    attributes = (("listed", True), ("size", "true"))
    spans = [Span(0, 11, "ORG", attributes=attributes), Span(0, 11, "BRAND"), LOC, Span(12, 17, "ORG")]
    relations = [Relation((21, 25), (0, 11), "hosts", None, "BRAND"), Relation((0, 11), (21, 25), "in", "ORG")]
    record = Record(TEXT, "a", spans, [Pair((0, 11), (12, 17))], relations=[*relations, Relation("Q1", "Q2", "near")])
    lost = Counter()
    (back,) = Import("".join(WRITERS[format].write([record], lost))).records
    assert (back.relations, back.pairs, back.spans[0].attributes) == (record.relations, record.pairs, attributes)
    assert (back.meta, +lost) == ({}, {})


def test_label_studios_arrows_and_choices():
    arrow = {"type": "relation", "from_id": "a", "to_id": "b"}
    result = [
        region(0, 11, "Orvik Mills", "a"),
        region(21, 25, "Lima", "b"),
        region(21, 25, "Lima", "b", choices=["capital"]) | {"from_name": "kind"},
        arrow | {"direction": "left", "labels": ["hosts"]},
        arrow | {"direction": "bi", "labels": ["near"]},
        arrow,
    ]
    found = Import(lines(task(TEXT, *result)))
    (record,) = found.records
    assert [(one.head[0], one.label) for one in record.relations] == [(21, "hosts"), (0, "near"), (21, "near")]
    assert (record.spans[1].attributes, found.count("relations with no type")) == ((("kind", "capital"),), 1)


def test_a_prodigy_relation_may_end_on_a_word_that_is_no_entity():
    ends = {"head_span": OBJECTS[0], "child_span": {"start": 12, "end": 17, "label": None}}
    relations = [ends | {"label": "does"}, ends | {"label": "acronym"}]
    found = Import(lines({"text": TEXT, "spans": OBJECTS, "relations": relations, "answer": "accept"}))
    assert (found.records[0].relations, found.records[0].pairs) == (None, [Pair((0, 11), (12, 17))])
    assert found.count("not entities") == 1


def test_doccanos_zip_keeps_each_persons_relations():
    spans = [{"id": n, "start_offset": s, "end_offset": e, "label": label} for n, (s, e, label) in enumerate(TRIPLES)]
    item = {"id": 1, "text": TEXT, "entities": spans}
    linked = item | {"relations": [{"from_id": 0, "to_id": 1, "type": "in"}]}
    (record,) = Import(b"".join(zipped([("ana.jsonl", [lines(linked)]), ("bo.jsonl", [lines(item)])]))).records
    assert [layer.relations for layer in record.annotations] == [[Relation((0, 11), (21, 25), "in")], None]
    assert (record.spans, record.relations) == ([ORG, LOC], None)


def test_relations_of_another_shape_stay_in_the_metadata():
    by_place, by_name = ([{"head": head, "tail": tail, "type": "in"}] for head, tail in [(0, 1), ("Orvik", "Lima")])
    items = ({"text": TEXT, "entities": OBJECTS, "relations": given} for given in (by_place, by_name))
    assert [(one.relations, one.meta) for one in Import(lines(*items)).records] == [
        ([Relation((0, 11), (21, 25), "in")], {}),
        (None, {"relations": by_name}),
    ]


@pytest.mark.parametrize(
    "labels",
    [
        {"entities": ["Lima"]},
        {"places": [[21, 25]]},
        {"gold": {"people": [{"startChar": 0, "stop": 5}]}},
        {"bio": ["B-ORG", "I-ORG", "O"]},
        {"marks": "[(0, 11, 'ORG')]"},
        OBJECTS[0],
    ],
)
def test_labels_in_an_unknown_shape_are_kept_and_named(labels):
    found = Import(lines(*[{"text": TEXT, **labels}] * 3))
    assert found.records == [Record(TEXT, meta=labels)] * 3
    assert ([(one.line, one.kept) for one in found.problems], found.count("does not know")) == ([(1, True)], 3)


def test_ordinary_metadata_is_no_cause_for_a_warning():
    found = Import(lines({"text": TEXT, "tags": ["trade"], "label": "good", "years": [1990, 1994], "t": "B-52 crew"}))
    assert (len(found.records), found.problems, found.options.notes) == (1, [], {})


def test_unused_keys_of_bynames_own_spans_are_counted():
    layer = {"annotator": "ana", "spans": [OBJECTS[0] | {"note": "?"}], "seconds": 4}
    found = Import(lines({"text": TEXT, "spans": [OBJECTS[0] | {"note": "!"}], "annotations": [layer]}))
    assert (found.count("span key 'note'"), found.count("'seconds'")) == (2, 1)


@pytest.mark.parametrize(
    "bad",
    [
        {"text": TEXT, "entities": [OBJECTS[0], {"start": 1}]},
        {"text": None, "entities": OBJECTS},
        {"text": TEXT, "entities": OBJECTS, "note": "x" * MAX_META},
    ],
    ids=["span", "text", "limit"],
)
def test_a_rejected_record_carries_its_whole_item(bad):
    found = Import(json.dumps([SHAPES["objects"], bad], indent=1))
    assert (len(found.records), [json.loads(one.record) for one in found.problems]) == (1, [bad])


@pytest.mark.parametrize(("format", "dropped"), [("doccano", ["id", "label", "text"]), ("label-studio", ["text"])])
def test_metadata_keys_that_a_format_uses_itself_are_counted(format, dropped):
    lost, meta = Counter(), {"id": 1, "label": "good", "text": "x", "year": 1990}
    (back,) = Import("".join(WRITERS[format].write([Record(TEXT, "a", [ORG], meta=meta)], lost))).records
    assert (back.id, sorted(meta.keys() - back.meta.keys())) == ("a", dropped)
    assert [what.split("'")[1] for what in +lost] == dropped


def test_a_record_that_too_many_annotations_misquote_is_rejected():
    annotations = [{"completed_by": number, "result": [region(0, 4, "Oslo")]} for number in range(1, 22)]
    kept, rejected = (Import(lines(task(TEXT) | {"annotations": annotations[:count]})) for count in (20, 21))
    assert [(one.text, one.spans) for one in kept.records] == [(TEXT, None)]
    assert (rejected.records, "more than 20" in rejected.problems[0].cause) == ([], True)


def test_a_rejected_tuple_can_be_mended_and_imported_again():
    (problem,) = Import(json.dumps([[TEXT, {"entities": [[0, 11, " "]]}]], indent=1)).problems
    mended = line_for(replace(problem, record=problem.record.replace('" "', '"ORG"')))
    with readings([Source("rejected.jsonl", io.BytesIO(mended))]) as (reading,):
        assert list(recognised(reading).items()) == [Record(TEXT, spans=[ORG])]
