"""The one rule that gives a passage its gold revision, which is all that training and export read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotator import sql
from annotator.models import Passage, Revision, Span
from annotator.queries.review import contents
from models_ml import records

HALF_DONE = 1e9  # the priority of a passage that only waits for more annotators


class Verdict(NamedTuple):
    """An acceptance that stands."""

    named: bool  # False for labels that were imported with no annotator's name
    final: bool
    spans: Iterable[records.Span]


class Standing(NamedTuple):
    gold: int | None  # an index into the verdicts
    done: int
    accepted: bool
    settled: bool
    open: bool
    conflict: bool


def standing_of(verdicts: Sequence[Verdict], wanted: int) -> Standing:
    """Adjudicated, else unanimous or sole. People outrank a nameless import. Spans and labels must agree."""
    finals = [index for index, verdict in enumerate(verdicts) if verdict.final]
    people = [index for index, verdict in enumerate(verdicts) if verdict.named and not verdict.final]
    counted = finals[-1:] or people or list(range(len(verdicts)))
    opinions = len(counted)
    if opinions > 1:
        opinions = len({frozenset((span.range, span.label) for span in verdicts[index].spans) for index in counted})
    settled = len(people) < len(verdicts)
    gold = counted[-1] if opinions == 1 else None
    return Standing(gold, len(people), bool(verdicts), settled, not settled and len(people) < wanted, opinions > 1)


def refresh_gold(passages: Sequence[Passage]) -> None:
    """Call it in the transaction that added revisions, with the passages locked."""
    query = (
        f"SELECT r.passage_id, r.id, r.gold, r.standing AND r.status = %s, a.name <> '', r.final"
        f" FROM {Revision._meta.db_table} r JOIN annotator_annotator a ON a.id = r.annotator_id"
        f" WHERE r.passage_id IN ({sql.marks(passages)}) AND (r.standing OR r.gold) ORDER BY r.id"
    )
    accepted: dict[int, list[tuple[int, bool, bool]]] = defaultdict(list)
    was_gold: set[int] = set()
    for passage, pk, gold, stands, named, final in sql.rows(query, [records.ACCEPTED, *(one.pk for one in passages)]):
        was_gold |= {pk} if gold else set()
        accepted[passage] += [(pk, bool(named), bool(final))] if stands else []
    rivals = (Revision(pk=pk, pairs_reviewed=False) for own in accepted.values() if len(own) > 1 for pk, _, _ in own)
    spans = {content.revision.pk: content.spans for content in contents(rivals)}
    is_gold, states = set(), []
    for passage in passages:
        own = accepted[passage.pk]
        state = standing_of([Verdict(named, final, spans.get(pk, ())) for pk, named, final in own], passage.wanted)
        is_gold |= set() if state.gold is None else {own[state.gold][0]}
        states.append((*state[1:], passage.pk))
        if state.open and state.done:
            sql.update(Passage, ["priority"], [(HALF_DONE, passage.pk)])
    for gold, ids in (False, was_gold - is_gold), (True, is_gold - was_gold):
        sql.update(Revision, ["gold"], [(gold, pk) for pk in ids])
        sql.update(Span, ["gold"], [(gold, pk) for pk in ids], key="revision_id")
    sql.update(Passage, Standing._fields[1:], states)
