"""What a model is shown of a record, and the record that its predictions make."""

from collections.abc import Sequence
from dataclasses import replace

from models_ml.corpus import Document
from models_ml.pairs.mentions import with_full_names
from models_ml.predictions import Prediction
from models_ml.records import Record, Relation, Span
from models_ml.structure.entities import ends_of, with_entities
from models_ml.structure.gold import key_of


def shown_of(record: Record, with_spans: bool) -> Record:
    """Nothing that it is to predict, not even through where sentences end: `evaluate` would be flattered."""
    bare = Record(record.text, tokens=record.tokens, sentences=record.sentences)
    if with_spans and record.spans is not None:
        bare.spans = list(dict.fromkeys(Span(span.start, span.end, span.label) for span in record.spans))
    return bare


def with_found_spans(record: Record, document: Document, predictions: Sequence[Prediction]) -> Record:
    mentions = [mention for passage in document.passages for mention in passage.mentions]
    spans = with_full_names([span for prediction in predictions for span in prediction.spans], mentions)
    return replace(
        _without_work(record),
        spans=spans,
        pairs=document.pairs,
        reviewed=None,
        unknown_labels={},
        unknown_attributes={},
    )


def with_given_spans(record: Record, document: Document, predictions: Sequence[Prediction]) -> Record:
    """Its spans stay as they are, except for the attributes that the model predicts."""
    predicted = {key_of(span): span for prediction in predictions for span in prediction.spans}
    names = {name for span in predicted.values() for name, _ in span.attribute_confidences}
    return replace(
        _without_work(record),
        spans=record.spans and [_with_attributes(span, predicted.get(key_of(span))) for span in record.spans],
        pairs=document.pairs if record.pairs is None else record.pairs,
        unknown_attributes={name: parts for name, parts in record.unknown_attributes.items() if name not in names},
    )


def _with_attributes(given: Span, predicted: Span | None) -> Span:
    if predicted is None:
        return given
    confidences = dict(predicted.attribute_confidences)
    kept = [(name, value) for name, value in given.attributes if name not in confidences]
    return replace(
        given,
        attributes=tuple(sorted([*kept, *predicted.attributes])),
        attribute_confidences=tuple(sorted((dict(given.attribute_confidences) | confidences).items())),
    )


def _without_work(record: Record) -> Record:
    return replace(
        record, annotations=[], suggestions=None, accepted=[], rejected=[], relations=None, unknown_relations={}
    )


def with_relations(
    record: Record, document: Document, predictions: Sequence[Prediction], whole: Sequence[Relation]
) -> Record:
    """Where a relation of the whole document ends in an entity with no concept, its mentions get that `entity`."""
    spans, ends = record.spans or [], {end for relation in whole for end in (relation.head, relation.tail)}
    if unlinked := ends - {span.concept for span in spans}:
        grouped = with_entities(document, spans)
        spans = [
            marked if end in unlinked else span
            for span, marked, end in zip(spans, grouped, ends_of(document, grouped), strict=True)
        ]
    between_spans = [relation for prediction in predictions for relation in prediction.relations]
    return replace(record, spans=spans, relations=[*between_spans, *whole])
