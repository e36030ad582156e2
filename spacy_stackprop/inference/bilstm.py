"""The default encoder: word embeddings under a stack of BiLSTM layers."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Floats, Ints
from ..data.words import Words
from ..kernels.lstm import Fed, Layer, by_step
from ..storage.weights import WeightReader
from .spec import Encoder, EncoderSpec, read_lstm
from .type_cache import TypeCache


@dataclass(frozen=True, kw_only=True)
class BiLSTMEncoderSpec:
    """Each sentence is encoded alone, into `width` numbers a word."""

    embedding: EncoderSpec
    width: int
    depth: int
    # Whether each layer above the first adds to the one below it.
    residual: bool = False

    def __post_init__(self) -> None:
        if self.width < 1 or self.width % 2 or self.depth < 1:
            raise ValueError(
                "The BiLSTM needs an even width and a depth of at least 1, not width "
                f"{self.width} and depth {self.depth}."
            )

    @property
    def input_widths(self) -> list[int]:
        return [self.embedding.width, *[self.width] * (self.depth - 1)]

    def load(self, weights: WeightReader) -> Encoder:
        return FastBiLSTM(self, weights)


class FastBiLSTM:
    def __init__(self, spec: BiLSTMEncoderSpec, weights: WeightReader) -> None:
        self.residual, units = spec.residual, spec.width // 2
        self.embed = spec.embedding.load(weights / "embedding")
        self.layers = [
            Layer(
                read_lstm(weights / "forwards" / depth, width, units),
                read_lstm(weights / "backwards" / depth, width, units),
            )
            for depth, width in enumerate(spec.input_widths)
        ]
        gates = self.layers[0].gates
        self.fed = TypeCache[Ints](self._feed, np.empty((0, 2, gates), np.int16))

    def _feed(self, types: Words) -> Ints:
        return self.layers[0].feed(self.embed(types))

    def __call__(self, words: Words) -> Floats:
        steps = by_step(words.lengths, len(words.keys))
        vectors = self.layers[0](steps, fed=Fed(*self.fed.find(words)))
        for layer in self.layers[1:]:
            vectors = layer(steps, vectors, adds=self.residual)
        return vectors
