"""A softmax of which only the tags that fit a word's part of speech are scored."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import MISSING, Bools, Floats, Ints
from ..kernels.compilation import flat_kernel
from ..kernels.matmul import SET, TILE_COLUMNS, Matrix, multiply, pack, some_tiles
from ..kernels.templates import best_of
from .spec import Linear


class FittingTags(NamedTuple):
    """Each part of speech has whole tiles of the matrix, with a column for each tag."""

    matrix: Matrix
    edges: Ints  # where the tiles of each begin
    counts: Ints  # of the tags of each
    tags: Ints  # by column, or MISSING

    def best(self, hidden: Floats, pos: Ints) -> Ints:
        best = np.empty(len(pos), np.int64)
        scores = np.empty((1, len(self.tags)), np.float32)
        _choose(self, np.ascontiguousarray(hidden, np.float32), pos, best, scores)
        return best

    def scores(self, hidden: Floats, pos: Ints) -> Floats:
        """(words, tags), with minus infinity for those that do not fit."""
        owners = np.arange(len(self.counts)).repeat(np.diff(self.edges) * TILE_COLUMNS)
        words, columns = ((owners == pos[:, None]) & (self.tags != MISSING)).nonzero()
        scores = np.full((len(pos), self.tags.max() + 1), -np.inf, np.float32)
        scores[words, self.tags[columns]] = self.matrix(hidden)[words, columns]
        return scores

    def penalised(self, costs: Floats) -> FittingTags:
        bias = self.matrix.bias - costs[self.tags].astype(np.float32)
        return self._replace(matrix=self.matrix._replace(bias=bias))


def fit_tags(layer: Linear, allowed: Bools) -> FittingTags:
    """`allowed` is (parts of speech, tags)."""
    counts = allowed.sum(axis=1)
    edges = np.append(0, (-(-counts // TILE_COLUMNS)).cumsum())
    tags = np.full(edges[-1] * TILE_COLUMNS, MISSING)
    for start, own in zip(edges * TILE_COLUMNS, allowed, strict=False):
        tags[start : start + own.sum()] = own.nonzero()[0]
    return FittingTags(pack(layer.weight[tags], layer.bias[tags]), edges, counts, tags)


@flat_kernel
def _choose(
    fitting: FittingTags, hidden: Floats, pos: Ints, best: Ints, scores: Floats
) -> None:
    matrix, edges, counts, tags = fitting
    for word in range(len(pos)):
        first, count = edges[pos[word]], counts[pos[word]]
        column = first * TILE_COLUMNS
        if count > 1:
            tiles = some_tiles(matrix, first, edges[pos[word] + 1])
            multiply(tiles, hidden[word : word + 1], scores, SET)
            column += best_of(scores[0, :count])
        best[word] = tags[column]
