"""The default encoder: word embeddings under a stack of BiLSTM layers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Floats
from ..data.words import Words
from ..inference.type_cache import cached
from ..kernels.lstm import UNIT_MULTIPLE, by_step, run_lstm
from ..kernels.matmul import Matrix, pack
from .base import Network, as_array
from .embedding import Embedding
from .padding import Padding, new_lstm


class BiLSTMEncoder(Network):
    """Each sentence is encoded alone, into `width` numbers a word.

    With `residual`, each layer above the first adds to the one below it.
    """

    def __init__(
        self,
        embed: Callable[[], Embedding],
        *,
        width: int,
        depth: int,
        residual: bool = False,
    ) -> None:
        super().__init__()
        if width < 1 or width % (2 * UNIT_MULTIPLE) or depth < 1:
            raise ValueError(
                f"The BiLSTM needs a width that is a multiple of {2 * UNIT_MULTIPLE} "
                f"and a depth of at least 1, not width {width} and depth {depth}."
            )
        self.embedding, self.residual, self.width = embed(), residual, width
        # An LSTM's outputs are about half as large as the embeddings.
        inputs = [(self.embedding.width, 1.0)] + [(width, 2.0)] * (depth - 1)
        # torch's fast LSTM takes padded input, which its own backward direction
        # would read, so each direction is a module of its own.
        self.forwards = nn.ModuleList(new_lstm(*layer, width // 2) for layer in inputs)
        self.backwards = nn.ModuleList(new_lstm(*layer, width // 2) for layer in inputs)

    def observe(self, words: Words) -> None:
        self.embedding.observe(words)

    def forward(self, words: Words) -> Tensor:
        """(words, width)"""
        vectors = self.embedding(words)
        plans = Padding(words.lengths, False), Padding(words.lengths, True)
        for depth, layer in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = self.drop(vectors)
            halves = [
                plan.run(lstm, inputs) for plan, lstm in zip(plans, layer, strict=True)
            ]
            outputs = torch.cat(halves, dim=1)
            vectors = outputs + vectors if depth and self.residual else outputs
        return self.drop(vectors)

    def freeze(self) -> FrozenBiLSTMEncoder:
        return FrozenBiLSTMEncoder(self)


def _pack_lstm(lstm: Any) -> tuple[Matrix, Matrix]:
    bias = as_array(lstm.bias_ih_l0) + as_array(lstm.bias_hh_l0)
    return pack(as_array(lstm.weight_ih_l0), bias), pack(as_array(lstm.weight_hh_l0))


class FrozenBiLSTMEncoder:
    def __init__(self, encoder: BiLSTMEncoder) -> None:
        layers = zip(encoder.forwards, encoder.backwards, strict=True)
        self.layers = [list(map(_pack_lstm, layer)) for layer in layers]
        self.embed = cached(encoder.embedding.freeze(), encoder.embedding.width)
        self.residual, self.units = encoder.residual, encoder.width // 2

    def __call__(self, words: Words) -> Floats:
        vectors, (edges, orders) = self.embed(words), by_step(words.lengths)
        for depth, layer in enumerate(self.layers):
            inputs = vectors
            if depth and self.residual:
                vectors = inputs.copy()
            else:
                vectors = np.zeros((len(inputs), 2 * self.units), np.float32)
            for side, weights in enumerate(layer):
                run_lstm(
                    *weights, inputs, edges, orders[side], vectors, side * self.units
                )
        return vectors
