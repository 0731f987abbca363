"""Records as BioC, in XML or JSON. A document is one passage, so that its text comes back as it was."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape, quoteattr

import regex

from models_ml.formats.carried import CARRIED, carrying_parts
from models_ml.formats.flags import choice_text, count_choices_like_flags
from models_ml.formats.links import links_of
from models_ml.formats.losses import BETWEEN_CONCEPTS
from models_ml.formats.standoff.bioc import ATTRIBUTE, RESERVED, Node
from models_ml.records import Record, Span
from models_ml.wording import gettext_noop

_HOLDS = {"pairs", "roles", "concepts", "relations", BETWEEN_CONCEPTS, "attributes", "metadata"}
_NOT_XML = regex.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _documents(records: Iterable[Record], lost: Counter[str]) -> Iterator[Node]:
    for number, record in enumerate(records, 1):
        for index, part in enumerate(carrying_parts(record, lost, _HOLDS)):
            lost[gettext_noop("metadata values that became text")] += sum(
                not isinstance(value, str) for key, value in part.meta.items() if key != CARRIED
            )
            count_choices_like_flags(part, lost)
            infons = {
                key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
                for key, value in part.meta.items()
            }
            passage = {
                "offset": 0,
                "infons": {"type": "paragraph"},
                "text": part.text,
                "sentences": [],
                "annotations": [_annotation(part.text, span, key) for key, span in enumerate(part.spans or [], 1)],
                "relations": [],
            }
            yield {
                "id": f"{number}-{index}" if part.id is None else str(part.id),
                "infons": infons,
                "passages": [passage],
                "relations": [{"id": f"R{key}", **node} for key, node in enumerate(_relations(part, lost), 1)],
            }


def _annotation(text: str, span: Span, number: int) -> Node:
    own = {"type": span.label, "identifier": span.concept, "role": span.role}
    infons = {name: value for name, value in own.items() if value}
    for name, value in span.attributes:
        is_reserved = name.lower() in RESERVED or name.startswith(ATTRIBUTE)
        infons[ATTRIBUTE + name if is_reserved else name] = choice_text(value)
    locations = [{"offset": span.start, "length": span.end - span.start}]
    return {"id": f"T{number}", "infons": infons, "text": text[span.start : span.end], "locations": locations}


def _relations(record: Record, lost: Counter[str]) -> Iterator[Node]:
    for head, tail, label in links_of(record, lost):
        nodes = [{"refid": f"T{head + 1}", "role": "Arg1"}, {"refid": f"T{tail + 1}", "role": "Arg2"}]
        yield {"infons": {"type": label}, "nodes": nodes}
    for relation in record.relations or []:
        if not relation.ranges:
            yield {"infons": {"type": relation.label, "entity1": relation.head, "entity2": relation.tail}, "nodes": []}


def write_json(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    yield '{"source": "Byname", "date": "", "key": "", "infons": {}, "documents": ['  # untranslated: part of the file
    for index, document in enumerate(_documents(records, lost)):
        yield ("," if index else "") + "\n" + json.dumps(document, ensure_ascii=False)
    yield "\n]}\n"


def write_xml(records: Iterable[Record], lost: Counter[str]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    yield "<collection>\n<source>Byname</source>\n<date></date>\n<key></key>\n"
    for document in _documents(records, lost):
        written, changed = _NOT_XML.subn(" ", "\n".join(_xml_lines(document)))  # one for one, so offsets hold
        lost[gettext_noop("control characters")] += changed
        yield written + "\n"
    yield "</collection>\n"


def _xml_lines(document: Node) -> Iterator[str]:
    """In the order that BioC's DTD demands."""
    yield f"<document>\n{_element('id', document['id'])}{_infons(document)}"
    for passage in document["passages"]:
        yield f"<passage>{_infons(passage)}<offset>{passage['offset']}</offset>\n{_element('text', passage['text'])}"
        for annotation in passage["annotations"]:
            locations = "".join(
                f'<location offset="{location["offset"]}" length="{location["length"]}"/>'
                for location in annotation["locations"]
            )
            quote = _element("text", annotation["text"])
            yield f'<annotation id="{annotation["id"]}">{_infons(annotation)}{locations}{quote}</annotation>'
        yield "</passage>"
    for relation in document["relations"]:
        nodes = "".join(f'<node refid="{node["refid"]}" role="{node["role"]}"/>' for node in relation["nodes"])
        yield f'<relation id="{relation["id"]}">{_infons(relation)}{nodes}</relation>'
    yield "</document>"


def _infons(node: Node) -> str:
    return "".join(_element("infon", value, f" key={quoteattr(str(key))}") for key, value in node["infons"].items())


def _element(name: str, text: str, attributes: str = "") -> str:
    content = escape(text, {"\r": "&#13;"})  # a parser would turn a bare CR into LF
    return f"<{name}{attributes}>{content}</{name}>"
