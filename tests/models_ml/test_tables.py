"""Tables of documents and of spans, as other tools and spreadsheets write them."""

import csv
import io
import json
from collections import Counter

import pytest

from models_ml.errors import Problem
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.files import read
from models_ml.formats.source import Options, Source
from models_ml.records import Record, Relation, Span

TEXT = "Tide Board left Arica."
BOTH = [("Tide Board", "ORG"), ("Arica", "LOC")]


def sheet(*rows, mark=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=mark).writerows(rows)
    return stream.getvalue()


def imported(content, name="file.txt", **options):
    source = Source(name, io.BytesIO(content.encode()), "utf-8", Options(**options))
    return list(read(source)), source.options


def names(record, spans=None):
    return [(record.text[span.start : span.end], span.label) for span in spans or record.spans]


@pytest.mark.parametrize(
    "prose",
    [
        "Abstract, shortened\nAt dawn, the ferry left Arica.\nBy noon, it was back.\n",
        "Body, mind\nWe rested, and then we all walked on\nIt rained, so the day was lost\n",
        "Title, abstract\nBoth are due, said the editor.\nNeither came, and the issue was late.\n",
        "Notes\nThe rule covers form, content, and style.\nIt is short, clear, and old.\n",
        "内容,简介\n今天天气很好,我们去了北京。\n明天下雨,我们回家。\n",
        "# Ports\n| id | text |\n|---|---|\n| 1 | Lima |\n",
        "Content, in short\n",
    ],
)
def test_prose_is_not_a_table(prose):
    assert imported(prose)[0] == [Record(prose)]


@pytest.mark.parametrize(
    "content",
    ["id, text\n1, Hi\n", "text, mood\nHi, glad\n", "no, text\n1, Hi\n", "by;text\nAna;Hi\n", "by\tBody\nAna\tHi\n"],
)
def test_a_table_is_one_under_any_name(content):
    assert [record.text for record in imported(content)[0]] == ["Hi"]


def test_what_may_be_either_is_prose_and_is_asked_about():
    content = "Summary, abstract\nFirst, we mix it.\nThen, we bake it.\n"
    found, account = imported(content)
    assert (found, list(account.questions["format"].answers)) == ([Record(content)], ["text", "csv"])


@pytest.mark.parametrize(
    "rows",
    [
        [["text", "start", "end", "label"], [f"  {TEXT}", 2, 12, "ORG"], [f"  {TEXT}", 18, 23, "LOC"]],
        [["Text", "Start Char", "End Char", "Type"], [TEXT, 0, 10, "ORG"], [TEXT, 16, 21, "LOC"]],
        [["tweet", "begin", "end", "entity"], [TEXT, 0, 10, "ORG"], [TEXT, 16, 21, "LOC"]],
        [["id", "text", "start", "end", "label"], [1, TEXT, 0, 10, "ORG"], ["", "", 16, 21, "LOC"]],
        [["text", "start", "end", "label"], [TEXT, 0, 9, "ORG"], [TEXT, 16, 20, "LOC"]],
        [["text", "start", "end", "label"], [f"🚂 {TEXT}", 3, 13, "ORG"], [f"🚂 {TEXT}", 19, 24, "LOC"]],
        [
            ["sentence", "text", "start", "end", "label"],
            [TEXT, "Tide Board", 0, 10, "ORG"],
            [TEXT, "Arica", 16, 21, "LOC"],
        ],
        [["text", "label"], [TEXT, '[[0, 10, "ORG"], null, [16, 21, "LOC"]]']],
        [["text", "entities"], [TEXT, {"entities": [(0, 10, "ORG"), (16, 21, "LOC")]}]],
        [["text", "ents"], [TEXT, [("Tide Board", 0, 10, "ORG"), (16, 21, "LOC", "Arica")]]],
        [["text", "ner"], [TEXT, "[{'start': 0, 'end': 10, 'type': 'ORG'} {'start': 16, 'end': 21, 'type': 'LOC'}]"]],
        [["review", "found"], [TEXT, [(0, 10, "ORG"), (16, 21, "LOC")]]],
        [["text", "firms", "places"], [TEXT, [(0, 10, "ORG")], [(16, 21, "LOC")]]],
        [["sentence", "tags"], ["Tide Board left Arica .", "B-ORG I-ORG O B-LOC O"]],
        [["tokens", "ner_tags"], [["Tide", "Board", "left", "Arica"], ["B-ORG", "I-ORG", "O", "B-LOC"]]],
    ],
)
@pytest.mark.parametrize("mark", ",\t")
def test_spans_in_rows_and_in_cells(rows, mark):
    (record,), _ = imported(sheet(*rows, mark=mark))
    assert (names(record), record.meta) == (BOTH, {})


@pytest.mark.parametrize(("start", "end"), [("18", "23"), ("16", "21"), ("1.8E+01", "23.0")])
def test_offsets_show_which_spaces_after_a_comma_are_text(start, end):
    (record,), _ = imported(f"id, text, start, end, label\n1,   {TEXT}, {start}, {end}, LOC\n")
    assert names(record) == BOTH[1:]


def test_a_documents_rows_may_lie_apart():
    rows = [1, TEXT, 0, 10, "ORG"], [2, "Oslo", 0, 4, "LOC"], [1, TEXT, 16, 21, "LOC"]
    found, _ = imported(sheet(["id", "text", "start", "end", "label"], *rows))
    assert list(map(names, found)) == [BOTH, [("Oslo", "LOC")]]


def test_spans_that_begin_far_down_are_found():
    found, account = imported(sheet(["text", "found"], *[["None here.", "[]"]] * 300, [TEXT, [(16, 21, "LOC")]]))
    assert (names(found[-1]), account.notes) == (BOTH[1:], {"records with no spans, left unreviewed": 300})


def test_label_studios_rows_become_layers():
    def region(start, end, label, text=f"🚂 {TEXT}"):
        return {"start": start, "end": end, "text": text[start:end], "labels": [label]}

    firm, port = region(2, 12, "ORG"), region(18, 23, "LOC")
    content = sheet(
        ["annotation_id", "annotator", "id", "ner", "lead_time", "story", "desk"],
        [5, 1, 1, json.dumps([firm, port]), 2.5, f"🚂 {TEXT}", "news"],
        [6, "bo@example.org", 1, json.dumps([firm]), 1.5, f"🚂 {TEXT}", "news"],
        [7, 1, 2, "", 1.0, "Nothing here.", ""],
        ["", "", 3, "", "", "Never opened.", ""],
    )
    (disputed, empty, unseen), account = imported(content)
    assert [(layer.annotator, names(disputed, layer.spans)) for layer in disputed.annotations] == [
        ("annotator 1", BOTH),
        ("bo@example.org", BOTH[:1]),
    ]
    assert (disputed.spans, disputed.meta, empty.spans, unseen.spans) == (None, {"desk": "news"}, [], None)
    assert account.notes == {"values of the column 'lead_time', not used": 3}
    assert list(account.used["text column"]) == ["story"]


def test_span_rows_of_two_annotators_are_not_merged():
    rows = [TEXT, 0, 10, "ORG", "ana"], [TEXT, 0, 4, "ORG", "bo"]
    (record,), _ = imported(sheet(["text", "start", "end", "label", "annotator"], *rows))
    assert ([layer.annotator for layer in record.annotations], record.spans) == (["ana", "bo"], None)


def test_rival_columns_of_spans_need_a_choice_and_predictions_are_suggestions():
    content = sheet(["text", "ana", "bo", "predicted"], [TEXT, [(0, 10, "ORG")], [(0, 4, "ORG")], [(16, 21, "LOC")]])
    assert "tag_columns as ana" in imported(content)[0][0].cause
    (record,), _ = imported(content, tag_columns=["ana"])
    assert (names(record), names(record, record.suggestions)) == (BOTH[:1], BOTH[1:])


@pytest.mark.parametrize("second", [f"1,{TEXT},16,21,LOC,Lima", f"1,{TEXT},16,99,LOC,", f'1,{TEXT},16,21,"LOC,Arica'])
def test_a_text_that_lost_a_span_is_not_gold(second):
    header = "id,text,start,end,label,mention"
    found, _ = imported(f"{header}\n1,{TEXT},0,10,ORG,Tide Board\n{second}\n2,To Oslo,3,7,LOC,Oslo\n")
    spoilt, whole = (item for item in found if isinstance(item, Record))
    assert (spoilt.spans, names(spoilt, spoilt.suggestions), names(whole)) == (None, BOTH[:1], [("Oslo", "LOC")])
    assert sum(isinstance(item, Problem) for item in found) == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["text", "entity", "type"], [TEXT, "Arica", "LOC"]], "no spans were read from entity"),
        ([["text", "found"], [TEXT, '[{"word": "Arica", "label": "LOC"}]']], "no spans were read from found"),
        ([["text", "start", "end"], [TEXT, 0, 10]], "no spans were read from start, end"),
        ([["id", "text", "start", "end", "label"], [1, "Arica", 16, 21, "LOC"]], "each span's own words"),
        ([[TEXT, 0, 10, "ORG"], [TEXT, 16, 21, "LOC"]], "add a header row"),
        ([[TEXT, [(0, 10, "ORG")]], [TEXT, [(16, 21, "LOC")]]], "add a header row"),
    ],
)
def test_annotations_that_cannot_be_read_are_named(rows, cause):
    assert cause in imported(sheet(*rows))[0][0].cause


def test_dates_called_start_and_end_are_metadata():
    (record,), _ = imported("text,start,end,label\nFair,2031-05-01,2031-05-03,event\n")
    assert (record.spans, list(record.meta)) == (None, ["start", "end", "label"])


def test_every_column_and_row_that_is_not_used_is_counted():
    found, account = imported(
        ",id,text,year,by\n0,a,Lima,2031,Ana\n1,b,,2031,Bo\n2,c,Oslo,,Cy\n", meta_columns=["year"]
    )
    assert found == [Record("Lima", "a", meta={"year": "2031"}), Record("Oslo", "c")]
    assert account.notes == {
        "rows with no text": 1,
        "values of the column '1', not used": 2,
        "values of the column 'by', not used": 2,
    }


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx"])
def test_the_writers_count_what_they_lose(format):
    spans = [Span(0, 10, "ORG", attributes=(("status", "private"),)), Span(16, 21, "LOC")]
    record = Record(TEXT, "a", spans, meta={"label": "news"}, relations=[Relation((0, 10), (16, 21), "left")])
    lost = Counter()
    list(WRITERS[format].write([record, Record("Nothing.", "b", [])], lost))
    assert +lost == dict.fromkeys(
        [
            *("metadata", "values of the metadata key 'label'"),
            *(() if format == "xlsx" else ("relations", "attributes")),
            *("ids of documents with no span", "passages with no span"),
        ],
        1,
    )


def test_a_first_cell_of_spans_may_be_spread_over_lines():
    cell = json.dumps([{"start": 0, "end": 10, "labels": ["ORG"]}], indent=2)
    (record,), _ = imported(sheet(["text", "label"], [TEXT, cell]))
    assert names(record) == BOTH[:1]
