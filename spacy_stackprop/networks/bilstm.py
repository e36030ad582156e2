"""The default encoder: word embeddings under a stack of BiLSTM layers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Ints, offsets
from .base import Network, as_array
from .embedding import Embedding
from .matmul import pack
from .padding import Padding, new_lstm
from .recurrence import UNIT_MULTIPLE, run_lstm
from .type_cache import TypeCache
from .words import Words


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
        self.embedding, self.residual = embed(), residual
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

    def freeze(self) -> "FrozenBiLSTMEncoder":
        return FrozenBiLSTMEncoder(self)


class _FrozenLayer:
    def __init__(self, directions: Sequence[Any]) -> None:
        weights = [as_array(lstm.weight_ih_l0) for lstm in directions]
        biases = [as_array(d.bias_ih_l0) + as_array(d.bias_hh_l0) for d in directions]
        self.units = directions[0].hidden_size
        self.input = pack(np.concatenate(weights), np.concatenate(biases))
        self.recurrent = [pack(as_array(lstm.weight_hh_l0)) for lstm in directions]

    def tabulate(self, vectors: Floats) -> Floats:
        """What each word adds to the gates: (words, directions, gates)."""
        return self.input(vectors).reshape(-1, 2, 4 * self.units)

    def __call__(
        self, table: Floats, rows: Ints, starts: Ints, lengths: Ints
    ) -> Floats:
        outputs = np.empty((len(rows), 2, self.units), np.float32)
        for direction, recurrent in enumerate(self.recurrent):
            run_lstm(recurrent, table, rows, starts, lengths, direction, outputs)
        return outputs.reshape(len(rows), -1)


class FrozenBiLSTMEncoder:
    """The first layer's input depends only on the word type, so it is cached."""

    def __init__(self, encoder: BiLSTMEncoder) -> None:
        layers = zip(encoder.forwards, encoder.backwards, strict=True)
        first, *self.upper = (_FrozenLayer(layer) for layer in layers)
        embed = encoder.embedding.freeze()
        self.first, self.residual = first, encoder.residual
        self.cache = TypeCache(
            lambda types: first.tabulate(embed(types)),
            np.empty((0, 2, 4 * first.units), np.float32),
        )

    def __call__(self, words: Words) -> Floats:
        order = (-words.lengths).argsort()
        sentences = offsets(words.lengths)[order], words.lengths[order]
        vectors = self.first(*self.cache.find(words), *sentences)
        for layer in self.upper:
            rows = np.arange(len(vectors))
            outputs = layer(layer.tabulate(vectors), rows, *sentences)
            vectors = (
                np.add(outputs, vectors, out=outputs) if self.residual else outputs
            )
        return vectors
