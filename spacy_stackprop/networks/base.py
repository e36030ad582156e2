"""What all networks share: growth with the data, dropout, and a frozen form."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..arrays import MISSING, Floats
from .matmul import Matrix, pack


class Network(nn.Module):
    """A module whose sizes come partly from data.

    `forward` is for training. Inference uses the result of `freeze`, which needs no
    torch. The inventory is all that the network has learned besides its tensors.
    """

    def __init__(self) -> None:
        super().__init__()
        self.dropout_rate = 0.0

    def observe(self, *inputs: Any) -> None:
        """Make room for whatever is new in the arguments of `forward`."""
        raise NotImplementedError

    def freeze(self) -> Callable[..., Any]:
        raise NotImplementedError

    def label_layers(self) -> dict[str, "LabelLayer"]:
        """The layer for each column of annotation that this network predicts."""
        return {}

    def get_inventory(self) -> dict[str, Any]:
        raise NotImplementedError

    def set_inventory(self, inventory: dict[str, Any]) -> None:
        """Take on the sizes that go with a saved inventory."""
        raise NotImplementedError

    def drop(self, inputs: Tensor, share: float = 1.0) -> Tensor:
        """Dropout at `share` of the rate, ten times as fast on a CPU as torch's."""
        threshold = min(round(256 * share * self.dropout_rate), 255)
        if not self.training or threshold == 0:
            return inputs
        noise = torch.empty(inputs.numel() // 8 + 1, dtype=torch.int64)
        noise = noise.random_(-(2**63), None).view(torch.uint8)[: inputs.numel()]
        kept = (noise >= threshold).view(inputs.shape)
        return inputs * (kept * (256 / (256 - threshold)))


class LabelLayer(nn.Module):
    """A softmax's linear layer, with a named row for each label seen so far."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows: dict[str, int] = {}
        self.weight = nn.Parameter(torch.zeros(0, width))
        self.bias = nn.Parameter(torch.zeros(0))

    @property
    def labels(self) -> list[str]:
        return list(self.rows)

    def add(self, labels: Iterable[str]) -> None:
        """Add those that are new. The empty string stands for a missing label."""
        if new := set(labels) - self.rows.keys() - {""}:
            known = len(self.rows)
            self.restore(self.labels + sorted(new))
            if known:
                # Start below the others, so that predictions stay as they were.
                self.weight.data[known:] = self.weight.data[:known].mean(0)
                self.bias.data[known:] = self.bias.data[:known].mean() - 1
            else:
                initialize(self.weight)

    def restore(self, labels: Sequence[str]) -> None:
        self.rows = {label: row for row, label in enumerate(labels)}
        resize(self.weight, len(labels))
        resize(self.bias, len(labels))

    def find(self, labels: Sequence[str]) -> Tensor:
        rows = [self.rows.get(label, MISSING) for label in labels]
        return torch.tensor(rows, dtype=torch.int64)

    def loss(self, inputs: Tensor, labels: Sequence[str]) -> Tensor:
        """Cross-entropy, summed over the words that have a label."""
        if not any(labels):
            return torch.zeros(())
        scores = nn.functional.linear(inputs, self.weight, self.bias)
        return nn.functional.cross_entropy(
            scores, self.find(labels), ignore_index=MISSING, reduction="sum"
        )


def initialize(weight: Tensor, gain: float = 1.0) -> None:
    """Keep the signal's size. With torch's smaller weights, learning starts late."""
    nn.init.normal_(weight, std=gain / weight.shape[1] ** 0.5)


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


def pack_layer(layer: nn.Linear | LabelLayer) -> Matrix:
    bias = None if layer.bias is None else as_array(layer.bias)
    return pack(as_array(layer.weight), bias)
