"""TANER (Han et al. 2019), with KAWR's parts if there is a graph. Shapes: B passages, N tokens, T tags."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from models_ml.corpus import MENTION_SLOTS
from models_ml.neural.crf import CRF
from models_ml.neural.dropout import dropout
from models_ml.neural.inputs import NAME, Inputs
from models_ml.neural.knowledge import Knowledge, mirrored
from models_ml.neural.listed import Listed
from models_ml.neural.tokens import Tokens
from models_ml.settings import Settings
from models_ml.tagging.inputs import UNKNOWN_LABEL
from models_ml.tags import OUTSIDE, POSITIONS, Tag

WIDE_SIZE = 32
LABEL_GAIN = 4.0  # a few rows that are seldom used must learn faster than the rest
SCORES_GAIN = 3.0  # makes up for an LSTM's small outputs
SECOND_SHARE = 0.25  # of the emissions, from the second view; this and the next were chosen on dev splits
OUTSIDE_COST = 0.3  # two views agree on what is no name more often than on a name, so their mean would find fewer


class BiLSTM(nn.Module):
    """Two LSTMs on padded input. It equals a packed bidirectional one, which is much slower on a CPU."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, hidden, batch_first=True)
        self.back = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        back = mirrored(self.back(mirrored(tokens, mask))[0], mask)
        return torch.cat([self.ahead(tokens)[0], back], 2)


class TagScores(nn.Module):
    """Equation 2. A tag's weights are the sum of its Position-Type's and its Position-Role's.

    A label is then learned from all its examples, whatever their role.
    """

    types: Tensor
    roles: Tensor

    def __init__(self, inputs: int, tags: Sequence[Tag]) -> None:
        super().__init__()
        halves = [(("type", tag.position, tag.label), ("role", tag.position, tag.role)) for tag in tags]
        names = {name: number for number, name in enumerate(dict.fromkeys(name for pair in halves for name in pair))}
        self.linear = nn.Linear(inputs, len(names))
        self.gain = 1.0  # on the learning rate
        labels = len({tag.label for tag in tags[1:]})
        numbers = torch.tensor([[names[name] for name in pair] for pair in halves[1:]])
        types, roles = numbers.view(labels, -1, len(POSITIONS), 2).unbind(3)
        self.register_buffer("types", types[:, :1].clone(), persistent=False)  # (labels, 1, positions)
        self.register_buffer("roles", roles[:1].clone(), persistent=False)  # (1, roles, positions)

    def quicken(self) -> None:
        """Start larger and learn faster, or a short training ends before like labels are told apart."""
        self.gain = SCORES_GAIN
        self.linear.weight.data *= SCORES_GAIN

    def forward(self, hidden: Tensor) -> Tensor:
        halves = self.linear(hidden)  # (B, N, names), of which the first two are the outside tag's
        named = halves[:, :, self.types] + halves[:, :, self.roles]
        return torch.cat([halves[:, :, :1] + halves[:, :, 1:2], named.flatten(2)], 2)


class Meanings(nn.Module):
    """Not in the paper: what a mention's full name is, and which label that has where it is defined."""

    def __init__(self, size: int, labels: int) -> None:
        super().__init__()
        self.name = nn.Linear(2 * size, size, bias=False)
        self.label = nn.Embedding(labels + 2, size + WIDE_SIZE, UNKNOWN_LABEL)
        # From zero, or with few examples they are only noise on the abbreviation's own vector.
        nn.init.zeros_(self.name.weight)
        nn.init.zeros_(self.label.weight)

    def forward(self, names: Tensor | None, batch: Inputs) -> tuple[Tensor, Tensor]:
        """What to add to the deep part's input (B, N, size), and to the wide part (B, N, WIDE_SIZE)."""
        labels = batch["meaning_labels"]
        if self.training:  # the first of two passes does not know them
            labels = labels * (torch.rand(len(labels), 1, device=labels.device) > 0.4)
        deep, wide = (LABEL_GAIN * self.label(labels)).split([self.name.out_features, WIDE_SIZE], 2)
        if names is not None:
            rows = torch.arange(names.shape[0], device=names.device)[:, None]
            first, last = batch["meaning_ranges"].unbind(2)  # of `names`; empty for other tokens
            sums = nn.functional.pad(names.cumsum(1), (0, 0, 1, 0))
            mean = (sums[rows, last] - sums[rows, first]) / (last - first).clamp_min(1)[..., None]
            head = names[rows, (last - 1).clamp_min(0)] * (last > first)[..., None]  # a name's last word says most
            deep = deep + self.name(torch.cat([mean, head], 2))
        return deep, wide


def _names_in(batch: Inputs) -> Inputs:
    """The full names that its passages abbreviate, as a batch of their own."""
    return {key.removeprefix(NAME): value for key, value in batch.items() if key.startswith(NAME)}


class View(nn.Module):
    """One way of reading a passage, from its tokens to their tags' scores."""

    def __init__(
        self, settings: Settings, tags: Sequence[Tag], tokens: Tokens, relations: Tensor | None, matchers: int
    ) -> None:
        super().__init__()
        self.tokens = tokens
        labels = list(dict.fromkeys(tag.label for tag in tags if tag.label))
        self.meanings = Meanings(tokens.size, len(labels)) if settings.wide and settings.meanings else None
        self.listed = Listed(matchers, labels, tags, tokens.size) if matchers else None
        layers = (len(tokens.encoder.layers), tokens.encoder.width) if tokens.encoder else None
        self.knowledge = None if relations is None else Knowledge(settings, relations, tokens.size, layers)
        size = tokens.size + (self.knowledge.size if self.knowledge else 0)
        self.lstm = BiLSTM(size, settings.hidden_size) if settings.head == "crf" else None
        self.wide = nn.Linear(len(MENTION_SLOTS), WIDE_SIZE) if settings.wide else None
        self.dropout = settings.dropout if self.lstm else 0
        self.scores = TagScores((2 * settings.hidden_size if self.lstm else size) + WIDE_SIZE * settings.wide, tags)

    def emissions(self, batch: Inputs) -> Tensor:
        """The CRF's emissions, H_in: (B, N, T)."""
        deep, layers = self.tokens(batch)
        wide = [] if self.wide is None else [self.wide(batch["mentions"])]  # equation 1, H_wide: (B, N, WIDE_SIZE)
        if self.meanings is not None and "meaning_labels" in batch:
            names = _names_in(batch)
            for_deep, for_wide = self.meanings(self.tokens(names)[0] if names else None, batch)
            deep, wide = deep + for_deep, [wide[0] + for_wide]
        bonus: Tensor | None = None
        if self.listed is not None:
            for_deep, bonus = self.listed(batch["listed"])
            deep = deep + for_deep
        if self.knowledge is not None:
            deep = self.knowledge(deep, layers, batch)
        if self.lstm is not None:
            deep = self.lstm(deep, batch["mask"])  # H_deep: (B, N, 2 * hidden)
        emissions: Tensor = self.scores(dropout(torch.cat([deep, *wide], 2), self.dropout, self.training))  # equation 2
        return emissions if bonus is None else emissions + bonus


class Network(View):
    """With `words`, it has a second view, which reads those and the graph's matches but not the encoder.

    Beside an encoder that soon fits the training text, the graph's weights are left with little to learn from (Sutton
    et al. 2006). The second view is trained to tag by itself, and the two are put together only to predict.
    """

    outside: Tensor

    def __init__(
        self,
        settings: Settings,
        tags: Sequence[Tag],
        tokens: Tokens,
        relations: Tensor | None,
        matchers: int = 0,
        words: Tokens | None = None,
    ) -> None:
        super().__init__(settings, tags, tokens, relations, matchers)
        # The softmax head learns no transitions, but is decoded to legal tags like the other.
        self.crf = CRF(tags, learned=self.lstm is not None, shared=settings.shared_moves)
        plain = replace(settings, head="crf", entity=False, relation=False)
        self.second = None if words is None else View(plain, tags, words, relations, matchers)
        self.frozen: Network | None = None  # beside a tuned one: see `tuning`
        self.register_buffer("outside", torch.tensor([float(tag == OUTSIDE) for tag in tags]), persistent=False)

    def views(self, batch: Inputs) -> list[Tensor]:
        """The emissions of each."""
        return [view.emissions(batch) for view in (self, self.second) if view is not None]

    def forward(self, batch: Inputs) -> Tensor:
        """The emissions to predict by: (B, N, T)."""
        if self.frozen is None:
            return self._own(batch)
        for_tuned, for_frozen = dict(batch), dict(batch)
        for prefix, part in ("", batch), (NAME, _names_in(batch)):
            if part:
                for_tuned[f"{prefix}vectors"], for_frozen[f"{prefix}vectors"] = self.tokens.layers(part).chunk(2, 2)
        return (self._own(for_tuned) + self.frozen.forward(for_frozen)) / 2

    def _own(self, batch: Inputs) -> Tensor:
        first, *others = self.views(batch)
        return first + SECOND_SHARE * (others[0] - first) - OUTSIDE_COST * self.outside if others else first

    def loss(self, emissions: Tensor, batch: Inputs) -> Tensor:
        """For each passage: (B,)."""
        allowed = batch.get("allowed")
        if self.lstm is not None:
            return self.crf.loss(emissions, batch["tags"], batch["mask"], allowed)
        right = nn.functional.one_hot(batch["tags"], emissions.shape[2]).bool()
        chances = emissions.log_softmax(2).masked_fill(~(right if allowed is None else right | allowed), -torch.inf)
        return -(chances.logsumexp(2) * batch["mask"]).sum(1)
