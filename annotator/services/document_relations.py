"""Saving what one person says about the relations between a document's entities."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

from django.db import OperationalError
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from annotator.errors import Conflict
from annotator.models import Annotator, Document
from annotator.models.projects import REVIEWER
from annotator.queries.access import require, visible_documents
from annotator.queries.document_desk import Claim, Desk
from annotator.queries.document_relations import ruling_in, standing_of
from annotator.services import events
from annotator.services.register import AT_A_GLANCE, catch_up
from annotator.services.trainings import train_if_due
from annotator.shapes.document_relations import DocumentSubmission
from annotator.store import document_ledger
from annotator.store.document_links import Link
from annotator.store.document_settling import DocumentOpinion, DocumentStanding
from annotator.store.locks import writing
from models_ml.errors import BynameError
from models_ml.records import ACCEPTED, Range, Relation


def desk_for(document: Document, viewer: Annotator) -> Desk:
    """A register that is far behind is left to its job. Mentions that it lacks are grouped by name meanwhile."""
    if viewer.project.register_opened:
        catch_up(viewer.project, AT_A_GLANCE)
    return Desk(document, viewer)


def save_relations(desk: Desk, submission: DocumentSubmission) -> None:
    """Add the revision that follows the annotator's own `submission.revision`. The desk is theirs."""
    project, annotator = require(desk.project, REVIEWER) if submission.final else desk.project, desk.viewer
    with writing(project.pk):
        document = visible_documents(project).filter(pk=desk.document.pk).defer("text", "meta", "tokens").first()
        if document is None:
            raise Conflict(_("This document has just been removed."))
        standing = standing_of(desk)
        seen = desk.claims(link for opinion in desk.history(standing) for link in opinion.links)
        types = _reviewed_for(desk, submission)
        if _is_repeat(desk, standing, submission, types):
            return
        is_ruling = _is_ruling(desk, standing, submission, types)
        _check_not_stale(desk, standing, submission, types, is_ruling)
        claims = _claims_in(desk, submission)
        _check_new(desk, claims, set(seen.values()))
        links = _links_for(desk, standing, claims)
        opinion = DocumentOpinion(annotator.pk, annotator.name, submission.status, links, types, is_ruling)
        document_ledger.append(project.pk, [(document.pk, opinion)], annotator.user_id)
        if submission.status == ACCEPTED:
            events.document_relations_saved(document, annotator.name)
    if submission.status == ACCEPTED:
        with suppress(OperationalError):  # the work is saved, and the next save will ask again
            train_if_due(project)


def _key_of(desk: Desk, name: str, submission: DocumentSubmission) -> str:
    key = desk.vocabulary.declared.type_key(name, submission.relation_ids)
    if key is None or key not in desk.types:
        raise BynameError(_("The project has no relation type of whole documents called {name}.").format(name=name))
    return key


def _reviewed_for(desk: Desk, submission: DocumentSubmission) -> frozenset[str]:
    """A type that the client did not know of stays as it was."""
    known = set(map(str, submission.relation_ids.values())) if submission.relation_ids else desk.types.keys()
    used = {_key_of(desk, name, submission) for name in {relation.label for relation in submission.relations}}
    if not (types := frozenset(used.union(key for key in known if key in desk.types))):
        raise BynameError(_("The project has no such relation type of whole documents."))
    return types


def _claims_in(desk: Desk, submission: DocumentSubmission) -> list[Claim]:
    def claim_of(relation: Relation) -> Claim:
        head, tail = (
            _entity(desk, relation.head, relation.head_label),
            _entity(desk, relation.tail, relation.tail_label),
        )
        return desk.claim(_key_of(desk, relation.label, submission), head, tail)

    return list(dict.fromkeys(map(claim_of, submission.relations)))


def _entity(desk: Desk, end: Range | str, label: str | None) -> str:
    if isinstance(end, str):
        if end not in desk.entities.mentions and end not in desk.gone:
            raise BynameError(_("No saved span of this document has the entity or concept {end}.").format(end=end))
        return end
    # A label only chooses between spans with the same offsets, and may have been renamed.
    if (entity := desk.entities.entity_at(end, label) or desk.entities.entity_at(end)) is None:
        raise BynameError(
            _("There is no saved span at {start}-{end} for a relation to end in.").format(start=end[0], end=end[1])
        )
    return entity


def _check_new(desk: Desk, claims: Sequence[Claim], seen: Collection[Claim]) -> None:
    """One that was saved before may stay, whatever has become of its entities or its type's labels since."""
    for claim in (claim for claim in claims if claim not in seen):
        name = desk.types[claim.type].name
        heads, tails = (
            pgettext("between labels", " or ").join(desk.labels_of(entity)) for entity in (claim.head, claim.tail)
        )
        if claim.head == claim.tail:
            raise BynameError(_("The relation {name} cannot join an entity to itself.").format(name=name))
        if not heads or not tails:
            raise BynameError(_("A new relation {name} cannot end in an entity that has no mention.").format(name=name))
        if not desk.fits(claim):
            raise BynameError(
                _("The relation {name} cannot run from {heads} to {tails}.").format(name=name, heads=heads, tails=tails)
            )


def _links_for(desk: Desk, standing: DocumentStanding, claims: Sequence[Claim]) -> tuple[Link, ...]:
    """Each is stored as it already is, by a colleague if possible, so that people who mean the same agree.

    That also keeps two relations apart which a merge of entities shows as one, for when the merge is undone.
    """
    accepted = {word.opinion for own in standing.types.values() for word in own.people}
    colleagues = {opinion for opinion in accepted if opinion.annotator != desk.viewer.pk}
    earlier = sorted({*colleagues, *desk.history(standing)}, key=lambda opinion: (opinion in colleagues, opinion.id))
    meant = desk.claims((link for opinion in earlier for link in opinion.links), is_visible=False)
    stored: dict[Claim, list[Link]] = {}
    for opinion in earlier:
        own = defaultdict(list)
        for link in (link for link in opinion.links if link in meant):
            own[meant[link]].append(link)
        stored |= own
    return tuple(link for claim in claims for link in stored.get(claim) or [_new_link(desk, claim)])


def _new_link(desk: Desk, claim: Claim) -> Link:
    link = Link(claim.type, desk.entities.end_for(claim.head), desk.entities.end_for(claim.tail))
    return link if desk.types[claim.type].directed else link.undirected()


def _is_repeat(desk: Desk, standing: DocumentStanding, submission: DocumentSubmission, types: frozenset[str]) -> bool:
    """Whether this very request has been saved, and only its reply was lost."""
    # An import that is hidden, or was undone, leaves a gap in the numbers.
    numbers = sorted([0, *(opinion.number for opinion in standing.opinions if opinion.annotator == desk.viewer.pk)])
    if (last := standing.last_of(desk.viewer.pk)) is None or submission.revision != numbers[-2]:
        return False
    if last.from_file or (last.status, last.reviewed_for) != (submission.status, types):
        return False
    if submission.final and submission.status == ACCEPTED and not last.final:
        return False
    try:
        return set(desk.claims(last.links).values()) == set(_claims_in(desk, submission))
    except BynameError:
        return False


def _is_ruling(desk: Desk, standing: DocumentStanding, submission: DocumentSubmission, types: frozenset[str]) -> bool:
    """A reviewer is shown the ruling where there is one, so their save takes its place."""
    replaces_one = desk.project.can_review and any(standing.of(key).ruling for key in types)
    return submission.status == ACCEPTED and (submission.final or replaces_one)


def _check_not_stale(
    desk: Desk, standing: DocumentStanding, submission: DocumentSubmission, types: frozenset[str], is_ruling: bool
) -> None:
    last = standing.last_of(desk.viewer.pk)
    if submission.revision != (current := last.number if last else 0):
        raise Conflict(_("These relations were saved elsewhere since you opened them."), revision=current)
    if submission.if_wanted and not is_ruling and any(desk.is_finished_by_others(standing.of(key)) for key in types):
        raise Conflict(_("Somebody else has finished these relations since you opened them."), revision=current)
    if is_ruling and submission.ruling is not None:
        rulings = (word.opinion for key in types if (word := standing.of(key).ruling))
        for ruling in rulings:
            if ruling.id > submission.ruling and ruling.annotator != desk.viewer.pk:
                if ruling.name:
                    message = _("{name} has settled these relations since you opened them.").format(name=ruling.name)
                else:
                    message = _("An import has settled these relations since you opened them.")
                raise Conflict(message, revision=current, ruling=ruling_in(standing))
