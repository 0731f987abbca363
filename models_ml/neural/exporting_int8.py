"""An encoder's layers in 8-bit integers, for ONNX Runtime. The arithmetic is that of `int8`, on any processor."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from models_ml.neural.int8 import INPUT_RANGE, INPUT_ZERO, quantize, smoothed_weights


class _IntegerProduct(torch.autograd.Function):
    """Rounds the inputs (..., in), multiplies them by whole weights (in, out), and scales each output."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
        return inputs.round() @ weights.float() * scales

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weights: Any, scales: Any) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        zero = graph.op("Constant", value_t=torch.tensor(INPUT_ZERO, dtype=torch.uint8))
        whole = graph.op("QuantizeLinear", inputs, one, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", whole, weights, one, scales, zero)
        # The exporter knows nothing of this operator's result, and needs its type and rank.
        return product.setType(inputs.type().with_sizes([None] * inputs.type().dim()))


_integer_product: Callable[[Tensor, Tensor, Tensor], Tensor] = _IntegerProduct.apply


class ExportedLinear(nn.Module):
    weight = None  # T5 looks at it, for the type that its input should have

    def __init__(self, linear: nn.Linear, input_peaks: Tensor) -> None:
        super().__init__()
        whole, self.scales, self.shrink = smoothed_weights(linear, input_peaks)
        self.whole, self.bias = nn.Buffer(whole.T.contiguous()), linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs * self.shrink
        steps = rows.abs().amax(-1, keepdim=True).clamp_min(1e-8) / INPUT_RANGE  # for each token
        outputs = _integer_product(rows * (1 / steps), self.whole, self.scales) * steps
        return outputs if self.bias is None else outputs + self.bias


class ExportedEmbedding(nn.Module):
    """The pieces' table is half of a small encoder. Each row has its own scale."""

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        table = embedding.weight.detach()
        self.scales = nn.Buffer(table.abs().amax(1, keepdim=True).clamp_min(1e-8) / 127)
        self.weight = nn.Buffer((table / self.scales).round().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float() * nn.functional.embedding(ids, self.scales)


def quantize_for_export(model: Any, run_sample: Callable[[], object]) -> None:
    quantize(model, run_sample, ExportedLinear)
    if type(embedding := model.get_input_embeddings()) is nn.Embedding:
        model.set_input_embeddings(ExportedEmbedding(embedding))
