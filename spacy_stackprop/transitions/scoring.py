"""The form of every scorer: gather one row a template, add, activate, multiply.

A table has the shape (rows, templates, units) and holds each word's product with
each template's weights, so scoring needs no further matrix product for its input.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import kernel


@kernel
def activate(table: Floats, rows: Ints, bias: Floats, hidden: Floats) -> None:
    """hidden = relu(bias + sum over t of table[rows[t], t])"""
    for unit in range(len(hidden)):
        hidden[unit] = bias[unit]
    for template in range(len(rows)):
        row = np.uint64(rows[template])
        for unit in range(len(hidden)):
            hidden[unit] += table[row, template, unit]
    for unit in range(len(hidden)):
        hidden[unit] = max(hidden[unit], np.float32(0))


@kernel
def activate_all(table: Floats, rows: Ints, bias: Floats, hidden: Floats) -> None:
    """`activate` for each line of `rows`."""
    for item in range(len(rows)):
        activate(table, rows[item], bias, hidden[item])
