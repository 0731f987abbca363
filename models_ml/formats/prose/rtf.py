"""An RTF file as one document: its body with tracked changes accepted, then its text boxes, notes and headers.

striprtf gives the text. It passes over all but the body, and keeps deletions and links' addresses, so the groups are
put in order first.
"""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from models_ml.errors import Problem
from models_ml.formats.limits import MAX_DOCUMENT, MAX_WHOLE
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

START = re.compile(rb"(\xef\xbb\xbf)?\s*\{\\rtf")
_MARK = re.compile(rb"\\bin(\d{1,10}) ?|\\[\\{}]|\{((?:\s*+\\(?:\*|(?!bin\d)[a-z]++-?\d*+))*+)|\}")
_ASIDE = re.compile(rb"\s*(\\\*\s*)?\\(shptxt|footnote|(head|foot)er[lrf]?)\b")
_LEFT_OUT = {
    gettext_noop("tracked deletions, left out"): re.compile(rb"\\deleted1?\b"),
    gettext_noop("comments, left out"): re.compile(rb"\\annotation\b"),
    gettext_noop("pictures, charts and objects, left out"): re.compile(rb"\\pict\b"),
}
_FONT = re.compile(rb"\\f(\d{1,10})\b(?:[^;\\]|\\(?!f\d|fcharset))*+\\fcharset(\d{1,3})")
_RENAMED = {r"\cell": r"\tab", r"\nestcell": r"\tab", r"\nestrow": r"\row", r"\field": r"\fieldgroup"}
_CONTROL = re.compile(r"\\\\|\\(?:cell|nestcell|nestrow|field)(?![a-zA-Z])")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
# The second byte of a Chinese, Japanese or Korean character may be written as the ASCII letter that it is.
_TRAILING_BYTE = re.compile(r"\\\\|(\\'[89a-fA-F][0-9a-fA-F])(?:\\([\\{}])|([@-\[\]-z|~]))")


def read(source: Source) -> Iterator[Record | Problem]:
    with source.plain() as stream:
        content = stream.read(MAX_WHOLE + 1)
    if len(content) > MAX_WHOLE:
        raise source.unreadable(None, _("an RTF file may have at most {limit:,} bytes").format(limit=MAX_WHOLE))
    if not START.match(content):
        raise source.unreadable(None, _("this is not RTF, which starts with {start}").format(start=r"{\rtf"))
    arranged, is_whole = _arranged(source, content[content.index(b"{") :])
    try:
        text = rtf_to_text(
            _spelled_out(arranged.decode(source.encoding or "utf-8", "surrogateescape")), errors="replace"
        )
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise source.unreadable(None, _("the RTF file cannot be read: {error!s:.100}").format(error=error)) from None
    if not is_whole:
        yield source.problem(None, _("the RTF file is damaged, as its braces do not match; text may be missing"), True)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF spells an emoji as two halves
    if "\ufffd" in text:
        yield source.problem(None, _("characters that are not in their font's code page became U+FFFD"), True)
    lines = (line.rstrip("\t") for line in text.replace("\xad", "").splitlines())
    yield Record("\n\n".join(filter(str.strip, lines)), line=1)


def _arranged(source: Source, content: bytes) -> tuple[bytes, bool]:
    """The file with no binary data and its asides at the end, and whether its last brace closes its first."""
    parts: list[bytes] = []
    groups: list[tuple[int, bytes]] = []  # for each open group, its place in `parts` and its first control words
    asides: list[bytes] = []
    fonts, place = b"", 0
    while mark := _MARK.search(content, place):
        parts.append(content[place : mark.start()])
        place = mark.end() + int(mark[1] or 0)
        if mark[2] is not None:
            groups.append((len(parts), mark[2]))
        parts.append(b"" if mark[1] else mark[0])
        if mark[0] != b"}":
            continue
        first, words = groups.pop()
        if not groups:
            parts.pop()
            break
        if what := next((what for what, word in _LEFT_OUT.items() if word.search(words)), None):
            source.note(what, b"\\nonshppict" not in groups[-1][1])  # that is a copy for old programs
        elif aside := _ASIDE.match(words):
            asides.append(b"\\par{" + b"".join(parts[first:])[1 + aside.end() :].lstrip())
        elif b"\\fonttbl" in words:  # striprtf would give a font with no charset that of the next
            fonts += b"".join(b"\\f%b\\fcharset%b x;\n" % font for font in _FONT.findall(b"".join(parts[first:])))
        else:
            continue
        parts[first:] = [b"{}"]
    rest = content[place:]
    body = b"".join([*parts, rest + b"}" * (len(groups) - 1) if groups else b"", *dict.fromkeys(asides)])
    if len(body) > 10 * MAX_DOCUMENT:
        raise source.unreadable(
            None, _("an RTF file may have at most {limit:,} bytes beside its pictures").format(limit=10 * MAX_DOCUMENT)
        )
    return b"{{\\fonttbl" + fonts + b"}" + body + b"}}", not groups and b"\\" not in rest


def _spelled_out(rtf: str) -> str:
    """With tabs between cells, links as plain text, and every byte of a code page as an escape."""

    def escaped(found: re.Match[str]) -> str:
        return f"{found[1]}\\'{ord(found[2] or found[3]):02x}" if found[1] else found[0]

    rtf = _CONTROL.sub(lambda found: _RENAMED.get(found[0], found[0]), rtf)
    rtf = _RAW_BYTE.sub(lambda found: f"\\'{ord(found[0]) & 0xFF:02x}", rtf)
    return _TRAILING_BYTE.sub(escaped, rtf)
