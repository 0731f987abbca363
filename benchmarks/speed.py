"""How fast the models are, each beside what one would otherwise use."""

import random
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import click
import torch
import torchcrf

from benchmarks.accuracy import random_share, scores_of
from benchmarks.data import mean, records_of, report, shared_folder, timed
from models_ml.active.strategies import DEFAULT_STRATEGY
from models_ml.corpus import Document, Passage, places_in, prepare
from models_ml.neural import encoder as encoders
from models_ml.neural.crf import CRF
from models_ml.neural.devices import frozen_precision
from models_ml.neural.learning import rank
from models_ml.neural.training import train_on
from models_ml.records import ROLES
from models_ml.settings import Settings, default_encoder
from models_ml.tagging.blocks import BLOCK_TOKENS, blocks_of
from models_ml.tags import nern_tags
from webapp.commands.common import vector_cache

CPU, ENCODER = torch.device("cpu"), default_encoder("en", [], on_gpu=False)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@shared_folder
def retrain(shared: Path) -> None:
    """Train on 10,000 tokens of CoNLL-2003, then predict and rank all its 14,000 sentences, with cached vectors."""
    documents = [prepare(record) for record in records_of(shared, "conll2003-en", "train")]
    places = places_in(documents)
    words = [documents[at].words(documents[at].passages[index]) for at, index in places]

    def ours(seed: int) -> tuple[float, float]:
        own, made = random_share(documents, 10_000, seed), []
        training = timed(lambda: made.append(train_on(own, Settings(seed=seed), cache=vector_cache())))
        return training, timed(lambda: rank(DEFAULT_STRATEGY, made[0], words, made[0].predict(own, places)))

    ours(0)  # fills the cache, and loads the encoder
    training, ranking = (mean(column) for column in zip(*map(ours, range(3)), strict=True))
    report(tool="byname", threads=torch.get_num_threads(), train_s=training, rerank_s=ranking)

    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    nlp, examples, own = spacy.blank("en"), [], random_share(documents, 10_000, 0)
    nlp.add_pipe("ner")
    for at, index in places_in(own, reviewed_only=True):
        passage = own[at].passages[index]
        start, end = passage.range
        spans = [(span.start - start, span.end - start, span.label) for span in passage.gold or []]
        examples.append(Example.from_dict(nlp.make_doc(own[at].text[start:end]), {"entities": spans}))

    def fit() -> None:
        optimizer: Any = nlp.initialize(lambda: examples)
        for _ in range(20):
            for batch in spacy.util.minibatch(random.sample(examples, len(examples)), 16):
                nlp.update(batch, sgd=optimizer, drop=0.1)

    training = timed(fit)
    report(tool="spacy", train_s=training, rerank_s=timed(list, nlp.pipe(Doc(nlp.vocab, one) for one in words)))


@main.command()
@shared_folder
def encoding(shared: Path) -> None:
    """The same texts through Byname's encoder, and through transformers in fp32 in sorted batches of 16."""
    import transformers

    documents = [prepare(record) for record in records_of(shared, "conll2003-en", "dev")[:40]]
    blocks = [block for document in documents for block, _ in blocks_of(document, BLOCK_TOKENS)]
    texts, words = sorted((block.text for block in blocks), key=len), sum(len(block.tokens) for block in blocks)
    ours, model = encoders.Encoder(ENCODER, None, CPU), transformers.AutoModel.from_pretrained(ENCODER).eval()

    @torch.inference_mode()
    def plain() -> None:
        for start in range(0, len(texts), 16):
            batch = ours.tokenizer(texts[start : start + 16], padding=True, truncation=True, return_tensors="pt")
            model(**batch, output_hidden_states=True)

    speeds = {"byname_words_s": words / timed(ours.encode, blocks), "plain_words_s": words / timed(plain)}
    report(precision=str(ours.precision), threads=torch.get_num_threads(), **speeds)


@main.command()
@shared_folder
def precision(shared: Path) -> None:
    """What the quicker arithmetic costs: dev F1 from the first 40 documents of CoNLL-2003, on its first 80."""
    documents = [prepare(record) for record in records_of(shared, "conll2003-en", "train")[:40]]
    dev = records_of(shared, "conll2003-en", "dev")[:80]
    for kind in (frozen_precision(CPU), torch.float32):
        encoder = encoders.frozen_encoder(ENCODER, None, CPU, None)  # the one that training will be given
        vars(encoder).update(vars(encoders.Encoder(ENCODER, None, CPU, precision=kind)))
        taggers = (train_on(documents, Settings(seed=seed), cache=vector_cache()) for seed in range(3))
        report(precision=str(kind), f1=mean([scores_of(tagger, dev)["f1"] for tagger in taggers], 2))


@main.command()
def decoding() -> None:
    """Best paths over NERN tags for four labels, in batches of 128 passages of 16 tokens, as in a reranking."""
    torch.manual_seed(0)
    ours = CRF(tags := nern_tags(list("ABCD"), ROLES))
    batches = [(torch.randn(128, 16, len(tags)), torch.ones(128, 16, dtype=torch.bool)) for _ in range(100)]
    chain, arrays = ours.chain(), [(emissions.numpy(), mask.numpy()) for emissions, mask in batches]
    found: list[Any] = []
    with torch.inference_mode():
        own = timed(lambda: found.append([chain.best_paths(*batch).tolist() for batch in arrays]))
        stock = timed(lambda: found.append([torchcrf.CRF.decode(ours, *batch) for batch in batches]))
    report(byname_s=own, pytorch_crf_s=stock, same_paths=found[0] == found[1])


@main.command()
@shared_folder
def labels(shared: Path) -> None:
    """A training step's processor time with 30 labels and with 300, dealt in turn to CoNLL-2003's names."""
    documents = [prepare(record) for record in records_of(shared, "conll2003-en", "train")]
    documents = random_share(documents, 10_000, seed=0)
    seconds = {count: _step_seconds(_with_labels(documents, count)) for count in (30, 300)}
    report(step_ms_30=1000 * seconds[30], step_ms_300=1000 * seconds[300], times=seconds[300] / seconds[30])


def _with_labels(documents: list[Document], count: int) -> list[Document]:
    names = cycle(f"L{number}" for number in range(count))

    def relabelled(passage: Passage) -> Passage:
        return replace(passage, gold=passage.gold and [replace(span, label=next(names)) for span in passage.gold])

    return [replace(document, passages=list(map(relabelled, document.passages))) for document in documents]


def _step_seconds(documents: list[Document]) -> float:
    moments = []

    def note(stage: str, done: int, total: int) -> None:
        if stage == "Training":
            moments.append(time.process_time())

    train_on(documents, Settings(epochs=2), cache=vector_cache(), progress=note)
    return (moments[-1] - moments[0]) / (len(moments) - 1)


if __name__ == "__main__":
    main()
