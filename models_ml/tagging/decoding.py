"""From the network's scores to spans and their probabilities. Shapes: B passages, N tokens, T tags."""

from collections.abc import Sequence

import numpy as np

from models_ml.corpus import Passage
from models_ml.predictions import Prediction
from models_ml.records import Span
from models_ml.tagging.chains import TINY, Chain, along, one_thread
from models_ml.tagging.inputs import Array, Arrays
from models_ml.tags import POSITIONS, Tag


class Decoder:
    def __init__(self, tags: Sequence[Tag]) -> None:
        self.tags = tags
        ids = {tag: index for index, tag in enumerate(tags)}
        # A span is right whatever its role, so probabilities are summed over each tag's twins: (roles, T).
        roles = dict.fromkeys(tag.role for tag in tags if tag.role)
        self._twins = np.array([[ids.get(tag._replace(role=role), 0) for tag in tags] for role in roles])
        self._plain = np.unique(self._twins[0], return_inverse=True)[1]  # each tag's number without its role: (T,)
        self._merge = np.tile(np.eye(len(POSITIONS)), (len(roles), 1))  # of one label's tags
        self._begins, self._ends = (np.array([tag.position in own for tag in tags]) for own in ("BS", "ES"))

    def decode(
        self, chain: Chain, emissions: Array, batch: Arrays, passages: Sequence[Passage], temperature: float
    ) -> list[Prediction]:
        """The `temperature` calibrates the probabilities."""
        mask = batch["mask"]
        paths = chain.best_paths(emissions, mask)
        with one_thread():
            posterior = chain.posterior(emissions, mask, temperature)
            merged = self._without_roles(posterior.marginals()) * mask[..., None]
        by_position = merged.sum(1)[:, 1:].reshape(len(mask), -1, len(POSITIONS))
        masses = (by_position @ [position in "BS" for position in POSITIONS]).tolist()  # (B, labels)
        runs = [posterior.runs(path) for path in (paths, *self._twins[:, paths])]
        opening, closing = (np.stack(side, 2) for side in zip(*runs, strict=True))  # (B, N, 1 + roles)
        spans = self._spans(passages, paths * mask, opening[..., 1:], closing[..., 1:])
        wholes = (opening[:, 0, 0] + closing[np.arange(len(mask)), mask.sum(1) - 1, 0]).clip(max=0).tolist()

        def doubts_of(tags: Array) -> list[list[float]]:
            doubts: list[list[float]] = (1 - along(merged, self._plain[tags])).clip(0).tolist()
            return doubts

        doubts, of_gold = doubts_of(paths), doubts_of(batch["tags"]) if "tags" in batch else None
        entropies = (-merged * np.log(merged.clip(TINY))).sum((1, 2)).tolist()
        results = []
        for row, passage in enumerate(passages):
            length = len(passage.tokens)
            prediction = Prediction(spans[row], wholes[row], doubts[row][:length], entropies[row], masses[row])
            prediction.gold_doubts = of_gold[row][:length] if of_gold else None
            results.append(prediction)
        return results

    def _without_roles(self, marginals: Array) -> Array:
        """(B, N, 1 + 4 * labels), from (B, N, T)."""
        named = marginals[..., 1:].reshape(-1, len(self._merge)) @ self._merge
        return np.concatenate([marginals[..., :1], named.reshape(*marginals.shape[:2], -1)], 2)

    def _spans(self, passages: Sequence[Passage], paths: Array, opening: Array, closing: Array) -> list[list[Span]]:
        """For each passage. `opening` and `closing` are (B, N, roles)."""
        begins = np.where(self._begins[paths], np.arange(paths.shape[1]), 0)
        rows, lasts = self._ends[paths].nonzero()
        firsts = np.maximum.accumulate(begins, 1)[rows, lasts]
        chances = np.exp(opening[rows, firsts] + closing[rows, lasts]).sum(1).clip(max=1)
        spans: list[list[Span]] = [[] for _ in passages]
        columns = (column.tolist() for column in (rows, firsts, lasts, paths[rows, lasts], chances))
        for row, first, last, tag, chance in zip(*columns, strict=True):
            tokens, (_, label, role) = passages[row].tokens, self.tags[tag]
            spans[row].append(Span(tokens[first][0], tokens[last][1], label, role, confidence=round(chance, 4)))
        return spans

    def disagreement(self, chain: Chain, samples: Sequence[Array], mask: Array) -> list[float]:
        """For each passage, the share of the sampled emissions whose best path is not the commonest."""
        paths = self._plain[np.stack([chain.best_paths(emissions, mask) * mask for emissions in samples])]
        same = (paths[:, None] == paths[None]).all(3)  # (samples, samples, B)
        return [1 - count / len(samples) for count in same.sum(1).max(0).tolist()]
