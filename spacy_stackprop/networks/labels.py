"""Layers with a named row for each label, and the losses on them."""

from collections.abc import Container, Iterable, Sequence

import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Bools, Ints, find_labels, number_labels
from .base import Growing, initialize, resize


class LabelLayer(Growing):
    """A softmax's linear layer or an embedding, for the labels seen so far."""

    def __init__(self, width: int, gain: float = 1.0) -> None:
        super().__init__()
        self.gain = gain
        self.rows: dict[str, int] = {}
        self.weight = nn.Parameter(torch.zeros(0, width))
        self.bias = nn.Parameter(torch.zeros(0))

    @property
    def labels(self) -> list[str]:
        return list(self.rows)

    def add(self, labels: Iterable[str]) -> None:
        """Add those that are new."""
        if new := set(labels) - self.rows.keys() - {""}:
            known = len(self.rows)
            self.restore(self.labels + sorted(new))
            if known:
                # Start below the others, so that predictions stay as they were.
                self.weight.data[known:] = self.weight.data[:known].mean(0)
                self.bias.data[known:] = self.bias.data[:known].mean() - 1
            else:
                initialize(self.weight, self.gain)

    def keep(self, labels: Container[str]) -> None:
        """Drop the others. An optimizer's state for it then no longer fits."""
        rows = {label: row for label, row in self.rows.items() if label in labels}
        self.weight.data = self.weight.data[list(rows.values())]
        self.bias.data = self.bias.data[list(rows.values())]
        self.restore(list(rows))

    def export(self) -> list[str]:
        return self.labels

    def restore(self, inventory: Sequence[str]) -> None:
        self.rows = number_labels(inventory)
        resize(self.weight, len(inventory))
        resize(self.bias, len(inventory))

    def find(self, labels: Sequence[str]) -> Ints:
        return find_labels(self.rows, labels)

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight, self.bias)

    def loss(self, inputs: Tensor, labels: Sequence[str]) -> Tensor:
        """Cross-entropy, summed over the words that have a label."""
        if not any(labels):
            return torch.zeros(())
        targets = torch.from_numpy(self.find(labels))
        return nn.functional.cross_entropy(
            self(inputs), targets, ignore_index=MISSING, reduction="sum"
        )


def choice_loss(scores: Tensor, among: Bools, best: Bools) -> Tensor:
    """Minus the log of the probability of all the best choices together, summed."""
    masses = [
        scores.masked_fill(torch.from_numpy(~chosen), -1e4).logsumexp(dim=1)
        for chosen in (among, best)
    ]
    return (masses[0] - masses[1]).sum()
