"""What all networks share: growth with the data, dropout, and exporting weights."""

from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn

from ..data.arrays import Floats
from ..data.gold import Gold
from ..data.sources import Sources
from ..storage.weights import Weights, misfit


class Growing(nn.Module):
    """A module that learns an inventory, such as words or labels, besides tensors."""

    def export(self) -> Any:
        raise NotImplementedError

    def restore(self, inventory: Any) -> None:
        """Take on an exported inventory, and the sizes that go with it."""
        raise NotImplementedError


class Table(Growing):
    """Plain data that is learned at once, and not by gradients."""

    def __init__(self, empty: Any) -> None:
        super().__init__()
        self.data = empty

    def export(self) -> Any:
        return self.data

    def restore(self, inventory: Any) -> None:
        self.data = inventory


class Network(nn.Module):
    """It is built from a Spec, which also builds its fast form from its Weights."""

    dropout_rate = 0.0

    def observe(self, *inputs: Any) -> None:
        """Make room for whatever is new in the arguments of `forward`."""
        raise NotImplementedError

    def export_weights(self) -> Weights:
        """The arrays share the parameters' memory."""
        return Weights(
            {name: as_array(tensor) for name, tensor in self.state_dict().items()},
            {name: part.export() for name, part in self._growing_parts().items()},
        )

    def restore_weights(self, weights: Weights) -> None:
        try:
            for name, part in self._growing_parts().items():
                part.restore(weights.inventories[name])
            self.load_state_dict(
                {n: torch.from_numpy(weights.floats(n)) for n in self.state_dict()}
            )
        except (KeyError, RuntimeError) as error:
            raise misfit(error) from None

    def _growing_parts(self) -> dict[str, Growing]:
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


class HeadNetwork(Network):
    """Trains one or more Heads on the encoder's vectors."""

    def observe(self, gold: Gold) -> None:
        raise NotImplementedError

    def forward(self, vectors: Tensor, gold: Gold) -> Tensor:
        """The loss, summed over the words or the decisions."""
        raise NotImplementedError

    def learn_tables(self, sources: Sources) -> None:
        """Learn anew whatever needs all of the data at once."""

    def label_layers(self) -> dict[str, Any]:
        """The LabelLayer for each column that it learns."""
        raise NotImplementedError

    def pass_on(self, gold: Gold) -> Gold:
        """What the heads after it learn from."""
        return gold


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


def build_network(spec: object, **sizes: int) -> Any:
    """`Foo` of foo.py here, for `FooSpec` of foo.py in `inference`."""
    kind = type(spec)
    module = import_module(f".{kind.__module__.rpartition('.')[2]}", __spec__.parent)
    return getattr(module, kind.__name__.removesuffix("Spec"))(spec, **sizes)
