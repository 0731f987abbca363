"""From the network's scores to spans and their probabilities. Shapes: B passages, N tokens, T tags."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from models_ml.corpus import Passage
from models_ml.neural.inputs import Inputs
from models_ml.neural.network import Network
from models_ml.predictions import Prediction
from models_ml.records import Span
from models_ml.tags import Tag


class Decoder:
    def __init__(self, tags: Sequence[Tag], labels: Sequence[str], device: torch.device) -> None:
        self.tags = tags
        ids = {tag: index for index, tag in enumerate(tags)}
        # A span is right whatever its role, so probabilities are summed over each tag's twins: (roles, T).
        roles = dict.fromkeys(tag.role for tag in tags if tag.role)
        twins = [[ids.get(tag._replace(role=role), 0) for tag in tags] for role in roles]
        self._twins = torch.tensor(twins, device=device)
        self._plain = self._twins[0].unique(return_inverse=True)[1]  # each tag's number without its role: (T,)
        self._merge = torch.nn.functional.one_hot(self._plain).double()
        opens = [[tag.label == label and tag.position in "BS" for label in labels] for tag in tags]
        self._opens = torch.tensor(opens, device=device).double()

    def decode(self, network: Network, batch: Inputs, passages: Sequence[Passage], heat: float) -> list[Prediction]:
        """`heat` is the temperature that calibrates the probabilities."""
        emissions, mask = network(batch).float(), batch["mask"]
        paths = network.crf.best_paths(emissions, mask)
        posterior = network.crf.posterior(emissions, mask, heat)
        runs = [posterior.runs(path) for path in (paths, *self._twins[:, paths])]
        opening, closing = (torch.stack(side, 2).cpu().numpy() for side in zip(*runs, strict=True))
        marginals = posterior.marginals() * mask[..., None]
        merged = marginals @ self._merge

        def doubts_of(tags: Tensor) -> list[list[float]]:
            return (1 - merged.gather(2, self._plain[tags, None])[..., 0]).clamp_min(0).tolist()

        doubts, of_gold = doubts_of(paths), doubts_of(batch["tags"]) if "tags" in batch else None
        entropies = torch.special.entr(merged.float()).sum((1, 2)).tolist()
        masses = (marginals.sum(1) @ self._opens).tolist()
        results = []
        for row, (passage, path) in enumerate(zip(passages, paths.tolist(), strict=True)):
            tokens, spans, first = passage.tokens, [], 0
            for last, (position, label, role) in enumerate(self.tags[tag] for tag in path[: len(tokens)]):
                first = last if position in "BS" else first
                if position in "ES":
                    chance = sum(map(math.exp, opening[row, first, 1:] + closing[row, last, 1:]))
                    spans.append(
                        Span(tokens[first][0], tokens[last][1], label, role, confidence=round(min(1, chance), 4))
                    )
            whole = float(opening[row, 0, 0] + closing[row, len(tokens) - 1, 0])
            found = Prediction(spans, min(0.0, whole), doubts[row][: len(tokens)], entropies[row], masses[row])
            found.gold_doubts = of_gold[row][: len(tokens)] if of_gold else None
            results.append(found)
        return results

    def disagreement(self, network: Network, batch: Inputs, passes: int) -> list[float]:
        """The share of passes with dropout that miss the commonest path."""
        mask = batch["mask"]
        network.train()
        paths = torch.stack([network.crf.best_paths(network(batch).float(), mask) * mask for _ in range(passes)])
        network.eval()
        same = (self._plain[paths][:, None] == self._plain[paths][None]).all(3)  # (passes, passes, B)
        return [1 - count / passes for count in same.sum(1).amax(0).tolist()]
