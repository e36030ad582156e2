"""The form of every scorer: gather one row a template, add, activate, multiply.

A table has the shape (rows, templates, units) and holds each word's product with
each template's weights, so scoring needs no further matrix product for its input.
"""

import numpy as np

from ..data.arrays import MISSING, Bools, Floats, Ints
from .compilation import flat_kernel, inner_kernel


@inner_kernel
def add_rows(table: Floats, rows: Ints, hidden: Floats) -> None:
    """hidden += sum over t of table[rows[t], t]"""
    for template in range(len(rows)):
        row = np.uint64(rows[template])
        for unit in range(len(hidden)):
            hidden[unit] += table[row, template, unit]


@inner_kernel
def activate(table: Floats, rows: Ints, bias: Floats, hidden: Floats) -> None:
    """hidden = relu(bias + sum over t of table[rows[t], t])"""
    for unit in range(len(hidden)):
        hidden[unit] = bias[unit]
    add_rows(table, rows, hidden)
    for unit in range(len(hidden)):
        hidden[unit] = max(hidden[unit], np.float32(0))


@flat_kernel
def activate_all(table: Floats, rows: Ints, bias: Floats, hidden: Floats) -> None:
    """`activate` for each line of `rows`."""
    for item in range(len(rows)):
        activate(table, rows[item], bias, hidden[item])


@inner_kernel
def choose(scores: Floats, allowed: Bools) -> int:
    best = MISSING
    for choice in range(len(allowed)):
        if allowed[choice] and (best == MISSING or scores[choice] > scores[best]):
            best = choice
    return best
