"""Labelling many places at once. In accepted work that adds revisions; elsewhere, only suggestions."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator import sql
from annotator.models import Annotator, ChangeSet, Passage, Suggestion
from annotator.queries.review import Content, current_work
from annotator.queries.search import Hit, Search, in_context
from annotator.services.activity import log
from annotator.services.documents import suggested_spans
from annotator.services.projects import label_ids
from annotator.services.revisions import New, add_revisions, locked
from models_ml.errors import BynameError
from models_ml.records import SKIPPED, Span, check_range, contains, overlaps

ACTIONS = ("label", "relabel", "delete")
MOST_PASSAGES = 20_000  # in one change, which holds the database until it is whole
EXAMPLES = 10


@transaction.atomic
def change_in_bulk(*, search: Search, user: User, action: str, to: str = "", preview: bool = False) -> dict[str, Any]:
    """Label every whole-word match as `to`, or relabel or delete every span found. A preview changes nothing."""
    project, labels = search.project, label_ids(search.project)
    if action != "delete" and to not in labels:
        raise BynameError(f"The project has no label called {to}." if to else "Choose a label.")
    if action == "label" and (search.for_spans or not search.q):
        raise BynameError("To label matches, search for a text, with no label, role or source.")
    if not search.q and not search.for_spans:
        raise BynameError("Search for a text, a label, a role or a source first.")
    search = replace(search, whole=True) if action == "label" else replace(search, spans_only=True)
    found = {passage.pk: hits for passage, hits in islice(search.hits(batch=1000), MOST_PASSAGES + 1)}
    if len(found) > MOST_PASSAGES:
        raise BynameError(f"More than {MOST_PASSAGES:,} passages match. Narrow the search, or merge the labels.")
    passages, work = locked(list(found)), current_work(list(found))
    counts = Counter(dict.fromkeys(("passages", "spans", "suggestions"), 0))
    examples: list[dict[str, Any]] = []
    copies: list[tuple[Content, New]] = []
    suggestions = []
    for passage in passages:
        hits, edit = found[passage.pk], _EDITS[action]
        layers = [one for one in work[passage.pk] if search.annotator in ("", one.revision.annotator.name)]
        edited = {one.revision.pk: edit(one.spans, hits, to) for one in layers if one.revision.status != SKIPPED}
        touched = {
            span.range for one in layers for span in set(one.spans) ^ set(edited.get(one.revision.pk, one.spans))
        }
        people = {one.revision.annotator_id for one in layers if edited.get(one.revision.pk, one.spans) != one.spans}
        for one in (one for one in layers if one.revision.annotator_id in people):
            copies.append((one, New.like(one, passage, spans=edited.get(one.revision.pk, one.spans))))
        if action == "label" and passage.open:
            spans = suggested_spans(_added([], hits, to), labels)
            suggestions.append({"passage_id": passage.pk, "source": Suggestion.Source.BULK.value, "spans": spans})
            counts["suggestions"] += len(spans)
        if shown := [hit for hit in hits if hit.range in touched or (action == "label" and passage.open)]:
            counts.update(passages=1, spans=len(touched))
            examples += in_context(passage, shown) if len(examples) < EXAMPLES else ()
    if preview or not counts["passages"]:
        return {**counts, "examples": examples[:EXAMPLES], "change": None}
    what = {"label": f"Labelled matches as {to}", "relabel": f"Relabelled spans as {to}", "delete": "Deleted spans"}[
        action
    ]
    change = project.change_sets.create(kind=ChangeSet.Kind.BULK, author=user, complete=True, description=search.q)
    ids = add_revisions(project, passages, [new for _, new in copies], labels, user.pk, change)
    change.details = {"revisions": [[pk, old.revision.pk] for pk, (old, _) in zip(ids, copies, strict=True)]}
    change.save()
    sql.insert(Suggestion, [row | {"change_set_id": change.pk} for row in suggestions])
    log(project, user, "bulk", f"{what} in {counts['passages']:,} passages", change)
    return {**counts, "examples": examples[:EXAMPLES], "change": change.pk}


def _added(spans: Sequence[Span], hits: list[Hit], label: str) -> list[Span]:
    free = (hit for hit in hits if not any(overlaps(hit.range, span.range) for span in spans))
    return [*spans, *(Span(*hit.range, label, source="bulk") for hit in free)]


def _relabelled(spans: Sequence[Span], hits: list[Hit], label: str) -> list[Span]:
    return list(
        dict.fromkeys(
            replace(one, label=label, source="bulk") if (one.range, one.label) in hits else one for one in spans
        )
    )


def _deleted(spans: Sequence[Span], hits: list[Hit], label: str) -> list[Span]:
    return [span for span in spans if (span.range, span.label) not in hits]


_EDITS: dict[str, Callable[[Sequence[Span], list[Hit], str], list[Span]]] = {
    "label": _added,
    "relabel": _relabelled,
    "delete": _deleted,
}


@transaction.atomic
def suggest_repeats(*, passage: Passage, annotator: Annotator, start: int, end: int, label: str) -> dict[str, Any]:
    """Suggest a span's label wherever its words recur in the document's other open passages."""
    labels = label_ids(annotator.project)
    if label not in labels or not contains(passage.range, check_range("span", start, end, passage.end)):
        raise BynameError("A repeat needs a span inside the passage, and one of the project's labels.")
    name = passage.text[start - passage.start : end - passage.start]
    search = Search(annotator, name, whole=True, document=passage.document.key)
    own = annotator.pk if annotator.project.annotators_per_passage > 1 else None
    rows: list[dict[str, Any]] = []
    for other, hits in search.hits(batch=1000) if name.strip() else ():
        # Letter case counts here: the Bank is not every bank.
        same = [
            hit
            for hit in hits
            if other.text[hit.range[0] - other.start : hit.range[1] - other.start].split() == name.split()
        ]
        if same and other.open and other.pk != passage.pk:
            spans = suggested_spans(_added([], same, label), labels)
            rows.append(
                {
                    "passage_id": other.pk,
                    "source": Suggestion.Source.PROPAGATION.value,
                    "spans": spans,
                    "annotator_id": own,
                }
            )
    sql.insert(Suggestion, rows)
    return {"suggestions": sum(len(row["spans"]) for row in rows), "passages": [row["passage_id"] for row in rows]}
