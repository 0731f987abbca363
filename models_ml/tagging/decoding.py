"""From the network's scores to spans and their probabilities. Shapes: B passages, N tokens, T tags."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from models_ml.corpus import Passage
from models_ml.predictions import Prediction
from models_ml.records import Span
from models_ml.tagging.chains import TINY, Chain, along
from models_ml.tagging.inputs import Array, Arrays
from models_ml.tags import Tag

_thread_pools = cache(ThreadpoolController)


class Decoder:
    def __init__(self, tags: Sequence[Tag], labels: Sequence[str]) -> None:
        self.tags = tags
        ids = {tag: index for index, tag in enumerate(tags)}
        # A span is right whatever its role, so probabilities are summed over each tag's twins: (roles, T).
        roles = dict.fromkeys(tag.role for tag in tags if tag.role)
        self._twins = np.array([[ids.get(tag._replace(role=role), 0) for tag in tags] for role in roles])
        self._plain = np.unique(self._twins[0], return_inverse=True)[1]  # each tag's number without its role: (T,)
        self._merge = np.eye(self._plain.max() + 1)[self._plain]
        self._opens = np.array([[tag.label == label and tag.position in "BS" for label in labels] for tag in tags])

    def decode(
        self, chain: Chain, emissions: Array, batch: Arrays, passages: Sequence[Passage], temperature: float
    ) -> list[Prediction]:
        """The `temperature` calibrates the probabilities."""
        mask = batch["mask"]
        paths = chain.best_paths(emissions, mask)
        # NumPy's threads gain nothing on such small products, and then spin on the cores that the network needs.
        with _thread_pools().limit(limits=1, user_api="blas"):
            posterior = chain.posterior(emissions, mask, temperature)
            marginals = posterior.marginals() * mask[..., None]
            merged = marginals @ self._merge
            masses = (marginals.sum(1) @ self._opens).tolist()
        runs = [posterior.runs(path) for path in (paths, *self._twins[:, paths])]
        opening, closing = (np.stack(side, 2) for side in zip(*runs, strict=True))  # (B, N, 1 + roles)

        def doubts_of(tags: Array) -> list[list[float]]:
            doubts: list[list[float]] = (1 - along(merged, self._plain[tags])).clip(0).tolist()
            return doubts

        doubts, of_gold = doubts_of(paths), doubts_of(batch["tags"]) if "tags" in batch else None
        entropies = (-merged * np.log(merged.clip(TINY))).sum((1, 2)).tolist()
        results = []
        for row, (passage, path) in enumerate(zip(passages, paths.tolist(), strict=True)):
            length = len(passage.tokens)
            spans = self._spans(passage, path[:length], opening[row, :, 1:], closing[row, :, 1:])
            whole = float(opening[row, 0, 0] + closing[row, length - 1, 0])
            prediction = Prediction(spans, min(0.0, whole), doubts[row][:length], entropies[row], masses[row])
            prediction.gold_doubts = of_gold[row][:length] if of_gold else None
            results.append(prediction)
        return results

    def _spans(self, passage: Passage, path: Sequence[int], opening: Array, closing: Array) -> list[Span]:
        """`opening` and `closing` are (N, roles)."""
        spans, first = [], 0
        for last, (position, label, role) in enumerate(self.tags[tag] for tag in path):
            first = last if position in "BS" else first
            if position in "ES":
                chance = min(1, sum(map(math.exp, opening[first] + closing[last])))
                start, end = passage.tokens[first][0], passage.tokens[last][1]
                spans.append(Span(start, end, label, role, confidence=round(chance, 4)))
        return spans

    def disagreement(self, chain: Chain, samples: Sequence[Array], mask: Array) -> list[float]:
        """For each passage, the share of the sampled emissions whose best path is not the commonest."""
        paths = self._plain[np.stack([chain.best_paths(emissions, mask) * mask for emissions in samples])]
        same = (paths[:, None] == paths[None]).all(3)  # (samples, samples, B)
        return [1 - count / len(samples) for count in same.sum(1).max(0).tolist()]
