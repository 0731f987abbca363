"""What a training run can be told. Stored with each model; needs no torch."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from models_ml.languages import guess_language

MODELS = ("taner", "kawr")
BETTER_MODEL = "best"  # in a project, whichever of those scores better
HEADS = ("crf", "softmax")
NO_ENCODER = "none"
STARTER_GRAPH = "starter"


@dataclass(frozen=True)
class Settings:
    model: str = "taner"
    encoder: str | None = None  # a hub name, a folder or "none"; None chooses by language and device
    language: str | None = None
    wide: bool = True  # make use of pairs
    seed: int = 0
    hidden_size: int = 96  # of each direction of the LSTM
    epochs: int | None = None  # None chooses by the amount of data, here and below
    embeddings: bool | None = None  # train word and character embeddings beside the encoder
    dropout: float = 0.4
    learning_rate: float = 3e-3
    finetune: bool = False
    layers: Sequence[int] | None = None  # of the encoder
    head: str = "crf"  # BiLSTM-CRF, or one linear layer and a softmax
    meanings: bool = True  # beyond TANER: tell a pair's mentions its full name and that name's label
    # KAWR's parts:
    entity: bool = True
    geru: bool = True  # False takes the mean of a token's candidates
    relation: bool = True
    layer_heads: bool = False  # a head of relation attention for each layer of the encoder
    pretrain: bool = True  # GERU, on a file's further columns
    query: bool = False  # beyond KAWR: relation attention is normalised, so that each token attends in its own way
    matches: bool = True  # beyond KAWR: what kinds of things have a whole name here, and where the token is in it
    view: bool = True  # beyond KAWR: a second network reads those matches and the words, without the encoder
    # Training sets the rest. They are false in the models of the first release.
    lexicon: bool = False  # every name that matches counts, and not only the longest
    gated: bool = False  # the entity and relation parts pass through gates that start closed
    shared_moves: bool = False  # the CRF has one set of transitions for all labels, which are many
    tuned_in_blocks: bool = False  # a tuned encoder reads neighbouring passages together, as a frozen one does
    beside_frozen: bool = False  # a tuned model predicts together with the one whose encoder stayed frozen

    @property
    def needs_candidates(self) -> bool:
        return self.entity or self.relation or (self.matches and not self.lexicon)


def default_encoder(language: str | None, texts: Iterable[str], on_gpu: bool) -> str:
    language = language or Counter(map(guess_language, texts)).most_common(1)[0][0]
    if language == "en":
        return "FacebookAI/roberta-base" if on_gpu else "distilbert/distilroberta-base"
    return "google-bert/bert-base-chinese" if language == "zh" else "google-bert/bert-base-multilingual-cased"
