"""What a training run can be told. Stored with each model; needs no torch."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from models_ml.languages import guess_language

MODELS = ("taner",)
NO_ENCODER = "none"


@dataclass(frozen=True)
class Settings:
    model: str = "taner"
    encoder: str | None = None  # a hub name, a folder or "none"; None chooses by language and device
    language: str | None = None
    wide: bool = True
    seed: int = 0
    epochs: int | None = None  # None chooses by the amount of data
    hidden_size: int = 200  # of each direction of the LSTM
    dropout: float = 0.4
    learning_rate: float = 2e-3


def default_encoder(language: str | None, texts: Iterable[str], on_gpu: bool) -> str:
    language = language or Counter(map(guess_language, texts)).most_common(1)[0][0]
    if language == "en":
        return "google-bert/bert-base-cased" if on_gpu else "distilbert/distilbert-base-cased"
    return "google-bert/bert-base-chinese" if language == "zh" else "google-bert/bert-base-multilingual-cased"
