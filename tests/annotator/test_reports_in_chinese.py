"""What files and jobs have to say is in the reader's language. What programs read is the same in every language."""

import io
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from annotator.models import Activity
from annotator.shapes.activity import WORDING, worded
from models_ml import report_keys
from models_ml.entities.duplicates import Known, likely_duplicates, reason_in_words
from models_ml.errors import Problem
from models_ml.formats.catalogue import WRITERS
from models_ml.formats.files import read
from models_ml.formats.source import Source
from models_ml.records import Pair, Record, Relation, Span
from models_ml.report_keys import in_words, used_in_words
from tests.samples import jsonl

AWKWARD_TABLE = "id;text;start;end;label\n1;华泰证券在南京。;0;4;ORG\n\n2;北京;0;二;LOC\n".encode()


def chinese():
    return translation.override("zh-hans")


def reading_of(name, content):
    source = Source(name, io.BytesIO(content))
    items = list(read(source))
    problems = [item for item in items if isinstance(item, Problem)]
    return [item for item in items if isinstance(item, Record)], problems, source.options


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", AWKWARD_TABLE, "a.csv 第 4 行：偏移量必须是整数，不能是 '二'"),
        (
            "a.jsonl",
            jsonl({"text": "南京", "spans": []}, {"text": "北京", "spans": [{"start": 0, "end": 9, "label": "LOC"}]}),
            "a.jsonl 第 2 行：片段 0-9 超出了文本末尾（共 2 个字符）",
        ),
        (
            "a.jsonl",
            b'{"text": "Lima"}\n{"text": "Oslo" "id": 2}\n',
            "a.jsonl 第 2 行：这一行不是一条完整的 JSON 记录：第 17 列，缺少逗号",
        ),
        (
            "a.conll",
            b"Lima B-LOC\nis O\n\nOslo B-LOC\n{cause}\n\nRome B-LOC\nis O\nold O\n",
            "a.conll 第 5 行：应为词元和 O 或 B-ORG 这样的标记，实际是 '{cause}'；所在句子已略去",
        ),
    ],
)
def test_a_problem_is_in_chinese_and_all_else_is_read_alike(name, content, said):
    records, problems, account = reading_of(name, content)
    with chinese():
        same_records, translated, same_account = reading_of(name, content)
        assert list(map(str, translated)) == [said]
    assert records and same_records == records
    assert (same_account.notes, same_account.used) == (account.notes, account.used)
    assert [(one.line, one.kept, one.record) for one in translated] == [
        (one.line, one.kept, one.record) for one in problems
    ]


@pytest.mark.parametrize("format", [name for name in WRITERS if name != "spacy"])  # which is slow to load
def test_an_export_is_the_same_in_both_languages_and_its_losses_can_be_said_in_chinese(format, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1.8e9)  # a zip dates its files
    spans = [Span(0, 4, "ORG", attributes=(("listed", False),)), Span(5, 7, "ORG", concept="Q 1"), Span(9, 11, None)]
    record = Record("华泰证券（华泰）在南京。", "a b", spans, [Pair((0, 4), (5, 7))], {"text": 1})
    record.relations = [Relation((0, 4), (5, 7), "owns")]

    def exported():
        lost = Counter()
        return list(WRITERS[format].write([record, Record("没有标注。")], lost)), +lost

    content, lost = exported()
    with chinese():
        assert exported() == (content, lost)
        assert [what for what in lost if in_words(what) == what] == []


def test_rest_answers_in_chinese_under_english_keys(ada):
    def preview(**headers):
        file = SimpleUploadedFile("a.csv", AWKWARD_TABLE)
        return ada.post(f"{ada.base}/imports/preview/", {"file": file}, format="multipart", headers=headers).json()

    english, translated = preview(), preview(accept_language="zh-CN")
    assert english.pop("problems")[0]["cause"] == "an offset must be a whole number, not '二'"
    assert translated.pop("problems")[0]["cause"] == "偏移量必须是整数，不能是 '二'"
    assert translated == english
    assert (english["notes"], english["used"]["separator"]) == ({"empty rows": 1}, ["semicolon"])


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("empty rows", "空行"),
        ("values of the span key 'column', not used", "片段键 'column' 的值（未使用）"),
        ('values of the column "it\'s {0} %s\\1", not used', '列 "it\'s {0} %s\\1" 的值（未使用）'),
        ("values of other token keys, not used", "其他词元键的值（未使用）"),
        (
            report_keys.ENCODER_CANNOT_READ.format(name="roberta", share=0.5),
            "编码器 roberta 无法识别这些文本中 50% 的内容。请选择适合其语言的编码器。",
        ),
        ("what another release said", "what another release said"),
    ],
)
def test_a_stored_phrase_is_worded_when_it_is_shown(stored, said):
    assert in_words(stored) == stored
    with chinese():
        assert in_words(stored) == said


def test_an_account_translates_its_own_words_and_leaves_the_files_names():
    used = {
        "separator": ["comma"],
        "text column": ["comma"],
        "offsets": ["UTF-16 units, with CRLF counted as one, with the end included"],
        "labels": ["column as key", "tab left out"],
    }
    assert used_in_words(used) == list(used.items())
    with chinese():
        assert used_in_words(used) == [
            ("分隔符", ["逗号"]),
            ("文本列", ["comma"]),
            ("偏移量", ["UTF-16 码元，CRLF 算作一个字符，包含终点"]),
            ("标签", ["column 用作 key", "tab 已略去"]),
        ]


def test_a_duplicates_reason_is_stored_in_english():
    with chinese():
        (duplicate,) = likely_duplicates([Known(1, ["Acme"], "ORG", mentions=2), Known(2, ["Acme"], "MISC")])
        assert duplicate.reason == "They have the same name, labelled ORG and MISC."
        assert reason_in_words(duplicate.reason) == "名称相同，标签分别为 ORG 和 MISC。"


@pytest.mark.parametrize(
    ("code", "values", "english", "said"),
    [
        (
            "imported-and-added",
            {"documents": 1, "files": "{a}.csv", "passages": 2000},
            "Imported 1 document from {a}.csv, and added to 2,000 known passages",
            "从 {a}.csv 导入了 1 篇文档，并补充了 2,000 个已有段落",
        ),
        (
            "declaration-changed",
            {"kind": "attribute", "name": "labels", "what": "name, choices and default", "undone": True},
            "Undid: Changed the name, choices and default of the attribute labels",
            "已撤销：修改了属性 labels 的名称、选项和默认值",
        ),
        (
            "exported-with-losses",
            {"format": "csv", "left_out": {"pairs": 2, "values of the metadata key 'year'": 1}},
            "Exported as csv. Left out: pairs: 2; values of the metadata key 'year': 1",
            "导出为 csv。未包含：名称对：2；元数据键 'year' 的值：1",
        ),
        (
            "role-given",
            {"name": "manager", "role": "reviewer"},
            "Gave manager the role reviewer",
            "将 manager 的角色设为审核员",
        ),
    ],
)
def test_one_row_of_the_activity_log_reads_in_either_language(code, values, english, said):
    row = Activity(kind=WORDING[code].kind, code=code, values=values)
    assert worded(row) == english
    with chinese():
        assert worded(row) == said
