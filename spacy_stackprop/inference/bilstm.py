"""The default encoder: word embeddings under a stack of BiLSTM layers."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats
from ..data.words import Words
from ..kernels.lstm import UNIT_MULTIPLE, by_step, new_room, run_lstm
from ..storage.weights import WeightReader
from .spec import Encoder, EncoderSpec, read_lstm
from .type_cache import cached


@dataclass(frozen=True, kw_only=True)
class BiLSTMEncoderSpec:
    """Each sentence is encoded alone, into `width` numbers a word."""

    embedding: EncoderSpec
    width: int
    depth: int
    # Whether each layer above the first adds to the one below it.
    residual: bool = False

    def __post_init__(self) -> None:
        if self.width < 1 or self.width % (2 * UNIT_MULTIPLE) or self.depth < 1:
            raise ValueError(
                f"The BiLSTM needs a width that is a multiple of {2 * UNIT_MULTIPLE} "
                f"and a depth of at least 1, not width {self.width} and depth "
                f"{self.depth}."
            )

    @property
    def input_widths(self) -> list[int]:
        return [self.embedding.width, *[self.width] * (self.depth - 1)]

    def load(self, weights: WeightReader) -> Encoder:
        return FastBiLSTM(self, weights)


class FastBiLSTM:
    def __init__(self, spec: BiLSTMEncoderSpec, weights: WeightReader) -> None:
        self.residual, self.units = spec.residual, spec.width // 2
        self.embed = cached(
            spec.embedding.load(weights / "embedding"), spec.embedding.width
        )
        self.layers = [
            [
                read_lstm(weights / direction / depth, width, self.units)
                for direction in ("forwards", "backwards")
            ]
            for depth, width in enumerate(spec.input_widths)
        ]

    def __call__(self, words: Words) -> Floats:
        vectors = self.embed(words)
        edges, orders = by_step(words.lengths, len(vectors))
        for depth, layer in enumerate(self.layers):
            inputs = vectors
            if depth and self.residual:
                vectors = inputs.copy()
            else:
                vectors = np.zeros((len(inputs), 2 * self.units), np.float32)
            room = new_room(len(words.lengths), inputs, self.units)
            for side, weights in enumerate(layer):
                run_lstm(
                    *weights,
                    inputs,
                    edges,
                    orders[side],
                    vectors,
                    side * self.units,
                    *room,
                )
        return vectors
