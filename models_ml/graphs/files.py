"""Find the graph in a file, a folder or a zip, by what each file holds."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

import regex

from models_ml.errors import BynameError
from models_ml.formats.source import Source
from models_ml.graphs import biggraph, ontologies, tables
from models_ml.graphs.facts import Fact

_NOTES = regex.compile(r"readme|licen[cs]e|sources|notice|\.md$")
_OBO = regex.compile(r"format-version:|\[Term\]")
_RDF = regex.compile(r"(?i)\s*(@?prefix\s+\S*:|@?base\s+<|(<[^>\s]*>|_:\S+) +<)")
_WIKIDATA = regex.compile(r'\s*\[?\s*\{\s*"')


def vector_files(sources: Sequence[Source]) -> list[Source]:
    return [source for source in _without_notes(sources) if biggraph.resembles(source.head)]


def _without_notes(sources: Sequence[Source]) -> list[Source]:
    return [one for one in sources if len(sources) == 1 or not _NOTES.search(PurePath(one.name).name.lower())]


def read_facts(sources: Sequence[Source], language: str = "en") -> Iterator[Fact]:
    for source in _without_notes(sources):
        head, name = source.head, PurePath(source.name).name.lower()
        if not head or biggraph.resembles(head):
            continue
        if any(map(_OBO.match, head)):
            yield from ontologies.read_obo(source)
        elif any(map(_RDF.match, head)):
            yield from ontologies.read_rdf(source, language)
        elif any(map(_WIKIDATA.match, head[:2])):
            yield from ontologies.read_wikidata(source, language)
        elif head[0].lstrip().startswith("<?xml"):
            raise BynameError(f"{source.name}: RDF/XML and OWL/XML are not read; save the graph as Turtle")
        elif "triple" in name:
            yield from tables.read_triples(source)
        elif "entit" in name and len(sources) > 1:
            yield from tables.read_entities(source)
        else:
            yield from tables.read_names(source)
