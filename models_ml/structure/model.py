"""A model's heads together: what they add to its predictions, and how they are stored."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from models_ml.corpus import Document, Place
from models_ml.passages import by_passage
from models_ml.predictions import Prediction
from models_ml.records import Relation, Span
from models_ml.scheme import Attribute, RelationType, Scheme
from models_ml.structure.attributes import SpanAttributes
from models_ml.structure.classifier import Classifier
from models_ml.structure.document_relations import MOST_PASSAGES, DocumentRelations
from models_ml.structure.entities import with_entities
from models_ml.structure.head import Head
from models_ml.structure.inner_spans import InnerSpans
from models_ml.structure.projection import Projection
from models_ml.structure.span_relations import SpanRelations
from models_ml.structure.stretches import Excerpt

READ_AT_ONCE = 2000  # passages whose long vectors are in memory together


class ShortVectors:
    """Those of passages that the tagger has read are kept, so that the encoder need not read them again."""

    def __init__(self, projection: Projection, read: Callable[[Sequence[Place]], Sequence[NDArray[Any]]]) -> None:
        self._projection, self._read = projection, read
        self._kept: dict[Place, NDArray[np.float16]] = {}

    def keep(self, places: Sequence[Place], vectors: Iterable[NDArray[Any]]) -> None:
        self._kept.update(zip(places, map(self._projection, vectors), strict=True))

    def excerpts(self, spans: Mapping[Place, Sequence[Span]]) -> dict[int, list[Excerpt]]:
        """For each document, those of its passages that have any of the spans, in order."""
        places = sorted(place for place in spans if spans[place])
        missing = [place for place in places if place not in self._kept]
        for start in range(0, len(missing), READ_AT_ONCE):
            self.keep(part := missing[start : start + READ_AT_ONCE], self._read(part))
        excerpts = defaultdict(list)
        for at, number in places:
            excerpts[at].append(Excerpt(number, spans[at, number], self._kept[at, number]))
        return excerpts


@dataclass
class Structure:
    scheme: Scheme  # the types and attributes that it learns
    inner_labels: Sequence[str]
    reach: int  # how many passages apart a relation's spans may be
    projection: Projection
    habits: Counter[int]  # for inner spans

    def __post_init__(self) -> None:
        of_spans = [kind for kind in self.scheme.relation_types if not kind.of_document]
        of_documents = [kind for kind in self.scheme.relation_types if kind.of_document]
        self.inner = InnerSpans(self.inner_labels, self.habits) if self.inner_labels else None
        self.attributes = SpanAttributes(self.scheme.attributes) if self.scheme.attributes else None
        self.relations = SpanRelations(of_spans, self.reach) if of_spans else None
        self.document_relations = DocumentRelations(of_documents) if of_documents else None

    @property
    def heads(self) -> dict[str, Head[Any]]:
        names = "inner", "attributes", "relations", "document_relations"
        return {name: head for name in names if (head := getattr(self, name))}

    def leave_out(self, name: str) -> None:
        """One of the heads for relations or inner spans, which has nothing to learn from."""
        setattr(self, name, None)
        self.inner_labels = self.inner_labels if self.inner else ()
        types = self.scheme.relation_types
        kept = [kind for kind in types if (self.document_relations if kind.of_document else self.relations)]
        self.scheme = replace(self.scheme, relation_types=tuple(kept))

    def complete(
        self,
        documents: Sequence[Document],
        predictions: Mapping[Place, Prediction],
        vectors: ShortVectors,
        *,
        blind: bool,
        given: bool,
    ) -> None:
        """Adds inner spans, attributes and relations. Unless `blind`, these may reach the gold of a passage nearby.

        If spans are `given`, a reviewed passage gets no inner ones.
        """
        for at, excerpts in vectors.excerpts({place: one.spans for place, one in predictions.items()}).items():
            for excerpt in excerpts:
                is_given = given and documents[at].passages[excerpt.number].gold is not None
                self._complete_spans(documents[at], excerpt, predictions[at, excerpt.number], is_given)
        if not self.relations:
            return
        spans = {} if blind else self._gold_nearby(documents, predictions)
        spans |= {place: prediction.spans for place, prediction in predictions.items()}
        for at, excerpts in vectors.excerpts(spans).items():
            for passages, relation, doubt in self.relations.predict(documents[at], excerpts):
                for owner in [predictions[at, number] for number in passages if (at, number) in predictions][:1]:
                    owner.structure_doubt += doubt
                    if relation:
                        owner.relations.append(relation)

    def _complete_spans(self, document: Document, excerpt: Excerpt, prediction: Prediction, is_given: bool) -> None:
        if self.inner and not is_given:
            inner, doubt = self.inner.predict(document, excerpt)
            prediction.spans = sorted([*prediction.spans, *inner], key=lambda span: (span.start, -span.end))
            prediction.structure_doubt += doubt
        if self.attributes:
            prediction.spans, doubt = self.attributes.predict(document, excerpt._replace(spans=prediction.spans))
            prediction.structure_doubt += doubt

    def _gold_nearby(self, documents: Sequence[Document], places: Iterable[Place]) -> dict[Place, list[Span]]:
        return {
            (at, near): [replace(span, confidence=None) for span in documents[at].passages[near].gold or ()]
            for at, number in (places if self.reach else ())
            for near in range(max(0, number - self.reach), min(len(documents[at].passages), number + self.reach + 1))
        }

    def of_document(self, at: int, document: Document, spans: Sequence[Span], vectors: ShortVectors) -> list[Relation]:
        """The relations between the entities of these spans. `at` is the document's place among the `vectors`."""
        if not self.document_relations:
            return []
        if not all(span.concept for span in spans):
            spans = with_entities(document, spans)
        grouped = by_passage([passage.range for passage in document.passages], spans, lambda span: span.start)
        read = [number for number, own in enumerate(grouped) if own][:MOST_PASSAGES]
        excerpts = vectors.excerpts({(at, number): grouped[number] for number in read})[at]
        return self.document_relations.predict(document, excerpts) if excerpts else []

    def to_bytes(self) -> bytes:
        """As safetensors. Its description is JSON, in an array of bytes."""
        description = {"scheme": asdict(self.scheme), "inner_labels": self.inner_labels, "reach": self.reach}
        arrays: dict[str, NDArray[Any]] = {
            "description": np.frombuffer(json.dumps(description, default=sorted).encode(), np.uint8)
        }
        arrays["habits"] = np.array(sorted(self.habits.items()), np.uint32).reshape(-1, 2)
        parts = {"projection": self.projection} | {name: head.classifier for name, head in self.heads.items()}
        for name, part in parts.items():
            arrays |= {f"{name}.{key}": np.ascontiguousarray(array) for key, array in vars(part).items()}
        return safetensors.numpy.save(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Structure":
        arrays = safetensors.numpy.load(data)
        description = json.loads(arrays["description"].tobytes())
        projection = Projection(*(arrays[f"projection.{field.name}"] for field in fields(Projection)))
        scheme, habits = _scheme(**description["scheme"]), Counter(dict(arrays["habits"].tolist()))
        structure = cls(scheme, description["inner_labels"], description["reach"], projection, habits)
        for name, head in structure.heads.items():
            head.classifier = Classifier(*(arrays[f"{name}.{field.name}"] for field in fields(Classifier)))
        return structure


def _scheme(relation_types: list[dict[str, Any]], attributes: list[dict[str, Any]]) -> Scheme:
    types = (
        RelationType(
            kind["name"], kind["directed"], frozenset(kind["heads"]), frozenset(kind["tails"]), kind["of_document"]
        )
        for kind in relation_types
    )
    declared = (
        Attribute(one["name"], frozenset(one["labels"]), tuple(one["choices"]), one["default"]) for one in attributes
    )
    return Scheme(tuple(types), tuple(declared))
