"""The hidden layer that every scorer and window network is built on."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints
from ..kernels.matmul import pack
from ..kernels.templates import activate_all
from ..storage.weights import WeightReader


@dataclass(frozen=True, kw_only=True)
class TemplateShape:
    width: int  # of a word's vector
    templates: int
    units: int
    special: int  # rows for places that hold no word


class FastTemplates:
    def __init__(self, shape: TemplateShape, weights: WeightReader) -> None:
        templates, units = shape.templates, shape.units
        self.matrix = pack(weights.array("weight", templates * units, shape.width))
        self.special = weights.array("special", shape.special, templates, units)

    def tabulate(self, vectors: Floats) -> Floats:
        special, templates, units = self.special.shape
        table = np.empty((special + len(vectors), len(self.matrix.bias)), np.float32)
        self.matrix.write(table[special:], vectors)
        table = table[:, : templates * units].reshape(-1, templates, units)
        table[:special] = self.special
        return np.ascontiguousarray(table)


class FastTemplateLayer(FastTemplates):
    def __init__(self, shape: TemplateShape, weights: WeightReader) -> None:
        super().__init__(shape, weights)
        self.bias = weights.array("bias", shape.units)

    def __call__(self, table: Floats, rows: Ints) -> Floats:
        return activated(table, rows, self.bias)


def activated(table: Floats, rows: Ints, bias: Floats) -> Floats:
    hidden = np.empty((len(rows), len(bias)), np.float32)
    activate_all(table, rows, bias, hidden)
    return hidden
