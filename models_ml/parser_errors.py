"""What the parsers of JSON, XML, zips and regular expressions most often say, so that it can be translated too."""

from models_ml.wording import gettext, gettext_noop

_KNOWN = frozenset(
    {
        # json
        gettext_noop("Expecting ',' delimiter"),
        gettext_noop("Expecting ':' delimiter"),
        gettext_noop("Expecting property name enclosed in double quotes"),
        gettext_noop("Expecting value"),
        gettext_noop("Extra data"),
        gettext_noop("Invalid \\escape"),
        gettext_noop("Invalid \\uXXXX escape"),
        gettext_noop("Invalid control character at"),
        gettext_noop("Unterminated string starting at"),
        # expat
        gettext_noop("duplicate attribute"),
        gettext_noop("junk after document element"),
        gettext_noop("mismatched tag"),
        gettext_noop("no element found"),
        gettext_noop("not well-formed (invalid token)"),
        gettext_noop("unclosed token"),
        gettext_noop("undefined entity"),
        # zipfile
        gettext_noop("Bad magic number for central directory"),
        gettext_noop("Bad magic number for file header"),
        gettext_noop("File is not a zip file"),
        # regex
        gettext_noop("bad character range"),
        gettext_noop("bad escape (end of pattern)"),
        gettext_noop("invalid group reference"),
        gettext_noop("min repeat greater than max repeat"),
        gettext_noop("missing )"),
        gettext_noop("multiple repeat"),
        gettext_noop("nothing to repeat"),
        gettext_noop("unbalanced parenthesis"),
        gettext_noop("unknown extension"),
        gettext_noop("unknown property"),
        gettext_noop("unterminated character set"),
    }
)


def parser_said(message: object) -> str:
    """Any other message stays as the parser gave it, and may quote the user's file."""
    text = str(message)
    return gettext(text) if text in _KNOWN else text
