"""What comes before and after the training of an encoder.

A tuned model and a frozen one make different mistakes, so the mean of their scores does better than either. Two frozen
ones gain nothing that way.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from models_ml.neural.encoder import Encoder
from models_ml.neural.fitting import batch_size
from models_ml.neural.tagger import Tagger
from models_ml.progress import Progress
from models_ml.records import Record
from models_ml.settings import Settings
from models_ml.wording import gettext_noop

HEAD_STEPS = 32


def head_epochs(tokens: int) -> int:
    """With the encoder still frozen, before fine-tuning.

    An untrained head would send the encoder noise. One that has fitted the data would leave it no error to learn from.
    """
    return max(1, min(HEAD_STEPS, round(HEAD_STEPS * batch_size(tokens) / tokens)))


def frozen_stages(
    train: Callable[..., Tagger], settings: Settings, tokens: int, progress: Progress
) -> tuple[Tagger, Tagger]:
    """The usual model, and a head that fine-tuning can start from. `train` takes settings and a `progress`."""

    def report(step: str, done: int, total: int) -> None:
        # They are short, and must not fill the bar of the training that follows.
        progress(gettext_noop("Training with the encoder frozen") if step == "Training" else step, done, total)

    def frozen(epochs: int | None) -> Tagger:
        return train(replace(settings, finetune=False, epochs=epochs), progress=report)

    return frozen(None), frozen(head_epochs(tokens))


def combine(tuned: Tagger, frozen: Tagger, dev: Sequence[Record]) -> str:
    """Makes `tuned` predict with both, or with whichever alone does as well on `dev`. It says which."""
    encoder, network, settings = cast(Encoder, tuned.reader.encoder), tuned.network, tuned.settings
    scores = {name: one.evaluate(dev)["f1"] for name, one in (("tuned", tuned), ("frozen", frozen)) if dev}
    own_moves, other_moves = copy.deepcopy(network.crf.state_dict()), frozen.network.crf.state_dict()

    encoder.add_untuned()
    network.frozen, tuned.reader.settings = frozen.network, replace(settings, beside_frozen=True)
    network.crf.load_state_dict({name: (moves + other_moves[name]) / 2 for name, moves in own_moves.items()})
    if not dev or tuned.evaluate(dev)["f1"] > max(scores.values()):
        return "both"

    untuned, encoder.untuned = encoder.untuned, None
    network.frozen, tuned.reader.settings = None, settings
    if scores["tuned"] >= scores["frozen"]:
        network.crf.load_state_dict(own_moves)
        return "tuned"
    network.load_state_dict(network.state_dict() | frozen.network.state_dict())
    encoder.model.load_state_dict(untuned.state_dict())
    return "frozen"
