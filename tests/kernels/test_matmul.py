"""Integer matrix products against floats."""

import os
import subprocess
import sys

import numpy as np
import pytest

from spacy_stackprop.kernels.matmul import pack


@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 7, 3), (37, 128, 512), (70, 513, 17)])
def test_integer_product_is_close_and_ignores_the_other_rows(shape):
    rows, inputs, outputs = shape
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, inputs), np.float32)
    weight = rng.standard_normal((outputs, inputs), np.float32)
    bias = rng.standard_normal(outputs, np.float32)
    matrix = pack(weight, bias)
    np.testing.assert_allclose(matrix(x), x @ weight.T + bias, atol=0.004 * inputs**0.5)
    assert (matrix(x) == np.concatenate([matrix(row[None]) for row in x])).all()


def test_integer_product_at_the_extremes():
    matrix = pack(np.full((2, 1000), -3, np.float32))
    x = np.array([[1e20] * 1000, [0] * 1000], np.float32)
    np.testing.assert_allclose(matrix(x), [[-3e23] * 2, [0] * 2], rtol=1e-5)


def test_integer_product_without_vector_extensions(tmp_path):
    test = f"{__file__}::test_integer_product_is_close_and_ignores_the_other_rows"
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", test]
    result = subprocess.run(command, env=os.environ | settings, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()
