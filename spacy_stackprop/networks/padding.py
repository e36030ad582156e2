"""Running torch's LSTM over sentences of different lengths."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Ints, offsets
from .base import initialize


def new_lstm(inputs: int, gain: float, units: int) -> nn.LSTM:
    lstm = nn.LSTM(inputs, units)
    for name, parameter in lstm.named_parameters():
        if name.startswith("weight_ih"):
            initialize(parameter, gain)
        elif name.startswith("bias"):
            nn.init.zeros_(parameter)
    return lstm


class Padding:
    """Lays sentences out as (time, sentence) grids, and takes the words out again."""

    def __init__(self, lengths: Ints, backwards: bool) -> None:
        starts = offsets(lengths)
        self.grids = []
        slots = np.empty(lengths.sum(), np.int64)
        used = 0
        for group in _similar_lengths(lengths):
            length = lengths[group]
            step = np.arange(length[0])[:, None]
            real = step < length
            grid = (starts[group] + (length - 1 - step if backwards else step)) * real
            slots[grid[real]] = used + np.flatnonzero(real)
            used += grid.size
            self.grids.append(torch.from_numpy(grid))
        self.slots = torch.from_numpy(slots)

    def run(self, lstm: nn.Module, vectors: Tensor) -> Tensor:
        outputs = []
        for grid in self.grids:
            padded = vectors.index_select(0, grid.flatten()).unflatten(0, grid.shape)
            outputs.append(lstm(padded)[0].flatten(0, 1))
        return torch.cat(outputs).index_select(0, self.slots)


def _similar_lengths(lengths: Ints) -> Iterator[Ints]:
    """Groups of sentences, longest first, that padding at most doubles."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        count = (2 * lengths[order] >= lengths[order[0]]).sum()
        yield order[:count]
        order = order[count:]
