"""A tagger that was trained elsewhere, as a suggester: a Hugging Face token classifier, or a Byname model."""

import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from models_ml.errors import BynameError
from models_ml.neural import folders
from models_ml.neural.cache import VectorCache
from models_ml.neural.classifier import TokenClassifier
from models_ml.records import Span
from models_ml.wording import gettext as _

Finder = Callable[[Sequence[str]], list[list[Span]]]


@dataclass(frozen=True)
class PretrainedTagger:
    finder: Finder
    names: Mapping[str, str]  # for each of the model's own labels. Empty for one that is left out

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.names.values())))

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """For each text, spans that do not overlap, with offsets into that text and a confidence."""
        return [
            [span.labelled(name) for span in spans if (name := self.names.get(span.label or ""))]
            for spans in self.finder(texts)
        ]


def load_tagger(
    name_or_path: str | Path, labels: Mapping[str, str] | None = None, cache: VectorCache | None = None
) -> PretrainedTagger:
    """From a hub name, a folder, or a Byname model's zip.

    `labels` renames the model's own. One that it maps to "" is left out, and one that it does not name stays as it is.
    """
    path, labels = Path(name_or_path).expanduser(), labels or {}
    if path.is_file() or (path / folders.DESCRIPTION).is_file():
        own, finder = _byname_model(path, cache)
    else:
        classifier = TokenClassifier(str(name_or_path))
        own, finder = classifier.labels, classifier.find
    if unknown := [label for label in labels if label not in own]:
        raise BynameError(
            _("the tagger has no label {label}. It has {names}").format(label=unknown[0], names=", ".join(own))
        )
    return PretrainedTagger(finder, {label: labels.get(label, label) for label in own})


def _byname_model(path: Path, cache: VectorCache | None) -> tuple[list[str], Finder]:
    _check_encoder_weights(path)
    tagger = folders.load(path, cache)

    def find(texts: Sequence[str]) -> list[list[Span]]:
        # With no roles: those follow from the pairs of the whole document, which it is not shown.
        return [
            [
                Span(span.start, span.end, span.label, concept=span.concept, confidence=span.confidence)
                for span in record.spans or []
            ]
            for record in tagger.tag(texts)
        ]

    return tagger.labels, find


def _check_encoder_weights(model: Path) -> None:
    """Byname writes only safetensors, but transformers would read a pickle that someone put in their place."""
    if model.is_dir():
        files: list[PurePath] = [file.relative_to(model) for file in model.glob(f"{folders.ENCODER}/*")]
    elif zipfile.is_zipfile(model):
        with zipfile.ZipFile(model) as archive:
            files = list(map(PurePath, archive.namelist()))
    else:
        raise BynameError(_("{model} is neither a folder nor the zip of a Byname model").format(model=model))
    if any(file.parent.name == folders.ENCODER and file.suffix == ".bin" for file in files):
        raise BynameError(_("the encoder in {model} has pickled weights, which are never loaded").format(model=model))
