"""Adding revisions: the one way in which people's work is written, by a save, an import or a bulk change."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import connection

from annotator import sql
from annotator.models import ChangeSet, Pair, Passage, Project, Revision, Span
from annotator.queries.review import Content, current_work
from annotator.services.entries import entries_for, recount_passages
from annotator.services.gold import refresh_gold
from models_ml import records
from models_ml.pairs.mentions import Definition

_BATCH = 500


@dataclass
class New:
    passage: int
    document: int
    annotator: int
    status: str
    spans: Sequence[records.Span]
    definitions: Sequence[Definition] | None
    label_set: int
    final: bool = False
    more: dict[str, Any] = field(default_factory=dict)  # other fields of its row

    @classmethod
    def like(cls, content: Content, passage: Passage, **changes: Any) -> "New":
        old = content.revision
        work = content.spans, content.definitions, old.reviewed_for_id, old.final
        return replace(cls(passage.pk, passage.document_id, old.annotator_id, old.status, *work), **changes)


def locked(ids: Sequence[int]) -> list[Passage]:
    """The passages as they are now, held until the transaction ends."""
    held = "" if connection.vendor == "sqlite" else "FOR NO KEY UPDATE"  # there, the transaction holds everything
    return sql.select(Passage, f"WHERE id IN ({sql.marks(ids)}) ORDER BY id {held}", ids)


def insert_revisions(project: Project, new: Sequence[New], labels: Mapping[str, int]) -> list[int]:
    """Rows alone: the caller puts each one's number and flags into `more`."""
    usual = {"author_id": None, "change_set_id": None, "shown": None, "changed": None, "seconds": None, "gold": False}
    rows = [
        usual
        | {"passage_id": one.passage, "annotator_id": one.annotator, "status": one.status, "final": one.final}
        | {"reviewed_for_id": one.label_set, "pairs_reviewed": one.definitions is not None, **one.more}
        for one in new
    ]
    ids = sql.insert(Revision, rows)
    spans = [
        {"revision_id": pk, "start": span.start, "end": span.end, "label_id": labels[span.label], "gold": row["gold"]}
        | {"role": span.role or "", "concept": span.concept or "", "full_name": span.full_name or ""}
        | {"source": span.source or "import"}
        for pk, one, row in zip(ids, new, rows, strict=True)
        for span in one.spans
        if span.label and span.label in labels
    ]
    sql.insert(Span, spans)
    entries = entries_for(project, [definition for one in new for definition in one.definitions or ()])
    pairs = []
    for pk, one in zip(ids, new, strict=True):
        typed = {span.range: labels.get(span.label or "") for span in one.spans} if one.definitions else {}
        for definition in one.definitions or ():
            assert definition.pair
            label = typed.get(definition.pair.full) or typed.get(definition.pair.abbreviation)
            own = {"revision_id": pk, "document_id": one.document, "entry_id": entries[definition], "label_id": label}
            pairs.append(own | Pair.values_of(definition))
    sql.insert(Pair, pairs)
    return ids


def add_revisions(
    project: Project,
    passages: Sequence[Passage],
    new: Sequence[New],
    labels: Mapping[str, int],
    author: int | None,
    change: ChangeSet | None = None,
) -> list[int]:
    """Each comes after its annotator's last on its passage, which must be locked. Then the gold is settled anew."""
    ids: list[int] = []
    by_passage = defaultdict(list)
    for one in new:
        by_passage[one.passage].append(one)
    for start in range(0, len(passages), _BATCH):
        batch = passages[start : start + _BATCH]
        own = [one for passage in batch for one in by_passage[passage.pk]]
        _supersede(own, current_work([passage.pk for passage in batch]))
        for one in own:
            one.more |= {"author_id": author, "change_set_id": change and change.pk}
        ids += insert_revisions(project, own, labels)
        refresh_gold(batch)
        recount_passages([passage.pk for passage in batch])
    return ids


def _supersede(new: Sequence[New], work: Mapping[int, Sequence[Content]]) -> None:
    """Number the new revisions, and take `latest` and `standing` from those that they replace."""
    earlier: dict[int, list[tuple[int, bool, dict[str, Any]]]] = defaultdict(list)
    stored = {}
    for old in (content.revision for own in work.values() for content in own):
        stored[old] = {"number": old.number, "latest": old.latest, "standing": old.standing}
        earlier[old.passage_id].append((old.annotator_id, old.final, stored[old]))
    for one in new:
        one.more |= {"number": 1, "latest": True, "standing": one.status != records.DRAFT}
        for annotator, final, state in earlier[one.passage]:
            if annotator == one.annotator:
                one.more["number"], state["latest"] = max(one.more["number"], state["number"] + 1), False
            if one.more["standing"] and final == one.final and (final or annotator == one.annotator):
                state["standing"] = False
        earlier[one.passage].append((one.annotator, one.final, one.more))
    flags = [(state["latest"], state["standing"], old) for old, state in stored.items()]
    changed = [
        (latest, standing, old.pk)
        for latest, standing, old in flags
        if (latest, standing) != (old.latest, old.standing)
    ]
    sql.update(Revision, ["latest", "standing"], changed)
