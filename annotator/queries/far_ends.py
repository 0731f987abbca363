"""Relations between two passages, as each of the two shows them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from annotator.models import Annotator
from annotator.queries.completing import work_shown
from annotator.shapes.records import FarEnd, RelationJson, relation_json
from annotator.shapes.review import Passage
from annotator.store import passages
from annotator.store.passages import PassageState
from models_ml.content import Content
from models_ml.moves import followed
from models_ml.records import Range, Relation, overlaps
from models_ml.relations import attached


def show_far_ends(views: Sequence[Passage], states: Sequence[PassageState], viewer: Annotator) -> None:
    """For passages of one document. An end that lies elsewhere follows its span, and is said to be there."""
    if not states or not states[0].vocabulary.declared.stored_scheme.relation_types:
        return
    leaving = [
        (state, relation)
        for view, state in zip(views, states, strict=True)
        for relation in _relations_in(view)
        if _far_places(relation, state)
    ]
    offsets = [place[0] for state, relation in leaving for place in _far_places(relation, state)]
    own = {state.id: state for state in states}
    linked = passages.linked_with(states[0].document, [state.range for state in states], offsets)
    others = passages.read(viewer.project_id, unread) if (unread := set(linked) - own.keys()) else []
    document = _Document([*states, *others], viewer)
    for state, relation in leaving:
        document.follow(relation, state)
    by_id = {view["id"]: view for view in views}
    for holder in (document.states[pk] for pk in linked if pk in document.states):
        for target, relation in document.leaving(holder):
            if target.id in by_id:
                by_id[target.id].setdefault("incoming", []).append(relation)


def _relations_in(view: Passage) -> Iterator[RelationJson]:
    yield from view.get("relations", ())
    for opinion in view.get("opinions", ()):
        yield from opinion.get("relations", ())


def _far_places(relation: RelationJson, state: PassageState) -> list[Range]:
    ends = [(end[0], end[1]) for end in (relation["head"], relation["tail"]) if not isinstance(end, str)]
    return [end for end in ends if not overlaps(end, state.range)]


class _Document:
    """Some of its passages, with the work on each that the viewer may see, under present names."""

    def __init__(self, states: Sequence[PassageState], viewer: Annotator) -> None:
        self.states, self._viewer = {state.id: state for state in states}, viewer
        self._in_order = sorted(states, key=lambda state: state.range)
        self._work: dict[int, Content] = {}

    def _work_on(self, state: PassageState) -> Content:
        if state.id not in self._work:
            self._work[state.id] = state.vocabulary.named(work_shown(state, self._viewer))
        return self._work[state.id]

    def _holding(self, place: Range) -> PassageState | None:
        index = bisect_right(self._in_order, place[0], key=lambda state: state.range[0]) - 1
        return self._in_order[index] if index >= 0 and overlaps(self._in_order[index].range, place) else None

    def _followed(self, relation: Relation, near: PassageState) -> tuple[Relation, PassageState | None]:
        """With the passage of its far end."""
        far = next((self._holding(end) for end in relation.ranges if not overlaps(end, near.range)), None)
        if far is None:
            return relation, None
        work = self._work_on(far)
        (moved,) = followed([relation], work.spans, work.moved, {})
        return next(iter(attached([moved], work.spans, far.range)), moved), far

    def _end_in(self, state: PassageState, relation: Relation) -> FarEnd:
        ends = (relation.head, relation.head_label), (relation.tail, relation.tail_label)
        place, label = next((end, one) for end, one in ends if not isinstance(end, str) and overlaps(end, state.range))
        labels = {span.label for span in self._work_on(state).spans if span.range == place and span.label}
        present = min(labels.intersection([label]) if label else labels, default=None)
        return FarEnd(passage=state.id, text=state.text_at((max(place[0], state.range[0]), place[1])), label=present)

    def follow(self, shown: RelationJson, near: PassageState) -> None:
        head, tail = (end if isinstance(end, str) else (end[0], end[1]) for end in (shown["head"], shown["tail"]))
        relation = Relation(head, tail, shown["label"], shown.get("head_label"), shown.get("tail_label"))
        relation, far = self._followed(relation, near)
        if far:
            shown.pop("head_label", None)
            shown.pop("tail_label", None)
            shown.update(relation_json(relation))
            shown["far"] = self._end_in(far, relation)

    def leaving(self, holder: PassageState) -> Iterator[tuple[PassageState, RelationJson]]:
        """Its relations that end in a span of another passage, as that passage shows them."""
        work = self._work_on(holder)
        for relation in attached(work.relations, work.spans, holder.range):
            relation, far = self._followed(relation, holder)
            if far and self._end_in(far, relation)["label"]:
                shown = relation_json(relation)
                shown["far"] = self._end_in(holder, relation)
                yield far, shown
