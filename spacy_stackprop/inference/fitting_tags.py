"""Softmaxes of which only the tags that fit a word's part of speech are scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.arrays import Bools, Floats, Ints
from ..kernels.compilation import flat_kernel
from ..kernels.matmul import SET, TILE_COLUMNS, Matrix, multiply, pack, some_tiles
from ..kernels.templates import best_of
from .spec import Linear


class FittingTags(NamedTuple):
    """Each part of speech has tiles of its own, with an output for each of its tags."""

    matrix: Matrix
    # (parts of speech, softmaxes + 1): where the outputs of each begin, and the end.
    edges: Ints
    tags: Ints  # by output: its number in its softmax

    def best(self, hidden: Floats, pos: Ints) -> Ints:
        """(softmaxes, words)"""
        best = np.empty((self.edges.shape[1] - 1, len(pos)), np.int64)
        scores = np.empty((1, len(self.tags)), np.float32)
        _choose(self, np.ascontiguousarray(hidden, np.float32), pos, best, scores)
        return best

    def scores(self, hidden: Floats, pos: Ints, softmax: int) -> Floats:
        """(words, tags), with minus infinity for those that do not fit."""
        fits = self._outputs(softmax)
        words, outputs = fits[pos].nonzero()
        shape = len(pos), self.tags[fits.any(axis=0)].max() + 1
        scores = np.full(shape, -np.inf, np.float32)
        scores[words, self.tags[outputs]] = self.matrix(hidden)[words, outputs]
        return scores

    def penalised(self, softmax: int, costs: Floats) -> FittingTags:
        own, bias = self._outputs(softmax).any(axis=0), self.matrix.bias.copy()
        bias[own] -= costs[self.tags[own]]
        return self._replace(matrix=self.matrix._replace(bias=bias))

    def _outputs(self, softmax: int) -> Bools:
        """(parts of speech, outputs)"""
        first, end = self.edges.T[softmax : softmax + 2, :, None]
        return (first <= (outputs := np.arange(len(self.tags)))) & (outputs < end)


def fit_tags(layers: Sequence[Linear], allowed: Sequence[Bools]) -> FittingTags:
    """For each softmax, `allowed` is (parts of speech, tags)."""
    firsts = np.cumsum([0, *(len(layer.bias) for layer in layers)])
    rows: list[int] = []  # among those of all the layers
    edges = []
    for fits in np.concatenate(allowed, axis=1):
        edges.append(len(rows) + (own := fits.nonzero()[0]).searchsorted(firsts))
        rows += own.tolist() + [0] * (-len(own) % TILE_COLUMNS)
    weight = np.concatenate([layer.weight for layer in layers])
    bias = np.concatenate([layer.bias for layer in layers])
    tags = np.concatenate([np.arange(len(layer.bias)) for layer in layers])
    return FittingTags(pack(weight[rows], bias[rows]), np.array(edges), tags[rows])


@flat_kernel
def _choose(
    fitting: FittingTags, hidden: Floats, pos: Ints, best: Ints, scores: Floats
) -> None:
    for word in range(len(pos)):
        edges = fitting.edges[pos[word]]
        start = edges[0]
        multiply(
            some_tiles(fitting.matrix, start, edges[-1]),
            hidden[word : word + 1],
            scores,
            SET,
        )
        for softmax in range(len(best)):
            own = scores[0, edges[softmax] - start : edges[softmax + 1] - start]
            best[softmax, word] = fitting.tags[edges[softmax] + best_of(own)]
