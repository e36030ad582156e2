"""Plain descriptions of networks, from which both of their forms are built.

`FooSpec` in this folder's foo.py builds the fast form. The torch module is `Foo` in
foo.py of `networks`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..data.arrays import Floats
from ..data.words import Words
from ..kernels.lstm import Direction
from ..kernels.matmul import Matrix, pack
from ..storage.weights import WeightReader
from .head import Head

# From words to (words, width).
type Encoder = Callable[[Words], Floats]
# Wider vectors may be a transformer's, in which a few numbers dwarf the rest. Rounded
# to 8 bits, the rest would be lost.
_OUR_WIDTH = 256


class EncoderSpec(Protocol):
    @property
    def width(self) -> int: ...

    def load(self, weights: WeightReader) -> Encoder: ...


class HeadSpec(Protocol):
    def load(self, weights: WeightReader, width: int) -> tuple[Head, ...]:
        """The heads that share this network, on vectors of this width."""


class Linear(NamedTuple):
    weight: Floats
    bias: Floats
    # What each row stands for, in a softmax or an embedding of labels.
    labels: Sequence[str] = ()

    def packed(self) -> Matrix:
        return pack(self.weight, self.bias, fine=self.weight.shape[1] > _OUR_WIDTH)


def read_linear(weights: WeightReader, inputs: int, outputs: int) -> Linear:
    return Linear(
        weights.array("weight", outputs, inputs), weights.array("bias", outputs)
    )


def read_labels(weights: WeightReader, width: int) -> Linear:
    labels = list(weights.inventory)
    return read_linear(weights, width, len(labels))._replace(labels=labels)


def read_lstm(weights: WeightReader, inputs: int, units: int) -> Direction:
    bias = np.add(*(weights.array(f"bias_{n}_l0", 4 * units) for n in ("ih", "hh")))
    return Direction(
        pack(weights.array("weight_ih_l0", 4 * units, inputs), bias),
        pack(weights.array("weight_hh_l0", 4 * units, units)),
    )
