"""Where, and in what precision, the networks run."""

import os
from typing import Any

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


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
