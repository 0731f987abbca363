"""Whether an exported model computes what torch does, on texts of other sizes than it was traced with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from models_ml.corpus import Document, places_in, prepare
from models_ml.errors import BynameError
from models_ml.neural.tagger import Tagger
from models_ml.packaged.model import OnnxModel, with_meanings
from models_ml.records import Record
from models_ml.tagging.inputs import NAME, Array, Arrays
from models_ml.tagging.model import Model
from models_ml.wording import gettext as _

SAMPLES = (
    "The Coastal Water Authority (CWA) sued Brightwell Ltd in Lima on 9 May. Shares fell. Nobody at CWA said why.",
    "Oslo",
    "Patients with type 2 diabetes took 500 mg of metformin <s> [SEP] twice a day, and none had a rash.",
    "北方机电集团有限公司（以下简称“北方机电”）位于北京。Señor Müller agreed 👍.",
    "Longer than a window: " + "the ferry from Porto reached the harbour at 6:45, " * 60,
)
# Of vectors' root mean square error to their own size. Half precision alone gives a thousandth.
MOST_ERROR, MOST_QUANTIZED_ERROR = 0.005, 0.15
MOST_SCORE_ERROR = 0.01  # of a tag's score, from the same inputs


class ExportDiffers(BynameError):
    pass


def sample_batch(tagger: Tagger) -> Arrays:
    """To trace the network with. Only its shapes matter."""
    documents = _documents(tagger, SAMPLES[:1])
    batch = tagger.reader.collated(tagger.reader.rows(documents, places_in(documents)))
    if encoder := tagger.reader.encoder:  # a tuned one's rows have pieces instead
        for prefix in ("", NAME):
            if (ranges := batch.get(f"{prefix}piece_ranges")) is not None:
                batch[f"{prefix}vectors"] = np.ones((*ranges.shape[:2], *encoder.shape), np.float16)
    return with_meanings(batch)


def _documents(model: Model[Any], texts: Sequence[str]) -> list[Document]:
    return [prepare(Record(text), model.settings.wide) for text in texts]


def check_encoder(exported: Sequence[Array], expected: Sequence[Array], quantized: bool) -> None:
    for vectors, right in zip(exported, expected, strict=True):
        exact = right.astype(np.float32)
        error = np.linalg.norm(vectors - exact) / max(1e-6, float(np.linalg.norm(exact)))
        if not error <= (MOST_QUANTIZED_ERROR if quantized else MOST_ERROR):
            raise ExportDiffers(_("its vectors differ from torch's by {error:.1%}").format(error=error))


def check_network(tagger: Tagger, exported: OnnxModel) -> None:
    """Both read the exported encoder's vectors, so that only the networks can differ."""
    for texts in (SAMPLES, SAMPLES[1:2]):  # the second abbreviates nothing
        documents = _documents(exported, texts)
        batch = exported.reader.collated(exported.reader.rows(documents, places_in(documents)))
        if "meaning_labels" in batch:  # as in the second pass
            batch["meaning_labels"][:, ::2] = len(exported.labels)
        with torch.backends.cudnn.flags(enabled=False):  # on a GPU, its LSTM rounds to fewer bits
            expected = tagger.emissions(batch)
        error = np.abs(exported.emissions(batch) - expected)[batch["mask"]].max()
        if not error <= MOST_SCORE_ERROR:
            raise ExportDiffers(
                _("the exported network's scores differ from torch's by {error:.3g}").format(error=error)
            )
