"""One classifier over parser states: Figure 3 of Zhang and Weiss, 2 of Yang et al."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import MISSING, Floats, Ints, find_labels, number_labels
from ..kernels.matmul import pack
from ..storage.weights import WeightReader
from ..transitions.arc_standard.decoding import FIRST_LABEL_ROW, Channel, Chooser
from ..transitions.arc_standard.designs import Inputs
from ..transitions.state import FIRST_WORD_ROW
from .spec import Linear, read_labels, read_linear
from .templates import FastTemplates, TemplateShape

_SPECIAL_ROWS = FIRST_WORD_ROW, FIRST_WORD_ROW, FIRST_LABEL_ROW


class Outputs(NamedTuple):
    # In parts, which are arrays or tensors.
    weights: Sequence[Any]
    biases: Sequence[Any]
    actions: Ints
    values: Ints


@dataclass(frozen=True)
class ClassifierShape:
    """softmax(W2 relu(W1 [word vectors; tag vectors; label embeddings] + b1) + b2)"""

    inputs: Inputs
    widths: tuple[int, int, int]  # of the three kinds of input
    units: int
    # Each action's value: a number, or the inventory from which it carries a label.
    actions: Mapping[int, int | str]

    @property
    def places(self) -> dict[str, Ints]:
        inputs = self.inputs._asdict().items()
        return {kind: np.array(places, np.int64) for kind, places in inputs}

    @property
    def channels(self) -> dict[str, TemplateShape]:
        kinds = zip(
            Inputs._fields, self.inputs, self.widths, _SPECIAL_ROWS, strict=True
        )
        return {
            kind: TemplateShape(
                width=width, templates=len(places), units=self.units, special=rows
            )
            for kind, places, width, rows in kinds
            if places
        }

    @property
    def carriers(self) -> dict[int, str]:
        return {a: value for a, value in self.actions.items() if isinstance(value, str)}

    def outputs(
        self,
        plain: Any,
        carried: Mapping[int, Any],
        inventories: Mapping[str, Mapping[str, int]],
    ) -> Outputs:
        """One for each label that an action can carry, or else one for the action.

        The layers, of either form, have a row for each action and for each label.
        """
        parts = []
        for row, (action, value) in enumerate(self.actions.items()):
            if isinstance(value, str) and (layer := carried[action]).labels:
                weight, bias = layer.weight, layer.bias
                values = find_labels(inventories[value], layer.labels)
            else:
                weight, bias = plain.weight[row, None], plain.bias[row, None]
                values = np.array([value if isinstance(value, int) else MISSING])
            parts.append((weight, bias, np.full(len(values), action), values))
        weights, biases, actions, numbers = zip(*parts, strict=True)
        return Outputs(
            weights, biases, np.concatenate(actions), np.concatenate(numbers)
        )


class FastClassifier:
    def __init__(
        self,
        shape: ClassifierShape,
        weights: WeightReader,
        inventories: Mapping[str, Linear],
    ) -> None:
        self.places, self.label_vectors = shape.places, inventories["labels"].weight
        channels = {
            kind: FastTemplates(own, weights / "hidden" / kind)
            for kind, own in shape.channels.items()
        }
        self.words, self.tags = channels["words"], channels.get("tags")
        self.labels = channels.get("labels")
        self.bias = weights.array("bias", shape.units)
        self.no_table = np.zeros((1, 0, shape.units), np.float32)
        self.carried = {
            action: read_labels(weights / "labelled" / number, shape.units)
            for number, action in enumerate(shape.carriers)
        }
        plain = read_linear(weights / "plain", shape.units, len(shape.actions))
        rows = {name: number_labels(own.labels) for name, own in inventories.items()}
        outputs = shape.outputs(plain, self.carried, rows)
        self.actions, self.values = outputs.actions, outputs.values
        self.output = pack(*map(np.concatenate, (outputs.weights, outputs.biases)))

    # Not at once, so that loading a model runs no compiled code.
    @cached_property
    def label_table(self) -> Floats:
        if self.labels is None:
            return self.no_table
        return self.labels.tabulate(self.label_vectors)

    def __call__(self, tokens: Floats, tag_vector: Floats) -> Chooser:
        tag_table = self.tags.new_table(len(tokens))[0] if self.tags else self.no_table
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
