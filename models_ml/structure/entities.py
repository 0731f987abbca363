"""Which of a document's spans are one entity, and what a relation of the whole document calls it."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from models_ml.corpus import Document
from models_ml.entities.keys import names_in
from models_ml.records import Span


def with_entities(document: Document, spans: Sequence[Span]) -> list[Span]:
    """One that has no `entity` gets a digest of its group's key, which is the same in every document."""
    if all(span.entity for span in spans):
        return list(spans)
    names = names_in(document.text, spans, document.pairs)
    given = {name.key: span.entity for span, name in zip(spans, names, strict=True) if span.entity}
    return [
        span if span.entity else replace(span, entity=given.get(name.key) or _digest(name.key))
        for span, name in zip(spans, names, strict=True)
    ]


def ends_of(document: Document, spans: Sequence[Span]) -> list[str]:
    """For each span, its concept, or that of another mention of its entity, or else the entity."""
    if not all(span.concept or span.entity for span in spans):
        spans = with_entities(document, spans)
    concepts = {span.entity: span.concept for span in reversed(spans) if span.concept}
    return [span.concept or concepts.get(span.entity) or span.entity or "" for span in spans]


def _digest(key: str) -> str:
    return "e" + hashlib.blake2b(key.encode(errors="replace"), digest_size=6).hexdigest()
