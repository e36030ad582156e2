"""The hidden layer that the action, label and boundary scorers are built on."""

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Ints
from ..transitions.scoring import activate_all
from .base import as_array, initialize, pack_layer


class TemplateLayer(nn.Module):
    """relu(bias + sum over templates t of W[t] x[word at t])

    Every word is multiplied by every W[t] once, into a table. The table begins with
    `special` learned rows, for places that hold no word.
    """

    def __init__(self, *, width: int, templates: int, units: int, special: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, templates * units, bias=False)
        initialize(self.linear.weight, templates**-0.5)
        self.special = nn.Parameter(torch.zeros(special, templates, units))
        self.bias = nn.Parameter(torch.zeros(units))

    def tabulate(self, vectors: Tensor) -> Tensor:
        """(words, width) to (special + words, templates, units)"""
        products = self.linear(vectors).unflatten(1, self.special.shape[1:])
        return torch.cat([self.special, products])

    def forward(self, table: Tensor, rows: Ints) -> Tensor:
        """(items, templates) to (items, units)"""
        templates = table.shape[1]
        cells = torch.from_numpy(rows * templates + np.arange(templates))
        sums = nn.functional.embedding_bag(cells, table.flatten(0, 1), mode="sum")
        return torch.relu(sums + self.bias)


class FrozenTemplateLayer:
    def __init__(self, layer: TemplateLayer) -> None:
        self.linear = pack_layer(layer.linear)
        self.special = as_array(layer.special).copy()
        self.bias = as_array(layer.bias).copy()

    def tabulate(self, vectors: Floats) -> Floats:
        special, templates, units = self.special.shape
        table = np.zeros((special + len(vectors), len(self.linear.bias)), np.float32)
        self.linear.add_to(table[special:], vectors)
        table = table[:, : templates * units].reshape(-1, templates, units)
        table[:special] = self.special
        return np.ascontiguousarray(table)

    def __call__(self, table: Floats, rows: Ints) -> Floats:
        hidden = np.empty((len(rows), len(self.bias)), np.float32)
        activate_all(table, rows, self.bias, hidden)
        return hidden
