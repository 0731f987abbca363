"""OBO, RDF and the Wikidata JSON dump, each read as a stream."""

import json
from collections.abc import Iterator
from typing import Any

import fastobo
import pyoxigraph

from models_ml.formats.source import Source
from models_ml.graphs.facts import INSTANCE_OF, SUBCLASS_OF, Entity, Fact, Triple

_RDFS, _SKOS = "http://www.w3.org/2000/01/rdf-schema#", "http://www.w3.org/2004/02/skos/core#"
_NAMES = {f"{_RDFS}label", f"{_SKOS}prefLabel", "http://schema.org/name"}
_ALIASES = {f"{_SKOS}altLabel", f"{_SKOS}hiddenLabel", "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"}
_RELATIONS = {
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": INSTANCE_OF,
    f"{_RDFS}subClassOf": SUBCLASS_OF,
    f"{_SKOS}broader": SUBCLASS_OF,
    "P31": INSTANCE_OF,
    "P279": SUBCLASS_OF,
}


def read_obo(source: Source) -> Iterator[Fact]:
    try:
        for frame in fastobo.iter(source.as_utf8(), threads=1):
            if isinstance(frame, fastobo.term.TermFrame):
                yield from _term(frame)
    except SyntaxError as error:
        raise source.unreadable(error.lineno, f"this is not valid OBO: {error.msg}") from None


def _term(frame: Any) -> Iterator[Fact]:
    key, clauses = str(frame.id), [(clause.raw_tag(), clause) for clause in frame]
    if any(tag == "is_obsolete" and clause.obsolete for tag, clause in clauses):
        return
    name = next((clause.name for tag, clause in clauses if tag == "name"), "")
    yield Entity(key, name, tuple(clause.synonym.desc for tag, clause in clauses if tag == "synonym"))
    for tag, clause in clauses:
        if tag == "is_a":
            yield Triple(key, SUBCLASS_OF, str(clause.term))
        elif tag == "relationship":
            yield Triple(key, str(clause.typedef), str(clause.term))


def read_rdf(source: Source, language: str) -> Iterator[Fact]:
    """Turtle, of which N-Triples is a part. A label in another language is an alias."""
    try:
        for quad in pyoxigraph.parse(source.as_utf8(), pyoxigraph.RdfFormat.TURTLE, base_iri="file:///"):
            subject, predicate, value = quad.subject, quad.predicate.value, quad.object
            if not isinstance(subject, pyoxigraph.NamedNode):
                continue
            if isinstance(value, pyoxigraph.NamedNode):
                yield Triple(subject.value, _RELATIONS.get(predicate, predicate), value.value)
            elif isinstance(value, pyoxigraph.Literal) and (predicate in _NAMES or predicate in _ALIASES):
                own = predicate in _NAMES and (value.language or language).partition("-")[0] == language
                yield Entity(subject.value, value.value) if own else Entity(subject.value, "", (value.value,))
    except SyntaxError as error:
        raise source.unreadable(error.lineno, f"this is not valid Turtle: {error.msg.split(': ', 1)[-1]}") from None


def read_wikidata(source: Source, language: str) -> Iterator[Fact]:
    """The dump's layout: a JSON array with an item a line."""
    for number, line in source.lines():
        if (line := line.strip().removesuffix(",")) in ("", "[", "]"):
            continue
        try:
            yield from list(_item(json.loads(line), language))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise source.unreadable(number, f"expected one Wikidata item on a line: {error!r:.80}") from None


def _item(item: dict[str, Any], language: str) -> Iterator[Fact]:
    labels, aliases = item.get("labels") or {}, item.get("aliases") or {}  # an empty one is written []
    codes = language, "mul", "en"
    names = [labels[code]["value"] for code in codes if code in labels]
    names += [alias["value"] for code in codes for alias in aliases.get(code, [])]
    yield Entity(item["id"], names[0] if names else "", tuple(names[1:]))
    for relation, claims in (item.get("claims") or {}).items():
        for claim in claims:
            value = claim["mainsnak"].get("datavalue", {})
            if value.get("type") == "wikibase-entityid" and claim.get("rank") != "deprecated":
                tail = value["value"].get("id") or f"Q{value['value']['numeric-id']}"
                yield Triple(item["id"], _RELATIONS.get(relation, relation), tail)
