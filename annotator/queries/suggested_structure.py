"""Suggested relations and attributes, laid over the spans that a passage shows, wherever nobody has reviewed them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotator.models import Annotator, Suggestion
from annotator.queries.completing import work_shown
from annotator.queries.suggestions import Offered, Proposal, proposals
from annotator.shapes.records import FarEnd, RelationJson, SpanJson, relation_json
from annotator.shapes.review import Passage
from annotator.store import passages
from annotator.store.passages import PassageState
from models_ml.content import Content, holds
from models_ml.records import Range, Relation, Span, contains, overlaps
from models_ml.relations import end_labels
from models_ml.suggesters.following import Heirs


class _Shown(NamedTuple):
    """A passage with the spans that the viewer gets there, under their labels' names."""

    state: PassageState
    spans: list[Span]


def suggest_structure(
    views: Sequence[Passage], states: Sequence[PassageState], proposed: Sequence[Proposal], viewer: Annotator
) -> None:
    """For passages of one document, whose views have all else."""
    if not any(proposal.offered for proposal in proposed):
        return
    shown = [
        _Shown(state, [Span(span["start"], span["end"], span["label"]) for span in view["spans"]])
        for view, state in zip(views, states, strict=True)
    ]
    around = [*shown, *_beyond(states, proposed, viewer)]
    for view, own, proposal in zip(views, shown, proposed, strict=True):
        if proposal.offered:
            overlay = _Overlay(view, own, work_shown(own.state, viewer), proposal.offered)
            overlay.add_attributes()
            overlay.add_relations(around)


def _far_ends(offered: Sequence[Offered], state: PassageState) -> set[Range]:
    ends = (end for source in offered for relation in source.content.relations for end in relation.ranges)
    return {end for end in ends if not overlaps(end, state.range)}


def _beyond(states: Sequence[PassageState], proposed: Sequence[Proposal], viewer: Annotator) -> Iterator[_Shown]:
    """The other passages in which suggested relations end. One that is kept blind shows no span to end in."""
    ends = {end for state, proposal in zip(states, proposed, strict=True) for end in _far_ends(proposal.offered, state)}
    if not (offsets := [start for start, _ in ends if not holds((state.range for state in states), start)]):
        return
    linked = passages.read(viewer.project_id, passages.linked_with(states[0].document, [], offsets), to_show=True)
    others = [state for state in linked if any(holds([state.range], offset) for offset in offsets)]
    others.sort(key=lambda state: state.range)
    for state, proposal in zip(others, proposals(others, viewer) if others else (), strict=True):
        work = work_shown(state, viewer)
        unreviewed = state.verdicts.relabel(state.vocabulary.names).undecided(proposal.content.spans)
        offered = [span for span in unreviewed if not holds(work.ranges, span.start)]
        yield _Shown(state, [*work.named_spans(state.vocabulary.names), *offered])


class _Overlay:
    """It writes into one passage's view. `work` is what the viewer is shown there, as it is stored."""

    def __init__(self, view: Passage, shown: _Shown, work: Content, offered: Sequence[Offered]) -> None:
        self._view, self._shown, self._work, self._offered = view, shown, work, offered
        self._vocabulary = shown.state.vocabulary
        self._saved = {(span.range, self._vocabulary.names.get(span.label or "")): span for span in work.spans}
        self._is_revisited = any(source.source == Suggestion.Source.REVISIT for source in offered)

    def _may_speak(self, source: Offered, is_about_saved: bool) -> bool:
        """What the model says of accepted spans is kept from whoever does not see those, and outranks its guesses."""
        if source.source == Suggestion.Source.REVISIT:
            return is_about_saved
        return not (source.source == Suggestion.Source.MODEL and is_about_saved and self._is_revisited)

    def add_attributes(self) -> None:
        """Of several sources' values for one, the first is given."""
        declared = self._vocabulary.declared
        attributes = {attribute.name: attribute for attribute in declared.scheme.attributes}
        keys = declared.to_keys.attributes
        in_view = {((span["start"], span["end"]), span["label"]): span for span in self._view["spans"]}
        for source in self._offered:
            for span, heir in Heirs(source.content.spans, self._shown.spans).with_attributes():
                saved = self._saved.get((heir.range, heir.label))
                if not self._may_speak(source, saved is not None):
                    continue
                known = self._work.known_of(saved) if saved else ()
                confidences = dict(span.attribute_confidences)
                for name, value in span.attributes:
                    is_open = attributes[name].applies_to(heir.label or "") and keys[name] not in known
                    # On a saved span, only its confidence tells a suggested value from a saved one.
                    if is_open and (name in confidences or not saved):
                        _offer(in_view[heir.range, heir.label], name, value, confidences.get(name))

    def add_relations(self, around: Sequence[_Shown]) -> None:
        view, state = self._view, self._shown.state
        far_ends = _far_ends(self._offered, state)
        others = [other for other in around if any(overlaps(end, other.state.range) for end in far_ends)]
        spans = [span for passage in (self._shown, *others) for span in passage.spans]
        present = {_identity(relation) for relation in (*view.get("relations", ()), *view.get("incoming", ()))}
        for relation in self._open_relations(spans):
            suggested = relation_json(relation)
            if _identity(suggested) in present:
                continue
            present.add(_identity(suggested))
            suggested["suggested"] = True
            if far := next(filter(None, (_end_in(other, relation) for other in others)), None):
                suggested["far"] = far
            view.setdefault("relations", []).append(suggested)
            view["label_ids"].update({name: int(self._vocabulary.keys[name]) for name in end_labels([relation])})

    def _open_relations(self, spans: Sequence[Span]) -> Iterator[Relation]:
        """The sources' relations between the spans that are shown, less those that the work has decided on."""
        types = {kind.name: kind for kind in self._vocabulary.declared.scheme.relation_types if not kind.of_document}
        for source in self._offered:
            heirs = Heirs(source.content.spans, spans)
            for relation in source.content.relations:
                if relation.label not in types or not (ends := heirs.of_ends(relation, types[relation.label])):
                    continue
                near = [end for end in ends if contains(self._shown.state.range, end.range)]
                is_about_saved = all((end.range, end.label) in self._saved for end in near)
                is_decided = is_about_saved and near and self._was_looked_for(relation.label, ends, near[0].start)
                if near and self._may_speak(source, is_about_saved) and not is_decided:
                    yield heirs.joining(relation, *ends)

    def _was_looked_for(self, name: str, ends: tuple[Span, Span], offset: int) -> bool:
        """It may have allowed other labels then, and those may have been merged since."""
        vocabulary = self._vocabulary
        if (asked := self._work.looked_for(vocabulary.declared.to_keys.types[name], offset)) is None:
            return False
        heads, tails = (vocabulary.family(vocabulary.keys[end.label or ""]) for end in ends)
        return any(asked.fits(head, tail) for head in heads for tail in tails)


def _offer(span: SpanJson, name: str, value: str | bool, confidence: float | None) -> None:
    if name not in span.setdefault("attributes", {}):
        span["attributes"][name] = value
        if confidence is not None:
            span.setdefault("attribute_confidences", {})[name] = confidence


def _identity(relation: RelationJson) -> tuple[object, ...]:
    ends = tuple(relation["head"]), tuple(relation["tail"])
    return *ends, relation["label"], relation.get("head_label"), relation.get("tail_label")


def _end_in(passage: _Shown, relation: Relation) -> FarEnd | None:
    for end, label in (relation.head, relation.head_label), (relation.tail, relation.tail_label):
        for span in passage.spans:
            if span.range == end and span.label and label in (None, span.label):
                return FarEnd(passage=passage.state.id, text=passage.state.text_at(span.range), label=span.label)
    return None
