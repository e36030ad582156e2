"""Softmaxes for the tags, on the encoder's vectors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats
from .base import Growing, Network, linear, pack_layer
from .labels import Columns, LabelLayer
from .words import Words

COLUMNS = "pos", "tag", "morph"
# The column that the others have to agree with.
_MAIN = COLUMNS[0]


class Tagger(Network, Growing):
    """One softmax for each column in `weights`, which are their shares of the loss.

    A shared projection to `hidden_width` keeps large tag sets cheap. A fine tag or a
    set of features is only predicted with a part of speech that it was seen with.
    """

    def __init__(
        self, *, width: int, hidden_width: int | None, weights: Mapping[str, float]
    ) -> None:
        super().__init__()
        self.weights = {name: weights[name] for name in COLUMNS if weights.get(name)}
        self.project = linear(width, hidden_width, 1.7) if hidden_width else None
        self.columns = {
            name: LabelLayer(hidden_width or width) for name in self.weights
        }
        self.outputs = nn.ModuleDict(self.columns)
        self.pairs: dict[str, set[tuple[str, str]]] = {n: set() for n in self.columns}

    def observe(self, words: Words, tags: Columns) -> None:
        for name, column in self.columns.items():
            column.add(tags[name])
            self.pairs[name].update(zip(tags[_MAIN], tags[name], strict=True))

    def forward(self, vectors: Tensor, words: Words, tags: Columns) -> Tensor:
        """The loss, summed over words."""
        hidden = self.hidden(vectors)
        losses = (
            self.weights[name] * column.loss(hidden, tags[name])
            for name, column in self.columns.items()
        )
        return sum(losses, torch.zeros(()))

    def hidden(self, vectors: Tensor) -> Tensor:
        return vectors if self.project is None else self.project(vectors)

    def freeze(self) -> "FrozenTagger":
        return FrozenTagger(self)

    def label_layers(self) -> dict[str, LabelLayer]:
        return self.columns

    def export(self) -> dict[str, Any]:
        return {name: sorted(pairs) for name, pairs in self.pairs.items()}

    def restore(self, inventory: dict[str, Any]) -> None:
        self.pairs = {n: {(a, b) for a, b in inventory[n]} for n in self.columns}

    def penalties(self, name: str) -> Floats:
        """(parts of speech, labels): minus infinity for a pair that is ruled out."""
        main, column = self.columns[_MAIN].rows, self.columns[name].rows
        seen = np.zeros((len(main), len(column)), bool)
        for pos, label in self.pairs[name]:
            if pos and label:
                seen[main[pos], column[label]] = True
        # Partial annotation can leave a label or a part of speech with no partner.
        allowed = seen | ~seen.any(axis=0) | ~seen.any(axis=1, keepdims=True)
        return np.where(allowed, 0, -np.inf).astype(np.float32)


class FrozenTagger:
    def __init__(self, tagger: Tagger) -> None:
        self.project = None if tagger.project is None else pack_layer(tagger.project)
        self.outputs = {n: pack_layer(c) for n, c in tagger.columns.items() if c.rows}
        others = list(self.outputs)[1:] if _MAIN in self.outputs else []
        self.penalties = {name: tagger.penalties(name) for name in others}

    def __call__(self, vectors: Floats, words: Words) -> dict[str, Floats]:
        """Each word's score for each label, for the columns that have labels."""
        hidden = vectors if self.project is None else self.project(vectors)
        scores = {name: output(hidden) for name, output in self.outputs.items()}
        if self.penalties:
            best = scores[_MAIN].argmax(axis=1)
            for name, penalties in self.penalties.items():
                scores[name] += penalties[best]
        return scores
