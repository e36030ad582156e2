"""Softmaxes for the tags, on the encoder's vectors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Ints
from .base import LabelLayer, Network, initialize, pack_layer

# The column that the others have to agree with, and each column's share of the loss.
MAIN = "pos"
WEIGHTS = {MAIN: 1.0, "tag": 0.5, "morph": 0.5}

Tags = Mapping[str, Sequence[str]]


class Tagger(Network):
    """One softmax a column, over a shared projection that keeps large tag sets cheap.

    A fine tag or a set of features is only predicted with a part of speech that it
    was seen with.
    """

    def __init__(self, *, width: int, hidden_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, hidden_width)
        initialize(self.project.weight, 1.7)
        self.columns = {name: LabelLayer(hidden_width) for name in WEIGHTS}
        self.outputs = nn.ModuleDict(self.columns)
        self.pairs: dict[str, set[tuple[str, str]]] = {name: set() for name in WEIGHTS}

    def observe(self, tags: Tags) -> None:
        for name, column in self.columns.items():
            column.add(tags[name])
            self.pairs[name].update(zip(tags[MAIN], tags[name], strict=True))

    def forward(self, vectors: Tensor, tags: Tags) -> Tensor:
        """The loss, summed over words."""
        hidden = self.project(vectors)
        losses = [
            WEIGHTS[name] * column.loss(hidden, tags[name])
            for name, column in self.columns.items()
        ]
        return torch.stack(losses).sum()

    def freeze(self) -> "FrozenTagger":
        return FrozenTagger(self)

    def label_layers(self) -> dict[str, LabelLayer]:
        return self.columns

    def get_inventory(self) -> dict[str, Any]:
        return {
            name: {"labels": column.labels, "pairs": sorted(self.pairs[name])}
            for name, column in self.columns.items()
        }

    def set_inventory(self, inventory: dict[str, Any]) -> None:
        for name, column in self.columns.items():
            column.restore(inventory[name]["labels"])
            self.pairs[name] = {(pos, tag) for pos, tag in inventory[name]["pairs"]}

    def penalties(self, name: str) -> Floats:
        """(parts of speech, labels): minus infinity for a pair that is ruled out."""
        main, column = self.columns[MAIN].rows, self.columns[name].rows
        seen = np.zeros((len(main), len(column)), bool)
        for pos, label in self.pairs[name]:
            if pos and label:
                seen[main[pos], column[label]] = True
        # Partial annotation can leave a label or a part of speech with no partner.
        allowed = seen | ~seen.any(axis=0) | ~seen.any(axis=1, keepdims=True)
        return np.where(allowed, 0, -np.inf).astype(np.float32)


class FrozenTagger:
    def __init__(self, tagger: Tagger) -> None:
        self.project = pack_layer(tagger.project)
        self.columns = {
            name: (pack_layer(column), tagger.penalties(name))
            for name, column in tagger.columns.items()
            if column.rows
        }

    def __call__(self, vectors: Floats) -> dict[str, Ints]:
        """Each word's label number, for the columns that have labels."""
        hidden = self.project(vectors)
        best: dict[str, Ints] = {}
        for name, (output, penalties) in self.columns.items():
            scores = output(hidden)
            if MAIN in best:
                scores = scores + penalties[best[MAIN]]
            best[name] = scores.argmax(axis=1)
        return best
