"""TransE (Bordes et al. 2013): head + relation ≈ tail. Shapes: C chunks, S triples a chunk, K negatives, D."""

from collections.abc import Iterator

import torch
from torch import Tensor

from models_ml.progress import Progress
from models_ml.wording import gettext_noop

SIZE = 64
EPOCHS, FEWEST_STEPS = 8, 300
CHUNK, CHUNKS = 128, 64  # a chunk's triples share their negatives, as in PyTorch-BigGraph
NEGATIVES = 32  # drawn evenly, and as many again by degree
SHARPNESS = 8.0
LEARNING_RATE = 0.3


def train_transe(triples: Tensor, entities: int, relations: int, progress: Progress) -> tuple[Tensor, Tensor]:
    """Entity and relation vectors. Those of entities start near zero, so a rare one holds only what it learns."""
    random = torch.Generator().manual_seed(0)
    tables = [torch.randn(size, SIZE, generator=random) * 1e-2 for size in (entities, max(1, relations))]
    squares = [torch.zeros(len(table)) for table in tables]
    chunks = max(1, min(CHUNKS, len(triples) // (CHUNK * 32)))
    steps = max(FEWEST_STEPS, EPOCHS * len(triples) // (chunks * CHUNK)) if len(triples) else 0
    for step, rows in zip(range(steps), _shuffled(len(triples), chunks * CHUNK, random), strict=False):
        progress(gettext_noop("Embedding the graph"), step, steps)
        batch = triples[rows].long().view(chunks, CHUNK, 3)
        even = torch.randint(entities, (chunks, NEGATIVES), generator=random)
        by_degree = triples[torch.randint(len(triples), (chunks, NEGATIVES // 2), generator=random)][..., ::2]
        used = [torch.cat([batch[..., 0], batch[..., 2], even, by_degree.flatten(1)], 1), batch[..., 1]]
        leaves = [table[ids].requires_grad_() for table, ids in zip(tables, used, strict=True)]
        heads, tails, negatives = leaves[0].split([CHUNK, CHUNK, 2 * NEGATIVES], 1)
        loss = _loss(heads + leaves[1], tails, negatives) + _loss(tails - leaves[1], heads, negatives)
        rate = LEARNING_RATE * min(1, 2 - 2 * step / steps)
        for table, square, ids, gradient in zip(tables, squares, used, torch.autograd.grad(loss, leaves), strict=True):
            ids, gradient = ids.flatten(), gradient.flatten(0, 1)
            square.index_add_(0, ids, gradient.square().sum(1))  # Adagrad, one accumulator a row
            table.index_add_(0, ids, gradient * (-rate / (square[ids, None].sqrt() + 1e-6)))
    return tables[0], tables[1]


def _shuffled(count: int, size: int, random: torch.Generator) -> Iterator[Tensor]:
    while True:
        order = torch.randperm(max(count, size), generator=random) % count
        yield from order[: len(order) // size * size].view(-1, size)


def _loss(guesses: Tensor, truths: Tensor, negatives: Tensor) -> Tensor:
    """Softmax over minus the squared distances, whose term in the guess alone cancels."""
    right = (2 * guesses * truths - truths.square()).sum(2, keepdim=True)  # (C, S, 1)
    wrong = 2 * guesses @ negatives.mT - negatives.square().sum(2)[:, None]  # (C, S, K)
    return -(SHARPNESS * torch.cat([right, wrong], 2)).log_softmax(2)[..., 0].sum()


def rank_scores(held_back: Tensor, known: Tensor, entities: Tensor, relations: Tensor) -> dict[str, float]:
    """Filtered MRR and hits@10, over heads and tails. Other true answers in `known` do not count against one."""
    lengths = entities.square().sum(1)
    ranks = []
    for given, asked, sign in (0, 2, 1), (2, 0, -1):
        related = known[torch.isin(known[:, given], held_back[:, given])]
        for batch in held_back.split(32):
            closeness = 2 * (entities[batch[:, given]] + sign * relations[batch[:, 1]]) @ entities.T - lengths
            for triple, row in zip(batch, closeness, strict=True):
                own = row[triple[asked]].item()
                row[related[(related[:, given] == triple[given]) & (related[:, 1] == triple[1]), asked]] = -torch.inf
                ranks.append(1 + int((row >= own).sum()))
    return {
        "mrr": round(sum(1 / rank for rank in ranks) / len(ranks), 3),
        "hits_at_10": round(sum(rank <= 10 for rank in ranks) / len(ranks), 3),
        "held_back": len(held_back),
    }
