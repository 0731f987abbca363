"""A trained model: finds spans, and says how sure it is."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from typing import Any

import torch

from models_ml.corpus import Document, Passage, prepare
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import best_device
from models_ml.neural.encoder import Block, Encoder, blocks_of
from models_ml.neural.inputs import Inputs, Vocabulary, batches, collate
from models_ml.neural.network import Embeddings, FrozenVectors, Network
from models_ml.pairs.labels import pass_labels
from models_ml.pairs.mentions import with_full_names
from models_ml.progress import Progress, silent
from models_ml.records import ROLES, SINGLE, Record, Span
from models_ml.scores import Scorer
from models_ml.settings import Settings
from models_ml.tags import nern_tags, to_spans, token_range

CHUNK_CHARACTERS = 50_000  # of documents whose vectors are in memory at once while predicting


@dataclass
class Prediction:
    spans: list[Span]
    uncertainty: float  # 1 - P(best path): least confidence (Culotta and McCallum 2005)


@dataclass
class Tagger:
    settings: Settings
    labels: list[str]
    reader: Encoder | Vocabulary  # what turns tokens into the deep part's input
    cache: VectorCache = field(default_factory=VectorCache)
    report: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.roles = ROLES if self.settings.wide else (SINGLE,)
        self.tags = nern_tags(self.labels, self.roles)
        self.tag_ids = {tag: index for index, tag in enumerate(self.tags)}
        self.device = best_device()
        tokens = (
            Embeddings(self.reader, self.settings.dropout)
            if isinstance(self.reader, Vocabulary)
            else FrozenVectors(len(self.reader.layers), self.reader.width, self.settings.dropout)
        )
        self.network = Network(self.settings, self.tags, tokens).to(self.device)
        # For each role, each tag's twin with that role: (roles, T).
        twins = [[self.tag_ids.get(tag._replace(role=role), 0) for tag in self.tags] for role in self.roles]
        self._twins = torch.tensor(twins, device=self.device)

    def tag(self, records: Iterable[Record | str]) -> Iterator[Record]:
        """Each record or text with the model's spans and the rules' pairs in place of its own."""
        items = [records] if isinstance(records, str) else records
        for chunk in chunked(Record(item) if isinstance(item, str) else item for item in items):
            # Given spans must not decide where sentences end: `evaluate` would be flattered.
            bare = (Record(record.text, tokens=record.tokens, sentences=record.sentences) for record in chunk)
            documents = [prepare(record, self.settings.wide) for record in bare]
            for record, document, predictions in zip(chunk, documents, self.predict(documents), strict=True):
                mentions = [mention for passage in document.passages for mention in passage.mentions]
                spans = with_full_names((span for found in predictions for span in found.spans), mentions)
                blank = replace(record, reviewed=None, unknown_labels={}, annotations=[])
                yield replace(blank, spans=spans, pairs=document.pairs)

    def evaluate(self, records: Iterable[Record]) -> dict[str, Any]:
        """Precision, recall and F1 on the records' reviewed text, overall and by label."""
        scorer = Scorer()
        gold, same = tee(record for record in records if record.spans is not None)
        for record, tagged in zip(gold, self.tag(same), strict=True):
            scorer.add(record, tagged.spans or [])
        return scorer.report()

    def predict(self, documents: Sequence[Document]) -> list[list[Prediction]]:
        """For each document, a prediction for each passage."""
        inputs = self.inputs(documents, reviewed_only=False)
        decoded = iter(self.decode([passage for document in documents for passage in document.passages], inputs))
        results = [[next(decoded) for _ in document.passages] for document in documents]
        for document, predictions in zip(documents, results, strict=True):
            passed = pass_labels([p.mentions for p in document.passages], [found.spans for found in predictions])
            for found, spans in zip(predictions, passed, strict=True):
                found.spans = spans
        return results

    def inputs(self, documents: Sequence[Document], reviewed_only: bool, progress: Progress = silent) -> list[Inputs]:
        """The network's input for each passage of the documents, in order."""
        rows: list[Inputs] = []
        blocks: list[Block] = []
        places: list[tuple[int, slice]] = []  # of each row's vectors
        for document in documents:
            for block, parts in blocks_of(document):
                wanted = [at for at in parts if not reviewed_only or document.passages[at].gold is not None]
                rows += (self._row(document, document.passages[at]) for at in wanted)
                places += ((len(blocks), parts[at]) for at in wanted)
                blocks += [block] if wanted else []
        if isinstance(self.reader, Encoder):
            vectors = self.reader.vectors(blocks, self.cache, progress)
            for row, (index, part) in zip(rows, places, strict=True):
                row["vectors"] = vectors[index][part]
        return rows

    def _row(self, document: Document, passage: Passage) -> Inputs:
        row = {"mentions": torch.tensor(passage.mention_vectors())}
        if isinstance(self.reader, Vocabulary):
            words = [document.text[start:end] for start, end in passage.tokens]
            row |= {"words": self.reader.word_ids(words), "characters": self.reader.character_ids(words)}
        return row

    @torch.no_grad()
    def decode(self, passages: Sequence[Passage], inputs: Sequence[Inputs]) -> list[Prediction]:
        self.network.eval()
        results: dict[int, Prediction] = {}
        for group in batches(inputs, 4096):
            batch = collate([inputs[index] for index in group], self.device)
            emissions = self.network(batch)
            paths = self.network.crf.best_paths(emissions, batch["mask"])
            posterior = self.network.crf.posterior(emissions, batch["mask"])
            # A span is right whatever its role, so its confidence is the sum over the path's twins.
            runs = [posterior.runs(path) for path in (paths, *self._twins[:, paths])]
            opening, closing = (torch.stack(side, 2).cpu().numpy() for side in zip(*runs, strict=True))
            for row, (index, path) in enumerate(zip(group, paths.tolist(), strict=True)):
                tokens = passages[index].tokens
                spans = []
                for span in to_spans(tokens, [self.tags[tag] for tag in path[: len(tokens)]]):
                    first, last = token_range(tokens, span.range)
                    confidence = sum(map(math.exp, opening[row, first, 1:] + closing[row, last - 1, 1:]))
                    spans.append(replace(span, confidence=round(min(1.0, confidence), 4)))
                whole = opening[row, 0, 0] + closing[row, len(tokens) - 1, 0]
                results[index] = Prediction(spans, max(0.0, -math.expm1(whole)))
        return [results[index] for index in range(len(passages))]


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
