"""A trained model: finds spans, and says how sure it is."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from typing import Any, Generic, TypeVar

import numpy as np

from models_ml.corpus import Document, Passage, Place, places_in, prepare
from models_ml.graphs.linking import Linker
from models_ml.graphs.spans import with_concepts
from models_ml.pairs.labels import full_name_spans, pass_labels
from models_ml.predictions import Prediction
from models_ml.records import ROLES, SINGLE, Range, Record, Relation, Span
from models_ml.scheme import Scheme
from models_ml.scores import Scorer
from models_ml.settings import Settings
from models_ml.structure.model import ShortVectors, Structure
from models_ml.structure.scoring import StructureScorer
from models_ml.tagging.chains import Chain
from models_ml.tagging.decoding import Decoder
from models_ml.tagging.inputs import Array, Arrays, batches, collate, length_of
from models_ml.tagging.reading import RowReader, tell_labels
from models_ml.tagging.results import shown_of, with_found_spans, with_given_spans, with_relations
from models_ml.tags import OUTSIDE, nern_tags, to_nern

CHUNK_CHARACTERS = 200_000  # of documents that are tagged together
CHUNK_PASSAGES = 2000  # whose vectors are in memory at once
BATCH_TOKENS = 2048
# The CRF is surer than it is right. This gave the lowest calibration error on dev splits: see docs/benchmarks.md.
TEMPERATURE = 1.3

AnyReader = TypeVar("AnyReader", bound=RowReader)


@dataclass
class Model(ABC, Generic[AnyReader]):
    """A subclass runs the networks: with torch, or with ONNX Runtime in a packaged model."""

    reader: AnyReader
    labels: list[str]
    report: dict[str, Any] = field(default_factory=dict)
    known: frozenset[str] = frozenset()  # the names that it saw in training, as `scores.name_digest` gives them
    temperature: float = TEMPERATURE
    linker: Linker | None = None  # gives its spans their concepts
    structure: Structure | None = None  # its heads for relations, attributes and inner spans

    def __post_init__(self) -> None:
        self.reader.labels = self.labels
        self.tags = nern_tags(self.labels, ROLES if self.settings.wide else (SINGLE,))
        self._decoder = Decoder(self.tags)

    @abstractmethod
    def emissions(self, batch: Arrays, with_dropout: bool = False) -> Array:
        """The network's score for each tag at each token: (passages, tokens, tags)."""

    @abstractmethod
    def _learned_vectors(self, batch: Arrays) -> Array:
        """Of a tuned encoder, or with no encoder of the embeddings: (passages, tokens, size)."""

    @abstractmethod
    def chain(self) -> Chain:
        """The scores for one tag's following another."""

    @property
    def settings(self) -> Settings:
        return self.reader.settings

    @property
    def scheme(self) -> Scheme:
        """The relation types and attributes that it has learned."""
        return self.structure.scheme if self.structure else Scheme()

    def tag(self, records: Iterable[Record | str], given_spans: bool = False) -> Iterator[Record]:
        """Each record or text with the model's spans and relations, and the rules' pairs, in place of its own.

        With `given_spans` it keeps its spans, and gets attributes and relations for those.
        """
        return self._tagged(records, given_spans, self.linker)

    def _tagged(self, records: Iterable[Record | str], given_spans: bool, linker: Linker | None) -> Iterator[Record]:
        items = [records] if isinstance(records, str) else records
        for chunk in chunked(Record(item) if isinstance(item, str) else item for item in items):
            documents = [prepare(shown_of(record, given_spans), self.settings.wide) for record in chunk]
            vectors = self._short_vectors(documents)
            places = places_in(documents, reviewed_only=given_spans)
            predictions: list[list[Prediction]] = [[] for _ in chunk]
            for (at, _), prediction in zip(
                places, self._predict(documents, places, vectors, given=given_spans), strict=True
            ):
                predictions[at].append(prediction)
            for at, (record, document) in enumerate(zip(chunk, documents, strict=True)):
                tagged = (with_given_spans if given_spans else with_found_spans)(record, document, predictions[at])
                if linker and not given_spans:
                    tagged = with_concepts(tagged, linker)
                if self.structure and vectors and self.scheme.relation_types and tagged.spans is not None:
                    whole = self.structure.of_document(at, document, tagged.spans, vectors)
                    tagged = with_relations(tagged, document, predictions[at], whole)
                yield tagged

    def evaluate(self, records: Iterable[Record], given_spans: bool = False) -> dict[str, Any]:
        """Precision, recall and F1 on the records' reviewed text: overall, by label, and on names not trained on.

        Relations, attributes and inner spans have keys of their own, if it has learned them.
        """
        scorer, of_heads = Scorer(self.known), self.structure and StructureScorer(self.structure)
        linker = self.linker if self.structure and self.structure.document_relations else None
        gold, same = tee(record for record in records if record.spans is not None)
        for record, tagged in zip(gold, self._tagged(same, given_spans, linker), strict=True):
            scorer.add(record, tagged.spans or [])
            if of_heads:
                document = prepare(record, wide=False)
                of_heads.add(document, tagged.spans or [], tagged.relations or [])
                if not given_spans:
                    of_heads.add_inner(document, tagged.spans or [])
        return scorer.report() | (of_heads.report(with_inner=not given_spans) if of_heads else {})

    def document_relations(self, document: Document, spans: Sequence[Span]) -> list[Relation]:
        """Between the entities of these spans. Each end is a concept if its mentions have one, and else an `entity`."""
        vectors = self._short_vectors([document])
        return self.structure.of_document(0, document, spans, vectors) if self.structure and vectors else []

    def _short_vectors(self, documents: Sequence[Document]) -> ShortVectors | None:
        if self.structure is None:
            return None
        return ShortVectors(
            self.structure.projection, lambda part: self.token_vectors(self.reader.rows(documents, part))
        )

    def predict(
        self,
        documents: Sequence[Document],
        places: Sequence[Place] | None = None,
        blind: bool = False,
        passes: int = 0,
        given: bool = False,
    ) -> list[Prediction]:
        """For each place, or every passage. People's labels on full names inform the rest of their documents.

        With `blind` they do not, and each prediction says how far it doubts the gold. `passes` with dropout measure
        disagreement. With `given`, a reviewed passage keeps its spans, and gets attributes and relations for those.
        """
        places = places_in(documents) if places is None else places
        return self._predict(documents, places, self._short_vectors(documents), blind, passes, given)

    def _predict(
        self,
        documents: Sequence[Document],
        places: Sequence[Place],
        vectors: ShortVectors | None,
        blind: bool = False,
        passes: int = 0,
        given: bool = False,
    ) -> list[Prediction]:
        predictions = self._outer_spans(documents, places, vectors, blind, passes)
        for (at, index), prediction in zip(places, predictions, strict=True) if given else ():
            if (gold := documents[at].passages[index].gold) is not None:
                prediction.spans = [replace(span, confidence=None) for span in gold]
        if self.structure and vectors:
            by_place = dict(zip(places, predictions, strict=True))
            self.structure.complete(documents, by_place, vectors, blind=blind, given=given)
        return predictions

    def _outer_spans(
        self,
        documents: Sequence[Document],
        places: Sequence[Place],
        vectors: ShortVectors | None,
        blind: bool,
        passes: int,
    ) -> list[Prediction]:
        """The tagger's own work. It leaves what it has read in `vectors`."""
        spans: dict[int, dict[int, Sequence[Span]]] = defaultdict(dict)
        for at in set() if blind else {at for at, _ in places if documents[at].pairs}:
            spans[at] = {index: one.gold for index, one in enumerate(documents[at].passages) if one.gold is not None}
        results: list[Prediction] = []
        for start in range(0, len(places), CHUNK_PASSAGES):
            chunk = places[start : start + CHUNK_PASSAGES]
            passages, rows = [documents[at].passages[index] for at, index in chunk], self.reader.rows(documents, chunk)
            if vectors:
                vectors.keep(chunk, self.token_vectors(rows))
            if blind:
                self._add_gold(passages, rows)
            found = self._decode(passages, rows, passes)
            for (at, index), prediction in zip(chunk, found, strict=True):
                spans[at].setdefault(index, prediction.spans)
            # A second pass, now that each full name has a label.
            names = {at: names_in(documents[at], spans[at]) for at in {at for at, _ in chunk}}
            again = [n for n, (at, _) in enumerate(chunk) if tell_labels(passages[n], rows[n], names[at], self.labels)]
            second = self._decode([passages[n] for n in again], [rows[n] for n in again], passes)
            for n, prediction in zip(again, second, strict=True):
                found[n] = prediction
            for (at, _), passage, prediction in zip(chunk, passages, found, strict=True):
                if passage.mentions:
                    prediction.spans = pass_labels(passage.mentions, prediction.spans, names[at])
            results += found
        return results

    def _decode(self, passages: Sequence[Passage], rows: Sequence[Arrays], passes: int) -> list[Prediction]:
        chain = self.chain()
        results: dict[int, Prediction] = {}
        groups = batches(rows, BATCH_TOKENS)
        scored = self._scored(self.reader.collated([rows[index] for index in group]) for group in groups)
        for group, (batch, emissions) in zip(groups, scored, strict=True):
            batched = [passages[index] for index in group]
            predictions = self._decoder.decode(chain, emissions, batch, batched, self.temperature)
            results.update(zip(group, predictions, strict=True))
            if passes:
                samples = [self.emissions(batch, with_dropout=True) for _ in range(passes)]
                shares = self._decoder.disagreement(chain, samples, batch["mask"])
                for prediction, share in zip(predictions, shares, strict=True):
                    prediction.disagreement = share
        return [results[index] for index in range(len(passages))]

    def _scored(self, collated: Iterable[Arrays]) -> Iterator[tuple[Arrays, Array]]:
        """Each batch with its emissions."""
        return ((batch, self.emissions(batch)) for batch in collated)

    def token_vectors(self, rows: Sequence[Mapping[str, Any]]) -> list[Array]:
        """For each row, (tokens, size): the encoder's layers side by side, or with no encoder the embeddings."""
        if all("vectors" in row for row in rows):
            return [np.asarray(row["vectors"]).reshape(length_of(row), -1) for row in rows]
        vectors: dict[int, Array] = {}
        for group in batches(rows, BATCH_TOKENS):
            batch = collate([{key: np.asarray(value) for key, value in rows[index].items()} for index in group])
            for index, padded in zip(group, self._learned_vectors(batch), strict=True):
                vectors[index] = padded[: length_of(rows[index])].astype(np.float16)
        return [vectors[index] for index in range(len(rows))]

    def _add_gold(self, passages: Sequence[Passage], rows: Sequence[Arrays]) -> None:
        ids = {tag: index for index, tag in enumerate(self.tags)}
        for passage, row in zip(passages, rows, strict=True):
            tags, _ = to_nern(passage.tokens, passage.known_spans)
            row["tags"] = np.array([ids.get(tag, ids[OUTSIDE]) for tag in tags])


def names_in(document: Document, spans: Mapping[int, Sequence[Span]]) -> dict[Range, Span | None]:
    ranges = [passage.range for passage in document.passages] if document.pairs else []
    return full_name_spans(document.pairs, ranges, spans)


def chunked(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk: list[Record] = []
    size = 0
    for record in records:
        chunk.append(record)
        size += len(record.text)
        if size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
