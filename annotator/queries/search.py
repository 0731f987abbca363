"""Search by text, label, role, status, annotator, source and metadata."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import regex
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast

from annotator.models import Annotator, Label, Passage, Revision, Span
from annotator.queries.access import visible_passages
from models_ml.pairs.mentions import plain
from models_ml.records import DRAFT, SKIPPED, Range
from models_ml.text import on_token_borders

STATUSES = ("unreviewed", "accepted", "draft", "skipped", "flagged", "conflict")
CONTEXT = 60  # characters on each side


def folded(text: str) -> str:
    """Folded here, since SQLite ignores the case of ASCII letters alone."""
    return plain(text).casefold()


class Hit(NamedTuple):
    range: Range
    label: str | None = None


@dataclass
class Search:
    """Spans are the gold ones, or one annotator's own. Whoever is no reviewer can search only their own."""

    viewer: Annotator
    q: str = ""
    whole: bool = False  # whole words; or, of a span, its whole text
    label: str = ""
    role: str = ""
    source: str = ""
    status: str = ""
    annotator: str = ""
    meta: str = ""  # key=value
    document: str = ""
    spans_only: bool = False

    def __post_init__(self) -> None:
        self.project = self.viewer.project
        if not self.project.can_review and (self.annotator not in ("", self.viewer.name) or self.status == "conflict"):
            raise PermissionDenied("Only a project's reviewers may search other people's work.")
        self.owner = self.annotator if self.project.can_review else self.viewer.name

    @property
    def for_spans(self) -> bool:
        return bool(self.spans_only or self.label or self.role or self.source)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile(r"\s+".join(map(regex.escape, self.q.split())), regex.I | regex.FULLCASE)

    @cached_property
    def _labels(self) -> list[int]:
        """By id, since the planner cannot tell from a name how common a label is."""
        labels = Label.with_retired.filter(project=self.project, **({"name": self.label} if self.label else {}))
        return list(labels.values_list("pk", flat=True))

    def _spans(self) -> QuerySet[Span]:
        mine = Q(revision__standing=True, revision__annotator__name=self.owner) if self.owner else Q(gold=True)
        given = {"role": self.role, "source": self.source}
        return Span.objects.filter(mine, label__in=self._labels, **{k: v for k, v in given.items() if v})

    def passages(self) -> QuerySet[Passage]:
        """Those that may hold a hit."""
        found = visible_passages().filter(project=self.project)
        work = Revision.objects.filter(
            passage=OuterRef("pk"), **({"annotator__name": self.owner} if self.owner else {})
        )
        if self.q:
            found = found.filter(folded__contains=folded(self.q))
        if self.for_spans:
            found = found.filter(pk__in=self._spans().values("revision__passage"))
        if self.annotator:
            found = found.filter(Exists(work))
        if self.status in (DRAFT, SKIPPED) or (self.owner and self.status == "accepted"):
            found = found.filter(Exists(work.filter(latest=True, status=self.status)))
        elif self.status:
            found = found.filter(**{"accepted": False} if self.status == "unreviewed" else {self.status: True})
        if self.meta:
            key, _, value = map(str.strip, self.meta.partition("="))
            text = Cast(KeyTextTransform(key, "document__meta"), TextField())
            found = found.alias(value=text).filter(**{"value": value} if value else {"value__isnull": False})
        return found.filter(document__key=self.document) if self.document else found

    def hits(self, after: int = 0, batch: int = 100) -> Iterator[tuple[Passage, list[Hit]]]:
        """Passages in the order of their ids. With neither text nor span asked for, their lists are empty."""
        while page := list(self.passages().filter(pk__gt=after).order_by("pk").defer("tokens", "folded")[:batch]):
            spans = defaultdict(list)
            if self.for_spans:
                rows = self._spans().filter(revision__passage__in=[passage.pk for passage in page])
                for pk, start, end, label in rows.values_list("revision__passage", "start", "end", "label__name"):
                    spans[pk].append(Hit((start, end), label))
            for passage in page:
                if (own := self._hits_in(passage, spans[passage.pk])) or not (self.q or self.for_spans):
                    yield passage, own
            if len(page) < batch:
                return
            after = page[-1].pk

    def _hits_in(self, passage: Passage, spans: list[Hit]) -> list[Hit]:
        if not self.q:
            return spans
        if self.for_spans:
            test = self._pattern.fullmatch if self.whole else self._pattern.search
            return [
                hit for hit in spans if test(passage.text[hit.range[0] - passage.start : hit.range[1] - passage.start])
            ]
        places = (match.span() for match in self._pattern.finditer(passage.text))
        kept = (part for part in places if not self.whole or on_token_borders(passage.text, *part))
        return [Hit((start + passage.start, end + passage.start)) for start, end in kept]


def in_context(passage: Passage, hits: list[Hit]) -> Iterator[dict[str, Any]]:
    for hit in hits or [Hit((passage.start, passage.start))]:
        start, end = (at - passage.start for at in hit.range)
        yield {
            "passage": passage.pk,
            "document_id": passage.document_id,
            "start": hit.range[0],
            "end": hit.range[1],
            "label": hit.label,
            "before": passage.text[max(0, start - CONTEXT) : start],
            "match": passage.text[start:end],
            "after": passage.text[end : end + (CONTEXT if hits else 3 * CONTEXT)],
            "accepted": passage.accepted,
            "flagged": passage.flagged,
        }


def results(search: Search, after: int = 0, limit: int = 50) -> dict[str, Any]:
    """The hits in at most `limit` passages. `next` is the `after` that gives the following page."""
    found: list[dict[str, Any]] = []
    for count, (passage, hits) in enumerate(search.hits(after, limit + 1)):
        if count == limit:
            return {"results": found, "next": found[-1]["passage"]}
        found += in_context(passage, hits)
    return {"results": found, "next": None}
