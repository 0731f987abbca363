"""What a document's short forms stand for: people's pairs, then the rules', then the glossary's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from annotator.models import Annotator, Entry, FoundPair, Pair, Project
from annotator.sql import listed, marks, rows, select
from models_ml.pairs.mentions import Definition, plain
from models_ml.text import TOKEN

MANY_WORDS = 400  # beyond this, reading the whole glossary is quicker than naming each word
# No other meaning in the project. A single letter always may have one.
_UNAMBIGUOUS = """length(t.abbreviation) <> 1 AND (t.abbreviation = '' OR NOT EXISTS (SELECT 1 FROM annotator_entry r
WHERE r.project_id = t.project_id AND r.short_word = t.short_word AND r.abbreviation = t.abbreviation
AND r.id <> t.id AND r.state IN ('found', 'confirmed')))"""
_ACCEPTED = "JOIN annotator_revision r ON r.id = t.revision_id WHERE {} AND {} ORDER BY t.short_start, t.id"
_UNDECIDED = """WHERE {} AND NOT EXISTS
(SELECT 1 FROM annotator_revision r WHERE r.passage_id = t.passage_id AND r.pairs_reviewed AND {}) ORDER BY t.id"""


class Offer(NamedTuple):
    label: int | None
    source: str


@dataclass
class Known:
    definitions: list[Definition] = field(default_factory=list)
    # What to suggest on a definition's mentions. One that people left untyped has no offer.
    offers: dict[Definition, Offer] = field(default_factory=dict)

    def add(self, definition: Definition, offer: Offer | None) -> None:
        self.definitions.append(definition)
        if offer:
            self.offers[definition] = offer


def lookup_word(name: str) -> str:
    match = TOKEN.search(name)
    return _stem(match[0]) if match else ""


def _stem(token: str) -> str:
    return token.lower().removesuffix("s")[:40]


def known_in(project: Project, texts: Mapping[int, str], blind: Annotator | None = None) -> dict[int, Known]:
    """For each document's id. Glossary entries are included as far as the text given for it might use them.

    A `blind` annotator learns nothing from other annotators' work.
    """
    known: dict[int, Known] = defaultdict(Known)
    # Most documents define nothing, and one query says so.
    if defining := _defining(texts):
        counted = f"r.annotator_id = {blind.pk} AND r.standing AND r.status = 'accepted'" if blind else "r.gold"
        own = f"t.document_id IN ({listed(defining)})"
        accepted = select(Pair, _ACCEPTED.format(own, counted), [])
        found = select(FoundPair, _UNDECIDED.format(own, counted), [])
        ids = {pair.entry_id for pair in accepted} | {row.entry_id for row in found}
        entries = {entry.pk: entry for entry in select(Entry, f"WHERE id IN ({listed(ids)})", [])}
        for pair in accepted:
            pair.entry = entries[pair.entry_id]
            offered = pair.label_id and pair.entry.verdict != Entry.State.REJECTED
            known[pair.document_id].add(pair.as_definition(), Offer(pair.label_id, "propagation") if offered else None)
        for row in found:
            row.entry = entries[row.entry_id]
            if (row.entry.verdict if blind else row.entry.state) != Entry.State.REJECTED:
                label = row.entry.chosen_label_id if blind else row.entry.label_id
                known[row.document_id].add(row.as_definition(), Offer(label, "glossary" if label else "rule"))
    _add_glossary(project, texts, known, bool(blind))
    return known


def _defining(documents: Iterable[int]) -> list[int]:
    own = f"WHERE document_id IN ({listed(documents)})"
    query = " UNION ".join(f"SELECT document_id FROM {model._meta.db_table} {own}" for model in (Pair, FoundPair))
    return [pk for (pk,) in rows(query)]


def _add_glossary(project: Project, texts: Mapping[int, str], known: dict[int, Known], blind: bool) -> None:
    confirmed = "t.state = 'confirmed' AND NOT t.generic" + " AND t.verdict = 'confirmed'" * blind
    which = "t.project_id = %s"
    values: list[int | str] = [project.pk]
    if len(texts) > 1 and not rows(f"SELECT 1 FROM annotator_entry t WHERE {which} AND {confirmed} LIMIT 1", values):
        return
    words = {document: set(map(_stem, set(TOKEN.findall(text)))) for document, text in texts.items()}
    if 0 < len(every := list(set().union(*words.values()))) <= MANY_WORDS:
        naming = f"SELECT id FROM annotator_entry WHERE project_id = %s AND {{}}_word IN ({marks(every)})".format
        which, values = f"t.id IN ({naming('short')} UNION {naming('full')})", [project.pk, *every] * 2
    by_word = defaultdict(list)
    for entry in select(Entry, f"WHERE {which} AND {confirmed} AND {_UNAMBIGUOUS}", values):
        for word in {entry.short_word, entry.full_word}:
            by_word[word].append(entry)
    for document, own in words.items():
        defined = {plain(definition.short_name).removesuffix("s") for definition in known[document].definitions}
        for entry in dict.fromkeys(entry for word in sorted(own & by_word.keys()) for entry in by_word[word]):
            if entry.abbreviation.removesuffix("s") not in defined:
                label = entry.chosen_label_id if blind else entry.label_id
                offer = Offer(label, "glossary") if label or entry.verdict else None
                known[document].add(Definition(None, entry.full_name, entry.abbreviation), offer)
