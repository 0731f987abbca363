"""KAWR (He et al. 2020). Shapes: B passages, N tokens, K candidates, D the size of an entity's vector."""

from typing import cast

import torch
from torch import Tensor, nn

from models_ml.graphs.kinds import KIND_SIZE
from models_ml.graphs.lexicon import MEASURES, SLOTS
from models_ml.graphs.retrieval import MATCH_SIZE
from models_ml.neural.dropout import dropout
from models_ml.neural.inputs import Inputs
from models_ml.settings import Settings

VALUE_SIZE, MATCHES_SIZE = 32, 64
IMPORTANCE_GAIN = GATE_GAIN = 4.0  # they start from zero, and must be able to open within a short training
DROPPED_CANDIDATES = 0.2


def mirrored(values: Tensor, mask: Tensor) -> Tensor:
    """Each passage back to front, with its padding still at the end."""
    steps = torch.arange(mask.shape[1], device=mask.device)
    rows = torch.arange(mask.shape[0], device=mask.device)[:, None]
    return values[rows, torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)]


def mean_of(entities: Tensor, chosen: Tensor) -> Tensor:
    """(B, N, D) from (B, N, K, D) and a mask (B, N, K); zero where none is chosen."""
    weights = chosen / chosen.sum(2, keepdim=True).clamp_min(1)
    return (weights[:, :, None].to(entities.dtype) @ entities)[:, :, 0]


def _step(
    given: Tensor, candidates: Tensor, penalty: Tensor, state: Tensor, learned: list[Tensor]
) -> tuple[Tensor, Tensor]:
    """GERU at one token, in both directions: what it finds there and its next state, each (2, B, D)."""
    gates_from_state, query_from_state, compare, nothing = learned
    for_gates, for_query = given.split([2 * state.shape[2], state.shape[2]], 2)
    reset, update = for_gates.baddbmm(state, gates_from_state).sigmoid().chunk(2, 2)  # equations 4, 7
    query = for_query.baddbmm(reset * state, query_from_state).tanh() @ compare  # equation 2
    scores = (candidates * query[:, :, None]).sum(3) + penalty  # equation 5: (2, B, K)
    weights = torch.cat([scores, query @ nothing[:, None]], 2).softmax(2)
    found = (weights[:, :, :-1, None] * candidates).sum(2) + weights[:, :, -1:] * nothing  # equation 3
    return found, update * state + (1 - update) * found  # equation 6


def _walk(given: Tensor, entities: Tensor, absent: Tensor, state: Tensor, learned: list[Tensor]) -> Tensor:
    """What it finds at every token: (2, B, N, D)."""
    outputs = []
    for own, candidates, penalty in zip(given.unbind(2), entities.unbind(2), absent.unbind(2), strict=True):
        found, state = _step(own, candidates, penalty, state, learned)
        outputs.append(found)
    return torch.stack(outputs, 2)


@torch.jit.script_if_tracing  # type: ignore[untyped-decorator]
def _exported_walk(given: Tensor, entities: Tensor, absent: Tensor, state: Tensor, learned: list[Tensor]) -> Tensor:
    """As a loop that ONNX keeps, for any number of tokens. Its indexing would make training slow."""
    outputs = []
    for token in range(given.shape[2]):
        found, state = _step(given[:, :, token], entities[:, :, token], absent[:, :, token], state, learned)
        outputs.append(found)
    return torch.stack(outputs, 2)


class GERU(nn.Module):
    """Equations 2 to 13. Dimension 0 of each weight is the direction, so that one loop runs both."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()

        def weight(rows: int, columns: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(2, rows, columns) / (2 * rows) ** 0.5)

        # W_r, W_u and W_q, each split into the part for m_i and the part for the hidden state.
        self.from_input, self.bias = weight(inputs, 3 * size), nn.Parameter(torch.zeros(2, 1, 3 * size))
        self.gates_from_state, self.query_from_state = weight(size, 2 * size), weight(size, size)
        self.queries, self.keys = weight(size, size // 2), weight(size, size // 2)  # W^Q and W^K
        # Always a candidate: a set may be empty, and most words that occur in some name are not names.
        self.nothing = nn.Parameter(torch.zeros(size))

    def forward(self, inputs: Tensor, entities: Tensor, present: Tensor, mask: Tensor) -> Tensor:
        """w_entity (B, N, D), from m (B, N, inputs), E (B, N, K, D) and which of E are there (B, N, K)."""
        inputs, entities, present = (torch.stack([one, mirrored(one, mask)]) for one in (inputs, entities, present))
        given = self.bias.baddbmm(inputs.flatten(1, 2), self.from_input).view(2, *mask.shape, -1)  # (2, B, N, 3 * D)
        absent = torch.zeros_like(present, dtype=given.dtype).masked_fill(~present, -torch.inf)
        compare = self.queries @ self.keys.transpose(1, 2)  # (q W^Q)(E W^K)^T is (q compare) E^T
        learned = [self.gates_from_state, self.query_from_state, compare, self.nothing]
        walk = _exported_walk if torch.jit.is_tracing() else _walk  # type: ignore[attr-defined, no-untyped-call]
        ahead, back = walk(given, entities, absent, given.new_zeros(2, mask.shape[0], len(self.nothing)), learned)
        return cast(Tensor, ahead + mirrored(back, mask)) / 2  # equation 13


class RelationAttention(nn.Module):
    """Equations 15 to 20, with H heads."""

    relations: Tensor

    def __init__(self, relations: Tensor, heads: int, inputs: int, normalised: bool = False) -> None:
        super().__init__()
        self.normalised = normalised
        self.register_buffer("relations", relations / len(relations) ** 0.5, persistent=False)  # R: (n, D)
        self.importance = nn.Parameter(torch.zeros(heads, len(relations)))  # W_R
        self.values = nn.Parameter(torch.randn(heads, inputs, VALUE_SIZE) / inputs**0.5)  # W^Vr

    def forward(self, entities: Tensor, language: Tensor, mask: Tensor) -> Tensor:
        """w_relation (B, N, H * VALUE_SIZE), from X^E (B, N, D) and X^L (B, N, H, inputs)."""
        if self.normalised:
            scores = self._expected_importance(entities).masked_fill(~mask[:, None, None], -torch.inf)
            values = language.transpose(1, 2) @ self.values  # (B, H, N, VALUE_SIZE)
            return (scores.softmax(3) @ values).transpose(1, 2).flatten(2)  # equations 15 and 20
        # Equations 16 to 18 are linear: Rel(q, k) = q R^T W_R - k R^T W_R. The softmax cancels the term in q,
        # so every token of a passage attends alike.
        scores = -entities @ (self.importance @ self.relations).T  # (B, N, H)
        weights = scores.masked_fill(~mask[..., None], -torch.inf).softmax(1)  # equation 15
        context = torch.einsum("bhi,hiv->bhv", torch.einsum("bnh,bnhi->bhi", weights, language), self.values)
        return context.flatten(1)[:, None].expand(-1, mask.shape[1], -1)  # equation 20

    def _expected_importance(self, entities: Tensor) -> Tensor:
        """Equation 18 for each query and key, (B, H, N, N), after a softmax over equation 17's relations.

        The paper calls those an unnormalised distribution. exp((q - k) R^T) is exp(q R^T) exp(-k R^T), so no tensor
        needs a value for each two tokens and each relation.
        """
        with torch.autocast(entities.device.type, enabled=False):
            likeness = entities.float() @ nn.functional.normalize(self.relations).T  # (B, N, n)
            queries, keys = likeness.softmax(2)[:, None], (-likeness).softmax(2).transpose(1, 2)[:, None]
            return IMPORTANCE_GAIN * (queries * self.importance[:, None]) @ keys / (queries @ keys + 1e-20)


class Names(nn.Module):
    """Not in the paper: what `graphs.lexicon` says of each token."""

    def __init__(self, size: int) -> None:
        """It reads the last `size` values of the entities' vectors."""
        super().__init__()
        self.read = size + MEASURES
        self.linear = nn.Linear(SLOTS * self.read, MATCHES_SIZE)

    def forward(self, batch: Inputs) -> Tensor:
        slots = batch["lexicon"][:, :, :, -self.read :].float()  # (B, N, SLOTS, read)
        return nn.functional.gelu(self.linear(dropout(slots.flatten(2), 0.2, self.training)))


class LongestNames(nn.Module):
    """What the first release's models have instead: the entities with exactly this name, the others, and its place."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.kinds = nn.Linear(3 * size, MATCHES_SIZE)
        self.places = nn.Linear(MATCH_SIZE - 1, MATCHES_SIZE)

    def forward(self, batch: Inputs) -> Tensor:
        entities, present, matches = batch["entities"], batch["candidates"] > 0, batch["matches"]
        whole = torch.arange(present.shape[2], device=present.device) < matches[..., :1]  # (B, N, K)
        kinds = [entities[:, :, 0] * whole[..., :1], mean_of(entities, whole), mean_of(entities, present & ~whole)]
        kept = dropout(torch.cat(kinds, 2), 0.2, self.training)
        return nn.functional.gelu(self.kinds(kept) + self.places(matches[..., 1:]))


class Knowledge(nn.Module):
    def __init__(self, settings: Settings, relations: Tensor, language: int, layers: tuple[int, int] | None) -> None:
        """`layers` is the number and width of the encoder's."""
        super().__init__()
        self.settings, size = settings, relations.shape[1]
        heads, inputs = layers if layers and settings.layer_heads else (1, language)
        self.geru = GERU(language, size) if settings.geru and (settings.entity or settings.relation) else None
        self.attention = RelationAttention(relations, heads, inputs, settings.query) if settings.relation else None
        self.matches: nn.Module | None = None
        if settings.matches:
            # Beside an encoder, an entity's kind is enough: its own vector would only let names be learned by heart.
            self.matches = Names(KIND_SIZE if layers else size) if settings.lexicon else LongestNames(size)
        of_paper = size * settings.entity + heads * VALUE_SIZE * settings.relation
        self.gates = nn.Parameter(torch.zeros(of_paper)) if settings.gated and of_paper else None
        self.size = of_paper + MATCHES_SIZE * settings.matches

    def entity_vectors(self, language: Tensor, batch: Inputs) -> Tensor:
        """w_entity: (B, N, D)."""
        entities, present = batch["entities"], batch["candidates"] > 0
        if self.training and self.gates is not None:
            present = present & (torch.rand(present.shape, device=present.device) > DROPPED_CANDIDATES)
        if self.geru is None:
            return mean_of(entities, present)
        # Its many small products take longer in half precision, and its state would drift.
        with torch.autocast(language.device.type, enabled=False):
            return cast(Tensor, self.geru(language.float(), entities, present, batch["mask"]))

    def forward(self, language: Tensor, layers: Tensor | None, batch: Inputs) -> Tensor:
        """Equation 21, w_KAWR: (B, N, language + size)."""
        parts = [self._of_paper(language, layers, batch)] if self.settings.entity or self.settings.relation else []
        if self.matches is not None:
            parts.append(self.matches(batch))
        share = self.settings.dropout / 2
        return torch.cat([language, *(dropout(part, share, self.training) for part in parts)], 2)

    def _of_paper(self, language: Tensor, layers: Tensor | None, batch: Inputs) -> Tensor:
        """w_relation and w_entity. Their gates keep them out until they are of use."""
        entity, parts = self.entity_vectors(language, batch), []
        if self.attention is not None:
            values = layers if layers is not None and self.settings.layer_heads else language[:, :, None]
            parts.append(self.attention(entity, values, batch["mask"]))
        if self.settings.entity:
            parts.append(entity)
        return torch.cat(parts, 2) if self.gates is None else torch.cat(parts, 2) * (GATE_GAIN * self.gates).tanh()
