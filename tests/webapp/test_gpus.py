"""Finding GPUs from a stand-in for nvidia-smi, and what a worker does when torch cannot use one or is broken by it."""

import os

import pytest
import torch

from annotator.models.jobs import QUEUES
from tests.samples import corpus, jsonl
from tests.servers import Server
from tests.services import eventually
from webapp import gpus
from webapp.commands import server as commands

LISTING = """\
GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-aa11-0000)
  MIG 3g.20gb     Device  0: (UUID: MIG-cc11-0000)
  MIG 1g.5gb      Device  1: (UUID: MIG-cc22-0000)
GPU 1: Tesla T4 (UUID: GPU-aa22-0000)
GPU 2: NVIDIA GeForce GTX 1080 (UUID: GPU-bb33-0000)
"""


@pytest.fixture
def driver(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\ncat <<'END'\n{LISTING}END\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.mark.parametrize(
    ("allowed", "visible"),
    [
        (None, "MIG-cc11-0000 MIG-cc22-0000 GPU-aa22-0000 GPU-bb33-0000"),
        ("2, 1", "GPU-bb33-0000 GPU-aa22-0000"),
        ("GPU-bb,GPU-aa2", "GPU-bb33-0000 GPU-aa22-0000"),
        ("MIG-cc22-0000", "MIG-cc22-0000"),
        ("MIG-cc1", "MIG-cc11-0000"),
        ("MIG-GPU-aa11-0000/1/0", "MIG-GPU-aa11-0000/1/0"),
        ("0", "MIG-cc11-0000 MIG-cc22-0000"),
        ("1,-1,2", "GPU-aa22-0000"),
        *((nothing, "") for nothing in ("", "-1", "7", "GPU-aa", "MIG-cc", "NoDevFiles")),
    ],
)
def test_visible_gpus_are_those_that_cuda_would_see(driver, monkeypatch, allowed, visible):
    if allowed is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", allowed)
    assert list(gpus.visible_gpus()) == visible.split()


def test_a_machine_with_no_driver_has_none(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert gpus.device_in_use() == ("cpu", None)


@pytest.mark.parametrize(
    ("asked", "found", "queues"),
    [
        (None, ("T4", None), QUEUES),
        (None, ("cpu", None), ["short", "training"]),
        ("training,gpu", ("cpu", "it is too old"), ["training"]),
        ("gpu", ("cpu", "it is too old"), ["gpu"]),
        ("training,gpu", ("cpu", None), ["training", "gpu"]),
    ],
)
def test_a_worker_whose_gpu_does_not_work_leaves_that_queue_to_others(monkeypatch, asked, found, queues):
    monkeypatch.setattr(commands, "device_in_use", lambda: found)
    assert commands._queues_and_device(asked) == (list(queues), found[0])


@pytest.mark.slow
@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a torch that has no GPU")
def test_a_worker_shows_the_device_that_is_really_used(driver, tmp_path):
    with Server.with_user(tmp_path) as server:
        server.spawn("worker", "--gpu", "2")
        server.start("web")
        metrics = eventually(lambda: b'queue="training"' in (text := server.fetch("/metrics")) and text.decode())
    assert 'queue="gpu"' not in "".join(line for line in metrics.splitlines() if "worker" in line)
    assert "Training on the processor, since NVIDIA GeForce GTX 1080 cannot be used: " in server.log


@pytest.mark.slow
def test_a_process_whose_gpu_has_failed_is_replaced(tmp_path):
    with Server.with_user(tmp_path, DJANGO_SETTINGS_MODULE="tests.failing_gpu") as server:
        server.spawn("worker")
        pk = server.start("web").project(jsonl(*corpus(12)))
        (tmp_path / "data/break-the-gpu").touch()
        first, second = (server.api("POST", f"projects/{pk}/trainings/", {"epochs": n}) for n in (1, 2))
        assert "the GPU failed while training: CUDA error: an illegal memory access" in server.finished(first)["error"]
        assert server.finished(second)["state"] == "done"
