"""One classifier over parser states: Figure 3 of Zhang and Weiss, 2 of Yang et al."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Floats, Ints
from ..kernels.matmul import pack
from ..transitions.arc_standard.decoding import FIRST_LABEL_ROW, Channel, Chooser
from ..transitions.arc_standard.designs import Inputs
from ..transitions.state import FIRST_WORD_ROW
from .base import as_array, linear
from .labels import LabelLayer
from .templates import FrozenTemplates, Templates


class Outputs(NamedTuple):
    # In parts, since freezing may not compute in torch, which hangs after a fork.
    weights: Sequence[Tensor]
    biases: Sequence[Tensor]
    actions: Ints
    values: Ints


class Classifier(nn.Module):
    """softmax(W2 relu(W1 [word vectors; tag vectors; label embeddings] + b1) + b2)

    `widths` are those of the three kinds of input. `actions` gives each action's
    value: a number, or the inventory from which it carries a label.
    """

    def __init__(
        self,
        inputs: Inputs,
        widths: Sequence[int],
        units: int,
        actions: Mapping[int, int | LabelLayer],
    ) -> None:
        super().__init__()
        self.places = {
            kind: np.array(places, np.int64)
            for kind, places in inputs._asdict().items()
        }
        specials = FIRST_WORD_ROW, FIRST_WORD_ROW, FIRST_LABEL_ROW
        self.channels = {
            kind: Templates(
                width=width, templates=len(places), units=units, special=rows
            )
            for kind, places, width, rows in zip(
                inputs._fields, inputs, widths, specials, strict=True
            )
            if places
        }
        self.hidden = nn.ModuleDict(self.channels)
        self.bias = nn.Parameter(torch.zeros(units))
        self.actions = dict(actions)
        self.plain = linear(units, len(actions), 0.3)
        self.carried = {
            action: LabelLayer(units, 0.3)
            for action, value in actions.items()
            if isinstance(value, LabelLayer)
        }
        self.labelled = nn.ModuleList(self.carried.values())

    def grow(self, actions: Container[int]) -> None:
        """Give these actions outputs for the labels that their inventories have."""
        for action, inventory in self.actions.items():
            if isinstance(inventory, LabelLayer) and action in actions:
                self.carried[action].add(inventory.rows)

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
        """One for each label that an action can carry, or else one for the action."""
        parts = []
        for row, (action, value) in enumerate(self.actions.items()):
            if isinstance(value, LabelLayer) and (layer := self.carried[action]).rows:
                weight: Tensor = layer.weight
                bias: Tensor = layer.bias
                values = value.find(layer.labels)
            else:
                weight, bias = self.plain.weight[row, None], self.plain.bias[row, None]
                values = np.array([value if isinstance(value, int) else MISSING])
            parts.append((weight, bias, np.full(len(values), action), values))
        weights, biases, actions, numbers = zip(*parts, strict=True)
        return Outputs(
            weights, biases, np.concatenate(actions), np.concatenate(numbers)
        )


class FrozenClassifier:
    def __init__(self, classifier: Classifier, label_vectors: Floats) -> None:
        self.places = classifier.places
        channels = {k: FrozenTemplates(c) for k, c in classifier.channels.items()}
        self.words, self.tags = channels["words"], channels.get("tags")
        self.bias = as_array(classifier.bias).copy()
        self.no_table = self.label_table = np.zeros((1, 0, len(self.bias)), np.float32)
        if "labels" in channels:
            self.label_table = channels["labels"].tabulate(label_vectors)
        *parts, self.actions, self.values = classifier.outputs()
        self.output = pack(*(np.concatenate(list(map(as_array, own))) for own in parts))

    def __call__(self, tokens: Floats, tag_vector: Floats) -> Chooser:
        tag_table = self.no_table
        if self.tags is not None:
            shape = FIRST_WORD_ROW + len(tokens), *self.tags.special.shape[1:]
            tag_table = np.empty(shape, np.float32)
            tag_table[:FIRST_WORD_ROW] = self.tags.special
        return Chooser(
            Channel(self.places["words"], self.words.tabulate(tokens)),
            Channel(self.places["tags"], tag_table),
            (self.tags or self.words).matrix,
            tag_vector,
            Channel(self.places["labels"], self.label_table),
            self.bias,
            np.empty_like(self.bias),
            self.output,
            self.actions,
            self.values,
        )
