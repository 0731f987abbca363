"""Train a tagger on reviewed passages."""

import functools
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import torch

from models_ml.corpus import Document, Passage, places_to_learn, prepare
from models_ml.errors import BynameError
from models_ml.graphs.store import Graph
from models_ml.neural import distant
from models_ml.neural.cache import VectorCache
from models_ml.neural.devices import best_device, device_notes
from models_ml.neural.encoder import Encoder, EncoderUnavailable, frozen_encoder
from models_ml.neural.fitting import WARM_SHARE, fit
from models_ml.neural.heads.training import train_heads
from models_ml.neural.inputs import NAME, Inputs, Vocabulary
from models_ml.neural.listed import Listed
from models_ml.neural.pretraining import pretrain
from models_ml.neural.reading import Reader, tell_labels
from models_ml.neural.tagger import Tagger, names_in
from models_ml.neural.tuning import combine, frozen_stages
from models_ml.progress import Progress, silent
from models_ml.records import SINGLE, Record
from models_ml.report_keys import TRAINED_WITHOUT_ENCODER
from models_ml.scheme import Scheme
from models_ml.scores import name_digest
from models_ml.settings import HEADS, MODELS, NO_ENCODER, Settings, default_encoder
from models_ml.structure.syllabus import syllabus_of
from models_ml.suggesters.matchers import Matcher
from models_ml.tagging.blocks import blocks_are_cheaper
from models_ml.wording import gettext, gettext_noop, pgettext

LARGE = 60_000  # tokens from which embeddings beside the encoder pay for their time, and a quickened head does not
SHORT_TEMPERATURE = 1.8  # a quickened head is more overconfident than the usual one; chosen on dev splits
MANY_LABELS = 32  # beyond which the transitions between their tags would cost more than the rest of the network
NO_SCHEME = Scheme()


def train(
    records: Iterable[Record],
    settings: Settings | None = None,
    *,
    dev: Sequence[Record] = (),
    graph: Graph | None = None,
    cache: VectorCache | None = None,
    progress: Progress = silent,
    matchers: Mapping[str, Matcher] | None = None,
) -> Tagger:
    """With `dev`, the epoch that scores best on it is kept; otherwise the last. `kawr` needs a graph.

    What the `matchers` find is an input to the network, and they become part of the model. It learns
    whatever relations, attributes and inner spans the records hold.
    """
    settings = settings or Settings()
    documents = [prepare(record, settings.wide) for record in records if _has_work(record)]
    return train_on(
        documents, settings, dev=dev, graph=graph, cache=cache, progress=progress, matchers=matchers, scheme=None
    )


def _has_work(record: Record) -> bool:
    return record.spans is not None or bool(record.accepted or record.rejected)


def train_on(
    documents: Sequence[Document],
    settings: Settings,
    *,
    dev: Sequence[Record] = (),
    graph: Graph | None = None,
    cache: VectorCache | None = None,
    progress: Progress = silent,
    previous: Tagger | None = None,
    matchers: Mapping[str, Matcher] | None = None,
    scheme: Scheme | None = NO_SCHEME,
    nested: bool = True,
) -> Tagger:
    """A `previous` model of the same shape gives the first weights, if there is much data and little is new.

    It learns the relation types and attributes of the `scheme` or, if that is None, all that the documents hold. Unless
    `nested`, it learns only the outermost spans.
    """
    started, matchers = time.monotonic(), matchers or {}
    _check(settings, graph)
    graph = graph if settings.model == "kawr" else None
    places = places_to_learn(documents)
    passages = [documents[at].passages[index] for at, index in places]
    named = [(documents[at].text, span) for at, index in places for span in documents[at].passages[index].known_spans]
    if not (labels := sorted({span.label for _, span in named if span.label})):
        if passages:
            raise BynameError(gettext("there is nothing to learn from: no reviewed passage has a labelled span"))
        raise BynameError(gettext("there is nothing to learn from: no passage has been reviewed"))

    progress(gettext_noop("Loading the encoder"), 0, 1)
    encoder, notes = _encoder(settings, documents)
    encoder_notes = encoder.notes_on([document.text for document in documents[:200]]) if encoder else []
    tokens = sum(len(passage.tokens) for passage in passages)
    settings = _settled(settings, encoder, tokens, len(labels))

    settings = replace(settings, tuned_in_blocks=settings.finetune and blocks_are_cheaper(documents, places))
    partner, warm = None, None
    if settings.finetune:
        train_frozen = functools.partial(train_on, documents, graph=graph, cache=cache, matchers=matchers, nested=False)
        partner, warm = frozen_stages(train_frozen, settings, tokens, progress)
    elif previous and _reads_alike(previous.reader, graph, matchers) and _continues(previous, settings, labels, tokens):
        warm = previous
    words = (word for at, index in places for word in documents[at].words(documents[at].passages[index]))
    needs_words = settings.embeddings or settings.view
    vocabulary = warm.reader.vocabulary if warm else Vocabulary.of(words) if needs_words else None
    torch.manual_seed(settings.seed)
    reader = Reader(settings, encoder, vocabulary, graph, cache, matchers)
    tagger = Tagger(reader, labels)
    tagger.known = frozenset(name_digest(text[span.start : span.end]) for text, span in named)
    rows = tagger.reader.read(documents, places, progress)
    left_out = tagger.add_targets(passages, rows)
    golds = ({n: one.gold for n, one in enumerate(own.passages) if one.gold is not None} for own in documents)
    names = list(map(names_in, documents, golds))
    for (at, _), passage, row in zip(places, passages, rows, strict=True):
        tell_labels(passage, row, names[at], labels)
    if short := settings.head == "crf" and tokens < LARGE:  # more data gained nothing from it, and softmax lost
        tagger.network.scores.quicken()
        tagger.temperature = SHORT_TEMPERATURE
    practised = 0
    if warm:
        tagger.network.load_state_dict(tagger.network.state_dict() | warm.network.state_dict())
        pretrained = warm.report.get("pretraining_tasks")
    else:
        if short and tagger.network.tokens.standard:
            tagger.network.tokens.standard.measure(rows)
        if matchers:
            _start_lists(tagger, passages, rows)
            if tokens <= distant.FEW_TOKENS:
                practised = distant.practise(tagger, documents, places, progress)
        pretrained = settings.pretrain and pretrain(tagger, passages, rows, progress)
    bare = _without_pairs(tagger, passages, rows)
    epochs = fit(tagger, rows, bare, dev, progress, warm=bool(warm or practised))
    kept = combine(tagger, partner, dev) if partner else None
    if syllabus := syllabus_of(documents, scheme, nested):
        row_at = dict(zip(places, rows, strict=True))
        effort = WARM_SHARE if warm and not settings.finetune else 1.0
        tagger.structure = train_heads(
            documents,
            syllabus,
            lambda part: tagger.token_vectors([row_at[place] for place in part]),
            settings.seed,
            effort,
            progress,
        )
    learned = syllabus.report(tagger.structure)
    partial = sum(passage.is_partial for passage in passages)
    tagger.report = {
        "passages": len(passages) - partial,
        **({"partly_known_passages": partial} if partial else {}),
        **({"practised_passages": practised} if practised else {}),
        "tokens": tokens,
        "spans": Counter(span.label for _, span in named),
        "nested_spans_left_out": left_out - learned.get("inner_spans", 0),
        **learned,
        "epochs": epochs,
        **({"kept": kept} if kept and dev else {}),
        "cold_tokens": warm.report["cold_tokens"] if warm else tokens,
        **({"pretraining_tasks": pretrained} if pretrained else {}),
        **({"matchers": list(matchers)} if matchers else {}),
        "device": tagger.device.type,
        "seconds": round(time.monotonic() - started, 1),
        "notes": [*notes, *syllabus.notes(tagger.scheme), *device_notes(), *encoder_notes],
    }
    return tagger


def _check(settings: Settings, graph: Graph | None) -> None:
    if settings.model not in MODELS or settings.head not in HEADS:
        either = pgettext("between choices", " or ")
        raise BynameError(
            gettext("the model must be {models}, and its head {heads}").format(
                models=either.join(MODELS), heads=either.join(HEADS)
            )
        )
    if settings.model == "kawr" and graph is None:
        raise BynameError(gettext("kawr needs a knowledge graph"))


def _start_lists(tagger: Tagger, passages: Sequence[Passage], rows: Sequence[Inputs]) -> None:
    """Each list's first weights, from how its matches agree with the tags."""
    whole = [row for passage, row in zip(passages, rows, strict=True) if not passage.is_partial] or rows
    for listed in (part for part in tagger.network.modules() if isinstance(part, Listed)):
        listed.start_from(*(torch.cat([row[key] for row in whole]) for key in ("listed", "tags")))


def _without_pairs(tagger: Tagger, passages: Sequence[Passage], rows: Sequence[Inputs]) -> dict[int, Inputs]:
    """By index, each passage that has mentions as it would be if its document defined nothing.

    Always told where a pair's names begin and end, the network would not learn to find them anywhere else.
    """
    bare = {
        index: {key: value for key, value in row.items() if not key.startswith((NAME, "meaning"))}
        | {"mentions": torch.zeros_like(row["mentions"])}
        for index, (passage, row) in enumerate(zip(passages, rows, strict=True))
        if passage.mentions and tagger.settings.meanings
    }
    tagger.add_targets([_without_roles(passages[index]) for index in bare], list(bare.values()))
    return bare


def _without_roles(passage: Passage) -> Passage:
    return replace(passage, gold=passage.gold and [replace(span, role=SINGLE) for span in passage.gold])


def _encoder(settings: Settings, documents: Sequence[Document]) -> tuple[Encoder | None, list[str]]:
    if (settings.encoder or "").lower() == NO_ENCODER:
        if settings.finetune:
            raise BynameError(gettext("there is no encoder to fine-tune"))
        return None, []
    device = best_device()
    texts = (document.text for document in documents[:200])
    name = settings.encoder or default_encoder(settings.language, texts, device.type == "cuda")
    try:
        if settings.finetune:
            return Encoder(name, None, device, settings.layers, torch.float32), []
        return frozen_encoder(name, None, device, settings.layers), []
    except EncoderUnavailable as error:
        if settings.encoder or settings.finetune:  # the user asked for it
            raise
        return None, [TRAINED_WITHOUT_ENCODER.format(cause=error)]


def _settled(settings: Settings, encoder: Encoder | None, tokens: int, labels: int) -> Settings:
    """With nothing left open, so that a stored model does not depend on today's defaults."""
    is_kawr = settings.model == "kawr"
    return replace(
        settings,
        query=is_kawr and settings.relation and settings.query,
        view=is_kawr and settings.matches and settings.view and encoder is not None,
        lexicon=is_kawr and settings.matches,
        gated=is_kawr,
        encoder=encoder.name if encoder else NO_ENCODER,
        layers=encoder.layers if encoder else None,
        embeddings=not encoder or (tokens >= LARGE if settings.embeddings is None else settings.embeddings),
        shared_moves=settings.shared_moves or labels > MANY_LABELS,
        beside_frozen=False,  # until both are trained
    )


def _reads_alike(before: Reader, graph: Graph | None, matchers: Mapping[str, Matcher]) -> bool:
    same_graph = (before.graph and before.graph.folder) == (graph and graph.folder)
    return same_graph and list(before.matchers) == list(matchers)


def _continues(previous: Tagger, settings: Settings, labels: list[str], tokens: int) -> bool:
    """Weights that grew on little data hold a model back, so it starts afresh each time the data grows by half."""
    same = previous.settings == settings and previous.labels == labels
    return same and LARGE // 3 <= previous.report["cold_tokens"] > tokens / 1.5
