"""The form of every scorer: gather one row a template, add, activate, multiply.

A table has the shape (rows, templates, units) and holds each word's product with
each template's weights, so scoring needs no further matrix product for its input.
It may have more units than the bias, and those are not read.
"""

from ..data.arrays import MISSING, Bools, Floats, Ints
from .compilation import flat_kernel, inner_kernel
from .vectors import Array, Value, Variable, loop, maximum, spans, total, vector_kernel


def _sum_rows(
    table: Array, rows: Array, start: Array, hidden: Array, relu: bool
) -> None:
    for span in spans(start.shape[0]):
        own = Variable(start[span])
        for template in loop(0, rows.shape[0]):
            own.value += table[rows.index(template), template, span]
        hidden[span] = maximum(own.value, 0) if relu else own.value


@vector_kernel
def add_rows(table: Array, rows: Array, start: Array, hidden: Array) -> None:
    """hidden = start + sum over t of table[rows[t], t]"""
    _sum_rows(table, rows, start, hidden, relu=False)


@vector_kernel
def activate(table: Array, rows: Array, bias: Array, hidden: Array) -> None:
    """hidden = relu(bias + sum over t of table[rows[t], t])"""
    _sum_rows(table, rows, bias, hidden, relu=True)


@vector_kernel
def score(weight: Array, bias: Array, hidden: Array, scores: Array) -> None:
    """scores = weight @ hidden + bias, for too few outputs to fill a tile."""
    for output in loop(0, bias.shape[0]):
        scores[output] = bias[output] + _dot(weight[output], hidden)


def _dot(first: Array, second: Array) -> Value:
    return total(first.shape[0], lambda span: first[span] * second[span])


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


@inner_kernel
def best_of(scores: Floats) -> int:
    best, most = 0, scores[0]
    for choice in range(1, len(scores)):
        if scores[choice] > most:
            best, most = choice, scores[choice]
    return best
