"""Search by text, label, role, relation, attribute, status, annotator, source and metadata."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property, reduce
from itertools import islice
from operator import or_
from typing import NamedTuple, TypeVar, cast

import regex
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, Model, OuterRef, Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from annotator.models import Annotator, Passage, Revision, Verdict
from annotator.queries.access import visible_passages
from annotator.queries.completing import completed_gold
from annotator.queries.search_structure import RelatedSpans, WantedValue, own_work, wanted_value
from annotator.shapes.corpus import HitJson, SearchResults, SearchTotals
from annotator.shapes.requests import SearchTerms
from annotator.shapes.typed import around_equals
from annotator.store import passages
from annotator.store.derived import mark
from annotator.store.passages import PassageState
from annotator.store.settling import Piece
from annotator.store.verdicts import VERDICT, content_of
from annotator.store.vocabulary import vocabulary_of
from models_ml.records import ACCEPTED, DRAFT, SKIPPED, Range, Span
from models_ml.searching import search_key, unified
from models_ml.text import on_token_borders, search_pattern

Row = TypeVar("Row", bound=Model)
CONTEXT = 60  # characters on each side
MOST_COUNTED = 20_000  # passages with a hit, since each has to be read


class Hit(NamedTuple):
    range: Range
    label: str | None = None  # its name


class _Candidate(NamedTuple):
    id: int
    document: int
    text: str


class Search:
    """Spans are the gold ones and those that were accepted singly, or one annotator's own.

    Whoever is no reviewer can search only their own.
    """

    def __init__(self, viewer: Annotator, terms: SearchTerms, spans_only: bool = False) -> None:
        self.project, self.terms = viewer.project, terms
        if not self.project.can_review and (terms.annotator not in ("", viewer.name) or terms.status == "conflict"):
            raise PermissionDenied(_("Only a project's reviewers may search other people's work."))
        self.owner = terms.annotator if self.project.can_review else viewer.name
        self.for_spans = spans_only or terms.names_spans
        self.lists_passages = not (terms.q or self.for_spans)  # and marks nothing in them

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return search_pattern(self._as_compared(self.terms.q), self.terms.match_case)

    def _as_compared(self, text: str) -> str:
        return text if self.terms.match_forms else unified(text)

    @cached_property
    def labels(self) -> set[str]:
        """The keys of the label that is asked for, and of those that were merged into it."""
        return {key for key, name in vocabulary_of(self.project).names.items() if name == self.terms.label}

    @cached_property
    def _wanted_value(self) -> WantedValue | None:
        return wanted_value(vocabulary_of(self.project).declared, self.terms.attribute)

    @cached_property
    def _related(self) -> RelatedSpans:
        terms = self.terms
        says_which_spans = any((terms.q, terms.label, terms.role, terms.source, terms.attribute))
        return RelatedSpans(self.project, terms.relation, self.owner, heads_only=not says_which_spans)

    def candidates(self) -> QuerySet[Passage]:
        """The passages that may hold a hit."""
        terms, found = self.terms, visible_passages().filter(project=self.project)
        work = Revision.objects.filter(passage=OuterRef("pk"))
        if self.owner:
            work = work.filter(annotator__name=self.owner)
        if terms.q:
            found = found.filter(folded__contains=search_key(terms.q))
        if self.for_spans:
            found = found.filter(self._may_have_spans())
        if terms.annotator or (self.owner and self.for_spans):
            decided = Verdict.objects.filter(passage=OuterRef("pk"), annotator__name=self.owner, standing=True)
            found = found.filter(Exists(work) | Exists(decided))
        if terms.status in (DRAFT, SKIPPED) or (self.owner and terms.status == ACCEPTED):
            found = found.filter(Exists(work.filter(latest=True, status=terms.status)))
        elif terms.status:
            found = found.filter(Q(accepted=False) if terms.status == "unreviewed" else Q((terms.status, True)))
        found = with_metadata(found, "document__meta", terms.meta)
        return found.filter(document__key=terms.document) if terms.document else found

    def _may_have_spans(self) -> Q:
        condition = ~Q(marks="")
        if self.terms.label:
            condition &= reduce(or_, (Q(marks__contains=mark("label", key)) for key in self.labels), Q(pk__in=[]))
        for kind, value in ("role", self.terms.role), ("source", self.terms.source):
            if value:
                condition &= Q(marks__contains=mark(kind, value))
        if self.terms.attribute:
            condition &= self._wanted_value.may_be_in() if self._wanted_value else Q(pk__in=[])
        if self.terms.relation:
            condition &= self._related.may_be_in()
        return condition

    def among(self, ids: Collection[int]) -> set[int]:
        documents = dict(self.candidates().filter(pk__in=ids).values_list("pk", "document"))
        if self.terms.relation:
            self._related.turn_to(set(documents.values()), afresh=True)
        return set(documents)

    def hits(self, after: int = 0, batch: int = 100) -> Iterator[tuple[PassageState, list[Hit]]]:
        """Passages in the order of their ids. With neither text nor span asked for, their lists are empty."""
        for candidates in self._batches(after, batch):
            likely = [candidate for candidate in candidates if self._may_hit(candidate.text)]
            if self.terms.relation:
                self._related.turn_to({candidate.document for candidate in likely})
            ids = [candidate.id for candidate in likely]
            for state in passages.read(self.project.pk, ids) if ids else ():
                if (hits := self.hits_in(state)) or self.lists_passages:
                    yield state, hits

    def counts(self) -> Iterator[tuple[int, int]]:
        """For each passage with a hit, its document and how many it has."""
        if self.for_spans:
            return ((state.document, len(hits)) for state, hits in self.hits(batch=1000))
        candidates = (candidate for batch in self._batches(0, 1000) for candidate in batch)
        return (
            (candidate.document, len(places)) for candidate in candidates if (places := self._places(candidate.text))
        )

    def _batches(self, after: int, size: int) -> Iterator[list[_Candidate]]:
        ordered = self.candidates().order_by("pk").values_list("pk", "document", "text")
        while batch := list(map(_Candidate._make, ordered.filter(pk__gt=after)[:size])):
            yield batch
            if len(batch) < size:
                return
            after, size = batch[-1].id, min(2 * size, 1000)  # where most candidates hold nothing, take more at a time

    def _may_hit(self, text: str) -> bool:
        """Told from the text alone, which saves reading the work on every "who" to find a "WHO"."""
        if not self.terms.q:
            return True
        return bool(self._pattern.search(self._as_compared(text)) if self.for_spans else self._places(text))

    def _places(self, text: str) -> list[Range]:
        places = (match.span() for match in self._pattern.finditer(self._as_compared(text)))
        return [place for place in places if not self.terms.whole or on_token_borders(text, *place)]

    def hits_in(self, state: PassageState) -> list[Hit]:
        """In a candidate."""
        if self.for_spans:
            names = state.vocabulary.names
            spans = (span for span in self._spans(state) if self._fits(state, span))
            hits = list(dict.fromkeys(Hit(span.range, names.get(span.label or "")) for span in spans))
            return (
                [hit for hit in hits if hit in self._related.in_document(state.document)]
                if self.terms.relation
                else hits
            )
        if not self.terms.q:
            return []
        offset = state.range[0]
        return [Hit((start + offset, end + offset)) for start, end in self._places(state.text)]

    def _spans(self, state: PassageState) -> list[Span]:
        if wanted := self.terms.attribute and self._wanted_value:
            contents = (piece.content for piece in self._work(state, with_attributes=True))
            return [span for own in contents for span in own.spans if wanted.fits(own.value_of(span, wanted.key))]
        spans = [span for piece in self._work(state) for span in piece.content.spans]
        if own := [decision for decision in state.standing_decisions if self.owner in ("", decision.name)]:
            spans += [replace(span, source=VERDICT) for span in content_of(own).accepted]
            spans.sort(key=lambda span: span.range)
        return spans

    def _work(self, state: PassageState, with_attributes: bool = False) -> list[Piece]:
        if self.owner:
            return own_work(state.standing, self.owner)
        return completed_gold(state.standing, state.vocabulary.merged) if with_attributes else state.standing.gold()

    def described(self, state: PassageState, hits: list[Hit]) -> Iterator[HitJson]:
        """In context, and with each span's attributes and its relations of the type that is asked for."""
        vocabulary, attributes = state.vocabulary, {}
        for piece in (
            self._work(state, with_attributes=True) if self.for_spans and vocabulary.declared.attributes else ()
        ):
            for span in vocabulary.declared.to_names.spans(piece.content.spans):
                attributes[span.range, vocabulary.names.get(span.label or "")] = span.attributes
        for shown in in_context(state, hits):
            span_key = (shown["start"], shown["end"]), shown["label"]
            if attributes.get(span_key):
                shown["attributes"] = dict(attributes[span_key])
            if self.terms.relation:
                shown["relations"] = self._related.in_document(state.document)[span_key]
            yield shown

    def _fits(self, state: PassageState, span: Span) -> bool:
        terms = self.terms
        if terms.label and span.label not in self.labels:
            return False
        if terms.role not in ("", span.role) or terms.source not in ("", span.source or "import"):
            return False
        test = self._pattern.fullmatch if terms.whole else self._pattern.search
        return not terms.q or bool(test(self._as_compared(state.text_at(span.range))))


def with_metadata(found: QuerySet[Row], field: str, wanted: str) -> QuerySet[Row]:
    """`wanted` is key=value, a key alone, or nothing."""
    if not wanted:
        return found
    key, _, value = map(str.strip, around_equals(wanted))
    text = Cast(KeyTextTransform(key, field), TextField())
    kept = found.alias(value=text).filter(Q(value=value) if value else Q(value__isnull=False))
    return cast(QuerySet[Row], kept)


def in_context(state: PassageState, hits: list[Hit]) -> Iterator[HitJson]:
    offset = state.range[0]
    for hit in hits or [Hit((offset, offset))]:
        start, end = hit.range[0] - offset, hit.range[1] - offset
        yield HitJson(
            passage=state.id,
            document_id=state.document,
            start=hit.range[0],
            end=hit.range[1],
            label=hit.label,
            before=state.text[max(0, start - CONTEXT) : start],
            match=state.text[start:end],
            after=state.text[end : end + (CONTEXT if hits else 3 * CONTEXT)],
            accepted=state.flags.accepted,
            flagged=state.flagged,
        )


def results(search: Search, after: int = 0, limit: int = 50) -> SearchResults:
    """The hits in at most `limit` passages."""
    found: list[HitJson] = []
    for count, (state, hits) in enumerate(search.hits(after, limit + 1)):
        if count == limit:
            return SearchResults(results=found, next=found[-1]["passage"])
        found += search.described(state, hits)
    return SearchResults(results=found, next=None)


def totals_of(search: Search) -> SearchTotals:
    if search.lists_passages:
        found = search.candidates().aggregate(passages=Count("pk"), documents=Count("document", distinct=True))
        return SearchTotals(matches=None, passages=found["passages"], documents=found["documents"], more=False)
    counts = search.counts()
    counted = list(islice(counts, MOST_COUNTED))
    return SearchTotals(
        matches=sum(hits for _, hits in counted),
        passages=len(counted),
        documents=len({document for document, _ in counted}),
        more=next(counts, None) is not None,
    )
