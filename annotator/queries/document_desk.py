"""What one person has before them when they relate a document's entities. Annotators see no colleague's work."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from django.http import Http404

from annotator.models import Annotator, Document, Passage
from annotator.queries.document_entities import DocumentEntities, LabelKeys
from annotator.queries.document_types import document_types
from annotator.queries.register_records import EntityNamer, grouped_by_name
from annotator.queries.visible import visible_work
from annotator.shapes.document_relations import ReviewState
from annotator.store import passages
from annotator.store.document_links import End, Link
from annotator.store.document_settling import DocumentOpinion, DocumentStanding, TypeStanding, Word
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content
from models_ml.records import DRAFT


class Claim(NamedTuple):
    """A relation between the entities as they are now. An undirected one has the smaller id at its head."""

    type: str  # its key
    head: str
    tail: str


class Desk:
    """The entities are those of the saved spans that the viewer sees. Catch the register up first, if it is open."""

    def __init__(self, document: Document, viewer: Annotator) -> None:
        self.document, self.viewer, self.project = document, viewer, viewer.project
        own = Passage.objects.filter(document=document).order_by("start")
        self.text: str = Document.objects.filter(pk=document.pk).values_list("text", flat=True).first() or ""
        if not (first := passages.read(self.project.pk, list(own.values_list("pk", flat=True)[:1]))):
            raise Http404  # it has just been erased
        self.first_passage = first[0]
        worked_on = list(own.filter(revisions__isnull=False).values_list("pk", flat=True).distinct())
        states = (state for batch in passages.batches(worked_on) for state in passages.read(self.project.pk, batch))
        content = Content.join([piece.content for state in states for piece in visible_work(state, viewer)])
        self.vocabulary = vocabulary_now(self.project.pk)  # after the work, so that it knows every label there
        self.types = document_types(self.vocabulary)
        self.entities = self._entities_in(content)
        self.gone: dict[str, End] = {}  # the entities with no mention that `claims` has met, by id

    def _entities_in(self, content: Content) -> DocumentEntities:
        pk, pairs, labels = (
            self.document.pk,
            content.known_pairs,
            LabelKeys(self.vocabulary.names, self.vocabulary.keys),
        )
        group = partial(grouped_by_name, pk, self.text, pairs, labels.keys)
        if self.project.register_opened:
            namer = EntityNamer(self.project, document=pk)
            namer.turn_to([pk])
            # An entity's concept may come from a colleague's spans.
            group = partial(namer.grouped, pk, self.text, pairs, self.project.can_review)
        return DocumentEntities(content.named_spans(labels.names), group, labels, self.text)

    def claim(self, key: str, head: str, tail: str) -> Claim:
        is_directed = self.vocabulary.declarations[key].directed
        return Claim(key, head, tail) if is_directed or head <= tail else Claim(key, tail, head)

    def claims(self, links: Iterable[Link], is_visible: bool = True) -> dict[Link, Claim]:
        """What each link of a type in use says now. Say if they are a colleague's, whose ends must not be listed."""
        links = [link for link in links if link.type in self.types]
        meant = self.entities.find(links)
        for end in {end for link in links for end in (link.head, link.tail)} - meant.keys():
            meant[end] = end.concept or "gone-{}-{}".format(*end.identity)
            if is_visible:
                self.gone.setdefault(meant[end], end)
        return {link: self.claim(link.type, meant[link.head], meant[link.tail]) for link in links}

    def fits(self, claim: Claim) -> bool:
        """Whether the type allows some label of each end's mentions."""
        heads, tails = (self.labels_of(entity) for entity in (claim.head, claim.tail))
        return any(self.types[claim.type].fits(head, tail) for head in heads for tail in tails)

    def labels_of(self, entity: str) -> list[str]:
        return list(dict.fromkeys(span.label or "" for span in self.entities.mentions.get(entity, ())))

    def history(self, standing: DocumentStanding) -> list[DocumentOpinion]:
        """Newest first."""
        sees_all = self.project.can_review
        return [
            one for one in reversed(standing.opinions) if sees_all or one.annotator == self.viewer.pk or not one.name
        ]

    def is_closed(self, standing: TypeStanding) -> bool:
        return standing.settled or len(standing.accepted) >= self.first_passage.wanted

    def is_finished_by_others(self, standing: TypeStanding) -> bool:
        """It has all the opinions that it wants, and none is theirs. One more could only put it into conflict."""
        if standing.ruling or self.viewer.pk in standing.accepted:
            return False
        return bool(standing.accepted) and self.is_closed(standing)

    def word_shown(self, standing: TypeStanding) -> Word | None:
        """As `visible_work`: their own, or what was imported. A reviewer sees the gold, where no more is wanted."""
        own, gold = standing.latest.get(self.viewer.pk), standing.gold
        is_own_newer = own and gold and own.opinion.id > gold.opinion.id
        if gold and self.project.can_review and self.is_closed(standing) and not is_own_newer:
            return gold
        return own or (gold if gold and not gold.opinion.name else None)

    def shown(self, standing: TypeStanding) -> tuple[ReviewState, tuple[Link, ...]]:
        """A reviewer who has no draft begins to settle a conflict from what its sides share."""
        word = self.word_shown(standing)
        state, partial_word = self._state(standing, word), standing.partial
        if state == "conflict" and not (word and word.opinion.status == DRAFT):
            return state, standing.known_links
        if word is None and partial_word and not partial_word.opinion.name:
            return state, partial_word.links
        return state, word.links if word else ()

    def _state(self, standing: TypeStanding, word: Word | None) -> ReviewState:
        if standing.conflict and self.project.can_review:
            return "conflict"
        if self.is_finished_by_others(standing):
            return "finished"
        if word and word.opinion.status == DRAFT:
            return "draft"
        if standing.ruling:
            return "accepted" if word is standing.ruling and word.opinion.annotator == self.viewer.pk else "settled"
        if self.viewer.pk in standing.accepted:
            return "accepted"
        return "imported" if word else "unreviewed"
