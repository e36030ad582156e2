"""One direction of an LSTM over many sentences, for inference."""

import numpy as np

from ..data.arrays import Floats, Ints
from .compilation import flat_kernel, inner_kernel, kernel
from .matmul import ADD, SET, TILE_COLUMNS, Matrix, multiply

# The four gates of this many units fill a tile of a matrix product.
UNIT_MULTIPLE = TILE_COLUMNS // 4
# The gates of about this many words are worked out at once, and stay in the cache.
_BLOCK_WORDS = 32


@inner_kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, good to 1e-4. Unlike libm's, it vectorises."""
    f = np.float32
    x = min(max(x, f(-4.97)), f(4.97))
    square = x * x
    above = f(135135) + square * (f(17325) + square * (f(378) + square))
    below = f(135135) + square * (f(62370) + square * (f(3150) + square * f(28)))
    return x * above / below


@inner_kernel
def _sigmoid(x: np.float32) -> np.float32:
    half = np.float32(0.5)
    return half + half * _tanh(half * x)


@inner_kernel
def advance(gates: Floats, cell: Floats, hidden: Floats) -> None:
    """One step for one sentence. Gates are in torch's order."""
    units = len(cell)
    admit, forget = gates[:units], gates[units : 2 * units]
    candidate, emit = gates[2 * units : 3 * units], gates[3 * units :]
    for unit in range(units):
        kept = _sigmoid(forget[unit]) * cell[unit]
        cell[unit] = kept + _sigmoid(admit[unit]) * _tanh(candidate[unit])
    for unit in range(units):
        hidden[unit] = _sigmoid(emit[unit]) * _tanh(cell[unit])


def by_step(lengths: Ints, words: int) -> tuple[Ints, Ints]:
    """Where each step begins, and (directions, words): the words in order of step.

    Within a step, longer sentences come first, so those still running are a prefix.
    """
    edges, ranks = np.zeros((2, max(lengths.tolist(), default=0) + 1), np.int64)
    _order(lengths, edges, ranks, order := np.empty((2, words), np.int64))
    return edges, order


@flat_kernel
def _order(lengths: Ints, edges: Ints, ranks: Ints, order: Ints) -> None:
    for length in lengths:
        for step in range(length):
            edges[step + 1] += 1
    # A sentence's rank is after those of all longer ones.
    for step in range(1, len(edges)):
        ranks[step - 1] = edges[step]
        edges[step] += edges[step - 1]
    start = 0
    for length in lengths:
        for step in range(length):
            order[0, edges[step] + ranks[length]] = start + step
            order[1, edges[step] + ranks[length]] = start + length - 1 - step
        ranks[length] += 1
        start += length


def new_room(sentences: int, inputs: Floats, units: int) -> list[Floats]:
    """For `run_lstm` to work in, on these inputs."""
    rows, width = min(_BLOCK_WORDS + sentences, len(inputs)), inputs.shape[1]
    shapes = (sentences, units), (sentences, units), (rows, width), (rows, 4 * units)
    return [np.empty(shape, np.float32) for shape in shapes]


@kernel
def run_lstm(
    feed: Matrix,
    recurrent: Matrix,
    inputs: Floats,
    edges: Ints,
    order: Ints,
    outputs: Floats,
    column: int,
    cells: Floats,
    hidden: Floats,
    block: Floats,
    gates: Floats,
) -> None:
    """Add to `outputs` from this column on, for one direction's order of the words.

    The last four are room to work in.
    """
    for sentence in range(len(cells)):
        for unit in range(cells.shape[1]):
            cells[sentence, unit] = 0
    first = 0
    while first < len(edges) - 1:
        last, start = first + 1, edges[first]
        while last < len(edges) - 1 and edges[last] - start < _BLOCK_WORDS:
            last += 1
        for place in range(edges[last] - start):
            source, target = inputs[order[start + place]], block[place]
            for unit in range(len(source)):
                target[unit] = source[unit]
        count = edges[last] - start
        multiply(feed, block[:count], gates[:count], SET)
        for step in range(first, last):
            now = gates[edges[step] - start : edges[step + 1] - start]
            if step > 0:
                multiply(recurrent, hidden[: len(now)], now, ADD)
            _step(now, cells, hidden, order[edges[step] :], outputs, column)
        first = last


@inner_kernel
def _step(
    gates: Floats,
    cells: Floats,
    hidden: Floats,
    words: Ints,
    outputs: Floats,
    column: int,
) -> None:
    for sentence in range(len(gates)):
        advance(gates[sentence], cells[sentence], hidden[sentence])
        source, target = hidden[sentence], outputs[words[sentence], column:]
        for unit in range(len(source)):
            target[unit] += source[unit]
