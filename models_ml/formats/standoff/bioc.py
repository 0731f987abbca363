"""A BioC document as a record. It is handled in the shape of BioC's JSON, which its XML maps to one for one."""

from bisect import bisect_right
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from models_ml.errors import BynameError, Problem
from models_ml.formats import file_parts
from models_ml.formats.fields import offset_of
from models_ml.formats.flags import flag_or_choice
from models_ml.formats.links import PAIR_RELATION
from models_ml.formats.source import Source
from models_ml.formats.standoff.mentions import Mention, Tie, annotated, place, stands_in
from models_ml.formats.standoff.pubtator import with_bare_concepts
from models_ml.formats.standoff.stretches import Joiner, utf16_length
from models_ml.records import ROLES, Range, Record, check_name
from models_ml.wording import gettext, gettext_noop

Node = dict[str, Any]  # a document, passage, sentence, annotation or relation

# BioC leaves the names of infons to each corpus. These are the usual ones in lower case, the likeliest first.
_LABELS = ("type", "label", "entity_type", "entitytype", "category", "class")
# untranslated: BioC's own words
_CONCEPTS = ("identifier", "concept", "concept_id", "conceptid", "mesh", "omim", "ncbi gene", "cui", "normalized_id")
_BOOKKEEPING = (
    *("annotator", "updated_at", "note", "comment", "score", "confidence", "compositerole", "id", "name", "valid"),
    *("normalized", "database", "biotype", "accession", "ncbi_homologene", "hgvs", "rsid", "rsids", "gene_id"),
)
_RELATION_LABELS = ("type", "relation", "relation type", "relation_type", "label")  # untranslated: BioC's own words
_RELATION_ENDS = (("entity1", "entity2"), ("role1", "role2"), ("chemical", "disease"), ("gene1", "gene2"))
_HEADS = {"arg1", "head", "subject", "subj", "source", "from", "entity1", "governor", "shortform"}
_NO_CONCEPT = {"-", "-1", "None"}  # untranslated: BioC's own words
RESERVED = {*_LABELS, *_CONCEPTS, *_BOOKKEEPING, "role"}
ATTRIBUTE = "attribute:"  # before the name of an attribute that is also one of those
_STRUCTURE = {"id", "infons", "passages", "annotations", "relations", "bioctype"}


@dataclass(slots=True)
class _Stretch:
    """A passage or a sentence, within which offsets are placed."""

    offset: int  # as the file counts
    start: int  # in the record's text
    text: str
    mentions: list[Mention] = field(default_factory=list)


def read_document(source: Source, document: Node, line: int, original: str = "") -> list[Record | Problem]:
    key = None
    try:
        key = check_name(gettext_noop("the id"), given) if (given := _string(document.get("id")).strip()) else None
        text, passages, owners = _assembled(source, document)
        mentions, ties = _marks(source, [*owners, (document, None)], passages, line)
        record = Record(text, key, meta=_meta(source, document), line=line)
        return annotated(source, record, mentions, with_bare_concepts(ties, mentions), original)
    except BynameError as error:
        return [
            source.problem(
                line,
                gettext("document {key}: {error}").format(key=key, error=error) if key else str(error),
                record=original,
            )
        ]


def _assembled(source: Source, document: Node) -> tuple[str, list[_Stretch], list[tuple[Node, _Stretch | None]]]:
    """The text, its passages, and each passage's or sentence's node with the stretch that its annotations lie in."""
    if not (nodes := _children(source, document, "passages")):
        raise BynameError(gettext("it has no passages"))
    joiner, passages = Joiner(), list[_Stretch]()
    owners: list[tuple[Node, _Stretch | None]] = []
    filler = " " if len(nodes) == 2 else "\n"  # a title and its abstract are joined as in a PubTator file
    for node in nodes:
        offset, text = offset_of(node.get("offset", 0)), _string(node.get("text"))
        sentence_nodes = _children(source, node, "sentences")
        sentences: list[_Stretch] = []
        if not text:
            text, sentences = _from_sentences(sentence_nodes, offset)
        gap = _gap(passages[-1], offset) if passages else offset
        if not gap and passages and passages[-1].text[-1:].strip() and text[:1].strip():
            gap = 1  # or a heading would run into the next word
        passages.append(passage := _Stretch(offset, joiner.add(gap if text else min(gap, 1), text, filler), text))
        for sentence in sentences:
            sentence.start += passage.start
        owners += zip(sentence_nodes, sentences or [passage] * len(sentence_nodes), strict=True)
        owners.append((node, passage))
        for part in node, *sentence_nodes:
            for name in _infons(source, part):
                source.leave_out(file_parts.PASSAGE_INFON, name)
    end = max((passage.start + len(passage.text) for passage in passages if passage.text), default=0)
    return joiner.text[:end], passages, owners


def _from_sentences(nodes: list[Node], passage_offset: int) -> tuple[str, list[_Stretch]]:
    joiner, sentences = Joiner(), list[_Stretch]()
    for node in nodes:
        offset, text = offset_of(node.get("offset", 0)), _string(node.get("text"))
        gap = _gap(sentences[-1], offset) if sentences else max(0, offset - passage_offset)
        sentences.append(_Stretch(offset, joiner.add(gap, text), text))
    return joiner.text, sentences


def _gap(before: _Stretch, offset: int) -> int:
    """It is one character if it is that in any unit, or if the offsets make no sense."""
    distance, text = offset - before.offset, before.text
    lengths = len(text), utf16_length(text), len(text.encode("utf-8", "surrogatepass"))
    return 1 if distance - 1 in lengths or distance < len(text) else distance - len(text)


def _marks(
    source: Source, owners: list[tuple[Node, _Stretch | None]], passages: list[_Stretch], line: int
) -> tuple[list[Mention], list[Tie]]:
    in_order = sorted(passages, key=lambda passage: passage.offset)
    mentions: list[Mention] = []
    relations: list[tuple[Node, Mapping[str, Mention]]] = []
    by_id: dict[str, Mention] = {}
    for owner, stretch in owners:
        own_ids: dict[str, Mention] = {}  # some files start counting again in each passage
        for node in _children(source, owner, "annotations"):
            if mention := _mention(source, node, node.get("line", line)):
                after = bisect_right(in_order, mention.parts[0][0], key=lambda passage: passage.offset)
                (stretch or in_order[max(0, after - 1)]).mentions.append(mention)
                mentions.append(mention)
                own_ids[_string(node.get("id"))] = mention
        own_ids.pop("", None)
        by_id |= own_ids
        relations += ((node, ChainMap(own_ids, by_id)) for node in _children(source, owner, "relations"))
    for stretch in {id(stretch): stretch for _, stretch in owners}.values():
        if stretch and stretch.mentions:
            _place(source, stretch)
    return mentions, [tie for node, ids in relations for tie in _ties(source, node, ids)]


def _place(source: Source, stretch: _Stretch) -> None:
    """Offsets run over the whole document, though some tools count from the start of each passage."""

    def move(distance: int) -> None:
        for mention in stretch.mentions:
            mention.parts = [(start + distance, end + distance) for start, end in mention.parts]

    is_local = any(mention.parts[0][0] < stretch.offset for mention in stretch.mentions) and all(
        mention.quoted and stands_in(stretch.text, mention.parts, mention.quoted) for mention in stretch.mentions
    )
    move(0 if is_local else -stretch.offset)
    place(source, stretch.text, stretch.mentions, loosely=True)
    move(stretch.start)
    for mention in stretch.mentions:
        mention.place = mention.place and (mention.place[0] + stretch.start, mention.place[1] + stretch.start)


def _mention(source: Source, node: Node, line: object) -> Mention | None:
    infons = _infons(source, node)
    parts, quoted = _parts(source, node), _string(node.get("text")) or None
    if not parts and not quoted:  # as an index term has
        source.note(gettext_noop("annotations with no place in the text, left out"))
        return None
    if infons.get("CompositeRole") == "IndividualMention":
        source.note(gettext_noop("parts of a composite mention, left out"))
        return None
    label, concept = _take(infons, _LABELS), _take(infons, _CONCEPTS)
    source.note(gettext_noop("spans with no type, labelled Entity"), not label)
    source.note(gettext_noop("concepts that stand for none, such as -1, left out"), concept in _NO_CONCEPT)
    mention = Mention(parts or [(0, 0)], quoted, label or "Entity")  # untranslated: a label that is stored
    mention.fault = "" if parts else gettext("the annotation of {quoted!r:.60} has no location").format(quoted=quoted)
    mention.line = line if isinstance(line, int) else None
    mention.concept = None if concept in _NO_CONCEPT else concept
    mention.role = infons.pop("role") if infons.get("role") in ROLES else None
    for name, value in infons.items():
        if name.lower() in RESERVED and name.lower() != "role":
            source.leave_out(file_parts.ANNOTATION_INFON, name)
        else:
            mention.attributes[name.removeprefix(ATTRIBUTE)] = flag_or_choice(value)
    return mention


def _parts(source: Source, annotation: Node) -> list[Range]:
    """Early files have the offset and the length in the annotation itself."""
    locations = _children(source, annotation, "locations") or ([annotation] if "length" in annotation else [])
    sizes = [(offset_of(location.get("offset")), offset_of(location.get("length"))) for location in locations]
    return sorted((offset, offset + length) for offset, length in sizes if length)


def _ties(source: Source, relation: Node, by_id: Mapping[str, Mention]) -> Iterator[Tie]:
    """Its ends are two annotations that its nodes name, or else two concepts in its infons."""
    infons, nodes = _infons(source, relation), _children(source, relation, "nodes")
    label = _take(infons, _RELATION_LABELS)
    roles = [_string(node.get("role")).lower() for node in nodes]
    ends = [by_id.get(_string(node.get("refid"))) for node in nodes]
    names = {name.lower() for name in infons}
    concept_names = next((pair for pair in _RELATION_ENDS if names.issuperset(pair)), None)
    if len(ends) == 2 and (all(ends) or not concept_names):
        head, tail = ends[::-1] if roles[1] in _HEADS and roles[0] not in _HEADS else ends
        yield head, tail, PAIR_RELATION if set(roles) == {"shortform", "longform"} else label
    elif concept_names:
        first, second = (check_name(gettext_noop("the concept"), _take(infons, (name,))) for name in concept_names)
        yield first, second, label
    else:
        source.note(gettext_noop("events and other relations that have not two ends, left out"))
        return
    for name in infons:
        source.leave_out(file_parts.RELATION_INFON, name)


def _meta(source: Source, document: Node) -> dict[str, Any]:
    """Its infons, and the plain values that PubTator puts beside them, such as the journal and the authors."""
    meta: dict[str, Any] = {}
    for key, value in document.items():
        if key in _STRUCTURE or value in (None, "", [], {}):
            continue
        if all(isinstance(item, str | int) for item in (value if isinstance(value, list) else [value])):
            meta[key] = value
        else:
            source.leave_out(file_parts.KEY, key)
    return meta | _infons(source, document)


def _infons(source: Source, node: Node) -> dict[str, str]:
    given = node.get("infons") or {}
    if not isinstance(given, dict):
        raise BynameError(gettext('"infons" must be a JSON object, in curly brackets'))
    infons = {}
    for name, value in given.items():
        if isinstance(value, dict):  # PubTator 3 describes each end of a relation
            value = value.get("identifier", value)
        if isinstance(value, dict | list):
            source.leave_out(file_parts.INFON, name)
        elif text := _string(value).strip():
            infons[name] = text
        else:
            source.note(gettext_noop("empty entries, left out"))
    return infons


def _take(infons: dict[str, str], names: tuple[str, ...]) -> str:
    """Removes and gives the first of these that it has, in any letter case."""
    spellings = {name.lower(): name for name in infons}
    return next((infons.pop(spellings[name]) for name in names if name in spellings), "")


def _children(source: Source, node: Node, key: str) -> list[Node]:
    given = node.get(key) or []
    if not isinstance(given, list) or not all(isinstance(child, dict | None) for child in given):
        raise BynameError(gettext('"{key}" must be a list of JSON objects').format(key=key))
    children = [child for child in given if child]
    source.note(gettext_noop("empty entries, left out"), len(given) - len(children))
    return children


def _string(value: object) -> str:
    if isinstance(value, dict | list):
        raise BynameError(gettext("an id, a role or a text must be a string"))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
