"""A tagger's softmaxes, of which only the tags that a word may have are scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.arrays import Bools, Floats, Ints
from ..kernels.binding import bind
from ..kernels.compilation import flat_kernel, inner_kernel
from ..kernels.matmul import (
    NO_MATRIX,
    SET,
    TILE_COLUMNS,
    Matrix,
    multiply,
    pack,
    some_tiles,
)
from ..kernels.templates import best_of
from .spec import Linear


class Softmaxes(NamedTuple):
    """Each class of words has tiles of its own, with an output for each of its tags."""

    matrix: Matrix
    # (classes, softmaxes + 1): where the outputs of each begin, and the end.
    edges: Ints
    tags: Ints  # by output: its number in its softmax

    def scores(self, hidden: Floats, classes: Ints, softmax: int) -> Floats:
        """(words, tags), with minus infinity for those that are ruled out."""
        allowed = self._outputs(softmax)
        words, outputs = allowed[classes].nonzero()
        shape = len(classes), self.tags[allowed.any(axis=0)].max() + 1
        scores = np.full(shape, -np.inf, np.float32)
        scores[words, self.tags[outputs]] = self.matrix(hidden)[words, outputs]
        return scores

    def penalised(self, softmax: int, costs: Floats) -> Softmaxes:
        own, bias = self._outputs(softmax).any(axis=0), self.matrix.bias.copy()
        bias[own] -= costs[self.tags[own]]
        return self._replace(matrix=self.matrix._replace(bias=bias))

    def _outputs(self, softmax: int) -> Bools:
        """(classes, outputs)"""
        first, end = self.edges.T[softmax : softmax + 2, :, None]
        return (first <= (outputs := np.arange(len(self.tags)))) & (outputs < end)


def join(layers: Sequence[Linear], allowed: Sequence[Bools] = ()) -> Softmaxes:
    """For each layer, `allowed` is (classes, tags). Without it there is one class."""
    if not layers:
        return Softmaxes(NO_MATRIX, np.zeros((1, 1), np.int64), np.zeros(0, np.int64))
    weight = np.concatenate([layer.weight for layer in layers])
    bias = np.concatenate([layer.bias for layer in layers])
    tags = np.concatenate([np.arange(len(layer.bias)) for layer in layers])
    firsts = np.cumsum([0, *(len(layer.bias) for layer in layers)])
    rows, edges = list[int](), []
    for own in map(np.flatnonzero, np.hstack(allowed) if allowed else [tags >= 0]):
        edges.append(len(rows) + own.searchsorted(firsts))
        rows += own.tolist() + [0] * (-len(own) % TILE_COLUMNS)
    return Softmaxes(pack(weight[rows], bias[rows]), np.array(edges), tags[rows])


class Tagging:
    """`free` has one class, and `bound` one for each tag of the first free softmax."""

    def __init__(self, project: Matrix, free: Softmaxes, bound: Softmaxes) -> None:
        self.project, self.free, self.bound = project, free, bound
        self._count = free.edges.shape[1] + bound.edges.shape[1] - 2
        self._tag = bind(_tag, (project, free, bound))

    def __call__(self, vectors: Floats) -> tuple[Floats, Floats, Ints]:
        """The projection, the free outputs' scores, and tags by softmax and word."""
        hidden = vectors = np.ascontiguousarray(vectors, np.float32)
        if self.project is not NO_MATRIX:
            hidden = np.empty((len(vectors), len(self.project.bias)), np.float32)
        scores = np.empty((len(vectors), len(self.free.tags)), np.float32)
        best = np.empty((self._count, len(vectors)), np.int64)
        self._tag(vectors, hidden, scores, best, self._room())
        return hidden, scores, best

    def again(self, hidden: Floats, first: Ints) -> Ints:
        """The tags, given those of the one free softmax."""
        best = np.tile(first, (self._count, 1))
        self._tag(hidden[:0], hidden, hidden[:0], best, self._room())
        return best

    def _room(self) -> Floats:
        return np.empty((1, len(self.bound.tags)), np.float32)


@flat_kernel
def _tag(
    layers: tuple[Matrix, Softmaxes, Softmaxes],
    vectors: Floats,
    hidden: Floats,
    scores: Floats,
    best: Ints,
    room: Floats,
) -> None:
    """With no `vectors`, it starts from `hidden` and the first row of `best`."""
    project, free, bound = layers
    multiply(project, vectors, hidden, SET)
    multiply(free.matrix, hidden[: len(vectors)], scores, SET)
    for word in range(len(vectors)):
        _choose(free.edges[0], free.tags, scores[word], best, word)
    for word in range(len(hidden) if len(bound.tags) else 0):
        edges = bound.edges[best[0, word]]
        own = some_tiles(bound.matrix, edges[0], edges[-1])
        multiply(own, hidden[word : word + 1], room, SET)
        _choose(edges, bound.tags, room[0], best[1:], word)


@inner_kernel
def _choose(edges: Ints, tags: Ints, scores: Floats, best: Ints, word: int) -> None:
    for softmax in range(len(edges) - 1):
        own = scores[edges[softmax] - edges[0] : edges[softmax + 1] - edges[0]]
        best[softmax, word] = tags[edges[softmax] + best_of(own)]
