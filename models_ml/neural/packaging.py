"""A model as a wheel that needs no torch."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from models_ml.checksums import CHECKSUMS
from models_ml.neural.exporting import STEPS, export_model
from models_ml.neural.tagger import Tagger
from models_ml.packaged.model import NETWORKS, open_model
from models_ml.progress import Progress, silent
from models_ml.records import Record
from models_ml.tagging.stored import DESCRIPTION
from models_ml.wheels.card import model_card
from models_ml.wheels.names import wheel_name
from models_ml.wheels.writing import write_wheel
from models_ml.wording import gettext_noop


def build_wheel(
    tagger: Tagger,
    out: Path,
    name: str,
    version: str | None = None,
    progress: Progress = silent,
    *,
    quantized: bool = True,
    test: tuple[str, Sequence[Record]] | None = None,
) -> Path:
    """Writes it into the folder `out`. The card has its scores on the named `test` records, or else `report["dev"]`.

    The default version ends in a digest of the model, since pip would not replace one of the same version.
    """
    wheel = wheel_name(name, version or "1")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="byname-") as temporary:
        folder = Path(temporary)
        is_quantized = export_model(tagger, folder, quantized, progress)
        exported = open_model(folder)
        if test:
            progress(gettext_noop("Scoring it"), STEPS - 1, STEPS)
            exported.report["dev"] = exported.evaluate(test[1]) | {"file": test[0]}
        if version is None:
            digest = hashlib.sha256((folder / DESCRIPTION).read_bytes() + (folder / NETWORKS / CHECKSUMS).read_bytes())
            wheel = wheel_name(name, f"1+m{digest.hexdigest()[:8]}")
        progress(gettext_noop("Writing the wheel"), STEPS - 1, STEPS)
        return write_wheel(wheel, folder, model_card(exported, wheel, is_quantized), out)
