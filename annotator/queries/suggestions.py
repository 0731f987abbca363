"""What to propose for a passage: stored suggestions, and what follows from its document's pairs just now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from django.db.models import Exists, OuterRef, Subquery

from annotator.models import FoundPair, Pair, Passage, Revision, Span, Suggestion
from models_ml import records
from models_ml.pairs.mentions import Definition, Mention, find_mentions, with_full_names
from models_ml.records import Range, contains, overlaps

OVERRULES = 0.9  # the confidence at which the model's label beats one that a person gave elsewhere


@dataclass
class Proposal:
    spans: list[records.Span] = field(default_factory=list)
    pairs: list[records.Pair] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    model_version: int | None = None


@dataclass
class DocumentPairs:
    """People's pairs in the passages where they looked for pairs, and the rules' in the others."""

    definitions: list[Definition]
    labels: dict[Range, str | None]  # for each accepted pair's full name; None if it was left untyped

    @classmethod
    def of(cls, document: int) -> "DocumentPairs":
        decided = Revision.objects.filter(passage=OuterRef("passage"), gold=True, pairs_reviewed=True)
        found = FoundPair.objects.filter(~Exists(decided), document=document)
        on_full_name = Span.objects.filter(
            revision__gold=True,
            revision__passage__document=document,
            revision__passage__start__lte=OuterRef("full_start"),
            revision__passage__end__gte=OuterRef("full_end"),
            start=OuterRef("full_start"),
            end=OuterRef("full_end"),
        )
        accepted = Pair.objects.filter(document=document, revision__gold=True).annotate(
            label=Subquery(on_full_name.values("label__name")[:1])
        )
        labels = {(pair.full_start, pair.full_end): pair.label for pair in accepted}
        return cls([pair.as_definition() for pair in (*accepted, *found)], labels)


def proposals(passages: Sequence[Passage], label_names: dict[int, str]) -> list[Proposal]:
    """For passages of one document."""
    known = DocumentPairs.of(passages[0].document_id)
    stored = defaultdict(list)
    for suggestion in Suggestion.objects.filter(passage__in=passages).order_by("source"):  # import before model
        stored[suggestion.passage_id].append(suggestion)
    return [_proposal(passage, stored[passage.pk], known, label_names) for passage in passages]


def _proposal(passage: Passage, stored: list[Suggestion], known: DocumentPairs, names: dict[int, str]) -> Proposal:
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
    imported = {pair.abbreviation for pair in proposal.pairs}
    proposal.pairs += (
        pair
        for pair in (definition.pair for definition in known.definitions)
        if contains(passage.range, pair.abbreviation) and pair.abbreviation not in imported
    )
    proposal.mentions = find_mentions(passage.text, known.definitions, passage.start)
    for mention in proposal.mentions:
        _offer(proposal.spans, mention, known)
    proposal.spans = with_full_names(sorted(proposal.spans, key=lambda span: span.range), proposal.mentions)
    return proposal


def _clear_of(taken: Sequence[records.Span], spans: Iterable[records.Span]) -> list[records.Span]:
    return [span for span in spans if not any(overlaps(span.range, other.range) for other in taken)]


def _offer(spans: list[records.Span], mention: Mention, known: DocumentPairs) -> None:
    """Add a span for the mention, with the label that a person gave its full name, unless a better one is there."""
    pair = mention.definition.pair
    if pair.full in known.labels and known.labels[pair.full] is None:
        return  # a pair, but not an entity
    label = known.labels.get(pair.full)
    offered = records.Span(
        *mention.range,
        label,
        mention.role,
        confidence=pair.confidence,
        source="propagation" if label else "rule",
    )
    rivals = [span for span in spans if overlaps(span.range, mention.range)]
    if label and all(span.source == "model" and (span.confidence or 0) < OVERRULES for span in rivals):
        spans[:] = [*(span for span in spans if span not in rivals), offered]
    elif not rivals:
        spans.append(offered)
    else:
        spans[:] = [replace(span, role=mention.role) if span.range == mention.range else span for span in spans]
