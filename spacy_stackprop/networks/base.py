"""What all networks share: growth with the data, dropout, and a frozen form."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from ..data.arrays import Floats
from ..kernels.matmul import Matrix, pack


class Growing(nn.Module):
    """A module that learns an inventory, such as words or labels, besides tensors."""

    def export(self) -> Any:
        raise NotImplementedError

    def restore(self, inventory: Any) -> None:
        """Take on an exported inventory, and the sizes that go with it."""
        raise NotImplementedError


class Network(nn.Module):
    """`forward` is for training. Inference uses what `freeze` gives, without torch."""

    dropout_rate = 0.0

    def observe(self, *inputs: Any) -> None:
        """Make room for whatever is new in the arguments of `forward`."""
        raise NotImplementedError

    def freeze(self) -> Callable[..., Any]:
        raise NotImplementedError

    def label_layers(self) -> dict[str, Any]:
        """The LabelLayer for each column of annotation that this network predicts."""
        return {}

    def count_parameters(self) -> int:
        """Those that inference uses."""
        return sum(parameter.numel() for parameter in self.parameters())

    def growing_parts(self) -> dict[str, Growing]:
        return {n: m for n, m in self.named_modules() if isinstance(m, Growing)}

    def drop(self, inputs: Tensor, share: float = 1.0) -> Tensor:
        """Dropout at `share` of the rate, ten times as fast on a CPU as torch's."""
        threshold = min(round(256 * share * self.dropout_rate), 255)
        if not self.training or threshold == 0:
            return inputs
        noise = torch.empty(inputs.numel() // 8 + 1, dtype=torch.int64)
        noise = noise.random_(-(2**63), None).view(torch.uint8)[: inputs.numel()]
        kept = (noise >= threshold).view(inputs.shape)
        return inputs * (kept * (256 / (256 - threshold)))


def initialize(weight: Tensor, gain: float = 1.0) -> None:
    """Keep the signal's size. With torch's smaller weights, learning starts late."""
    nn.init.normal_(weight, std=gain / weight.shape[1] ** 0.5)


def linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    initialize(layer.weight, gain)
    return layer


def resize(tensor: Tensor, rows: int) -> None:
    """Cut or pad with zeros to this many rows, in place, with any gradient."""

    def fitted(old: Tensor) -> Tensor:
        new = old.new_zeros(rows, *old.shape[1:])
        new[: len(old)] = old[:rows]
        return new

    gradient, tensor.grad = tensor.grad, None
    tensor.data = fitted(tensor.data)
    if gradient is not None:
        tensor.grad = fitted(gradient)


def as_array(tensor: Tensor) -> Floats:
    return tensor.detach().numpy()


def pack_layer(layer: Any) -> Matrix:
    """Of any module with a weight and a bias."""
    return pack(as_array(layer.weight), as_array(layer.bias))
