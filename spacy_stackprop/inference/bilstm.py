"""The default encoder: word embeddings under a stack of BiLSTM layers."""

from dataclasses import dataclass

from ..data.arrays import Floats
from ..data.words import Words
from ..kernels.lstm import by_step, run_layer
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
        self.embed = cached(
            spec.embedding.load(weights / "embedding"), spec.embedding.width
        )
        self.layers = [
            (
                read_lstm(weights / "forwards" / depth, width, units),
                read_lstm(weights / "backwards" / depth, width, units),
            )
            for depth, width in enumerate(spec.input_widths)
        ]

    def __call__(self, words: Words) -> Floats:
        vectors = self.embed(words)
        steps = by_step(words.lengths, len(vectors))
        for depth, layer in enumerate(self.layers):
            vectors = run_layer(layer, steps, vectors, self.residual and depth > 0)
        return vectors
