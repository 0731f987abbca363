"""Accepted work that contradicts an example. It is worked out when asked for, so what is mended is gone at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import islice
from operator import or_
from typing import Literal

from django.db.models import Q

from annotator.models import Passage, Project, Verdict
from annotator.queries.completing import completed_gold
from annotator.queries.examples import Known, differences_json, in_force, visible_examples
from annotator.shapes.guidelines import Contradiction, Contradictions
from annotator.store import passages, tallies
from annotator.store.examples import Comparable
from annotator.store.passages import PassageState
from annotator.store.settling import Opinion, Stretch
from annotator.store.vocabulary import vocabulary_of
from models_ml.content import Content
from models_ml.examples import Case, Difference, Wordings
from models_ml.records import Range, Span, contains, overlaps

# A request stops at whichever of these it reaches first.
SCANNED = 5_000  # passages, whose text is searched for the examples' words
READ = 300  # passages, whose work is compared
FOUND = 50  # contradictions
_BATCH = 100
_MARGIN = 60  # characters on each side, in an excerpt

Where = Literal["here", "same-text", "same-words"]


def contradictions(project: Project, after: int = 0) -> Contradictions:
    """The first page begins with those in the examples' own passages. `after` is a passage's id."""
    if not (examples := in_force(visible_examples(project))):
        return Contradictions(results=[], next=None)
    search = _Search(project, examples)
    own = [] if after else list(search.in_own_passages())
    elsewhere, following = search.elsewhere(after)
    return Contradictions(results=own + elsewhere, next=following)


class _Search:
    def __init__(self, project: Project, examples: Sequence[Known]) -> None:
        self._project, self._comparable = project, Comparable(vocabulary_of(project))
        self._examples = examples
        general = [known.case for known in examples if known.row.elsewhere]
        self._wordings = Wordings([known.case for known in examples], general)
        self._by_text: dict[str, list[Case]] = defaultdict(list)
        for case in general:
            self._by_text[case.text].append(case)
        self._by_document: dict[int, list[Case]] = defaultdict(list)
        for known in examples:
            self._by_document[known.row.document_id].append(known.case)
        self._exceptions = {tuple(spot) for known in examples for spot in known.row.exceptions}

    def in_own_passages(self) -> Iterator[Contradiction]:
        spots = [known.spot for known in self._examples]
        ids: set[int] = set()
        for first in range(0, len(spots), _BATCH):
            places = (Q(document=pk, start__lt=end, end__gt=start) for pk, start, end in spots[first : first + _BATCH])
            ids.update(Passage.objects.filter(reduce(or_, places)).values_list("pk", flat=True))
        for state in passages.read(self._project.pk, ids):
            for name, work in self._accepted(state):
                for case in self._own_cases(state):
                    if differences := case.differences(work):
                        yield self._found(state, name, case, "here", state.range, differences)

    def elsewhere(self, after: int) -> tuple[list[Contradiction], int | None]:
        """With the last passage that was looked at, if there may be more."""
        if not self._by_text:
            return [], None
        rows = self._worked_on(after)
        likely = (pk for pk, text in rows if text in self._by_text or self._wordings.may_be_in(text))
        found: list[Contradiction] = []
        for _batch in range(READ // _BATCH):
            if not (ids := list(islice(likely, _BATCH))):
                return found, rows[-1][0] if len(rows) == SCANNED else None
            for state in passages.read(self._project.pk, ids):
                found += self._differing(state) if state.visible else ()
                if len(found) >= FOUND:
                    return found, state.id
        return found, ids[-1]

    def _worked_on(self, after: int) -> list[tuple[int, str]]:
        """The next passages with accepted work, or with a verdict on a single span."""
        begun = tallies.begun_passages(self._project).filter(pk__gt=after)
        decided = Verdict.objects.filter(annotator__project=self._project, standing=True, passage__gt=after)
        only_decided = Passage.objects.filter(pk__in=decided.values("passage"), opinions=0)
        rows = (
            row for some in (begun, only_decided) for row in some.order_by("pk").values_list("pk", "text")[:SCANNED]
        )
        return sorted(rows)[:SCANNED]

    def _own_cases(self, state: PassageState) -> list[Case]:
        return [case for case in self._by_document.get(state.document, ()) if overlaps(case.range, state.range)]

    def _differing(self, state: PassageState) -> Iterator[Contradiction]:
        """Text that is an example itself is judged by that alone."""
        own = self._own_cases(state)
        twins = [] if own else [case.moved_to(state.range[0]) for case in self._by_text.get(state.text, ())]
        judged = [case.content.spans[0].range if case.is_counter else case.range for case in (*own, *twins)]
        places = [
            (words, place)
            for words, place in self._wordings.places_in(state.text, state.range[0], state.tokens)
            if not any(contains(part, place) for part in judged) and (state.document, *place) not in self._exceptions
        ]
        for name, work in self._accepted(state):
            for case in () if (state.document, *state.range) in self._exceptions else twins:
                if differences := case.differences(work):
                    yield self._found(state, name, case, "same-text", state.range, differences)
            for words, place in places:
                if differing := self._wordings.difference_at(words, place, work):
                    yield self._found(state, name, differing[0], "same-words", place, [differing[1]])

    def _accepted(self, state: PassageState) -> list[tuple[str, Content]]:
        """With whose it is: the gold, each side of a conflict, and the single spans that were accepted."""
        standing, merged = state.standing, state.vocabulary.merged
        pieces = completed_gold(standing, merged)
        disputed = [stretch for stretch in standing.stretches if stretch.conflict]
        for word in dict.fromkeys(word for stretch in disputed for word in stretch.people):
            pieces += standing.pieces(partial(_if_disputed, word))
        works = [(opinion.name, work) for opinion, work in pieces]
        for decision in state.standing_decisions:
            if decision.decided and decision.decided.label:
                works.append((decision.name, Content((Span(*decision.range, decision.decided.label),))))
        return [(name, self._comparable.content(work)) for name, work in works]

    def _found(
        self, state: PassageState, name: str, case: Case, where: Where, place: Range, differences: Sequence[Difference]
    ) -> Contradiction:
        def words(part: Range) -> str:
            return state.text_at(part) if contains(state.range, part) else case.words(part)

        start, end = differences[0].range
        start, end = max(state.range[0], start - _MARGIN), min(state.range[1], end + _MARGIN)
        excerpt = "…" * (start > state.range[0]) + state.text_at((start, end)) + "…" * (end < state.range[1])
        return Contradiction(
            example=case.id,
            where=where,
            passage=state.id,
            document_id=state.document,
            annotator=name,
            place=place,
            excerpt=excerpt,
            differences=differences_json(differences, words, self._comparable.vocabulary),
        )


def _if_disputed(word: Opinion, stretch: Stretch) -> Opinion | None:
    return word if stretch.conflict and word in stretch.people else None
