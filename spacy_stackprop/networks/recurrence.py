"""One direction of an LSTM over many sentences, for inference."""

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import kernel
from .matmul import TILE_COLUMNS, Matrix, add_product

# The four gates of this many units fill a tile of a matrix product.
UNIT_MULTIPLE = TILE_COLUMNS // 4


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, good to 1e-4. Unlike libm's, it vectorises."""
    f = np.float32
    x = min(max(x, f(-4.97)), f(4.97))
    square = x * x
    above = f(135135) + square * (f(17325) + square * (f(378) + square))
    below = f(135135) + square * (f(62370) + square * (f(3150) + square * f(28)))
    return x * above / below


@kernel
def _sigmoid(x: np.float32) -> np.float32:
    half = np.float32(0.5)
    return half + half * _tanh(half * x)


@kernel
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


@kernel
def run_lstm(
    recurrent: Matrix,
    table: Floats,
    rows: Ints,
    starts: Ints,
    lengths: Ints,
    direction: int,
    outputs: Floats,
) -> None:
    """Fill `outputs[:, direction]`, going forwards for 0 and backwards for 1.

    `table[rows[word], direction]` is a word's product with the input weights, plus
    the biases. Sentences come longest first, so those still running are a prefix.
    """
    running, units = len(lengths), outputs.shape[2]
    gates = np.empty((running, 4 * units), np.float32)
    cells = np.zeros((running, units), np.float32)
    hidden = np.zeros((running, units), np.float32)
    words = np.empty(running, np.int64)
    for step in range(lengths[0]):
        while lengths[running - 1] <= step:
            running -= 1
        for sentence in range(running):
            place = lengths[sentence] - 1 - step if direction else step
            words[sentence] = starts[sentence] + place
            source = table[rows[words[sentence]], direction]
            for gate in range(4 * units):
                gates[sentence, gate] = source[gate]
        if step > 0:
            add_product(recurrent, hidden[:running], gates[:running])
        for sentence in range(running):
            advance(gates[sentence], cells[sentence], hidden[sentence])
            target = outputs[words[sentence], direction]
            for unit in range(units):
                target[unit] = hidden[sentence, unit]
