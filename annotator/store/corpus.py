"""Whole documents with what stands on each passage, a page at a time: what exports and training read."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Length

from annotator.models import Document
from annotator.store import document_revisions, sql, verdicts
from annotator.store.document_settling import DocumentStanding
from annotator.store.passages import IS_HIDDEN, MAY_COUNT, OPINION, opinion_from
from annotator.store.settling import Opinion, Standing, settle
from annotator.store.verdicts import Decision
from annotator.store.vocabulary import Vocabulary, vocabulary_now
from models_ml.content import Content
from models_ml.passages import by_passage
from models_ml.records import Range

PAGE_DOCUMENTS, PAGE_CHARACTERS = 1000, 500_000
_DOCUMENT = ("id", "key", "key_is_number", "text", "meta", "tokens", "columns")
# One statement, so that a join or a split is seen whole or not at all.
_PASSAGES = f"""SELECT p.document_id, p.start, p."end", p.id, p.held_out, {", ".join(OPINION)} FROM annotator_passage p
LEFT JOIN annotator_revision r ON r.passage_id = p.id AND {MAY_COUNT} AND NOT {IS_HIDDEN}
LEFT JOIN annotator_annotator a ON a.id = r.annotator_id WHERE p.document_id IN ({{}})"""


class Part(NamedTuple):
    """A passage."""

    id: int
    range: Range
    held_out: bool
    standing: Standing
    standing_decisions: Sequence[Decision] = ()

    @property
    def verdicts(self) -> Content:
        """The single spans that stand accepted or rejected. Its labels are keys."""
        return verdicts.content_of(self.standing_decisions)


@dataclass(slots=True)
class StoredDocument:
    id: int
    key: str | int
    text: str
    meta: dict[str, Any]
    tokens: list[Range] | None
    columns: list[list[str]] | None
    parts: list[Part]
    of_whole: DocumentStanding  # what is said of the relations between its entities
    merged: Mapping[str, str]  # the labels that had been merged away when its passages were settled


class Page(NamedTuple):
    documents: list[StoredDocument]
    vocabulary: Vocabulary  # it knows every label that they have


def pages(project: int, documents: QuerySet[Document], characters: int = PAGE_CHARACTERS) -> Iterator[Page]:
    """Paged by key, so that memory stays flat and no cursor is open while the caller writes."""
    last = 0
    while sizes := documents.filter(pk__gt=last).order_by("pk").values_list("pk", Length("text"))[:PAGE_DOCUMENTS]:
        ids, total = [], 0
        for last, size in sizes:
            ids.append(last)
            if (total := total + size) > characters:
                break
        yield _page(project, ids)


def _page(project: int, ids: list[int]) -> Page:
    listed = sql.listed(ids)
    document_rows, verdict_rows, revision_rows = sql.together(
        sql.Query(_DOCUMENT, f"FROM annotator_document WHERE id IN ({listed})"),
        verdicts.query_for(ids),
        document_revisions.query_for(ids),
    )
    passage_rows = sql.rows(_PASSAGES.format(listed))
    vocabulary = vocabulary_now(project)
    undirected = {key for key, row in vocabulary.declarations.items() if not row.directed}
    of_whole = document_revisions.standings_from(revision_rows, undirected)
    decisions: dict[int, list[Decision]] = defaultdict(list)
    for document, *columns in sorted(verdict_rows):
        decisions[document].append(verdicts.decision_from(columns, vocabulary))
    opinions: dict[int, dict[sql.Row, list[Opinion]]] = defaultdict(dict)
    for row in passage_rows:
        own = opinions[row[0]].setdefault(row[1:5], [])
        if row[5] is not None:
            own.append(opinion_from(row[5:], vocabulary))
    documents = []
    for pk, key, key_is_number, text, meta, tokens, columns in sorted(document_rows):
        parts = [
            Part(passage, (start, end), bool(held_out), settle((start, end), text[start:end], own, vocabulary.merged))
            for (start, end, passage, held_out), own in sorted(opinions[pk].items())
        ]
        documents.append(
            StoredDocument(
                pk,
                int(key) if key_is_number else key,
                text,
                {} if meta == "{}" else json.loads(meta),
                tokens and list(map(tuple, json.loads(tokens))),
                columns and json.loads(columns),
                _with_verdicts(parts, decisions[pk]) if pk in decisions else parts,
                of_whole[pk],
                vocabulary.merged,
            )
        )
    return Page(documents, vocabulary)


def _with_verdicts(parts: list[Part], decisions: list[Decision]) -> list[Part]:
    """By their offsets, since a passage may have been joined or split after it was read."""
    shares = by_passage([part.range for part in parts], decisions, lambda decision: decision.range[0])
    return [
        part._replace(standing_decisions=verdicts.standing_among(own, part.range, part.standing)) if own else part
        for part, own in zip(parts, shares, strict=True)
    ]
