"""Every format by name, and how to tell them apart by their content."""

import regex

from models_ml.formats.dialects import family as dialects
from models_ml.formats.prose import family as prose
from models_ml.formats.source import Source
from models_ml.formats.standoff import family as standoff
from models_ml.formats.tables import family as tables
from models_ml.formats.tagged import family as tagged
from models_ml.wording import gettext as _

READERS = prose.READERS | tables.READERS | dialects.READERS | tagged.READERS | standoff.READERS
WRITERS = dialects.WRITERS | tagged.WRITERS | tables.WRITERS | standoff.WRITERS
NEEDS_WORKER = frozenset({"spacy"})
_ALIASES = {"json": "jsonl", "iob2": "conll", "hf": "huggingface", "docbin": "spacy", "txt": "text"}

# From those whose marks cannot occur by chance to those that prose may resemble.
_RECOGNISERS = (
    prose.recognise_bytes,
    dialects.recognise_bytes,
    standoff.recognise,
    dialects.recognise,
    prose.recognise,
    tagged.recognise,
    tables.recognise,
)
_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".html": "html", ".htm": "html"}
_STRUCTURED = {".xml", ".ann", ".json", ".conll", ".conllu", ".iob", ".iob2", ".bio", ".bmes", ".pubtator"}


def format_name(given: str) -> str:
    """As the families spell it."""
    plain = regex.sub(r"[\W_]", "", given.lower())
    return _ALIASES.get(plain) or next((name for name in READERS if name.replace("-", "") == plain), given)


def detect_format(source: Source) -> str:
    """A file's extension counts only where its content could be several things."""
    for recognise in _RECOGNISERS:
        if name := recognise(source):
            return (tagged.recognise_sheet(source) or name) if name == "xlsx" else name
    if source.head and source.suffix in _STRUCTURED:
        raise source.unreadable(
            None, _("its content is in no format that Byname knows; to read it as it is, choose text")
        )
    return _BY_SUFFIX.get(source.suffix, "text")
