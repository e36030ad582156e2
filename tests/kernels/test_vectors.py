"""Vector kernels against NumPy, at sizes that leave part of a vector over."""

import numba
import numpy as np
import pytest

from spacy_stackprop.kernels.lstm import advance
from spacy_stackprop.kernels.numbering import Numbering
from spacy_stackprop.kernels.templates import activate, score


@numba.njit
def hidden_and_scores(table, rows, bias, weight, hidden, scores):
    activate(table, rows, bias, hidden)
    score(weight, bias[: len(weight)], hidden, scores)


@numba.njit
def step(gates, cell, hidden):
    advance(gates, cell, hidden)


@pytest.mark.parametrize("size", [3, 8, 31, 32, 77])
def test_a_scorer_writes_all_of_its_units_and_no_more(size):
    rng = np.random.default_rng(size)
    shapes = (200, 2, size + 5), (size,), (3, size)
    table, bias, weight = (rng.standard_normal(shape, np.float32) for shape in shapes)
    hidden, scores = np.full((2, size + 40), 7, np.float32)
    hidden_and_scores(table, np.uint8([199, 0]), bias, weight, hidden, scores)
    expected = (bias + table[199, 0, :size] + table[0, 1, :size]).clip(0)
    assert hidden.tolist() == [*expected, *[7] * 40]
    np.testing.assert_allclose(scores[:3], weight @ expected + bias[:3], atol=1e-5)


@pytest.mark.parametrize("spread", [1, 4, 1e10])
def test_the_lstms_gates(spread):
    gates = np.random.default_rng(0).standard_normal((4, 999), np.float32) * spread
    cell, hidden = np.linspace(-3, 3, 999, dtype=np.float32), np.empty(999, np.float32)
    admit, forget, _, emit = 0.5 + 0.5 * np.tanh(gates / 2)
    expected = forget * cell + admit * np.tanh(gates[2])
    step(gates.ravel(), cell, hidden)
    np.testing.assert_allclose(cell, expected, atol=5e-3)
    np.testing.assert_allclose(hidden, emit * np.tanh(expected), atol=5e-3)


def test_an_array_with_gaps_is_refused():
    cell = np.zeros(8, np.float32)
    with pytest.raises(TypeError, match="C order"):
        step(np.zeros(64, np.float32)[::2], cell, cell)


def test_keys_that_share_a_slot_get_numbers_of_their_own():
    numbering = Numbering(4, first=1)
    numbers, new = numbering.add(np.uint64([7, 15, 7, 0, 23]))
    assert (numbers.tolist(), new.tolist()) == ([1, 2, 1, 3, 4], [7, 15, 0, 23])
    assert numbering.find(np.uint64([23, 31, 0])).tolist() == [4, 0, 3]
