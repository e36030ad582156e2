"""How each kind of CPU adds up products of bytes. All come to the same sums.

An instruction takes four inputs from 0 to 127, repeated, and four signed weights for
each column. It adds their products to one sum of 32 bits, or two by two to a pair of
sums of 16 bits.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from llvmlite import binding
from numba.core.registry import cpu_target

from .vectors import INT, SHORT, Value, constant, instruction


class Instructions(NamedTuple):
    columns: int  # in a register
    rows: int  # whose sums for a tile's columns fit in the registers
    # (sums, inputs, weights) to sums
    add: Callable[[Value, Value, Value], Value]
    # From pairs of sums to one. Only those that keep pairs have it.
    widen: Callable[[Value], Value] | None = None


def add_pairs(pairs: Value) -> Value:
    both = pairs.view(INT)
    return (both << 16 >> 16) + (both >> 16)


def _plain(sums: Value, inputs: Value, weights: Value) -> Value:
    inputs, weights = inputs.view(SHORT), weights.view(SHORT)
    return sums + (inputs & 255) * (weights << 8 >> 8) + (inputs >> 8) * (weights >> 8)


def _in_pairs(columns: int, rows: int, add: str, widen: str) -> Instructions:
    return Instructions(
        columns,
        rows,
        lambda sums, *both: sums + instruction(f"llvm.x86.{add}", SHORT, *both),
        lambda pairs: instruction(
            f"llvm.x86.{widen}", INT, pairs, constant(1, SHORT, pairs.lanes)
        ),
    )


def _in_fours(columns: int, rows: int, add: str) -> Instructions:
    return Instructions(columns, rows, partial(instruction, f"llvm.{add}", INT))


# By the feature that they need, the fastest first.
BY_FEATURE = {
    "avx512vnni": _in_fours(16, 8, "x86.avx512.vpdpbusd.512"),
    "avx512bw": _in_pairs(16, 8, "avx512.pmaddubs.w.512", "avx512.pmaddw.d.512"),
    "avxvnni": _in_fours(8, 2, "x86.avx512.vpdpbusd.256"),
    "avx2": _in_pairs(8, 2, "avx2.pmadd.ub.sw", "avx2.pmadd.wd"),
    "ssse3": _in_pairs(4, 1, "ssse3.pmadd.ub.sw.128", "sse2.pmadd.wd"),
    "dotprod": _in_fours(4, 2, "aarch64.neon.sdot.v4i32.v16i8"),
}
PLAIN = Instructions(4, 1, _plain, add_pairs)
_DOT_PRODUCT = """
define i32 @dot(<16 x i8> %a, <16 x i8> %b) {
    %first = sext <16 x i8> %a to <16 x i32>
    %second = sext <16 x i8> %b to <16 x i32>
    %products = mul <16 x i32> %first, %second
    %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %products)
    ret i32 %sum
}
"""


def available() -> list[Instructions]:
    """For the CPU that numba compiles for, the fastest first."""
    codegen = cpu_target.target_context.codegen()
    features = codegen.magic_tuple()[2].split(",")
    # An ARM CPU's name implies this feature, and LLVM does not list it.
    if "sdot" in codegen._tm.emit_assembly(binding.parse_assembly(_DOT_PRODUCT)):
        features.append("+dotprod")
    return [*(own for f, own in BY_FEATURE.items() if f"+{f}" in features), PLAIN]
