"""Documents that hold text and no labels."""

import zipfile

import regex

from models_ml.formats.prose import pdf, rtf, text, web_page, word
from models_ml.formats.registry import Reader, Writer
from models_ml.formats.source import Source
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

READERS = {
    "text": Reader(gettext_noop("Text: each file is a document"), text.read_whole),
    "paragraphs": Reader(gettext_noop("Text: each paragraph is a document"), text.read_paragraphs),
    "lines": Reader(gettext_noop("Text: each line is a document"), text.read_lines),
    "pdf": Reader("PDF", pdf.read, binary=True),
    "docx": Reader("Word", word.read, binary=True),  # untranslated: a product
    "rtf": Reader("RTF", rtf.read, binary=True),
    "html": Reader("HTML", web_page.read),
}
WRITERS: dict[str, Writer] = {}
_HTML = regex.compile(r"(?is)\s*(<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*<(!doctype html|html|head|body)\b")


def recognise_bytes(source: Source) -> str | None:
    """For files that are not text, which includes Excel's."""
    if source.start.startswith(b"%PDF-"):
        return "pdf"
    if rtf.START.match(source.start):
        return "rtf"
    return _office_format(source) if source.start.startswith(b"PK\x03\x04") else None


def recognise(source: Source) -> str | None:
    return "html" if _HTML.match("".join(source.head[:20])[:5000]) else None


def _office_format(source: Source) -> str:
    with source.plain() as stream:
        folders = (
            {name.partition("/")[0] for name in zipfile.ZipFile(stream).namelist()}
            if zipfile.is_zipfile(stream)
            else set()
        )
    if not folders & {"word", "xl"}:
        raise source.unreadable(None, _("this is a zip inside a zip, or an office file that is neither Word nor Excel"))
    return "docx" if "word" in folders else "xlsx"
