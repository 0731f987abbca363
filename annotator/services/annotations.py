"""Saving one person's work on one passage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.functions import Length, Substr

from annotator import sql
from annotator.errors import Conflict
from annotator.models import Annotator, Comment, Document, Lease, Passage
from annotator.models.projects import REVIEWER
from annotator.queries.access import require
from annotator.queries.review import Content, current_work
from annotator.queries.suggestions import label_names, proposals
from annotator.services.projects import annotator_of, label_ids, label_set_of
from annotator.services.revisions import New, add_revisions, locked
from annotator.services.trainings import train_if_due
from models_ml import records
from models_ml.errors import BynameError
from models_ml.formats.fields import pair_json, span_json
from models_ml.pairs.mentions import Definition
from models_ml.records import ACCEPTED, Range, check_range, contains


class Saved(NamedTuple):
    number: int
    status: str


def save_annotation(*, passage: Passage, user: User, **work: Any) -> Saved:
    """Add the revision after the caller's own `revision`. Spans with no label are suggestions left untyped."""
    saved = _save(passage, annotator_of(passage.project, user), **work)
    if saved.status == ACCEPTED and not passage.held_out:
        train_if_due(passage.project)
    return saved


@transaction.atomic
def _save(
    passage: Passage,
    annotator: Annotator,
    *,
    revision: int,
    status: str,
    spans: Sequence[records.Span],
    pairs: Sequence[records.Pair] | None,
    seconds: float | None = None,
    reviewed_for: Sequence[str] | None = None,
    final: bool = False,
    start: int | None = None,
    end: int | None = None,
) -> Saved:
    project = require(annotator.project, REVIEWER) if final else annotator.project
    now = locked([passage.pk])
    if not now or start not in (None, now[0].start) or end not in (None, now[0].end):
        raise Conflict("This passage was joined or split since you opened it.")
    passage = now[0]
    labels = label_ids(project)
    spans = [span for span in dict.fromkeys(spans) if span.label is not None]
    work = current_work([passage.pk])[passage.pk]
    mine = [one for one in work if one.revision.annotator_id == annotator.pk]
    last = mine[-1] if mine else None
    current = last.revision.number if last else 0
    if last and revision == current - 1 and _says(last, status, spans, pairs):
        return Saved(current, status)  # the same request again
    if revision != current:
        raise Conflict("This passage was saved elsewhere since you opened it.", revision=current)
    for span in spans:
        _check_inside(passage, "span", span.range)
        if span.label not in labels:
            raise BynameError(f"The project has no label called {span.label}.")
    definitions = None if pairs is None else [_definition(passage, pair) for pair in dict.fromkeys(pairs)]

    shown = (last and last.revision.shown) or _shown(passage, annotator)
    seen = set(labels if reviewed_for is None else reviewed_for) | {span.label for span in spans}
    first_look = not any(one.revision.status == ACCEPTED for one in mine) and not final
    new = New(
        passage.pk,
        passage.document_id,
        annotator.pk,
        status,
        _with_sources(spans, [] if shown["hidden"] else shown["spans"], work),
        definitions,
        label_set_of(project, (pk for name, pk in labels.items() if name in seen)),
        status == ACCEPTED and (final or (project.can_review and any(one.revision.final for one in work))),
        {"seconds": seconds, "shown": shown if first_look else None},
    )
    guessed = {((one["start"], one["end"]), one["label"]) for one in shown["spans"] if one["label"]}
    if first_look and status == ACCEPTED and not shown["hidden"] and (guessed or shown["model_version"]):
        new.more["changed"] = guessed != {(span.range, span.label) for span in spans}
    add_revisions(project, [passage], [new], labels, annotator.user_id)
    if status != records.DRAFT:
        sql.rows(
            f"DELETE FROM {Lease._meta.db_table} WHERE passage_id = %s AND annotator_id = %s",
            [passage.pk, annotator.pk],
        )
    return Saved(current + 1, status)


def _shown(passage: Passage, annotator: Annotator) -> dict[str, Any]:
    proposal = proposals([passage], annotator, label_names(annotator.project), withheld=True)[0]
    return {
        "spans": list(map(span_json, proposal.spans)),
        "pairs": list(map(pair_json, proposal.pairs)),
        "model_version": proposal.model_version,
        "hidden": passage.unassisted(annotator.project),
    }


def _with_sources(
    spans: Sequence[records.Span], shown: list[dict[str, Any]], work: list[Content]
) -> list[records.Span]:
    """Who found each: a suggestion that was kept or only typed, earlier work that was kept, or else the person."""
    sources = {((one["start"], one["end"]), one["label"]): one["source"] for one in shown}
    sources |= {(span.range, span.label): span.source for content in work for span in content.spans}
    found = (sources.get((span.range, span.label)) or sources.get((span.range, None)) for span in spans)
    return [replace(span, source=source or "person") for span, source in zip(spans, found, strict=True)]


def _says(content: Content, status: str, spans: Sequence[records.Span], pairs: Sequence[records.Pair] | None) -> bool:
    return (content.revision.status, set(content.spans), set(content.pairs or [])) == (
        status,
        set(spans),
        set(pairs or []),
    )


def add_comment(*, passage: Passage, user: User, text: str) -> Comment:
    annotator = annotator_of(passage.project, user)
    return passage.comments.create(annotator=annotator, text=text, for_everyone=passage.project.can_review)


def set_flag(*, passage: Passage, flagged: bool) -> None:
    passage.flagged = flagged
    passage.save(update_fields=["flagged"])


def _check_inside(passage: Passage, what: str, part: Range) -> None:
    check_range(what, *part, max(part))
    if not contains(passage.range, part):
        raise BynameError(f"The {what} {part[0]}-{part[1]} is not inside the passage, {passage.start}-{passage.end}.")


def _definition(passage: Passage, pair: records.Pair) -> Definition:
    """The abbreviation lies in the passage; the full name may lie anywhere in the document."""
    _check_inside(passage, "abbreviation", pair.abbreviation)
    if pair.full == pair.abbreviation:
        raise BynameError("A pair cannot join a name to itself.")
    start, end = pair.full
    if start < end and contains(passage.range, pair.full):
        full_name = passage.text[start - passage.start : end - passage.start]
    else:
        document = Document.objects.filter(pk=passage.document_id)
        check_range("full name", start, end, document.values_list(Length("text"), flat=True).get())
        full_name = document.values_list(Substr("text", start + 1, end - start), flat=True).get()
    short_start, short_end = pair.abbreviation
    return Definition(pair, full_name, passage.text[short_start - passage.start : short_end - passage.start])
