"""Relations, attributes and nested spans in every format that can be written."""

import io
import json
import re
from collections import Counter
from dataclasses import replace

import openpyxl
import pytest

from models_ml.errors import Problem
from models_ml.formats.bundles import as_bytes
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.fields import from_json, to_json
from models_ml.formats.files import read, relabelled
from models_ml.formats.source import Options, Source
from models_ml.formats.tables import table_writing
from models_ml.records import Record, Relation, Span
from tests.models_ml.test_round_trips import trip


def test_a_record_keeps_confidences_and_what_is_unknown():
    given = {
        "text": "Ada runs Tide. Bo left.",
        "spans": [
            {"start": 0, "end": 3, "label": "PER", "attributes": {"a": "x"}, "attribute_confidences": {"a": 0.75}},
            {"start": 9, "end": 13, "label": "ORG"},
        ],
        "relations": [{"head": [0, 3], "tail": [9, 13], "label": "runs", "confidence": 0.5}],
        "meta": {},
        "unknown_relations": {"owns": [(15, 23)]},
        "unknown_attributes": {"a": [(15, 23)]},
    }
    assert to_json(from_json(given)) == given


TEXT = "Ada Roy runs Tide Bank. It pays Bo. Nobody came."
ADA, BANK, BO = Span(0, 7, "PER"), Span(13, 22, "ORG"), Span(32, 34, "PER")
RUNS = Relation(ADA.range, BANK.range, "runs")
LAST = [(36, len(TEXT))]


def record(*spans, **fields):
    return Record(TEXT, "d1", list(spans or (ADA, BANK, BO)), **fields)


def described(value):
    return record(replace(ADA, attributes=(("status", value),)), BANK)


FULL = {"jsonl", "doccano", "label-studio", "prodigy", "bioc", "bioc-json"}
LINKING = FULL | {"brat", "webanno", "pubtator", "xlsx"}
# Each case with the formats that must give it back, and the words by which every other must count it.
CASES = {
    "span relation": (record(relations=[RUNS]), LINKING, "relations"),
    "across sentences": (record(relations=[Relation(BO.range, BANK.range, "paid_by")]), LINKING, "relations"),
    "by concept": (
        record(replace(ADA, concept="Q1"), replace(BO, concept="Q2"), relations=[Relation("Q1", "Q2", "knows")]),
        FULL | {"pubtator", "xlsx"},
        "relations of a whole document",
    ),
    "by entity": (
        record(replace(ADA, entity="e1"), replace(BO, entity="e2"), relations=[Relation("e1", "e2", "knows")]),
        FULL | {"xlsx"},
        "relations that end in an entity",
    ),
    "span and concept": (
        record(relations=[Relation(ADA.range, "Q2", "knows")]),
        {"jsonl"},
        "relations between a span and a concept",
    ),
    "named like a pair": (
        record(relations=[replace(RUNS, label="acronym_of")]),
        {"jsonl", "xlsx"},
        "relations( whose type would be read as a pair's)?",
    ),
    "choice": (described("=1+1 é"), LINKING, "attributes"),
    "flag on": (described(True), LINKING, "attributes"),
    "flag off": (described(False), LINKING - {"brat"}, "attributes|flags that are off"),
    "choice called true": (
        described("true"),
        FULL - {"bioc", "bioc-json"} | {"pubtator"},
        "attributes|choices called true or false.*",
    ),
    "nested": (
        record(BANK, Span(13, 17, "LOC")),
        LINKING | {"csv", "tsv", "spacy"},
        "nested, overlapping or untyped spans",
    ),
    "equal offsets": (
        record(ADA, BANK, BANK.labelled("LOC"), relations=[replace(RUNS, tail_label="LOC")]),
        LINKING,
        "relations",
    ),
    "reviewed with none": (record(relations=[]), FULL | {"xlsx"}, "marks that a text has no relations"),
    "unknown relations": (
        record(relations=[RUNS], unknown_relations={"runs": LAST}),
        FULL,
        "marks that a passage was not reviewed for a relation type",
    ),
    "unknown attributes": (
        record(unknown_attributes={"status": LAST}),
        FULL,
        "marks that a passage was not reviewed for an attribute",
    ),
    "unreviewed": (record(), set(WRITERS), ""),
}


def said(records):
    """In words, since a table gives passages and a file of tokens respaces them."""
    statements = set()
    for one in records:

        def name(end, one=one):
            if isinstance(end, str):
                return next((name(span.range) for span in one.spans if span.entity == end), end)
            return "".join(one.text[slice(*end)].split())

        statements |= {(name(span.range), span.label, span.attributes) for span in one.spans or ()}
        statements |= {("reviewed for relations",)} if one.relations is not None else set()
        statements |= {
            (name(link.head), link.head_label, link.label, name(link.tail), link.tail_label, len(link.ranges))
            for link in one.relations or ()
        }
        for unknown in one.unknown_relations, one.unknown_attributes:
            statements |= {("unknown", key, name(part)) for key, parts in unknown.items() for part in parts}
    return statements


@pytest.mark.parametrize("case", CASES)
def test_each_format_gives_it_back_or_counts_it(case):
    given, holders, words = CASES[case]
    for format in WRITERS:
        back, lost = trip(format, given)
        is_counted = any(re.fullmatch(words, what) for what in lost)
        assert (said(back) == said([given]), is_counted) == (format in holders, format not in holders), (format, lost)


def through(format, given, edit):
    """As if someone had worked on the export in its tool."""
    item = json.loads("".join(WRITERS[format].write([given], Counter())))
    edit(item)
    options = Options()
    return list(read(Source("file", io.BytesIO(json.dumps(item).encode()), options=options))), options.notes


def test_what_was_carried_for_a_span_goes_with_it():
    given = record(
        replace(ADA, entity="e1", attributes=(("status", "x"),)),
        replace(BO, entity="e2", attributes=(("status", "y"),)),
        relations=[Relation("e1", "e2", "knows")],
    )

    def shorten(item):
        item["entities"][0]["end_offset"] = 3

    (back,), notes = through("doccano", given, shorten)
    assert (back.spans, back.relations, back.meta) == ([Span(0, 3, "PER"), given.spans[1]], [], {})
    assert notes["relations of entities whose spans have changed, left out"] == 1
    assert notes["attributes, concepts or entities of spans that have changed, left out"] == 1


def test_a_relation_that_was_drawn_in_the_tool_is_no_longer_unknown():
    given = record(relations=[], unknown_relations={"runs": [(0, 23), *LAST]})
    drawn = {"from_id": 0, "to_id": 1, "type": "runs"}
    (back,), _ = through("doccano", given, lambda item: item["relations"].append(drawn))
    assert (back.relations, back.unknown_relations) == ([RUNS], {"runs": LAST})


@pytest.mark.parametrize("value", ["mine", {"spans": [{"start": 0, "end": 999, "label": "X"}]}, {"relations": [1]}])
def test_metadata_that_byname_did_not_write_stays_as_it_is(value):
    (back,), _ = through("doccano", record(), lambda item: item.update(_byname=value))
    assert (back.spans, back.meta) == (record().spans, {"_byname": value})


@pytest.mark.parametrize("format", sorted(LINKING - {"jsonl"}))
def test_a_relation_over_unreviewed_text_is_counted_once(format):
    relations = [Relation(ADA.range, BO.range, "pays"), Relation("Q1", "Q2", "knows")]
    given = record(ADA, BO, relations=relations, reviewed=[(0, 7), (24, 35)])
    lost = Counter()
    content = b"".join(map(as_bytes, WRITERS[format].write([given], lost)))
    back = [one for one in read(Source("file", io.BytesIO(content))) if isinstance(one, Record)]
    assert [span.label for one in back for span in one.spans or ()] == ["PER", "PER"]
    assert not any(one.relations or "Tide" in one.text for one in back)
    assert sum(count for what, count in lost.items() if what.startswith("relations")) == 2


def test_an_option_takes_text_with_no_relations_as_checked():
    assert [one.relations for one in trip("brat", record())[0]] == [None]
    assert [one.relations for one in trip("brat", record(), relations_are_reviewed=True)[0]] == [[]]


def test_dropping_a_label_drops_the_relations_of_its_entities():
    given = record(replace(ADA, entity="e1"), replace(BANK, entity="e2"), relations=[Relation("e1", "e2", "runs")])
    assert (relabelled(given, {"ORG": None}).relations, relabelled(given, {"X": None})) == ([], given)


def workbook(*records):
    return openpyxl.load_workbook(io.BytesIO(b"".join(WRITERS["xlsx"].write(records, Counter()))))


def saved(book):
    book.save(content := io.BytesIO())
    options = Options()
    items = list(read(Source("book.xlsx", content, options=options)))
    return (
        [one for one in items if isinstance(one, Record)],
        [one for one in items if isinstance(one, Problem)],
        options,
    )


def test_a_workbook_has_a_column_for_each_attribute_and_a_sheet_of_relations():
    spans = replace(ADA, attributes=(("=name", "=1+1"), ("sure", True))), BANK
    book = workbook(record(*spans, relations=[replace(RUNS, label="=runs")]))
    assert book.sheetnames == ["Spans 1", "Relations 1"]
    assert [(cell.value, cell.data_type) for row in book["Spans 1"]["M1:N2"] for cell in row] == [
        *(("attribute: =name", "s"), ("attribute: sure", "s"), ("=1+1", "s"), (True, "b"))
    ]
    row = ["d1", "=runs", "spans", "Ada Roy", "PER", 0, 7, None, "Tide Bank", "ORG", 13, 22, None, None]
    assert ([cell.value for cell in book["Relations 1"][2]], book["Relations 1"]["B2"].data_type) == (row, "s")
    assert workbook(record()).sheetnames == ["Spans 1"]


def test_an_attribute_that_first_appears_late_gets_a_sheet(monkeypatch):
    monkeypatch.setattr(table_writing, "_LOOK_AHEAD", 1)
    given = record(ADA, replace(BANK, attributes=(("status", "private"),)))
    book = workbook(given)
    assert (book.sheetnames, said(saved(book)[0])) == (["Spans 1", "Attributes 1"], said([given]))


def test_a_workbook_may_be_rearranged():
    given = record(relations=[RUNS, Relation(BO.range, BANK.range, "paid_by")])
    book = workbook(given)
    sheet = book["Relations 1"]
    sheet.insert_rows(1, 2)
    sheet["A1"] = "Checked in May"
    for cell in sheet[3]:
        cell.value = f" {cell.value.replace('_', ' ').title()} "
    sheet["F4"], sheet["G4"] = "0", 7.0
    book.move_sheet(sheet, -1)
    book.create_sheet("Notes")["A1"] = "Ask Bo"
    back, problems, options = saved(book)
    assert (said(back), problems, options.notes["further sheets, not read"]) == (said([given]), [], 1)


def test_a_cover_may_stand_before_the_spans():
    given = record(relations=[RUNS])
    book = workbook(given)
    book.create_sheet("Cover", 0)["A1"] = "Exported in May"
    back, problems, options = saved(book)
    assert (said(back), problems, options.notes["cover sheets, not read"]) == (said([given]), [], 1)


def test_relations_may_be_typed_by_their_words_and_a_bad_row_is_named():
    book = openpyxl.Workbook()
    for row in ["id", "text", "start", "end", "label"], *([7, TEXT, *one.range, one.label] for one in (ADA, BANK, BO)):
        book.active.append(row)
    sheet = book.create_sheet("Links")
    for row in (
        ["ID", "Head", "Type", "Tail", "Scope"],
        [7, "Ada Roy", "runs", "Tide Bank"],
        [7, "Bo", "knows", "Ada Roy", "Document"],
        [7, "Bo", "knows", "Cy"],
        [7, "Bo", None, "Ada Roy"],
    ):
        sheet.append(row)
    (back,), problems, _ = saved(book)
    assert said([back]) == said([record(relations=[RUNS])]) | {("Bo", None, "knows", "AdaRoy", None, 0)}
    assert [(problem.line, problem.kept, problem.cause.rpartition(": ")[2]) for problem in problems] == [
        (4, True, "no passage of document '7' has exactly one accepted span for 'Bo' and 'Cy'"),
        (5, True, "its relation is blank"),
    ]
