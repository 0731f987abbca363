"""A document's entities and the relations between them, as one person may see them; and their history."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, cast

from django.utils.translation import gettext

from annotator.queries.document_desk import Claim, Desk
from annotator.shapes.document_relations import (
    DocumentEntity,
    DocumentHistory,
    DocumentRelations,
    DocumentRevisionJson,
    DocumentSide,
    DocumentTypeJson,
    EntityRelation,
    ReviewState,
)
from annotator.store import document_revisions, document_suggestions
from annotator.store.document_links import Link
from annotator.store.document_settling import DocumentStanding
from models_ml.records import MAX_NAME

MOST_REVISIONS = 200


def standing_of(desk: Desk) -> DocumentStanding:
    return document_revisions.read([desk.document.pk])[desk.document.pk]


def ruling_in(standing: DocumentStanding) -> int:
    return max((opinion.id for opinion in standing.opinions if opinion.final), default=0)


def relations_view(desk: Desk) -> DocumentRelations:
    standing = standing_of(desk)
    shown = {key: desk.shown(standing.of(key)) for key in desk.types}
    saved = dict.fromkeys(desk.claims(link for _, links in shown.values() for link in links).values())
    suggested, waiting = _suggested(desk, [key for key, (state, _) in shown.items() if state == "unreviewed"], saved)
    has_conflict = any(state == "conflict" for state, _ in shown.values())
    sides = _sides(desk, standing) if has_conflict else []
    relations = [*_relations(desk, saved), *suggested]
    last = standing.last_of(desk.viewer.pk)
    view = DocumentRelations(
        document_id=desk.document.pk,
        revision=last.number if last else 0,
        ruling=ruling_in(standing),
        types=_types(desk, {key: state for key, (state, _) in shown.items()}),
        entities=_entities(desk, [*relations, *(one for side in sides for one in side["relations"])]),
        relations=relations,
        waiting=waiting,
    )
    if sides:
        view["opinions"] = sides
    return view


def _types(desk: Desk, states: dict[str, ReviewState]) -> list[DocumentTypeJson]:
    return [
        DocumentTypeJson(
            **declared,
            state=states[key],
            head_labels=sorted(desk.types[key].heads),
            tail_labels=sorted(desk.types[key].tails),
        )
        for declared in desk.vocabulary.declared.types_json()
        if (key := str(declared["id"])) in states
    ]


def _relations(desk: Desk, claims: Iterable[Claim]) -> list[EntityRelation]:
    return [
        EntityRelation(head=head, tail=tail, label=desk.types[key].name) for key, head, tail in dict.fromkeys(claims)
    ]


def _entities(desk: Desk, relations: Sequence[EntityRelation]) -> list[DocumentEntity]:
    """Those with mentions in reading order, and then those without that these relations need."""
    entities = []
    for entity, spans in desk.entities.mentions.items():
        spellings = Counter(desk.text[span.start : span.end] for span in spans)
        entities.append(
            DocumentEntity(
                id=entity,
                name=max(spellings, key=lambda spelling: (len(spelling), spellings[spelling]))[:MAX_NAME],
                concept=entity if desk.entities.is_concept(entity) else None,
                labels=desk.labels_of(entity),
                mentions=list(dict.fromkeys(span.range for span in spans)),
            )
        )
    needed = {end for relation in relations for end in (relation["head"], relation["tail"])}
    for entity, end in desk.gone.items():
        if entity in needed:
            name = desk.text[slice(*end.anchor.range)][:MAX_NAME] if end.anchor else end.concept
            entities.append(DocumentEntity(id=entity, name=name, concept=end.concept or None, labels=[], mentions=[]))
    return entities


def _sides(desk: Desk, standing: DocumentStanding) -> list[DocumentSide]:
    """Each annotator's word on the types that are in conflict."""
    disputed = {key: own for key in desk.types if (own := standing.of(key)).conflict}
    sides = []
    for name in sorted({word.opinion.name for own in disputed.values() for word in own.people}):
        words = {key: word for key, own in disputed.items() if (word := own.accepted_by(name))}
        claims = desk.claims(link for word in words.values() for link in word.links)
        reviewed_for = [desk.types[key].name for key in words]
        sides.append(
            DocumentSide(annotator=name, reviewed_for=reviewed_for, relations=_relations(desk, claims.values()))
        )
    return sides


def _suggested(desk: Desk, types: Sequence[str], saved: Collection[Claim]) -> tuple[list[EntityRelation], int]:
    """The most confident first, and the number of those whose entities have no mention yet."""
    links = [link for link in _proposed(desk) if link.type in types] if types else []
    confidences: dict[Claim, float | None] = {}
    waiting = set()
    for link, claim in desk.claims(links, is_visible=False).items():
        if not (desk.labels_of(claim.head) and desk.labels_of(claim.tail)):
            waiting.add(claim)
        elif claim.head != claim.tail and claim not in saved and desk.fits(claim):
            known = [value for value in (confidences.get(claim), link.confidence) if value is not None]
            confidences[claim] = max(known, default=None)
    claims = sorted(confidences, key=lambda claim: -(confidences[claim] or 1))
    relations = _relations(desk, claims)
    for relation, claim in zip(relations, claims, strict=True):
        relation["suggested"] = True
        if (confidence := confidences[claim]) is not None:
            relation["confidence"] = confidence
    return relations, len(waiting)


def _proposed(desk: Desk) -> list[Link]:
    """None in the unassisted share, and none of the model's in a document that is held out blind.

    A document counts as its first passage does.
    """
    if not (proposed := document_suggestions.of_documents([desk.document.pk])[desk.document.pk]):
        return []
    if desk.first_passage.is_unassisted(desk.project):
        return []
    is_blind = desk.project.blind_holdout and desk.first_passage.held_out
    return [link for one in proposed if not (is_blind and one.is_the_models) for link in one.links]


def relations_history(desk: Desk) -> DocumentHistory:
    standing = standing_of(desk)
    opinions, gold = desk.history(standing)[:MOST_REVISIONS], standing.revision_ids
    claims = desk.claims(link for opinion in opinions for link in opinion.links)
    times = dict(desk.document.revisions.values_list("pk", "created"))
    revisions = [
        DocumentRevisionJson(
            id=opinion.id,
            annotator=opinion.name or gettext("Imported"),
            revision=opinion.number,
            status=cast(Literal["draft", "accepted"], opinion.status),
            final=opinion.final,
            gold=opinion.id in gold,
            created=times[opinion.id],
            reviewed_for=[declared.name for key, declared in desk.types.items() if key in opinion.reviewed_for],
            relations=_relations(desk, (claims[link] for link in opinion.links if link in claims)),
        )
        for opinion in opinions
        if opinion.id in times  # unless its import has just been undone
    ]
    relations = [relation for revision in revisions for relation in revision["relations"]]
    return DocumentHistory(entities=_entities(desk, relations), revisions=revisions)
