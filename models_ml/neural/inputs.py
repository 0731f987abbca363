"""Passages' rows as tensors, for training."""

import torch
from torch import Tensor

from models_ml.tagging.inputs import NAME, PADDING, UNKNOWN, Arrays, Vocabulary, batches, length_of

__all__ = ["NAME", "PADDING", "UNKNOWN", "Inputs", "Vocabulary", "as_arrays", "as_tensors", "batches", "length_of"]

Inputs = dict[str, Tensor]  # a row or a batch, laid out as `Arrays` are


def as_tensors(arrays: Arrays, device: torch.device | None = None) -> Inputs:
    """On the processor they share the arrays' memory."""
    return {key: torch.from_numpy(array).to(device) for key, array in arrays.items()}


def as_arrays(row: Inputs) -> Arrays:
    return {key: tensor.numpy() for key, tensor in row.items()}
