"""One classifier over parser states: Figure 3 of Zhang and Weiss, 2 of Yang et al."""

from collections.abc import Container, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Ints
from ..inference.classifier import ClassifierShape, Outputs
from .base import linear
from .labels import LabelLayer
from .templates import Templates


class Classifier(nn.Module):
    def __init__(
        self, shape: ClassifierShape, inventories: Mapping[str, LabelLayer]
    ) -> None:
        super().__init__()
        self.shape, self.places, self.inventories = shape, shape.places, inventories
        self.channels = {kind: Templates(own) for kind, own in shape.channels.items()}
        self.hidden = nn.ModuleDict(self.channels)
        self.bias = nn.Parameter(torch.zeros(shape.units))
        self.plain = linear(shape.units, len(shape.actions), 0.3)
        self.carried = {
            action: LabelLayer(shape.units, 0.3) for action in shape.carriers
        }
        self.labelled = nn.ModuleList(self.carried.values())

    def grow(self, actions: Container[int]) -> None:
        """Give these actions outputs for the labels that their inventories have."""
        for action, inventory in self.shape.carriers.items():
            if action in actions:
                self.carried[action].add(self.inventories[inventory].rows)

    def forward(
        self, vectors: Mapping[str, Tensor], rows: Ints, label_rows: Ints
    ) -> Tensor:
        """The hidden layer for each state, given as the rows of all its places."""
        hidden: Tensor = self.bias
        for kind, channel in self.channels.items():
            own = rows[:, self.places[kind]]
            own = np.ascontiguousarray(label_rows[own] if kind == "labels" else own)
            hidden = hidden + channel.sparsely(vectors[kind], own)
        return torch.relu(hidden)

    def outputs(self) -> Outputs:
        rows = {name: layer.rows for name, layer in self.inventories.items()}
        return self.shape.outputs(self.plain, self.carried, rows)
