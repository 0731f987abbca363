"""Train a tagger on reviewed passages."""

import copy
import math
import random
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

import torch

from models_ml.corpus import Document, Passage, prepare
from models_ml.errors import BynameError
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import best_device, fast_precision
from models_ml.neural.encoder import Encoder, EncoderUnavailable, load_encoder
from models_ml.neural.inputs import Inputs, Vocabulary, batches, collate, length_of
from models_ml.neural.tagger import Tagger
from models_ml.progress import Progress, silent
from models_ml.records import Record
from models_ml.settings import MODELS, NO_ENCODER, Settings, default_encoder
from models_ml.tags import OUTSIDE, to_nern

GRADIENT_CLIP = 5.0  # as in the paper


def train(
    records: Iterable[Record],
    settings: Settings | None = None,
    *,
    dev: Sequence[Record] = (),
    cache: VectorCache | None = None,
    progress: Progress = silent,
) -> Tagger:
    """With `dev`, the epoch that scores best on it is kept; otherwise the last."""
    started = time.monotonic()
    settings = settings or Settings()
    if settings.model not in MODELS:
        raise BynameError(f"unknown model {settings.model!r}; use {', '.join(MODELS)}")
    documents = [prepare(record, settings.wide) for record in records if record.spans is not None]
    passages = [passage for document in documents for passage in document.passages if passage.gold is not None]
    labels = sorted({span.label for passage in passages for span in passage.gold or [] if span.label})
    if not labels:
        missing = "no reviewed passage has a labelled span" if passages else "no passage has been reviewed"
        raise BynameError(f"there is nothing to learn from: {missing}")

    progress("Loading the encoder", 0, 1)
    reader, notes = _reader(settings, documents)
    torch.manual_seed(settings.seed)
    settings = replace(settings, encoder=reader.name if isinstance(reader, Encoder) else NO_ENCODER)
    tagger = Tagger(settings, labels, reader, cache or VectorCache())
    inputs = tagger.inputs(documents, reviewed_only=True, progress=progress)
    left_out = _add_targets(tagger, passages, inputs)
    epochs = _fit(tagger, inputs, dev, progress)
    tagger.report = {
        "passages": len(passages),
        "tokens": sum(map(length_of, inputs)),
        "nested_spans_left_out": left_out,
        "epochs": epochs,
        "device": tagger.device.type,
        "seconds": round(time.monotonic() - started, 1),
        "notes": notes,
    }
    return tagger


def _reader(settings: Settings, documents: Sequence[Document]) -> tuple[Encoder | Vocabulary, list[str]]:
    notes = []
    if (settings.encoder or "").lower() != NO_ENCODER:
        device = best_device()
        texts = (document.text for document in documents[:200])
        name = settings.encoder or default_encoder(settings.language, texts, device.type == "cuda")
        try:
            return load_encoder(name, None, device), []
        except EncoderUnavailable as error:
            if settings.encoder:  # the user asked for this one
                raise
            notes.append(f"Trained on word and character embeddings alone, because {error}")
    words = (
        document.text[start:end]
        for document in documents
        for passage in document.passages
        if passage.gold is not None
        for start, end in passage.tokens
    )
    return Vocabulary.of(words), notes


def _add_targets(tagger: Tagger, passages: Sequence[Passage], inputs: Sequence[Inputs]) -> int:
    """Put each passage's tags into its inputs, and count the spans that flat tags cannot hold."""
    partial = any(passage.unknown_labels.intersection(tagger.labels) for passage in passages)
    total = 0
    for passage, row in zip(passages, inputs, strict=True):
        tags, left_out = to_nern(passage.tokens, passage.gold or [])
        total += left_out
        row["tags"] = torch.tensor([tagger.tag_ids[tag] for tag in tags])
        if partial:  # a token outside every span may still belong to a label that nobody looked for
            unknown = torch.tensor([tag.label in passage.unknown_labels for tag in tagger.tags])
            outside = row["tags"] == tagger.tag_ids[OUTSIDE]
            given = torch.nn.functional.one_hot(row["tags"], len(tagger.tags)).bool()
            row["allowed"] = given | (outside[:, None] & unknown)
    return total


def _fit(tagger: Tagger, inputs: Sequence[Inputs], dev: Sequence[Record], progress: Progress) -> int:
    settings, network = tagger.settings, tagger.network
    tokens = sum(map(length_of, inputs))
    # A small corpus needs small batches and many epochs to get enough updates.
    batch_tokens = min(768, max(128, tokens // 40))
    usual = 10 if isinstance(tagger.reader, Encoder) else 25
    epochs = settings.epochs or min(80, max(usual, math.ceil(50 * usual * batch_tokens / tokens)))
    shuffle = random.Random(settings.seed)
    plan = [batches(inputs, batch_tokens, shuffle) for _ in range(epochs)]
    steps = sum(map(len, plan))
    optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.05 * steps + 1), 1 - step / steps)
    )
    half = tagger.device.type == "cpu" and fast_precision(tagger.device) == torch.bfloat16
    best_f1, best_state = -1.0, None
    for epoch, groups in enumerate(plan):
        network.train()
        for group in groups:
            progress("Training", schedule.last_epoch, steps)
            batch = collate([inputs[index] for index in group], tagger.device)
            with torch.autocast("cpu", torch.bfloat16, enabled=half):
                emissions = network(batch)
            loss = network.crf.loss(emissions.float(), batch["tags"], batch["mask"], batch.get("allowed"))
            optimizer.zero_grad()
            (loss.sum() * 20 / batch_tokens).backward()  # about the loss of one sentence
            torch.nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_CLIP)
            optimizer.step()
            schedule.step()
        # The learning rate falls to zero, so only the late epochs can be the best.
        if dev and epoch >= epochs - 4 and (f1 := tagger.evaluate(dev)["f1"]) >= best_f1:
            best_f1, best_state = f1, copy.deepcopy(network.state_dict())
    if best_state is not None:
        network.load_state_dict(best_state)
    progress("Training", steps, steps)
    return epochs
