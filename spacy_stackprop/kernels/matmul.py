"""Matrix products in 8-bit integers, for inference.

Integer sums are exact and each row has its own scale, so a row's result depends
neither on the CPU nor on the rows beside it, which BLAS does not promise. They start
no threads, so a process may fork afterwards.

Some CPUs are fast only if the sums fit in 16 bits. A sum of products is at most the
product of the two vectors' lengths, so inputs and weights are rounded as finely as
keeps those lengths small enough. A wide layer is cut into sections, to keep that fine.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from ..data.arrays import Floats, Ints
from .compilation import Int, flat_kernel, inner_kernel
from .instructions import Instructions, available
from .sharing import shared_kernel
from .vectors import (
    BYTE,
    FLOAT,
    INDEX,
    INT,
    SHORT,
    Array,
    Span,
    Value,
    Variable,
    constant,
    loop,
    maximum,
    minimum,
    spans,
    total,
    vector_kernel,
    when,
)

TILE_COLUMNS = 32
_SECTION = 256
# An input of 0 is kept as this, since x86 multiplies signed bytes by unsigned ones.
_ZERO = 64
_MOST_INPUT, _MOST_WEIGHT = _ZERO - 1, 127
# Of the weights of one sum, and of a section's inputs before rounding, which adds less
# than a half to each.
_WEIGHTS_LENGTH = 152
_INPUTS_LENGTH = (2**15 - 1) // _WEIGHTS_LENGTH - _SECTION**0.5 / 2
_TINY = 1e-15
# A layer with fewer inputs costs little, and so is always rounded finely.
_NARROW = 24
# Rows that stay in the first-level cache while the weights stream past.
_BLOCK_ROWS = 32
SET, ADD = 0, 1


class Matrix(NamedTuple):
    """A linear layer's weights, rounded and laid out tile by tile."""

    values: Ints  # (tiles, sections, fours of inputs, TILE_COLUMNS * 4)
    # (tiles, sections, 2, TILE_COLUMNS): what cancels _ZERO, in 32 bits and in pairs.
    starts: Ints
    scales: Floats  # (tiles, sections, TILE_COLUMNS)
    bias: Floats  # (padded outputs,)
    sections: int  # in one pass over the inputs, of which a fine matrix has three
    second_digit: int  # how many steps that has
    inputs: int
    outputs: int

    def __call__(self, inputs: Floats) -> Floats:
        """inputs @ weight.T + bias"""
        outputs = product(self, np.ascontiguousarray(inputs, np.float32))
        return (
            outputs if outputs.shape[1] == self.outputs else outputs[:, : self.outputs]
        )

    def write(self, outputs: Floats, inputs: Floats) -> None:
        """The same, into `outputs`, which is as wide as `bias`."""
        _write_product(self, np.ascontiguousarray(inputs, np.float32), outputs)


def pack(weight: Floats, bias: Floats | None = None, *, fine: bool = False) -> Matrix:
    """Prepare `weight`, of shape (outputs, inputs).

    A `fine` one takes three times as long. It adds the products with what rounding left
    of its weights, and then with a second digit of the inputs.
    """
    outputs, inputs = weight.shape
    sections = -(-inputs // _SECTION)
    fours, tiles = -(-inputs // (4 * sections)), -(-outputs // TILE_COLUMNS)
    padded = np.zeros((tiles * TILE_COLUMNS, sections * fours * 4), np.float32)
    padded[:outputs, :inputs] = weight
    # Two by two, the weights of a section go into its two sums in turn.
    by_sum = padded.reshape(tiles, TILE_COLUMNS, sections, fours, 2, 2)
    values, scales = _round_weights(by_sum := by_sum.transpose(3, 5, 4, 0, 2, 1))
    second_digit = 2 * min(int(_INPUTS_LENGTH / (4 * fours) ** 0.5), _MOST_INPUT)
    if fine or inputs < _NARROW:
        rest, rest_scales = _round_weights(by_sum - values * scales)
        values = np.concatenate([values, rest, values], axis=-2)
        scales = np.concatenate([scales, rest_scales, scales / second_digit], axis=-2)
    pairs = -_ZERO * values.sum(axis=(0, 1)).transpose(1, 2, 3, 0)
    wrapped = pairs.astype(np.int16, order="C").view(np.int32)[..., 0]
    shape = *scales.shape[:2], fours, 4 * TILE_COLUMNS
    padded_bias = np.zeros(len(padded), np.float32)
    if bias is not None:
        padded_bias[:outputs] = bias
    return Matrix(
        _aligned(values.transpose(3, 4, 0, 5, 2, 1)).reshape(shape),
        _aligned(np.stack([pairs.sum(axis=-1, dtype=np.int32), wrapped], axis=2)),
        _aligned(scales),
        _aligned(padded_bias),
        sections,
        second_digit,
        inputs,
        outputs,
    )


def _round_weights(weights: Floats) -> tuple[Ints, Floats]:
    """For (fours, 2, sums, *sections): whole numbers, and each section's scale."""
    flat = np.ascontiguousarray(weights).reshape(2 * len(weights), 2, -1)
    lengths = np.sqrt(np.square(flat).sum(axis=0).max(axis=0))
    largest = np.abs(flat).max(axis=(0, 1))
    scales = np.maximum(largest / _MOST_WEIGHT, lengths / (_WEIGHTS_LENGTH - 1)) + _TINY
    # Rounding may make them too long.
    over = np.arange(len(scales))
    while len(over):
        squares = np.square(np.rint(flat[..., over] / scales[over])).sum(axis=0)
        over = over[squares.max(axis=0) > _WEIGHTS_LENGTH**2]
        scales[over] *= 1.01
    scales = scales.reshape(weights.shape[3:])
    return np.rint(weights / scales).astype(np.int8), scales


def _aligned(array: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a cache line, so that no vector load spans two."""
    memory = np.empty(array.nbytes + 64, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, memory, -memory.ctypes.data % 64)
    copy[...] = array
    return copy


NO_MATRIX = pack(np.zeros((0, 1), np.float32))
_ROWS_IN, _ROWS_OUT = (types.Array(types.float32, 2, "C", own) for own in (True, False))


def product(matrix: Matrix, inputs: Floats) -> Floats:
    """inputs @ weight.T + bias, as wide as `bias`."""
    outputs = np.empty((len(inputs), len(matrix.bias)), np.float32)
    _write_product(matrix, inputs, outputs)
    return outputs


@flat_kernel
def _write_product(matrix: Matrix, inputs: Floats, outputs: Floats) -> None:
    multiply(matrix, inputs, outputs, SET)


@inner_kernel
def some_tiles(matrix: Matrix, start: Int, stop: Int) -> Matrix:
    """Those with this range of the outputs."""
    first, end = start // TILE_COLUMNS, -(-stop // TILE_COLUMNS)
    bias = matrix.bias[first * TILE_COLUMNS : end * TILE_COLUMNS]
    own = matrix.values[first:end], matrix.starts[first:end], matrix.scales[first:end]
    sizes = matrix.sections, matrix.second_digit, matrix.inputs, len(bias)
    return Matrix(*own, bias, *sizes)


@shared_kernel(numba.typeof(NO_MATRIX), _ROWS_IN, _ROWS_OUT, types.int64)
def multiply(matrix: Matrix, inputs: Floats, outputs: Floats, mode: Int) -> None:
    """SET `outputs` to inputs @ weight.T + bias, or ADD the product alone to them.

    Any further columns of either are left alone, as are further rows of `outputs`.
    """
    _multiply(matrix, inputs, outputs, mode)


class _Block(NamedTuple):
    """One section of some rows of the inputs, rounded."""

    values: Array
    scales: Array
    first: Value
    section: Value


@vector_kernel
def _multiply(matrix: Any, inputs: Array, outputs: Array, mode: Value) -> None:
    instructions, count = available()[0], inputs.shape[0]
    tiles, sections, fours, _ = matrix.values.shape
    values = Array.on_stack(BYTE, _BLOCK_ROWS, _SECTION)
    scales = Array.on_stack(FLOAT, _BLOCK_ROWS)
    for first in loop(0, count, _BLOCK_ROWS):
        rows = minimum(count - first, _BLOCK_ROWS)
        for section in loop(0, sections):
            block = _Block(values, scales, first, section)
            start = section % matrix.sections * fours * 4
            size = minimum(matrix.inputs - start, fours * 4)
            _round_inputs(inputs, rows, start, size, block)
            with when(section + 1 > 2 * matrix.sections):
                _round_again(inputs, rows, start, size, block, matrix.second_digit)
            adds = mode + section > 0
            for tile in loop(0, tiles):
                height, done = instructions.rows, constant(0, INDEX)
                while height:
                    for row in loop(done, done := rows & -height, height):
                        own = [row + n for n in range(height)]
                        _tile(instructions, matrix, block, own, tile, outputs, adds)
                    height //= 2


def _round_inputs(
    inputs: Array, rows: Value, start: Value, size: Value, block: _Block
) -> None:
    # In two loops, so that one row's divisions need not wait for its scale.
    for row in loop(0, rows):
        block.scales[row] = _scale(inputs[block.first + row], start, size)
    for row in loop(0, rows):
        factor = 1 / block.scales[row]
        for span in spans(size):
            own = inputs[block.first + row, span.after(start)]
            block.values[row, span] = (own * factor + (_ZERO + 0.5)).to(BYTE)


def _round_again(
    inputs: Array, rows: Value, start: Value, size: Value, block: _Block, steps: Value
) -> None:
    """Put in place of each rounded input its second digit."""
    for row in loop(0, rows):
        for place in loop(0, size):
            exact = inputs[block.first + row, start + place] / block.scales[row] + _ZERO
            rest = exact - block.values[row, place].to(FLOAT)
            rest *= steps.to(FLOAT)
            block.values[row, place] = (rest + (_ZERO + 0.5)).to(BYTE)


def _scale(row: Array, start: Value, size: Value) -> Value:
    def square(span: Span) -> Value:
        return (own := row[span.after(start)]) * own

    largest = total(size, lambda span: abs(row[span.after(start)]), maximum)
    length = total(size, square).sqrt()
    return maximum(largest * (1 / _MOST_INPUT), length * (1 / _INPUTS_LENGTH)) + _TINY


def _tile(
    instructions: Instructions,
    matrix: Any,
    block: _Block,
    rows: list[Value],
    tile: Value,
    outputs: Array,
    adds: Value,
) -> None:
    """Some rows' products for one tile's columns, with all the sums in registers."""
    lanes, _, add, widen = instructions
    weights, starts, scales = (array[tile, block.section] for array in matrix[:3])
    sums = {}
    for column in range(0, TILE_COLUMNS, lanes):
        start = starts[1 if widen else 0, Span(column, lanes)]
        sums[column] = [Variable(start.view(SHORT) if widen else start) for _ in rows]
    for four in loop(0, weights.shape[0]):
        inputs = [block.values[row, Span(4 * four, 4)].view(INT) for row in rows]
        inputs = [own.spread(lanes).view(BYTE) for own in inputs]
        for column, by_row in sums.items():
            own = weights[four, Span(4 * column, 4 * lanes)]
            for so_far, repeated in zip(by_row, inputs, strict=True):
                so_far.value = add(so_far.value, repeated, own)
    for place, row in enumerate(rows):
        target = outputs[block.first + row]
        before, row_scale = matrix.bias.or_else(target, adds), block.scales[row]
        for column, by_row in sums.items():
            whole, span = by_row[place].value, Span(column, lanes)
            result = (widen(whole) if widen else whole).to(FLOAT) * scales[span]
            span = span.after(tile * TILE_COLUMNS)
            target[span] = before[span] + result * row_scale
