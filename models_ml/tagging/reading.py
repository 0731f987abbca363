"""Passages turned into the network's inputs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from models_ml.corpus import MENTION_SLOTS, Document, Passage, Place
from models_ml.graphs.lexicon import Lexicon
from models_ml.graphs.retrieval import Retriever
from models_ml.graphs.store import Graph
from models_ml.pairs.generic import is_generic
from models_ml.progress import Progress, silent
from models_ml.records import ABBREVIATION, Range, Span
from models_ml.settings import Settings
from models_ml.suggesters.matchers import Matcher
from models_ml.tagging.blocks import BLOCK_TOKENS, SINGLE_PASSAGES, Block, blocks_of
from models_ml.tagging.inputs import NAME, NO_LABEL, UNKNOWN_LABEL, Array, Arrays, Vocabulary, collate
from models_ml.tags import POSITIONS, positions, token_range
from models_ml.text import tokenize

NO_MATCH = 0


class RowReader(ABC):
    """A subclass runs the encoder."""

    settings: Settings
    vocabulary: Vocabulary | None
    graph: Graph | None
    matchers: Mapping[str, Matcher]  # term lists and patterns, by name
    labels: Sequence[str]  # the model's, by which matches are numbered

    @abstractmethod
    def _encoded(self, blocks: Sequence[Block], progress: Progress) -> list[Arrays]:
        """For each block, what the network needs of the encoder: nothing, if there is none."""

    @cached_property
    def _retriever(self) -> Retriever | None:
        return Retriever(self.graph) if self.graph and self.settings.needs_candidates else None

    @cached_property
    def _lexicon(self) -> Lexicon | None:
        return Lexicon(self.graph) if self.graph and self.settings.lexicon else None

    def rows(self, documents: Sequence[Document], places: Sequence[Place], progress: Progress = silent) -> list[Arrays]:
        rows = {(at, index): self._row(documents[at], documents[at].passages[index]) for at, index in places}
        # Each block, with the rows that need part of it and the prefix of their keys.
        needs: list[tuple[Block, list[tuple[Arrays, str, slice]]]] = []
        size = SINGLE_PASSAGES if self.settings.finetune and not self.settings.tuned_in_blocks else BLOCK_TOKENS
        for at in dict.fromkeys(at for at, _ in places):
            for block, parts in blocks_of(documents[at], size):
                if own := [(rows[at, index], "", part) for index, part in parts.items() if (at, index) in rows]:
                    needs.append((block, own))
        for (at, index), row in rows.items() if self.settings.meanings else ():
            if names := _add_names(documents[at].passages[index], row):
                needs.append((names, [(row, NAME, slice(None))]))
        for (_, users), inputs in zip(needs, self._block_inputs([block for block, _ in needs], progress), strict=True):
            for row, prefix, part in users:
                row |= {prefix + key: value if key == "pieces" else value[part] for key, value in inputs.items()}
        return list(rows.values())

    def _row(self, document: Document, passage: Passage) -> Arrays:
        row: Arrays = {"mentions": np.zeros((len(passage.tokens), len(MENTION_SLOTS)), np.float32)}
        if passage.mentions:
            row["mentions"] = np.array(passage.mention_vectors(), np.float32)
        meanings = _abbreviations(passage, names_only=True) if self.graph and self.settings.meanings else {}
        if self._retriever:
            row["candidates"], row["matches"] = self._retriever.retrieve(document.words(passage), meanings)
        if self._lexicon:
            row["lexicon"] = self._lexicon.describe(document.words(passage), meanings)
        if self.matchers:
            text, start = document.text[slice(*passage.range)], passage.range[0]
            matches = [matcher.find(text, start, passage.mentions) for matcher in self.matchers.values()]
            row["listed"] = match_kinds(passage.tokens, matches, self.labels)
        return row

    def _block_inputs(self, blocks: Sequence[Block], progress: Progress) -> list[Arrays]:
        inputs = self._encoded(blocks, progress)
        if self.vocabulary:
            for own, block in zip(inputs, blocks, strict=True):
                words = [block.text[start:end] for start, end in block.tokens]
                own |= {"words": self.vocabulary.word_ids(words), "characters": self.vocabulary.character_ids(words)}
        return inputs

    def collated(self, rows: Sequence[Arrays]) -> Arrays:
        batch = collate(rows)
        if self.graph and "candidates" in batch:  # read from the memory-mapped table only now
            batch["entities"] = self.graph.vectors[(batch["candidates"] - 1).clip(0)]  # (B, N, K, D), half precision
        return batch


def match_kinds(tokens: Sequence[Range], matches: Sequence[Sequence[Span]], labels: Sequence[str]) -> Array:
    """For each token and matcher, its position in a match and that match's label, as one number: (N, M).

    Labels that the model lacks count as one more.
    """
    kinds = [[NO_MATCH] * len(matches) for _ in tokens]
    numbers = {label: number for number, label in enumerate(labels)}
    for column, spans in enumerate(matches):
        for span in spans:
            first, last = token_range(tokens, span.range)
            label = numbers.get(span.label or "", len(labels))
            for token, position in zip(range(first, last), positions(last - first), strict=False):
                kinds[token][column] = 1 + label * len(POSITIONS) + POSITIONS.index(position)
    return np.array(kinds, np.int64)


def _abbreviations(passage: Passage, names_only: bool = False) -> dict[Range, str]:
    """The tokens of each, and its full name."""
    return {
        part: mention.definition.meaning
        for mention in passage.mentions
        if mention.role == ABBREVIATION and not (names_only and is_generic(mention.definition.short_name))
        if (part := token_range(passage.tokens, mention.range))[0] < part[1]
    }


def _add_names(passage: Passage, row: Arrays) -> Block | None:
    """The full names that a passage abbreviates, as one text. `row` is told where each token's name is in it."""
    if not passage.mentions:
        return None
    ranges = row["meaning_ranges"] = np.zeros((len(passage.tokens), 2), np.int64)
    row["meaning_labels"] = np.full(len(passage.tokens), UNKNOWN_LABEL, np.int64)
    short = _abbreviations(passage)
    text, places = "", {}
    tokens: list[Range] = []
    for name in sorted(set(short.values())):
        start = len(text)
        text += f"{name}; "
        own = tokenize(text, start, start + len(name))
        places[name] = len(tokens), len(tokens) + len(own)
        tokens += own
    for part, name in short.items():
        ranges[slice(*part)] = places[name]
    return Block(text[:-2], tuple(tokens)) if tokens else None


def tell_labels(
    passage: Passage, row: Mapping[str, Any], names: Mapping[Range, Span | None], labels: Sequence[str]
) -> bool:
    """Give each mention the label of its pair's full name, except that name itself. Says whether there was any."""
    told = False
    for mention in passage.mentions if "meaning_labels" in row else ():
        pair = mention.definition.pair
        if pair and pair.full in names and mention.range != pair.full:
            label = span.label if (span := names[pair.full]) else None
            value = labels.index(label) + NO_LABEL + 1 if label and label in labels else NO_LABEL
            row["meaning_labels"][slice(*token_range(passage.tokens, mention.range))] = value
            told = True
    return told
