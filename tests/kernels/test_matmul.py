"""Integer matrix products against floats, and on each instruction set."""

import os
import platform
from functools import cache

import numba
import numpy as np
import pytest
from helpers import run_python

from spacy_stackprop.inference.spec import Linear
from spacy_stackprop.kernels import matmul
from spacy_stackprop.kernels.instructions import (
    BY_FEATURE,
    PLAIN,
    add_pairs,
    available,
)
from spacy_stackprop.kernels.matmul import pack, product
from spacy_stackprop.kernels.vectors import SHORT, constant

SHAPES = [(1, 1, 1), (5, 7, 3), (3, 23, 40), (47, 128, 512), (70, 513, 17)]


def drawn(rows, inputs, outputs):
    rng = np.random.default_rng(0)
    shapes = (rows, inputs), (outputs, inputs), (outputs,)
    return [rng.standard_normal(shape, np.float32) for shape in shapes]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_product_is_close_and_ignores_the_other_rows(shape):
    x, weight, bias = drawn(*shape)
    matrix, inputs = pack(weight, bias), shape[1]
    errors = (matrix(x) - (x @ weight.T + bias)) / inputs**0.5
    assert np.sqrt((errors**2).mean()) < (0.0003 if inputs < 24 else 0.035)
    assert (matrix(x) == np.concatenate([matrix(row[None]) for row in x])).all()


@pytest.mark.parametrize("inputs", [5, 23, 24, 96, 256, 1000])
def test_the_worst_inputs_overflow_no_sum(inputs):
    _, weight, _ = drawn(0, inputs, 200)
    weight[:20] = np.sign(weight[:20])
    weight[20:40, 2:] = 0
    matrix = pack(weight)
    # An input alone is not rounded, so this shows the weights as they are kept.
    rounded = matrix(np.eye(inputs)).T
    # The worst are like the weights of one sum, and have nothing for the other.
    one_sum = rounded * (np.arange(inputs) % 4 < 2)
    worst = np.concatenate([one_sum, -one_sum, np.sign(one_sum), rounded])
    exact = worst @ rounded.T
    assert (abs(matrix(worst) - exact) < 0.1 * abs(exact).max(axis=1)[:, None]).all()


def test_a_transformers_outliers_do_not_drown_its_other_numbers():
    x, weight, bias = drawn(20, 768, 64)
    x[:, [77, 588]], weight[:, [77, 588]] = 50, 0
    exact = x @ weight.T + bias
    assert (Linear(weight, bias).packed()(x) - exact).std() < 0.015 * exact.std()


def test_inputs_of_any_size():
    x, weight, _ = drawn(1, 100, 2)
    matrix, sizes = pack(weight), np.float32([[2.0**40], [2.0**-10], [0]])
    np.testing.assert_allclose(matrix(x * sizes), matrix(x) * sizes, rtol=1e-5)


def test_a_kernel_cannot_pass_rows_with_gaps():
    x, weight, _ = drawn(2, 64, 32)
    multiply = numba.njit(lambda *arrays: matmul.multiply(*arrays, matmul.SET))
    with pytest.raises(numba.TypingError):
        multiply(pack(weight[:, :32]), x[:, ::2], np.empty((2, 32), np.float32))


@cache
def multiplier(instructions):
    @numba.njit
    def multiply(matrix, inputs, outputs):
        matmul._multiply(matrix, inputs, outputs, matmul.SET)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matmul, "available", lambda: [instructions])
        multiply(pack(ones := np.ones((32, 32), np.float32)), ones, ones.copy())
    return multiply


def spelled_out(instructions):
    """The same tile, with an instruction that this CPU lacks done in plain steps."""

    def add_fours(sums, inputs, weights):
        zeros = constant(0, SHORT, 2 * sums.lanes)
        return sums + add_pairs(PLAIN.add(zeros, inputs, weights))

    if instructions in available():
        return instructions
    if instructions.widen:
        return instructions._replace(add=PLAIN.add, widen=PLAIN.widen)
    return instructions._replace(add=add_fours)


@pytest.mark.parametrize("feature", [*BY_FEATURE, None])
def test_every_tile_gives_the_same_bits(feature):
    multiply = multiplier(spelled_out(BY_FEATURE.get(feature, PLAIN)))
    for shape in SHAPES:
        x, weight, bias = drawn(*shape)
        expected = product(matrix := pack(weight, bias), x)
        multiply(matrix, x, found := np.empty_like(expected))
        assert (found == expected).all()


ASSEMBLY = """
import numba, numpy as np
from spacy_stackprop.kernels import matmul
ones = np.ones((32, 32), np.float32)
kernel = numba.njit(lambda *arrays: matmul._multiply(*arrays, matmul.SET))
kernel.compile((numba.typeof((matmul.pack(ones), ones, ones)),))
print(*kernel.inspect_asm().values())
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these CPUs are x86")
@pytest.mark.parametrize(
    ("cpu", "feature", "instruction", "register"),
    [
        ("cascadelake", "avx512vnni", "vpdpbusd", "zmm"),
        ("skylake-avx512", "avx512bw", "vpmaddubsw", "zmm"),
        ("alderlake", "avxvnni", "vpdpbusd", "ymm"),
    ],
)
def test_it_compiles_for_other_cpus(cpu, feature, instruction, register):
    target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": f"+{feature}"}
    lines = run_python(ASSEMBLY, env=os.environ | target).splitlines()
    assert any(instruction in line and register in line for line in lines)
    assert not any("vfmadd" in line for line in lines)
