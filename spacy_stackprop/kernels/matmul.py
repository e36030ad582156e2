"""Matrix products in 16-bit integers, for inference.

Integer sums are exact and each row has its own scale, so a row's result does not
depend on the rows beside it, which BLAS does not promise. They also run at twice
the rate of 32-bit floats, and start no threads, so a process may fork afterwards.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from ..data.arrays import Floats, Ints
from .compilation import Int, inner_kernel, kernel

TILE_ROWS, TILE_COLUMNS = 4, 16
# Tiles that are summed side by side: as many as the vector registers hold.
_FEATURES = config.CPU_FEATURES or get_host_cpu_features()
_ABREAST = 4 if "+avx512bw" in _FEATURES else 1
_ABREAST_FOR_ONE_ROW = 4
# Rows that stay in the first-level cache while the weights stream past.
_BLOCK_ROWS = 32
# Not plain numbers, for each of which numba would compile a copy.
SET, ADD = np.int64(0), np.int64(1)


class Matrix(NamedTuple):
    """A linear layer's weights, rounded and laid out tile by tile."""

    values: Ints  # (column tiles, pairs of inputs, TILE_COLUMNS, 2)
    scales: Floats  # (padded outputs,)
    bias: Floats  # (padded outputs,)
    limit: int  # the largest integer for which no sum overflows 32 bits
    outputs: int

    def __call__(self, inputs: Floats) -> Floats:
        """inputs @ weight.T + bias"""
        outputs = product(self, np.ascontiguousarray(inputs, np.float32))
        return (
            outputs if outputs.shape[1] == self.outputs else outputs[:, : self.outputs]
        )

    def write(self, outputs: Floats, inputs: Floats) -> None:
        """The same, into `outputs`, which is as wide as `bias`."""
        multiply(self, np.ascontiguousarray(inputs, np.float32), outputs, SET)


def pack(weight: Floats, bias: Floats | None = None) -> Matrix:
    """Prepare `weight`, of shape (outputs, inputs)."""
    outputs, inputs = weight.shape
    weight = np.pad(weight, ((0, -outputs % TILE_COLUMNS), (0, inputs % 2)))
    limit = math.isqrt((2**31 - 1) // weight.shape[1])
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-20) / np.float32(limit)
    values = np.rint(weight / scales[:, None]).astype(np.int16)
    tiles = values.reshape(-1, TILE_COLUMNS, weight.shape[1] // 2, 2).swapaxes(1, 2)
    padded_bias = np.zeros(len(weight), np.float32)
    if bias is not None:
        padded_bias[:outputs] = bias
    return Matrix(_aligned(tiles), scales, padded_bias, limit, outputs)


def _aligned(array: Ints) -> Ints:
    """A copy that starts on a cache line, so that no vector load spans two."""
    memory = np.empty(array.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def _tile_adder(height: int, abreast: int) -> Any:
    """A kernel that adds `height` rows of `abreast` column tiles to the output.

    numba widens small integers to 64 bits before it vectorises, so this loop is
    built through its extension API. LLVM turns the portable pattern "widen,
    multiply, add neighbours" into the CPU's paired multiply-add.
    """
    int16, int32, float32 = ir.IntType(16), ir.IntType(32), ir.FloatType()
    sums_type = ir.VectorType(int32, TILE_COLUMNS)
    floats_type = ir.VectorType(float32, TILE_COLUMNS)
    pairs_type = ir.VectorType(int16, 2 * TILE_COLUMNS)
    wide_type = ir.VectorType(int32, 2 * TILE_COLUMNS)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(argument: int, *indices: Any, pointee: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, arguments[argument])
            padded = [*indices, *[cgutils.intp_t(0)] * (kind.ndim - len(indices))]
            pointer = cgutils.get_item_pointer(context, builder, kind, array, padded)
            return builder.bitcast(pointer, pointee.as_pointer())

        def load(argument: int, *indices: Any, pointee: Any) -> Any:
            return builder.load(address(argument, *indices, pointee=pointee), align=2)

        def pick(vector: Any, lanes: Any) -> Any:
            return builder.shuffle_vector(vector, vector, sums_type(list(lanes)))

        def spread(value: Any) -> Any:
            vector = ir.VectorType(value.type, TILE_COLUMNS)(ir.Undefined)
            first = builder.insert_element(vector, value, int32(0))
            return pick(first, [0] * TILE_COLUMNS)

        values, scales, rounded, row_scales, outputs = range(5)
        first_row, first_tile, pairs = arguments[5:]
        rows = [builder.add(first_row, pairs.type(row)) for row in range(height)]
        tiles = [builder.add(first_tile, pairs.type(tile)) for tile in range(abreast)]
        sums = {
            (row, tile): cgutils.alloca_once_value(builder, sums_type(None))
            for row in rows
            for tile in tiles
        }
        with cgutils.for_range(builder, pairs) as loop:
            place = builder.add(loop.index, loop.index)
            for (row, tile), total in sums.items():
                weights = load(values, tile, loop.index, pointee=pairs_type)
                pair = spread(load(rounded, row, place, pointee=int32))
                inputs = builder.sext(builder.bitcast(pair, pairs_type), wide_type)
                products = builder.mul(inputs, builder.sext(weights, wide_type))
                even = pick(products, range(0, 2 * TILE_COLUMNS, 2))
                odd = pick(products, range(1, 2 * TILE_COLUMNS, 2))
                step = builder.add(even, odd)
                builder.store(builder.add(builder.load(total), step), total)
        for (row, tile), total in sums.items():
            column = builder.mul(tile, tile.type(TILE_COLUMNS))
            result = builder.sitofp(builder.load(total), floats_type)
            result = builder.fmul(result, load(scales, column, pointee=floats_type))
            result = builder.fmul(
                result, spread(load(row_scales, row, pointee=float32))
            )
            target = address(outputs, row, column, pointee=floats_type)
            result = builder.fadd(builder.load(target, align=4), result)
            builder.store(result, target, align=4)

    @intrinsic
    def add_tile(
        _: Any,
        values: Any,
        scales: Any,
        rounded: Any,
        row_scales: Any,
        outputs: Any,
        row: Any,
        tile: Any,
        pairs: Any,
    ) -> Any:
        arrays = values, scales, rounded, row_scales, outputs
        return types.void(*arrays, types.intp, types.intp, types.intp), generate

    return add_tile


_add_tiles = _tile_adder(TILE_ROWS, _ABREAST)
_add_tile = _tile_adder(TILE_ROWS, 1)
_add_row_tiles = _tile_adder(1, _ABREAST_FOR_ONE_ROW)
_add_row_tile = _tile_adder(1, 1)


def product(matrix: Matrix, inputs: Floats) -> Floats:
    """inputs @ weight.T + bias, as wide as `bias`."""
    outputs = np.empty((len(inputs), len(matrix.bias)), np.float32)
    multiply(matrix, inputs, outputs, SET)
    return outputs


@kernel
def multiply(matrix: Matrix, inputs: Floats, outputs: Floats, mode: Int) -> None:
    """SET `outputs` to inputs @ weight.T + bias, or ADD the product alone to them."""
    shape = min(len(inputs), _BLOCK_ROWS), 2 * matrix.values.shape[1]
    rounded, steps = np.empty(shape, np.int16), np.empty(_BLOCK_ROWS, np.float32)
    _multiply(matrix, inputs, outputs, mode, rounded, steps)


@inner_kernel
def _multiply(
    matrix: Matrix,
    inputs: Floats,
    outputs: Floats,
    mode: Int,
    rounded: Ints,
    steps: Floats,
) -> None:
    """An odd width leaves a column of `rounded` unset, whose weights are zero."""
    values, scales, bias = matrix.values, matrix.scales, matrix.bias
    tiles, pairs = values.shape[:2]
    for start in range(0, len(inputs), _BLOCK_ROWS):
        block = outputs[start : start + _BLOCK_ROWS]
        for row in range(len(block)):
            if mode == SET:
                for column in range(len(bias)):
                    block[row, column] = bias[column]
            vector = inputs[start + row]
            # Magnitudes order as their bits do, and an integer maximum vectorises.
            bits = vector.view(np.int32)
            largest = np.int32(1 << 28)  # a tiny float, for a row of zeros
            for place in range(len(bits)):
                largest = max(largest, np.int32(bits[place] & 0x7FFFFFFF))
            factor = np.float32(matrix.limit) / np.int32(largest).view(np.float32)
            steps[row] = np.float32(1) / factor
            for place in range(len(vector)):
                rounded[row, place] = np.int32(np.rint(vector[place] * factor))
        whole = len(block) - len(block) % TILE_ROWS
        grouped = tiles - tiles % _ABREAST
        for tile in range(0, grouped, _ABREAST):
            for row in range(0, whole, TILE_ROWS):
                _add_tiles(values, scales, rounded, steps, block, row, tile, pairs)
        for tile in range(grouped, tiles):
            for row in range(0, whole, TILE_ROWS):
                _add_tile(values, scales, rounded, steps, block, row, tile, pairs)
        grouped = tiles - tiles % _ABREAST_FOR_ONE_ROW
        for tile in range(0, grouped, _ABREAST_FOR_ONE_ROW):
            for row in range(whole, len(block)):
                _add_row_tiles(values, scales, rounded, steps, block, row, tile, pairs)
        for tile in range(grouped, tiles):
            for row in range(whole, len(block)):
                _add_row_tile(values, scales, rounded, steps, block, row, tile, pairs)
