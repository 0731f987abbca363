"""What to propose for a passage: stored suggestions, and what follows from its document's pairs just now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from annotator.models import Annotator, Label, Passage, Project, Suggestion
from annotator.queries.definitions import Known, known_in
from annotator.sql import marks, rows, select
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


def label_names(project: Project) -> dict[int, str]:
    """By id. One that was merged away goes by the name of the label that took its place."""
    query = f"SELECT id, name, retired, merged_into_id FROM {Label._meta.db_table} WHERE project_id = %s ORDER BY id"
    found = rows(query, [project.pk])
    live = {pk: name for pk, name, retired, _ in found if not retired}
    return {pk: live[into] for pk, _, _, into in found if into in live} | live


def proposals(
    passages: Sequence[Passage], annotator: Annotator, label_names: dict[int, str], withheld: bool = False
) -> list[Proposal]:
    """For passages of one document, in order. With `withheld`, also what the project keeps from people."""
    document, project = passages[0].document_id, annotator.project
    blind = annotator if project.annotators_per_passage > 1 else None
    known = known_in(project, {document: " ".join(passage.text for passage in passages)}, blind)[document]
    finder = MentionFinder(known.definitions)
    defined = [definition.pair for definition in known.definitions if definition.pair]
    pairs = by_passage([passage.range for passage in passages], defined, lambda pair: pair.abbreviation[0])
    stored = defaultdict(list)
    for suggestion in select(Suggestion, f"WHERE passage_id IN ({marks(passages)})", [one.pk for one in passages]):
        if suggestion.annotator_id in (None, annotator.pk):
            stored[suggestion.passage_id].append(suggestion)
    results = []
    for passage, own in zip(passages, pairs, strict=True):
        if passage.unassisted(project) and not withheld:
            results.append(Proposal(mentions=finder.find(passage.text, passage.start)))
            continue
        unseen = passage.held_out and project.blind_holdout
        shown = [one for one in stored[passage.pk] if not (unseen and one.source == Suggestion.Source.MODEL)]
        proposal = _from_stored(shown, label_names)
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


def stored_spans(suggestion: Suggestion, names: dict[int, str]) -> list[records.Span]:
    return [
        records.Span(**span | {"label": names[span["label"]], "source": suggestion.source})
        for span in suggestion.spans
        if span["label"] in names
    ]


def _from_stored(stored: list[Suggestion], names: dict[int, str]) -> Proposal:
    """Where they overlap, the newest that a person caused wins, and the model's comes last."""
    proposal = Proposal()
    for suggestion in sorted(stored, key=lambda one: (one.source == Suggestion.Source.MODEL, -one.pk)):
        proposal.spans += _clear_of(proposal.spans, stored_spans(suggestion, names))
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
