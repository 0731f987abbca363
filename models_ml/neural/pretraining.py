"""KAWR's section 2.4: GERU learns NER and a file's other tagging tasks, each through one softmax layer."""

import random
from collections.abc import Sequence

import torch
from torch import nn

from models_ml.corpus import Passage
from models_ml.neural.fitting import batch_size
from models_ml.neural.inputs import Inputs, batches, length_of
from models_ml.neural.tagger import Tagger
from models_ml.progress import Progress
from models_ml.wording import gettext_noop

MOST_CLASSES = 100  # a column with more holds lemmas or offsets, not tags
FEWEST_STEPS = 60
_SKIPPED = -100


def pretrain(tagger: Tagger, passages: Sequence[Passage], rows: Sequence[Inputs], progress: Progress) -> int:
    """Gives the number of tasks, which is 0 if there is no GERU or no further column."""
    network, knowledge = tagger.network, tagger.network.knowledge
    if knowledge is None or knowledge.geru is None or not (tasks := _column_tasks(passages)):
        return 0
    tasks.append(([row["tags"] for row in rows], len(tagger.tags)))
    heads = nn.ModuleList(nn.Linear(len(knowledge.geru.nothing), classes) for _, classes in tasks).to(tagger.device)
    learned = [*heads.parameters(), *knowledge.geru.parameters(), *network.tokens.parameters()]
    optimizer = torch.optim.Adam(learned, tagger.settings.learning_rate)
    shuffle = random.Random(tagger.settings.seed)
    groups = batches(rows, batch_size(sum(map(length_of, rows))), shuffle)
    steps = max(FEWEST_STEPS, len(groups))
    network.train()
    for step in range(steps):
        progress(gettext_noop("Pre-training GERU"), step, steps)
        task, group = shuffle.randrange(len(tasks)), groups[step % len(groups)]
        batch = tagger.reader.batch([rows[index] for index in group], tagger.device)
        targets = nn.utils.rnn.pad_sequence([tasks[task][0][index] for index in group], True, _SKIPPED)
        language = network.tokens(batch)[0]
        scores = heads[task](knowledge.entity_vectors(language, batch))  # (B, N, classes)
        loss = nn.functional.cross_entropy(scores.mT, targets.to(tagger.device), reduction="sum")
        optimizer.zero_grad()
        (loss / batch["mask"].sum()).backward()
        optimizer.step()
    return len(tasks)


def _column_tasks(passages: Sequence[Passage]) -> list[tuple[list[torch.Tensor], int]]:
    """For each usable column, each passage's classes, and how many classes there are."""
    tables = [passage.columns or [[]] * len(passage.tokens) for passage in passages]
    tasks = []
    for column in range(max(len(cells) for table in tables for cells in table)):
        values = sorted({cells[column] for table in tables for cells in table if column < len(cells)})
        ids: dict[tuple[str, ...], int] = {(value,): index for index, value in enumerate(values)}
        if 1 < len(ids) <= MOST_CLASSES:
            own = ([ids.get(tuple(cells[column : column + 1]), _SKIPPED) for cells in table] for table in tables)
            tasks.append((list(map(torch.tensor, own)), len(ids)))
    return tasks
