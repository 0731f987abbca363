"""A PDF as one document of plain text, with its lines rejoined."""

from collections.abc import Iterator

import regex

from models_ml.formats.prose.hyphens import with_breaks_settled
from models_ml.formats.source import Source
from models_ml.records import Record
from models_ml.text import UNSPACED
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

_NO_SPACE = regex.compile(rf"[{UNSPACED}\u3000-\u303f\uff01-\uff65]")
_SENTENCE_END = regex.compile(r"[.!?:;。！？：；][\"'”’)]*$")
_LIST_ITEM = regex.compile(r"[•◦▪–-]\s|\(?(\d{1,2}|[a-z])[.)]\s")


def read(source: Source) -> Iterator[Record]:
    import pypdfium2

    try:
        with source.plain() as stream:
            pdf = pypdfium2.PdfDocument(stream.read())
        pages = [page.get_textpage().get_text_range() for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise source.unreadable(None, _("the PDF cannot be opened: {error}").format(error=error)) from None
    if not any(map(str.strip, pages)):
        raise source.unreadable(None, _("the PDF has no text layer, as is usual for a scan; run OCR on it first"))
    source.note(gettext_noop("PDF pages with no text layer"), sum(not page.strip() for page in pages))
    text, guesses = with_breaks_settled("\n".join(pages))
    source.note(gettext_noop("hyphens at a line's end, taken only to break a word"), guesses)
    yield Record(rejoined(text.splitlines()), line=1)


def rejoined(lines: list[str]) -> str:
    """Paragraphs from wrapped lines. One goes on where the next line's first word would not have fitted."""
    lines = [line.strip() for line in lines]
    lengths = sorted(len(line) for line in lines if line)
    full = lengths[len(lengths) * 9 // 10]
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not line:
            continue
        filled = (
            len(line) + len(following.partition(" ")[0][:12]) >= (0.92 if _SENTENCE_END.search(line) else 0.7) * full
        )
        if line[-1] == "\xad":
            parts.append(line[:-1])
        elif not following or _LIST_ITEM.match(following) or not (filled or following[0].islower()):
            parts.append(f"{line}\n\n")
        elif _NO_SPACE.match(line[-1]) or (line[-1] in "-‐" and line[-2:-1].isalnum()):
            parts.append(line)
        else:
            parts.append(f"{line} ")
    return "".join(parts).strip()
