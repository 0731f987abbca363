"""Find the graph in a file, a folder or a zip, by what each file holds."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

import regex

from models_ml.errors import BynameError, Problem
from models_ml.formats.source import Source, UnreadableFile
from models_ml.graphs import biggraph, obo, rdf, tables, wikidata
from models_ml.graphs.facts import Fact
from models_ml.graphs.skipped import Skipped
from models_ml.wording import gettext as _

_NOTES = regex.compile(r"readme|licen[cs]e|sources|notice|\.md$")
_XML = regex.compile(r"\s*+<(\?xml|rdf:RDF\s|Ontology\s)")
_BAD_IN_ANY_FILE, _BAD_BEFORE_GIVING_UP = 20, 10_000  # lines


def vector_files(sources: Sequence[Source]) -> list[Source]:
    return [source for source in _without_notes(sources) if biggraph.resembles(source.head)]


def _without_notes(sources: Sequence[Source]) -> list[Source]:
    return [one for one in sources if len(sources) == 1 or not _NOTES.search(PurePath(one.name).name.lower())]


def read_facts(sources: Sequence[Source], language: str = "en", skipped: Skipped | None = None) -> Iterator[Fact]:
    """A bad line goes to `skipped`. A file that is mostly bad lines is refused with the first of them."""
    files = [one for one in _without_notes(sources) if one.head and not biggraph.resembles(one.head)]
    nodes_are_names = all(map(tables.has_only_triples, files))
    for source in files:
        first: Problem | None = None
        good = bad = 0
        for item in _read(source, language, len(sources) == 1, nodes_are_names):
            if not isinstance(item, Problem):
                good += 1
                yield item
                continue
            if skipped:
                skipped.add(item)
            if not item.kept:
                first, bad = first or item, bad + 1
            if bad > max(good, _BAD_BEFORE_GIVING_UP):
                break
        if first and (not good or bad > max(good, _BAD_IN_ANY_FILE)):
            raise UnreadableFile(first)


def _read(source: Source, language: str, is_alone: bool, nodes_are_names: bool) -> Iterable[Fact | Problem]:
    if _XML.match(source.head[0]):
        raise BynameError(
            _("{name}: RDF/XML and OWL/XML are not read; save the graph as Turtle").format(name=source.name)
        )
    if obo.resembles(source):
        return obo.read(source)
    if rdf.resembles(source):
        return rdf.read(source, language)
    if wikidata.resembles(source):
        return wikidata.read(source, language)
    return tables.read(source, is_alone, nodes_are_names)
