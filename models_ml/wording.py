"""Words for people. The library speaks English until an application hands it a translator.

The functions have gettext's names, by which their messages are found and put into the catalogues.
"""

from gettext import NullTranslations
from typing import Protocol


class Translator(Protocol):
    def gettext(self, message: str, /) -> str: ...
    def ngettext(self, singular: str, plural: str, count: int, /) -> str: ...
    def pgettext(self, context: str, message: str, /) -> str: ...


_translator: Translator = NullTranslations()


def translate_with(translator: Translator) -> None:
    global _translator
    _translator = translator


def gettext(message: str) -> str:
    return _translator.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translator.ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    return _translator.pgettext(context, message)


def gettext_noop(message: str) -> str:
    """Marks a constant, which is given to `gettext` where it is used."""
    return message


def ngettext_noop(singular: str, plural: str) -> tuple[str, str]:
    """Marks a constant, which is used as in `ngettext(*CONSTANT, count)`."""
    return singular, plural


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 passage" and "2,000 passages". Always English, so it is for the command line and for files."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
