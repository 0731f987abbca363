"""Damage to a model's files in storage, as the doctor and a job meet it."""

from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from annotator.models import ModelVersion
from annotator.services.health import faults
from models_ml.errors import BynameError
from tests.samples import corpus
from worker.versions import tagger_of


def test_zeroed_and_truncated_weights_are_named(ada):
    ada.add(*corpus(2))
    ada.train(epochs=1)
    version = ModelVersion.objects.get()
    assert faults(["models"]) == {"models": None}
    weights = Path(default_storage.path(f"{version.folder}/weights.safetensors"))
    whole = weights.read_bytes()
    for damaged in (whole[:-1000] + bytes(1000), whole[:-1000]):
        weights.write_bytes(damaged)
        assert "weights.safetensors does not match its checksum" in faults(["models"])["models"]
        with pytest.raises(BynameError, match=r"weights\.safetensors does not match"):
            tagger_of(version)
