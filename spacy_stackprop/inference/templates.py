"""The hidden layer that every scorer and window network is built on."""

import math
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints
from ..kernels.matmul import TILE_COLUMNS, pack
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
        weight = weights.array("weight", templates * units, shape.width)
        special = weights.array("special", shape.special, templates, units)
        # More units, so that a row of a table is a whole number of tiles.
        more = -units % (TILE_COLUMNS // math.gcd(templates, TILE_COLUMNS))
        weight = np.pad(
            weight.reshape(templates, units, -1), ((0, 0), (0, more), (0, 0))
        )
        self.matrix = pack(weight.reshape(-1, shape.width))
        self.special = np.pad(special, ((0, 0), (0, 0), (0, more)))

    def new_table(self, words: int) -> tuple[Floats, Floats]:
        """One with its special rows set, and the others as `matrix` writes them."""
        special, templates, units = self.special.shape
        table = np.empty((special + words, templates, units), np.float32)
        table[:special] = self.special
        return table, table[special:].reshape(words, templates * units)

    def tabulate(self, vectors: Floats) -> Floats:
        table, products = self.new_table(len(vectors))
        self.matrix.write(products, vectors)
        return table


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
