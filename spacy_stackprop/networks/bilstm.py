"""The default encoder: feature embeddings under a stack of BiLSTM layers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Ints, offsets
from .base import Network, as_array, initialize
from .embedding import Embedding
from .matmul import pack
from .recurrence import UNIT_MULTIPLE, run_lstm
from .type_cache import TypeCache
from .words import FEATURES, Words


class BiLSTMEncoder(Network):
    """Each sentence is encoded alone, into `width` numbers a word."""

    def __init__(self, *, width: int, embed_width: int, depth: int) -> None:
        super().__init__()
        if width < 1 or width % (2 * UNIT_MULTIPLE) or depth < 1:
            raise ValueError(
                f"The BiLSTM needs a width that is a multiple of {2 * UNIT_MULTIPLE} "
                f"and a depth of at least 1, not width {width} and depth {depth}."
            )
        self.embedding = Embedding(width=embed_width, slots=FEATURES)
        # An LSTM's outputs are about half as large as the embeddings.
        inputs = [(embed_width, 1.0)] + [(width, 2.0)] * (depth - 1)
        # torch's fast LSTM takes padded input, which its own backward direction
        # would read, so each direction is a module of its own.
        self.forwards = nn.ModuleList(_lstm(*layer, width // 2) for layer in inputs)
        self.backwards = nn.ModuleList(_lstm(*layer, width // 2) for layer in inputs)

    def observe(self, words: Words) -> None:
        self.embedding.observe(words)

    def forward(self, words: Words) -> Tensor:
        """(words, width)"""
        vectors = self.embedding(words)
        plans = _Padding(words.lengths, False), _Padding(words.lengths, True)
        for layer in zip(self.forwards, self.backwards, strict=True):
            vectors = self.drop(vectors)
            halves = [
                plan.run(lstm, vectors) for plan, lstm in zip(plans, layer, strict=True)
            ]
            vectors = torch.cat(halves, dim=1)
        return self.drop(vectors)

    def freeze(self) -> "FrozenBiLSTMEncoder":
        return FrozenBiLSTMEncoder(self)

    def get_inventory(self) -> dict[str, Any]:
        return {"lexicon": list(self.embedding.rows)}

    def set_inventory(self, inventory: dict[str, Any]) -> None:
        self.embedding.restore(inventory["lexicon"])


def _lstm(inputs: int, gain: float, units: int) -> nn.LSTM:
    lstm = nn.LSTM(inputs, units)
    for name, parameter in lstm.named_parameters():
        if name.startswith("weight_ih"):
            initialize(parameter, gain)
        elif name.startswith("bias"):
            nn.init.zeros_(parameter)
    return lstm


class _Padding:
    """Lays sentences out as (time, sentence) grids, and takes the words out again."""

    def __init__(self, lengths: Ints, backwards: bool) -> None:
        starts = offsets(lengths)
        self.grids = []
        slots = np.empty(lengths.sum(), np.int64)
        used = 0
        for group in _similar_lengths(lengths):
            length = lengths[group]
            step = np.arange(length[0])[:, None]
            real = step < length
            grid = (starts[group] + (length - 1 - step if backwards else step)) * real
            slots[grid[real]] = used + np.flatnonzero(real)
            used += grid.size
            self.grids.append(torch.from_numpy(grid))
        self.slots = torch.from_numpy(slots)

    def run(self, lstm: nn.Module, vectors: Tensor) -> Tensor:
        outputs = []
        for grid in self.grids:
            padded = vectors.index_select(0, grid.flatten()).unflatten(0, grid.shape)
            outputs.append(lstm(padded)[0].flatten(0, 1))
        return torch.cat(outputs).index_select(0, self.slots)


def _similar_lengths(lengths: Ints) -> Iterator[Ints]:
    """Groups of sentences, longest first, that padding at most doubles."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        count = (2 * lengths[order] >= lengths[order[0]]).sum()
        yield order[:count]
        order = order[count:]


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
        embedding = encoder.embedding
        self.first = first
        self.cache = TypeCache(
            lambda texts: first.tabulate(embedding.infer(texts)),
            np.empty((0, 2, 4 * first.units), np.float32),
        )

    def __call__(self, words: Words) -> Floats:
        order = (-words.lengths).argsort()
        sentences = offsets(words.lengths)[order], words.lengths[order]
        vectors = self.first(*self.cache.find(words.keys, words.strings), *sentences)
        for layer in self.upper:
            rows = np.arange(len(vectors))
            vectors = layer(layer.tabulate(vectors), rows, *sentences)
        return vectors
