"""The optimiser's loop."""

import copy
import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch

from models_ml.neural.devices import device_errors, fast_precision, is_out_of_memory
from models_ml.neural.inputs import Inputs, batches, length_of
from models_ml.neural.tagger import Tagger
from models_ml.progress import Progress
from models_ml.records import Record
from models_ml.wording import gettext_noop

GRADIENT_CLIP = 5.0  # as in TANER
ENCODER_RATE, FEW_LAYERS = 1e-4, 5  # a deeper encoder is tuned more slowly, in proportion
PATIENCE = 2  # epochs of fine-tuning without a better dev score
BARE_SHARE = 0.5
WARM_SHARE = 0.3  # of the usual epochs, after a warm start


def batch_size(tokens: int) -> int:
    """In tokens. A small corpus needs small batches to get enough updates."""
    return min(768, max(128, tokens // 32))


def fit(
    tagger: Tagger,
    rows: Sequence[Inputs],
    bare: Mapping[int, Inputs],
    dev: Sequence[Record],
    progress: Progress,
    warm: bool,
) -> int:
    """Gives the number of epochs run. A row's `bare` form sometimes takes its place."""
    settings, network = tagger.settings, tagger.network
    tokens = sum(map(length_of, rows))
    size = min(384, batch_size(tokens)) if settings.finetune else batch_size(tokens)
    usual = 4 if settings.finetune else 8 if tagger.reader.encoder else 20
    epochs = settings.epochs or min(5 * usual, max(usual, math.ceil(40 * usual * size / tokens)))
    epochs = math.ceil(epochs * WARM_SHARE) if warm and not settings.finetune else epochs
    shuffle = random.Random(settings.seed)
    plan = [batches(rows, size, shuffle) for _ in range(epochs)]
    steps = sum(map(len, plan))
    stepper = Stepper(tagger, steps)
    best_f1, best_epoch, best_state = -1.0, 0, None
    for epoch, groups in enumerate(plan, 1):
        network.train()
        for group in groups:
            progress(gettext_noop("Training"), stepper.schedule.last_epoch, steps)
            own = [bare[n] if n in bare and shuffle.random() < BARE_SHARE else rows[n] for n in group]
            stepper.step(own, 20 / size)  # about the loss of one sentence
        # With a frozen encoder the score rises as the learning rate falls, so only late epochs can be the best.
        if dev and (settings.finetune or epoch > epochs - 3):
            if (f1 := tagger.evaluate(dev)["f1"]) >= best_f1:
                best_f1, best_epoch, best_state = f1, epoch, copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= PATIENCE:
                break
    if best_state is not None:
        network.load_state_dict(best_state)
    progress(gettext_noop("Training"), steps, steps)
    return epoch


class Stepper:
    """One update at a time: warm-up then linear decay, mixed precision, and smaller passes when memory runs out."""

    def __init__(self, tagger: Tagger, steps: int) -> None:
        self.tagger, device = tagger, tagger.device
        rate = tagger.settings.learning_rate / (3 if tagger.settings.finetune else 1)
        depth = tagger.reader.encoder.layers[-1] if tagger.reader.encoder else 1
        encoder_rate = ENCODER_RATE * min(1, FEW_LAYERS / depth)
        # By how a parameter's name starts.
        rates = {
            "tokens.tuned.": encoder_rate,
            "second.": tagger.settings.learning_rate,  # it does not read the encoder
            "scores.": tagger.network.scores.gain * rate,
            "": rate,
        }
        groups = defaultdict(list)
        for name, value in tagger.network.named_parameters():
            if value.requires_grad:
                groups[next(own for start, own in rates.items() if name.startswith(start))].append(value)
        self.optimizer = torch.optim.AdamW(
            [{"params": values, "lr": own} for own, values in groups.items()], weight_decay=0.01, fused=True
        )
        self.schedule = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda step: min((step + 1) / (0.06 * steps + 1), 1 - step / steps)
        )
        self.precision = fast_precision(device)
        if device.type == "cuda" and self.precision == torch.float32:
            self.precision = torch.float16
        self.scaler = torch.amp.GradScaler(device.type, enabled=self.precision == torch.float16)
        self.parts = 1  # passes that a batch is split into

    @device_errors(gettext_noop("training"))
    def step(self, rows: Sequence[Inputs], weight: float) -> None:
        while not self._gradients(rows, weight):
            self.parts *= 2
            torch.cuda.empty_cache()
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.tagger.network.parameters(), GRADIENT_CLIP, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.schedule.step()

    def _gradients(self, rows: Sequence[Inputs], weight: float) -> bool:
        network, device = self.tagger.network, self.tagger.device
        self.optimizer.zero_grad()
        try:
            size = math.ceil(len(rows) / self.parts)
            for start in range(0, len(rows), size):  # neighbours stay together, since they may share a block
                batch = self.tagger.reader.batch(rows[start : start + size], device)
                with torch.autocast(device.type, self.precision, enabled=self.precision != torch.float32):
                    views = network.views(batch)
                losses = torch.cat([network.loss(emissions.float(), batch) for emissions in views])
                self.scaler.scale(losses.sum() * weight).backward()
        except (MemoryError, RuntimeError) as error:
            if self.parts >= len(rows) or not is_out_of_memory(error):
                raise
            return False
        return True
