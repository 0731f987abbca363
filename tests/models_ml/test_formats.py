import gzip
import io
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_ml.errors import Problem
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.files import read
from models_ml.formats.source import Source
from models_ml.records import Pair, Record, Span
from tests.samples import jsonl, marked


def items(content, format=None, encoding=None, name="file"):
    data = content.encode() if isinstance(content, str) else content
    return list(read(Source(name, io.BytesIO(data), encoding), format))


def written(format, *records):
    lost = Counter()
    return "".join(WRITERS[format].write(records, lost)), +lost


def names(record):
    return [(record.text[span.start : span.end], span.label) for span in record.spans]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Señal de Lima", code) for code in ("utf-8", "utf-8-sig", "utf-16", "windows-1252")] + [("我住在北京。", "gbk")],
)
def test_encodings(text, encoding):
    assert items(text.encode(encoding)) == [Record(text)]
    assert items(gzip.compress(text.encode(encoding))) == [Record(text)]


def test_bytes_that_do_not_decode_name_their_line_and_the_option():
    (problem,) = items(b"fine\n" * 5000 + b"Se\xf1al\n", encoding="utf-8")
    assert (problem.line, "encoding option" in problem.cause) == (5001, True)
    assert "not text" in items(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))[0].cause


def test_text_is_kept_as_it_is_or_cut_as_asked():
    text = " One\r\nline\r\n\r\nTwo\r\n"
    assert [record.text for record in items(text)] == [text]
    assert [record.text for record in items(text, "lines")] == [" One", "line", "Two"]
    assert [record.text for record in items(text, "paragraphs")] == [" One\r\nline", "Two"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "abc", "spans": [{"start": 2, "end": 1, "label": "X"}]}', "reversed"),
        ('{"text": "abc", "spans": [{"start": 1, "end": 1, "label": "X"}]}', "empty"),
        ('{"text": "abc", "spans": [{"start": 1, "end": 4, "label": "X"}]}', "past the end"),
        ('{"text": "abc", "spans": [{"start": true, "end": 2, "label": "X"}]}', "whole numbers"),
        ('{"text": "abc", "spans": [{"start": 0, "end": 2}]}', 'no "label"'),
        ('{"text": "abc", "reviewed": [[0, 1]], "spans": [{"start": 1, "end": 2, "label": "X"}]}', "outside"),
        ('{"body": "abc"}', "'body'"),
        ('{"text": "abc"', "JSON"),
        ("[" * 100_000, "too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_located_and_its_neighbours_are_kept(line, cause):
    first, problem, last = items(f'\ufeff{{"text": "a"}}\n\n{line}\n{{"Text": "b", "year": NaN}}')
    assert (first, last) == (Record("a"), Record("b", meta={"year": None}))
    assert (problem.file, problem.line, problem.kept) == ("file", 3, False)
    assert cause in problem.cause


def test_characters_that_no_database_takes_are_replaced_one_for_one():
    problem, record = items(r'{"text": "a\u0000b\ud800c", "meta": {"k\u0000": ["\u0000"]}}')
    assert problem.kept
    assert record == Record("a\ufffdb\ufffdc", meta={"k\ufffd": ["\ufffd"]})


@given(st.text(st.sampled_from('a 北🚂\r\n\u0301\u2028\x85"\\'), min_size=3), st.sampled_from([None, 7, "7"]))
def test_jsonl_loses_nothing(text, key):
    spans = [Span(0, 2, "X", "F", "C1"), Span(1, 2, "Y")]
    record = Record(text, key, spans, [Pair((0, 2), (2, 3))], {"a": [1]}, [(0, 3)], {"Z": [(0, 3)]}, [(0, 1)])
    content, _ = written("jsonl", record)
    assert len(content.splitlines()) == 1
    assert items(content) == [record]


def test_no_spans_key_is_unreviewed_and_an_empty_list_is_a_negative():
    assert [record.spans for record in items(jsonl({"text": "a"}, {"text": "a", "spans": []}))] == [None, []]


@pytest.mark.parametrize("end", ["", "\n", "\n\n\n"])
@pytest.mark.parametrize("gap", ["\n\n", "\n  \n", "\r\n\r\n"])
def test_conll_sentences(gap, end):
    first, second = items(f"its PRP$ O\nNew NNP B-LOC\nDelhi NNP I-LOC{gap}Oslo\tNNP\tI-LOC{end}")
    assert (first.text, names(first), first.columns[0]) == ("its New Delhi", [("New Delhi", "LOC")], ["PRP$"])
    assert names(second) == [("Oslo", "LOC")]


@pytest.mark.parametrize("mark", ["-DOCSTART- -X- -X- O\n\n", "-DOCSTART- -X- O O\n", "-DOCSTART- O\n"])
def test_conll_documents(mark):
    records = items(f"{mark}a O\n\nb O\n{mark}c O\n")
    assert [(record.text, len(record.sentences)) for record in records] == [("a b", 2), ("c", 1)]


@pytest.mark.parametrize("tags", ["B-X I-X B-X", "I-X I-X B-X", "B-X E-X S-X", "B-X L-X U-X", "M-X E-X S-X"])
def test_conll_schemes(tags):
    (record,) = items("".join(f"{word} {tag}\n" for word, tag in zip("北京人", tags.split(), strict=True)))
    assert (record.text, names(record)) == ("北京人", [("北京", "X"), ("人", "X")])


def test_a_bad_conll_line_costs_its_sentence_and_a_title_nothing():
    found = items("My corpus\n# note\n-DOCSTART- O\na O\n# O\n\nb\nc O\n\nd B-Class-A\ne B-X\n")
    assert [(item.line, item.kept) for item in found if isinstance(item, Problem)] == [(1, True), (7, False)]
    assert (found[-1].text, names(found[-1])) == ("a # d e", [("d", "Class-A"), ("e", "X")])


@pytest.mark.parametrize("text", ["the [Oslo|LOC]-[Bergen|LOC] line", "我住在[北京|LOC]。", "pre[Oslo|LOC]s"])
@pytest.mark.parametrize("format", ["conll", "nern"])
def test_tokens_split_at_span_borders(text, format):
    assert names(items(written(format, marked(text))[0])[0]) == names(marked(text))


def test_nern_derives_missing_roles_from_the_rules():
    content, _ = written("nern", marked("[Harbour Safety Office|ORG] ([HSO|ORG]) of [Oslo|LOC]"))
    tags = [line.split()[1] for line in content.splitlines()[2:] if line]
    assert tags == ["B-ORG-F", "I-ORG-F", "E-ORG-F", "O", "S-ORG-A", "O", "O", "S-LOC-S"]
    assert [span.role for span in items(content)[0].spans] == ["F", "A", "S"]


def test_conll_leaves_out_and_counts_what_it_cannot_hold():
    record = Record("Bank of Chile. Not seen.", spans=[Span(0, 13, "ORG"), Span(8, 13, "LOC")], reviewed=[(0, 14)])
    content, lost = written("conll", record, Record("Never opened."))
    assert content == "-DOCSTART- O\n\nBank B-ORG\nof I-ORG\nChile I-ORG\n. O\n\n"
    assert lost == {"unreviewed passages": 2, "nested, overlapping or untyped spans": 1}


def test_pubtator():
    good = "1|t|Gout hurts.\n1|a|So does flu.\n1\t0\t4\tGout\tDisease\t D1\n1\t20\t23\tflu \tDisease\n\n"
    record, problem, bare = items(good + "2|t|Mumps.\n2\t1\t6\tMumps\tDisease\n3|t|Nothing.\n3|a|\n")
    assert (record.id, record.spans[0].concept, names(record)) == (
        "1",
        "D1",
        [("Gout", "Disease"), ("flu", "Disease")],
    )
    assert (problem.line, problem.cause) == (7, "span 1-6 is 'umps.' in the text, not 'Mumps'")
    assert bare.spans is None


def test_a_json_array_reads_like_lines_and_a_damaged_one_is_refused_whole():
    first, bad, last = items('[\n {"text": "a"},\n {"text": null},\n {\n  "text": "b"\n }\n]\n')
    assert (first, last, last.line) == (Record("a"), Record("b"), 4)
    assert str(bad) == 'file, line 3: "text" must be a string, not null'
    assert "line 2: the JSON array is damaged" in str(*items('[{"text": "a"},\n{"text": "b"'))
