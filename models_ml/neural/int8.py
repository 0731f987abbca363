"""A frozen encoder's linear layers in 8-bit integers, for x86 processors that have no bfloat16."""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn

# Seven bits for weights: without VNNI, AVX2 adds two products in 16 bits, which eight would overflow.
WEIGHT_RANGE, INPUT_RANGE, INPUT_ZERO = 63, 127, 128
# Shows which channels run large. Any mixed text will do: it is the same few whatever the subject.
SAMPLE = (
    "The Harbour Safety Office (HSO) said on 4 March 1996 that Dr. Amara Okafor, 52, would leave Lagos for Oslo. "
    "Net income rose 12.5% to $3,400,000; see Section 7(b) of the Credit Agreement.\n"
    "Mutations in BRCA1 cause hereditary breast cancer (n = 214, p < 0.01). RESULTS: Leeds 2 - 1 Porto! "
    "远帆科技股份有限公司（以下简称“公司”）今日公告。 La señora llegó a Köln, et voilà."
)


def smoothed_weights(linear: nn.Linear, input_peaks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Whole numbers (outputs, inputs), each output's scale, and what each input is first multiplied by."""
    weight = linear.weight.detach()
    smoothing = (input_peaks.clamp_min(1e-2) / weight.abs().amax(0).clamp_min(1e-4)).sqrt()
    weight = weight * smoothing
    scales = weight.abs().amax(1).clamp_min(1e-8) / WEIGHT_RANGE
    return (weight / scales[:, None]).round().to(torch.int8), scales, 1 / smoothing


class Int8Linear(nn.Module):
    """Each token is scaled by itself, so its vector does not depend on what else is in the batch.

    A few input channels are far larger than the rest. As in SmoothQuant (Xiao et al. 2023), part of their size
    moves into the weights.
    """

    weight = None  # T5 looks at it, for the type that its input should have

    def __init__(self, linear: nn.Linear, input_peaks: Tensor) -> None:
        super().__init__()
        whole, self.scales, self.shrink = smoothed_weights(linear, input_peaks)
        self.bias = None if linear.bias is None else linear.bias.detach()
        self.zeros = torch.zeros(len(whole), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(whole, None)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]) * self.shrink
        steps = torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_min(1e-8) / INPUT_RANGE  # (tokens, 1)
        whole = rows.div_(steps).add_(INPUT_ZERO + 0.5).to(torch.int16).to(torch.uint8)  # two casts are quicker
        outputs = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, INPUT_ZERO, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs = outputs.mul_(steps) if self.bias is None else torch.addcmul(self.bias, outputs, steps, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


def quantize(
    model: nn.Module, run_sample: Callable[[], object], kind: Callable[[nn.Linear, Tensor], nn.Module] = Int8Linear
) -> None:
    """Replace the linear layers that `run_sample` passes through."""
    peaks: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[layer] = inputs[0].abs().flatten(0, -2).amax(0)

    hooks = [layer.register_forward_pre_hook(note) for layer in model.modules() if type(layer) is nn.Linear]
    run_sample()
    for hook in hooks:
        hook.remove()
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if layer in peaks:
                setattr(parent, name, kind(cast(nn.Linear, layer), peaks.pop(layer)))
