"""The hidden layer that every scorer and window network is built on."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Ints
from ..inference.templates import TemplateShape
from .base import initialize


def gather(table: Tensor, rows: Ints) -> Tensor:
    """(items, templates) to (items, units): the sum of one row for each template."""
    templates = table.shape[1]
    cells = torch.from_numpy(rows * templates + np.arange(templates))
    return nn.functional.embedding_bag(cells, table.flatten(0, 1), mode="sum")


class Templates(nn.Module):
    """sum over templates t of W[t] x[word at t]

    Every word is multiplied by every W[t] once, into a table. The table begins with
    `special` learned rows, for places that hold no word.
    """

    def __init__(self, shape: TemplateShape) -> None:
        super().__init__()
        templates, units = shape.templates, shape.units
        self.weight = nn.Parameter(torch.empty(templates * units, shape.width))
        initialize(self.weight, templates**-0.5)
        self.special = nn.Parameter(torch.zeros(shape.special, templates, units))

    def tabulate(self, vectors: Tensor) -> Tensor:
        """(words, width) to (special + words, templates, units)"""
        products = (vectors @ self.weight.T).unflatten(1, self.special.shape[1:])
        return torch.cat([self.special, products])

    def forward(self, table: Tensor, rows: Ints) -> Tensor:
        return gather(table, rows)

    def sparsely(self, vectors: Tensor, rows: Ints) -> Tensor:
        """`forward` on the table of `vectors`, working out only the cells in use."""
        special, templates, units = self.special.shape
        columns = np.arange(templates)
        used = np.zeros((templates, special + len(vectors)), bool)
        used[columns, rows] = True
        used[:, :special] = False
        numbers = special * templates + used.cumsum().reshape(used.shape) - 1
        cells = np.where(
            rows < special, rows * templates + columns, numbers[columns, rows]
        )
        words = torch.from_numpy(used.nonzero()[1] - special)
        inputs = vectors.index_select(0, words).split(used.sum(axis=1).tolist())
        products = map(
            nn.functional.linear, inputs, self.weight.split(units), strict=True
        )
        table = torch.cat([self.special.flatten(0, 1), *products])
        return nn.functional.embedding_bag(torch.from_numpy(cells), table, mode="sum")


class TemplateLayer(Templates):
    """relu(bias + the sum of Templates)"""

    def __init__(self, shape: TemplateShape) -> None:
        super().__init__(shape)
        self.bias = nn.Parameter(torch.zeros(shape.units))

    def forward(self, table: Tensor, rows: Ints, more: Tensor | float = 0) -> Tensor:
        return torch.relu(gather(table, rows) + (self.bias + more))
