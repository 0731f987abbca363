"""Signs that a file which is read as plain text holds annotations, so that it never becomes text without a word."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from models_ml.errors import Problem
from models_ml.formats.lines import count_ends
from models_ml.formats.source import Source
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

SAMPLE = 1 << 20  # characters that are looked at
_LABEL = r"(?:PER(?:S|SON)?|ORG(?:ANI[SZ]ATION)?|LOC(?:ATION)?|GPE|MISC|DATE|MONEY|PRODUCT|DISEASE|CHEMICAL|GENE|DRUG)"
_TAG = rf"(?:[BIESLUM][-_][A-Za-z][\w.-]{{0,40}}+|{_LABEL})"
_HTML_TAGS = (
    "a|abbr|b|big|blockquote|body|button|caption|center|cite|code|dd|del|div|dt|em|font|h[1-6]|head|html|i|ins|kbd|"
    "label|li|ol|option|p|pre|q|s|script|small|span|strong|style|sub|summary|sup|table|td|th|title|tr|tt|u|ul|var"
)
_ENTITY_TAG = re.compile(
    rf"(?i:<(?:[be]_)?(?:enamex|timex3?|numex)\b)|<START:\w{{1,40}}>|<((?i:{_LABEL}))\b[^<>]{{0,200}}+>[^<>]{{1,200}}+</\1>"
    rf"|<\w{{1,40}}+\s[^<>]{{0,200}}?=[\"']?{_LABEL}[\"'>]"
)


class _Sign(NamedTuple):
    what: str
    pattern: re.Pattern[str]
    fewest: int  # matches; prose has some of these shapes now and then


_INLINE, _BRACKETS = gettext_noop("inline entity tags"), gettext_noop("spans in brackets")
_SIGNS = (
    _Sign(_INLINE, _ENTITY_TAG, 1),
    _Sign("JSON", re.compile(r"""\A[\s\[]*+\{\s*+"[^"\n]{1,100}"\s*+:|\A\s*+\[\s*+\[\s*+["\[]"""), 1),
    _Sign(
        "JSON", re.compile(r"""(["'])(?:entities|spans|labels?|(?:ner_)?tags|annotations?)\1{1,2}\s*+:\s*+[\[{]"""), 1
    ),
    _Sign(_INLINE, re.compile(rf"<(?!(?i:{_HTML_TAGS})[\s>])([\w:-]{{1,40}}+)[^<>]{{0,200}}+>[^<>]{{1,200}}+</\1>"), 1),
    _Sign(
        _BRACKETS,
        re.compile(
            rf"\[[^\[\]\n]{{1,100}}+\](?:[(_/]?{_LABEL}\b|\{{\s?[\".])"  # [Lima](LOC), [Lima]{"entity": …}
            rf"|[\[{{]{_LABEL}[ :][^\[\]{{}}\n]{{1,100}}+[\]}}]|[|/#]{_LABEL}\*?\]"  # [LOC Lima], [Lima|LOC]
        ),
        1,
    ),
    _Sign(
        _BRACKETS,
        re.compile(
            r"\[[^\[\]\n]{1,100}+\]\([^\W\d][\w-]{1,40}+(?::[\w ]{1,40})?\)"  # a link would have a dot or a slash
            r"|\[@[^\[\]#\n]{1,100}+#\w{1,40}\*\]"
            r"|\{\{\w{1,40}+:[^{}\n]{1,100}+\}\}|\[[a-z_]{2,40}+ : [^\[\]\n]{1,100}+\]"
        ),
        2,
    ),
    _Sign(
        gettext_noop("a tag on each word"),
        re.compile(rf"(?<=\S)[/_|=](?:[BI]-[A-Z]{{2,40}}|{_LABEL}|n[rst]|(?<!\bI/)(?<!=)O)(?!\S)"),
        3,
    ),
    _Sign(
        gettext_noop("labels with offsets"),
        re.compile(rf"\b{_LABEL}[\t ,;]\d++[\t ,;]\d|\b\d++[\t,; ]+\d++[\t,; ]+'?{_LABEL}\b"),
        2,
    ),
    _Sign(
        gettext_noop("labels with offsets"),
        re.compile(r"\t\d++\t\d++\t[^\t\n]{1,100}+\t[A-Z][a-z]|\t\d++-\d++\t\S++\t[_A-Z]"),
        3,
    ),
    _Sign("HTML", re.compile(r"(?i)<(?:p|div|font|br|td|li)(?:\s[^<>]{0,200}+)?/?>"), 3),
)
_CELL_BORDER, _TAG_CELL = re.compile(r'[\s,;|"]+'), re.compile(_TAG)


def signs_in(source: Source, text: str) -> Iterator[Problem]:
    """At most one problem, for a text that is kept as it is."""
    text = text[:SAMPLE]
    for sign in _SIGNS:
        matches = list(islice(sign.pattern.finditer(text), sign.fewest))
        if len(matches) == sign.fewest:
            yield _problem(source, count_ends(text[: matches[0].start()]) + 1, sign.what, matches[0][0])
            return
    if first := _first_row_of_tags(text):
        yield _problem(source, first[0], gettext_noop("columns of tags"), first[1])


def entity_tags_in_html(source: Source, page: str) -> Iterator[Problem]:
    if found := _ENTITY_TAG.search(page, 0, SAMPLE):
        cause = _(
            "it looks annotated, with inline entity tags such as {example!r:.60}, but was read as HTML and has no spans"
        ).format(example=found[0])
        yield source.problem(count_ends(page[: found.start()]) + 1, cause, kept=True)


def _problem(source: Source, line: int, what: str, example: str) -> Problem:
    if what == "HTML":
        cause = _(
            "it holds HTML such as {example!r:.60}, but was read as plain text; "
            "choose the format html to leave the tags out"
        )
    else:
        cause = _(
            "it looks annotated, with {what} such as {example!r:.60}, but was read as plain text and has no spans; "
            "choose its format, or convert it to one that Byname reads"
        )
    return source.problem(line, cause.format(what=_(what), example=example.strip()), kept=True)


def _first_row_of_tags(text: str) -> tuple[int, str] | None:
    """If many lines have a tag, and it is no word of a sentence such as "B-cell" or "blood group O"."""
    lines = [(number, line[:2000]) for number, line in enumerate(text.splitlines(), 1) if line.strip()][:2000]
    labelled, outside = [], 0
    for number, line in lines:
        cells = _CELL_BORDER.split(line.strip())
        tags, others = sum(bool(_TAG_CELL.fullmatch(cell)) for cell in cells), cells.count("O")
        is_sentence = len(cells) > 2 and tags + others == 1 and _TAG_CELL.fullmatch(cells[0])
        if len(cells) > 1 and ("\t" in line or (5 * (tags + others) >= len(cells) and not is_sentence)):
            labelled += [(number, line)] * bool(tags)
            outside += others
    is_tagged = (
        labelled and (outside or 2 * len(labelled) > len(lines) > 2) and 3 * (len(labelled) + outside) >= len(lines)
    )
    return labelled[0] if is_tagged else None
