"""The GPU's faults, as far as they can be had without one."""

import os
import subprocess
import sys

import pytest
import torch

from models_ml.neural import devices, folders
from models_ml.neural.devices import DeviceError
from models_ml.neural.encoder import Encoder
from models_ml.neural.network import Network
from models_ml.neural.training import train
from models_ml.records import Record, Span
from models_ml.settings import Settings
from models_ml.tagging.blocks import Block

CPU = torch.device("cpu")
RECORDS = [Record("We left Lima.", spans=[Span(8, 12, "LOC")])] * 4
FULL = [
    torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
    torch.AcceleratorError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    MemoryError(),
]


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def card(monkeypatch):
    """Gives a function that makes torch report a GPU, on which every operation raises that error."""

    def fit(error):
        real = torch.ones
        monkeypatch.setattr(devices, "_gpu", devices._Gpu())
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(
            torch, "ones", lambda *a, **k: (raising(error) if k.get("device") == "cuda" else real)(*a, **k)
        )

    return fit


def test_a_card_that_runs_nothing_gives_way_to_the_processor(card):
    card(torch.AcceleratorError("CUDA error: no kernel image is available for execution on the device\nMore"))
    report = train(RECORDS, Settings(encoder="none", epochs=1)).report
    assert report["device"] == "cpu"
    assert report["notes"][0].endswith("no kernel image is available for execution on the device")
    assert not devices.needs_new_process()


def test_a_card_that_was_full_is_tried_again_by_a_new_process(card):
    card(FULL[1])
    assert (devices.best_device(), devices.needs_new_process()) == (CPU, True)


@pytest.mark.parametrize("error", FULL)
def test_encoding_goes_on_in_smaller_batches(tiny_encoder, monkeypatch, error):
    encoder = Encoder(tiny_encoder, None, CPU, precision=torch.float32)
    blocks = [Block("Lima " * count, ((0, 4), (5, 9))) for count in (2, 3, 4, 200)]
    expected, states = encoder.encode(blocks), encoder.states
    monkeypatch.setattr(encoder, "states", lambda ids, mask: (raising(error) if len(ids) > 1 else states)(ids, mask))
    assert torch.allclose(torch.stack(encoder.encode(blocks)), torch.stack(expected), atol=0.01)
    monkeypatch.setattr(encoder, "states", raising(error))
    with pytest.raises(DeviceError, match="not enough memory for encoding"):
        encoder.encode(blocks)


@pytest.mark.parametrize("part", ["encoder", "network"])
def test_running_out_of_memory_at_loading_is_not_called_damage(tiny_encoder, tmp_path, monkeypatch, part):
    folders.save(train(RECORDS, Settings(encoder=tiny_encoder, epochs=1)), tmp_path, with_encoder=True)
    monkeypatch.setattr(Network if part == "network" else torch.nn.Module, "to", raising(FULL[0]))
    with pytest.raises(DeviceError, match="not enough memory"):
        folders.load(tmp_path)


@pytest.mark.slow
def test_nothing_is_fetched_or_compiled_for_a_gpu():
    program = """
import models_ml.neural.training
from torch._native.common_utils import check_native_jit_disabled
from transformers.integrations.hub_kernels import _kernels_enabled
print(check_native_jit_disabled(), _kernels_enabled())
"""
    names = ("USE_HUB_KERNELS", "TORCH_DISABLE_NATIVE_JIT")
    environment = {name: value for name, value in os.environ.items() if name not in names}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).split() == [b"True", b"False"]
