"""A document's text, put together from stretches that each say where they start."""

from models_ml.errors import BynameError
from models_ml.formats.limits import MAX_DOCUMENT
from models_ml.wording import gettext as _

_WIDEST_GAP = 100  # characters; an excerpt may start far into its document


class Joiner:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._size = 0

    def add(self, gap: int, text: str, filler: str = " ") -> int:
        """Gives where the stretch starts."""
        padding = filler * min(gap, _WIDEST_GAP)
        self._pieces += padding, text
        self._size += len(padding) + len(text)
        if self._size > MAX_DOCUMENT:
            raise BynameError(_("a document may have at most {limit:,} characters").format(limit=MAX_DOCUMENT))
        return self._size - len(text)

    @property
    def text(self) -> str:
        return "".join(self._pieces)


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
