"""Where, and in what precision, the networks run."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from models_ml.errors import BynameError, first_line
from models_ml.report_keys import TRAINED_WITHOUT_GPU
from models_ml.wording import gettext as _

Item = TypeVar("Item")
Result = TypeVar("Result")


class DeviceError(BynameError):
    """The fault is the machine's, not the model's or the data's."""


@dataclass
class _Gpu:
    """What this process has found out. It keeps to its first choice, so that a model never lies on two devices."""

    is_tried: bool = False
    fault: str | None = None


_gpu = _Gpu()


def best_device() -> torch.device:
    """A GPU that has just been seen to work, or else the processor."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if not _gpu.is_tried:
        _gpu.is_tried, _gpu.fault = True, _try_gpu()
        if not _gpu.fault and (native := getattr(torch.backends, "python_native", None)):
            native.triton.enabled = False  # for a program that imported torch before TORCH_DISABLE_NATIVE_JIT was set
    return torch.device("cpu" if _gpu.fault else "cuda")


def _try_gpu() -> str | None:
    """Gives what went wrong. A card that is older than this build's kernels is "available", and then runs nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):  # several paragraphs on the same fault
            square = torch.ones(8, 8, device="cuda")
            (square @ square).sum().item()  # errors come late, when a result is read
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        return first_line(error)
    return None


def device_notes() -> list[str]:
    """For a training's report."""
    return [TRAINED_WITHOUT_GPU.format(cause=_gpu.fault)] if _gpu.fault else []


def why_no_gpu() -> str | None:
    """On a machine that has one. None if it is in use."""
    if best_device().type == "cuda":
        return None
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} is a build for processors alone"  # untranslated: for the command line
    # untranslated: for the command line
    return _gpu.fault or f"its driver does not answer, or is too old for CUDA {torch.version.cuda}"


def needs_new_process() -> bool:
    """After an error such as an illegal address, CUDA fails every later call. A card that was full may now be free."""
    if not _gpu.is_tried:
        return False
    return _is_about_memory(_gpu.fault) if _gpu.fault else _try_gpu() is not None


def is_out_of_memory(error: BaseException) -> bool:
    """Only torch's own allocator for GPUs has an exception for it. CUDA, cuBLAS, cuDNN and the processor's say so."""
    if isinstance(error, MemoryError | torch.OutOfMemoryError):
        return True
    return isinstance(error, RuntimeError) and _is_about_memory(str(error))


def _is_about_memory(message: str) -> bool:
    # untranslated: libraries' messages
    return any(sign in message for sign in ("out of memory", "_ALLOC_FAILED", "can't allocate memory"))


@contextmanager
def device_errors(doing: str, name: str = "") -> Iterator[None]:
    """Raises `DeviceError` for them, since they are `RuntimeError`s, as those of a damaged file are.

    `doing` is marked with `gettext_noop`, and may have a place for `name`.
    """
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        doing = _(doing).format(name=name)
        if is_out_of_memory(error):
            raise DeviceError(
                _("there was not enough memory for {doing}. Close other programs, or choose a smaller encoder").format(
                    doing=doing
                )
            ) from error
        if isinstance(error, torch.AcceleratorError):
            raise DeviceError(
                _("the GPU failed while {doing}: {error}").format(doing=doing, error=first_line(error))
            ) from error
        raise


def in_parts(run: Callable[[Sequence[Item]], Sequence[Result]], batch: Sequence[Item], doing: str) -> list[Result]:
    """A result for each item: from one pass or, if memory runs out, from each half in turn."""
    with device_errors(doing):
        try:
            return list(run(batch))
        except (MemoryError, RuntimeError) as error:
            if len(batch) < 2 or not is_out_of_memory(error):
                raise
    # Out here, the exception no longer holds the failed pass's tensors.
    torch.cuda.empty_cache()
    half = len(batch) // 2
    return [*in_parts(run, batch[:half], doing), *in_parts(run, batch[half:], doing)]


def spare_a_core() -> None:
    """For a worker beside the web server. Torch's threads also slow each other badly on a busy machine."""
    torch.set_num_threads(max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1)))


def fast_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware does it natively; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    features: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if features.get("avx512_bf16") or features.get("amx_bf16") else torch.float32


def frozen_precision(device: torch.device) -> torch.dtype:
    """For an encoder that is not trained: 8-bit integers on x86 processors that lack bfloat16."""
    fast = fast_precision(device)
    x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return torch.int8 if x86 and fast == torch.float32 and hasattr(torch.ops.onednn, "qlinear_pointwise") else fast
