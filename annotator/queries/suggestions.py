"""What to propose for a passage: stored suggestions, and what follows from its document's pairs just now."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from annotator.models import Annotator, Project, Suggestion
from annotator.queries.definitions import Known, Offer, known_from
from annotator.queries.graphs import remembered_links
from annotator.queries.rejected_names import rejected_names
from annotator.queries.suggesters import Combiner
from annotator.store import definitions
from annotator.store.passages import PassageState
from annotator.store.roster import roster_of
from annotator.store.suggestions import Suggested
from models_ml import records
from models_ml.content import Content
from models_ml.graphs.links import with_remembered
from models_ml.pairs.generic import is_generic
from models_ml.pairs.mentions import Mention, with_full_names
from models_ml.passages import by_passage, covered
from models_ml.records import ABBREVIATION, FULL, contains, overlaps
from models_ml.suggesters.nesting import Nest, inner_ranges

OVERRULES = 0.9  # the confidence at which a machine's label beats one that a person gave elsewhere
_MACHINES = (Suggestion.Source.MODEL.value, Suggestion.Source.SUGGESTER.value)
_REVISIT = Suggestion.Source.REVISIT.value


class Offered(NamedTuple):
    """What one source says of a passage, if that includes relations or attributes. Its names are the present ones."""

    source: str
    content: Content


@dataclass
class Proposal:
    content: Content = field(default_factory=Content)  # spans and pairs. Its labels are names
    mentions: list[Mention] = field(default_factory=list)
    model_version: int | None = None
    offered: list[Offered] = field(default_factory=list)  # the one to go by first comes first


def proposals(states: Sequence[PassageState], viewer: Annotator, withheld: bool = False) -> list[Proposal]:
    """For passages of one document, in reading order. With `withheld`, also what the project keeps from people."""
    project, document, names = viewer.project, states[0].document, states[0].vocabulary.names
    blind = viewer.pk if project.annotators_per_passage > 1 else None
    sources = definitions.for_passages(project.pk, states, blind)
    text = " ".join(state.text for state in states)
    known = known_from(sources, {document: text}, names, blind is not None)[document]
    defined = [definition.pair for definition in known.definitions if definition.pair]
    pairs = by_passage([state.range for state in states], defined, lambda pair: pair.abbreviation[0])
    stored = defaultdict(list)
    for suggested in sources.suggested:
        if suggested.annotator in (None, viewer.pk) and suggested.source != Suggestion.Source.FORECAST:
            stored[suggested.passage].append(suggested)
    results, roster = [], roster_of(project)
    combiner = Combiner(roster, states[0].vocabulary) if roster.enabled else None
    for state, own_pairs in zip(states, pairs, strict=True):
        mentions = known.find(state.text, state.range[0])
        if state.is_unassisted(project) and not withheld:
            results.append(Proposal(mentions=mentions))
        else:
            results.append(_proposal(project, state, stored[state.id], own_pairs, mentions, known, combiner))
    if states[0].surroundings and states[0].surroundings.has_rejections:
        _drop_rejected(project, states, results)
    if memory := None if withheld else remembered_links(project, viewer.pk):
        for state, proposal in zip(states, results, strict=True):
            spans = with_remembered(proposal.content.spans, state.text, state.range[0], memory)
            proposal.content = replace(proposal.content, spans=tuple(spans))
    return results


def _drop_rejected(project: Project, states: Sequence[PassageState], results: Sequence[Proposal]) -> None:
    """A person's rejection in the glossary outranks whatever a machine found."""
    guessed = {
        span: state.text[span.start - state.range[0] : span.end - state.range[0]]
        for state, proposal in zip(states, results, strict=True)
        for span in proposal.content.spans
        if span.source in (*_MACHINES, Suggestion.Source.IMPORT)
    }
    rejected = {name for _, name in rejected_names(project.pk, {states[0].document: set(guessed.values())})}
    for proposal in results if rejected else ():
        spans = tuple(span for span in proposal.content.spans if guessed.get(span) not in rejected)
        proposal.content = replace(proposal.content, spans=spans)


def _proposal(
    project: Project,
    state: PassageState,
    stored: list[Suggested],
    defined: list[records.Pair],
    mentions: list[Mention],
    known: Known,
    combiner: Combiner | None,
) -> Proposal:
    is_blind = state.held_out and project.blind_holdout
    by_machines = [] if is_blind else [suggested for suggested in stored if suggested.source in _MACHINES]
    of_the_model = [suggested for suggested in by_machines if suggested.source == Suggestion.Source.MODEL]
    spans: list[records.Span] = []
    pairs: list[records.Pair] = []
    # Where they overlap, the newest that a person caused wins, and what machines found comes last.
    by_people = [suggested for suggested in reversed(stored) if suggested.source not in (*_MACHINES, _REVISIT)]
    for suggested in by_people:
        spans += clear_of(spans, suggested_spans(suggested, state.vocabulary.names))
        pairs += suggested.content.pairs
    if combiner and not is_blind:
        spans += clear_of(spans, combiner.spans(state, by_machines))
    else:
        for suggested in reversed(of_the_model):
            spans += clear_of(spans, suggested_spans(suggested, state.vocabulary.names))
    model_version = next((suggested.model_version for suggested in of_the_model if suggested.model_version), None)
    taken = {pair.abbreviation for pair in pairs}
    corrections = [mention for mention in mentions if mention.definition.corrected]
    for pair in defined:
        if contains(state.range, pair.abbreviation) and pair.abbreviation not in taken:
            pairs.append(_corrected(pair, corrections))
    spans = _with_offers_around(spans, [mention for mention in mentions if is_entity(mention, project)], known)
    proposal = Proposal(Content.of(with_full_names(_bare(spans), mentions), pairs), mentions, model_version)
    if state.vocabulary.declared:
        revisits = [] if is_blind else [suggested for suggested in stored if suggested.source == _REVISIT]
        added = [suggested for suggested in by_machines if combiner and combiner.is_enabled(suggested)]
        rows = (row for row in (*by_people, *revisits, *of_the_model, *added) if not _is_flat(row.content))
        proposal.offered = [Offered(row.source, state.vocabulary.named(row.content)) for row in rows]
    return proposal


def _is_flat(content: Content) -> bool:
    return not content.relations and not any(span.attributes for span in content.spans)


def _bare(spans: Iterable[records.Span]) -> list[records.Span]:
    """Attributes are suggested once it is known which spans are shown."""
    return [replace(span, attributes=(), attribute_confidences=()) if span.attributes else span for span in spans]


def is_entity(mention: Mention, project: Project) -> bool:
    return project.generic_entities or mention.role != ABBREVIATION or not is_generic(mention.definition.short_name)


def suggested_spans(suggested: Suggested, names: Mapping[str, str]) -> list[records.Span]:
    return [replace(span, source=suggested.source) for span in suggested.content.named_spans(names)]


def clear_of(taken: Sequence[records.Span], spans: Sequence[records.Span]) -> list[records.Span]:
    """Those that overlap none that is taken, and inner ones that nest with those."""
    ranges = [span.range for span in taken]
    is_taken = covered([span.range for span in spans], ranges)
    inner = inner_ranges(spans) if any(is_taken) else ()
    nest = Nest(ranges if inner else ())
    return [
        span
        for span, has_rival in zip(spans, is_taken, strict=True)
        if not has_rival or (span.range in inner and nest.admits(span.range))
    ]


def _corrected(pair: records.Pair, mentions: Iterable[Mention]) -> records.Pair:
    """With the borders of the name that the glossary has instead, if the text holds that here."""
    for mention in mentions:
        own = mention.definition.corrected and mention.definition.pair == pair and mention.role == FULL
        if own and overlaps(mention.range, pair.full):
            return replace(pair, full=mention.range)
    return pair


def _with_offers_around(stored: list[records.Span], mentions: list[Mention], known: Known) -> list[records.Span]:
    """An inner span is no rival of a mention that it lies in."""
    inner = inner_ranges(stored) - {mention.range for mention in mentions} if mentions else set()
    spans = _with_offers([span for span in stored if span.range not in inner], mentions, known)
    nest = Nest([span.range for span in spans] if inner else ())
    return [*spans, *(span for span in stored if span.range in inner and nest.admits(span.range))]


def _with_offers(stored: list[records.Span], mentions: list[Mention], known: Known) -> list[records.Span]:
    """With a span for each mention, which has the label that a person gave its pair, unless a better one is there."""
    starts, ends = [mention.start for mention in mentions], [mention.end for mention in mentions]
    kept, offered = dict(enumerate(stored)), []
    overlapping = defaultdict(list)  # by a mention's place, those of the spans
    for index, span in kept.items():
        for place in range(bisect_right(ends, span.start), bisect_left(starts, span.end)):
            overlapping[place].append(index)
    for place, mention in enumerate(mentions):
        if (offer := known.offer_for(mention)) is None:
            continue  # a pair, but not an entity
        rivals = {index: kept[index] for index in overlapping[place] if index in kept}
        are_weak = all(_gives_way(span, mention, offer) for span in rivals.values())
        if not rivals or (offer.label and are_weak):
            pair = mention.definition.pair
            confidence = pair.confidence if pair and not offer.label else None
            offered.append(
                records.Span(*mention.range, offer.label, mention.role, confidence=confidence, source=offer.source)
            )
            for index in rivals:
                del kept[index]
        else:
            kept |= {
                index: replace(span, role=mention.role) for index, span in rivals.items() if span.range == mention.range
            }
    return [*kept.values(), *offered]


def _gives_way(span: records.Span, mention: Mention, offer: Offer) -> bool:
    """To the label that a person gave elsewhere. One that they chose in the glossary beats a machine that is sure."""
    if span.source not in _MACHINES:
        return False
    is_unsure = (span.confidence or 0) < OVERRULES
    if (span.range, span.label) == (mention.range, offer.label):
        return is_unsure and not span.suggesters  # an added suggester's stays, with its concept
    return is_unsure or (offer.is_chosen and span.range == mention.range)
