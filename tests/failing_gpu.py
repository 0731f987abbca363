"""Settings under which a training, if a file orders it, meets an error that its process never gets over."""

from pathlib import Path

from django.apps import AppConfig

from tests.server_settings import *  # noqa: F403
from webapp.settings import DATA_DIR, INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.failing_gpu.Config"]
ENCODER = "none"
ERROR = "CUDA error: an illegal memory access was encountered"


class Config(AppConfig):
    name = "tests.failing_gpu"
    path = str(Path(__file__).parent)

    def ready(self):
        from worker.tasks import RUNNERS

        RUNNERS["training"] = "tests.failing_gpu.run"


def run(attempt):
    import torch

    from models_ml.neural import devices, network
    from worker.training import run_training

    def fail(*_):
        raise torch.AcceleratorError(ERROR)

    if (order := DATA_DIR / "break-the-gpu").exists():
        order.unlink()
        devices._gpu.is_tried, devices._try_gpu, network.Network.loss = True, lambda: ERROR, fail
    run_training(attempt)
