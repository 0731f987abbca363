"""Files of tagged tokens."""

from functools import partial

from models_ml.formats.registry import Reader, Writer
from models_ml.formats.source import Source, UnreadableFile
from models_ml.formats.tagged import conll, slashed
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop

READERS = {
    "conll": Reader("CoNLL", conll.read),
    "bioes": Reader(gettext_noop("CoNLL with BIOES tags"), conll.read),
    "nern": Reader(gettext_noop("CoNLL with NERN tags"), conll.read),
    "conll-xlsx": Reader(gettext_noop("Excel, a row a token"), conll.read, binary=True),
    "slashed": Reader(gettext_noop("Words with their tags, as in 北京/ns"), slashed.read),
}
WRITERS = {
    "conll": Writer(gettext_noop("CoNLL with IOB2 tags"), partial(conll.write, scheme="iob2"), "conll"),
    "bioes": Writer(gettext_noop("CoNLL with BIOES tags"), partial(conll.write, scheme="bioes"), "bioes"),
    "nern": Writer(gettext_noop("CoNLL with NERN tags"), partial(conll.write, scheme="nern"), "nern"),
}
_MOSTLY_TAGGED = 0.9


def recognise(source: Source) -> str | None:
    share = slashed.share_tagged(source)
    if share > _MOSTLY_TAGGED:
        return "slashed"
    if conll.resembles(source):
        return "conll"
    if share > 0.5:
        answers = {
            "slashed": _("words with their tags; a line with an untagged word is left out"),
            "text": _("as it is"),
        }
        source.ask(_("many of its words have a tag after a slash, but not all"), "format", answers, released="text")
    return None


def recognise_sheet(source: Source) -> str | None:
    """For a file that is known to be Excel's."""
    try:
        return "conll-xlsx" if conll.resembles(source) else None
    except UnreadableFile:  # the reader of tables says why
        return None


def columns_of(source: Source) -> list[str]:
    """The values that the options `token_column` and `tag_columns` can take for this file."""
    return [] if slashed.share_tagged(source) > _MOSTLY_TAGGED else conll.columns_of(source)
