"""A BiLSTM layer over many sentences, for inference."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import Floats, Ints
from .binding import bind
from .compilation import flat_kernel
from .matmul import ADD, SET, TILE_COLUMNS, Matrix, multiply
from .vectors import (
    FLOAT,
    SHORT,
    Array,
    Value,
    loop,
    maximum,
    minimum,
    spans,
    vector_kernel,
)

# The gates of about this many words are worked out at once, and stay in the cache.
_BLOCK_WORDS = 32
# Gates are kept in 16 bits, as far as 32 each way. They saturate long before.
_PER_UNIT, _MOST_SHORT = 1024, 2**15 - 1


def _tanh(x: Value) -> tuple[Value, Value]:
    """As a fraction: a minimax fit, which is good to 0.00005."""
    x = minimum(maximum(x, -5.02), 5.02)
    square = x * x
    above = 1531.1667 + square * (155.68122 + square)
    return x * above, 1531.4639 + square * (665.30695 + square * 19.325619)


def _twice_sigmoid(x: Value) -> tuple[Value, Value]:
    """Likewise, good to 0.0022."""
    x = minimum(maximum(x, -6.13224), 6.13224)
    square = x * x
    below = 170.27985 + square * 15.416671
    return x * (84.437762 + square) + below, below


def _gated(gate: Value, x: Value) -> Value:
    """2 sigmoid(gate) tanh(x), in one division."""
    (first, under_first), (second, under_second) = _twice_sigmoid(gate), _tanh(x)
    return first * second / (under_first * under_second)


@vector_kernel
def advance(gates: Array, cell: Array, hidden: Array) -> None:
    """One step for one sentence. Gates are in torch's order."""
    (units,) = cell.shape
    for span in spans(units, (16, 0)):
        admit, forget, candidate = (gates[span.after(units * n)] for n in range(3))
        above, below = _twice_sigmoid(forget)
        cell[span] = 0.5 * (above / below * cell[span] + _gated(admit, candidate))
    for span in spans(units, (16, 0)):
        hidden[span] = 0.5 * _gated(gates[span.after(units * 3)], cell[span])


class Direction(NamedTuple):
    feed: Matrix  # with the bias
    recurrent: Matrix


class Steps(NamedTuple):
    """Within one, longer sentences come first, so those still running are a prefix."""

    edges: Ints  # where each begins
    words: Ints  # (directions, words)


class Fed(NamedTuple):
    """The inputs' share of the gates, where many words have the same inputs."""

    table: Ints  # (rows, directions, gates)
    rows: Ints  # by word


_NO_INPUTS = np.empty((0, 0), np.float32)
_NOT_FED = Fed(np.empty((0, 0, 0), np.int16), np.empty(0, np.int64))


class Layer:
    def __init__(self, forwards: Direction, backwards: Direction) -> None:
        self.units, self.gates = forwards.feed.outputs // 4, len(forwards.feed.bias)
        self._feed = bind(_feed_gates, (forwards.feed, backwards.feed))
        self._run = bind(_run_layer, (forwards, backwards))

    def feed(self, inputs: Floats) -> Ints:
        """Rows for the table of a Fed."""
        table = np.empty((len(inputs), 2, self.gates), np.int16)
        room = np.empty((min(len(inputs), _BLOCK_WORDS), self.gates), np.float32)
        self._feed(np.ascontiguousarray(inputs, np.float32), table, room)
        return table

    def __call__(
        self,
        steps: Steps,
        inputs: Floats = _NO_INPUTS,
        *,
        adds: bool = False,
        fed: Fed = _NOT_FED,
    ) -> Floats:
        """Both directions' states side by side, or with `adds` those plus the inputs.

        It takes either `inputs`, or what they have `fed` the gates.
        """
        sentences, words = steps.edges[:2].item(-1), steps.words.shape[1]
        rows = min(_BLOCK_WORDS + sentences, words)
        self._run(
            *steps,
            *fed,
            inputs,
            adds,
            outputs := np.empty((words, 2 * self.units), np.float32),
            np.zeros((2, sentences, self.units), np.float32),
            np.empty((sentences, self.units), np.float32),
            np.empty((rows, inputs.shape[1]), np.float32),
            np.empty((rows, self.gates), np.float32),
        )
        return outputs


@flat_kernel
def _feed_gates(
    feeds: tuple[Matrix, Matrix], inputs: Floats, table: Ints, room: Floats
) -> None:
    for side in range(2):
        for start in range(0, len(inputs), _BLOCK_WORDS):
            block = inputs[start : start + _BLOCK_WORDS]
            multiply(feeds[side], block, room, SET)
            for row in range(len(block)):
                _to_shorts(room[row], table[start + row, side])


@vector_kernel
def _to_shorts(gates: Array, shorts: Array) -> None:
    for span in spans(gates.shape[0], (TILE_COLUMNS,)):
        own = minimum(maximum(gates[span] * _PER_UNIT, -_MOST_SHORT), _MOST_SHORT)
        shorts[span] = own.to(SHORT)


@vector_kernel
def _from_shorts(shorts: Array, gates: Array) -> None:
    for span in spans(gates.shape[0], (TILE_COLUMNS,)):
        gates[span] = shorts[span].to(FLOAT) * (1 / _PER_UNIT)


def by_step(lengths: Ints, words: int) -> Steps:
    size = max(lengths.tolist(), default=0) + 1
    edges, ranks = np.zeros(size, np.int64), np.zeros(size, np.int64)
    _order(lengths, edges, ranks, order := np.empty((2, words), np.int64))
    return Steps(edges, order)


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


@flat_kernel
def _run_layer(
    directions: tuple[Direction, Direction],
    edges: Ints,
    orders: Ints,
    table: Ints,
    rows: Ints,
    inputs: Floats,
    adds: bool,
    outputs: Floats,
    cells: Floats,
    hidden: Floats,
    block: Floats,
    gates: Floats,
) -> None:
    """The last four are room to work in."""
    for side in range(2):
        feed, recurrent = directions[side]
        order, column = orders[side], side * hidden.shape[1]
        start = end = 0
        for step in range(len(edges) - 1):
            first, last = edges[step], edges[step + 1]
            if len(rows):
                start = first
                for place in range(first, last):
                    _from_shorts(table[rows[order[place]], side], gates[place - first])
            elif last > end:
                start, ahead = first, step + 1
                while ahead + 1 < len(edges) and edges[ahead] - start < _BLOCK_WORDS:
                    ahead += 1
                end = edges[ahead]
                for place in range(start, end):
                    _copy(inputs[order[place]], block[place - start])
                multiply(feed, block[: end - start], gates, SET)
            now = gates[first - start :]
            if step > 0:
                multiply(recurrent, hidden[: last - first], now, ADD)
            for sentence in range(last - first):
                word, state = order[first + sentence], hidden[sentence]
                if len(rows) and last + sentence < len(order):
                    _prefetch(table[rows[order[last + sentence]], side])
                advance(now[sentence], cells[side, sentence], state)
                if adds:
                    _add(state, inputs[word, column:], outputs[word, column:])
                else:
                    _copy(state, outputs[word, column:])


@vector_kernel
def _prefetch(shorts: Array) -> None:
    for start in loop(0, shorts.shape[0], TILE_COLUMNS):
        shorts.prefetch(start)


@vector_kernel
def _copy(source: Array, target: Array) -> None:
    for span in spans(source.shape[0]):
        target[span] = source[span]


@vector_kernel
def _add(first: Array, second: Array, target: Array) -> None:
    for span in spans(first.shape[0]):
        target[span] = first[span] + second[span]
