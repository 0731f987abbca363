"""What a document's short forms stand for: people's pairs, then the rules', then the glossary's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from annotator.models import Annotator, Entry, FoundPair, Pair, Project, Revision
from annotator.sql import rows
from models_ml.pairs.mentions import Definition, plain
from models_ml.records import ACCEPTED
from models_ml.text import TOKEN

MANY_WORDS = 400  # beyond this, reading the whole glossary is quicker than naming each word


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
    counted = {"annotator": blind, "standing": True, "status": ACCEPTED} if blind else {"gold": True}
    accepted = Pair.objects.filter(document__in=texts, **{f"revision__{key}": value for key, value in counted.items()})
    # Most documents define nothing, and one plain query says so.
    if _define_any(list(texts)):
        for pair in accepted.select_related("entry"):
            offered = pair.label_id and pair.entry.verdict != Entry.State.REJECTED
            known[pair.document_id].add(pair.as_definition(), Offer(pair.label_id, "propagation") if offered else None)
        decided = Revision.objects.filter(passage=OuterRef("passage"), pairs_reviewed=True, **counted)
        for row in FoundPair.objects.filter(~Exists(decided), document__in=texts).select_related("entry"):
            if (row.entry.verdict if blind else row.entry.state) != Entry.State.REJECTED:
                label = row.entry.chosen_label_id if blind else row.entry.label_id
                known[row.document_id].add(row.as_definition(), Offer(label, "glossary" if label else "rule"))
    _add_glossary(project, texts, known, bool(blind))
    return known


def _define_any(documents: list[int]) -> bool:
    if len(documents) != 1:
        return bool(documents)
    tables = (model._meta.db_table for model in (Pair, FoundPair))
    return bool(
        rows(
            " UNION ALL ".join(f"SELECT 1 FROM {table} WHERE document_id = %s" for table in tables) + " LIMIT 1",
            documents * 2,
        )
    )


def _add_glossary(project: Project, texts: Mapping[int, str], known: dict[int, Known], blind: bool) -> None:
    confirmed = project.entries.filter(state=Entry.State.CONFIRMED, generic=False)
    confirmed = confirmed.filter(verdict=Entry.State.CONFIRMED) if blind else confirmed
    if not confirmed.exists():
        return
    words = {document: set(map(_stem, set(TOKEN.findall(text)))) for document, text in texts.items()}
    if len(every := set().union(*words.values())) <= MANY_WORDS:
        confirmed = confirmed.filter(Q(short_word__in=every) | Q(full_word__in=every))
    by_word = defaultdict(list)
    for entry in _unambiguous(project, confirmed):
        for word in {entry.short_word, entry.full_word}:
            by_word[word].append(entry)
    for document, own in words.items():
        defined = {plain(definition.short_name).removesuffix("s") for definition in known[document].definitions}
        for entry in dict.fromkeys(entry for word in sorted(own & by_word.keys()) for entry in by_word[word]):
            if entry.abbreviation.removesuffix("s") not in defined:
                label = entry.chosen_label_id if blind else entry.label_id
                offer = Offer(label, "glossary") if label or entry.verdict else None
                known[document].add(Definition(None, entry.full_name, entry.abbreviation), offer)


def _unambiguous(project: Project, entries: Iterable[Entry]) -> list[Entry]:
    """Without those whose short form has another meaning in the project. A single letter always may."""
    entries = [entry for entry in entries if len(entry.abbreviation) != 1]
    rivals = project.entries.filter(state__in=[Entry.State.FOUND, Entry.State.CONFIRMED]).exclude(abbreviation="")
    if len(entries) <= MANY_WORDS:
        rivals = rivals.filter(short_word__in={entry.short_word for entry in entries})
    meanings = Counter(rivals.values_list("abbreviation", flat=True))
    return [entry for entry in entries if meanings[entry.abbreviation] < 2]
