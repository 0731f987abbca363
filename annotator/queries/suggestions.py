"""What to propose for a passage: stored suggestions, and what follows from its document's pairs just now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from annotator.models import Passage, Project, Suggestion
from annotator.queries.definitions import Known, known_in
from models_ml import records
from models_ml.pairs.generic import is_generic
from models_ml.pairs.mentions import Mention, MentionFinder, with_full_names
from models_ml.passages import by_passage
from models_ml.records import ABBREVIATION, FULL, contains, overlaps

OVERRULES = 0.9  # the confidence at which the model's label beats one that a person gave elsewhere


@dataclass
class Proposal:
    spans: list[records.Span] = field(default_factory=list)
    pairs: list[records.Pair] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    model_version: int | None = None


def proposals(passages: Sequence[Passage], project: Project, label_names: dict[int, str]) -> list[Proposal]:
    """For passages of one document, in order."""
    document = passages[0].document_id
    known = known_in(project, {document: " ".join(passage.text for passage in passages)})[document]
    finder = MentionFinder(known.definitions)
    defined = [definition.pair for definition in known.definitions if definition.pair]
    pairs = by_passage([passage.range for passage in passages], defined, lambda pair: pair.abbreviation[0])
    stored = defaultdict(list)
    within = {"passage__start__range": (passages[0].start, passages[-1].start), "passage__document": document}
    for suggestion in Suggestion.objects.filter(**within).order_by("source", "-pk"):  # the model's come last
        stored[suggestion.passage_id].append(suggestion)
    results = []
    for passage, own in zip(passages, pairs, strict=True):
        proposal = _from_stored(stored[passage.pk], label_names)
        proposal.mentions = finder.find(passage.text, passage.start)
        taken = {pair.abbreviation for pair in proposal.pairs}
        own = [pair for pair in own if contains(passage.range, pair.abbreviation) and pair.abbreviation not in taken]
        proposal.pairs += (_corrected(pair, proposal.mentions) for pair in own)
        for mention in proposal.mentions:
            if is_entity(mention, project):
                _offer(proposal.spans, mention, known, label_names)
        proposal.spans = with_full_names(sorted(proposal.spans, key=lambda span: span.range), proposal.mentions)
        results.append(proposal)
    return results


def is_entity(mention: Mention, project: Project) -> bool:
    return project.generic_entities or mention.role != ABBREVIATION or not is_generic(mention.definition.short_name)


def _from_stored(stored: list[Suggestion], names: dict[int, str]) -> Proposal:
    proposal = Proposal()
    for suggestion in stored:
        spans = [
            records.Span(**span | {"label": names[span["label"]], "source": suggestion.source})
            for span in suggestion.spans
            if span["label"] in names
        ]
        proposal.spans += _clear_of(proposal.spans, spans)
        proposal.pairs += (records.Pair(tuple(full), tuple(short)) for full, short in suggestion.pairs)
        proposal.model_version = suggestion.model_version_id or proposal.model_version
    return proposal


def _clear_of(taken: Sequence[records.Span], spans: Iterable[records.Span]) -> list[records.Span]:
    return [span for span in spans if not any(overlaps(span.range, other.range) for other in taken)]


def _corrected(pair: records.Pair, mentions: Iterable[Mention]) -> records.Pair:
    """With the borders of the name that the glossary has instead, if the text holds that here."""
    for mention in mentions:
        own = mention.definition.corrected and mention.definition.pair == pair and mention.role == FULL
        if own and overlaps(mention.range, pair.full):
            return replace(pair, full=mention.range)
    return pair


def _offer(spans: list[records.Span], mention: Mention, known: Known, names: dict[int, str]) -> None:
    """Add a span for the mention, with the label that a person gave its pair, unless a better one is there."""
    pair = mention.definition.pair
    if (offer := known.offers.get(mention.definition)) is None:
        return  # a pair, but not an entity
    label = names.get(offer.label or 0)
    confidence = pair.confidence if pair and not label else None
    offered = records.Span(*mention.range, label, mention.role, confidence=confidence, source=offer.source)
    rivals = [span for span in spans if overlaps(span.range, mention.range)]
    if label and all(span.source == "model" and (span.confidence or 0) < OVERRULES for span in rivals):
        spans[:] = [*(span for span in spans if span not in rivals), offered]
    elif not rivals:
        spans.append(offered)
    else:
        spans[:] = [replace(span, role=mention.role) if span.range == mention.range else span for span in spans]
