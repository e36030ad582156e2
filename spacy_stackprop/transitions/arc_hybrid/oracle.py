"""The static-dynamic oracle: static for SWAP, dynamic for the other actions.

After de Lhoneux, Stymne and Nivre 2017, with three departures: the root takes one
child; heads may be missing, and then cost nothing; and a word that can take its
gold head does so before it is swapped, which saves swaps.
"""

from typing import Any

import numpy as np

from ...data.arrays import MISSING, Ints
from ...kernels.compilation import inner_kernel, kernel
from ..state import (
    LEFT,
    MAX_WORDS,
    RIGHT,
    SHIFT,
    SWAP,
    State,
    in_buffer,
    new_record,
    on_stack,
)
from ..trees import complete, count_swaps, rank_projectively
from .system import is_legal

NEVER = 2 * MAX_WORDS  # more than any action can lose

Oracle = Any  # one record of ORACLE
ORACLE = [
    ("head", np.int32, MAX_WORDS + 1),  # gold, or MISSING once out of reach
    ("pending", np.int32, MAX_WORDS + 1),  # dependents still within reach
    ("rank", np.int32, MAX_WORDS + 1),  # place in the projective order
]


def new_oracle() -> Oracle:
    return new_record(ORACLE)


@kernel
def aim(oracle: Oracle, heads: Ints) -> None:
    """Set the gold tree: each word's head, `len(heads)` for the root, or MISSING."""
    length = len(heads)
    oracle.head[length] = MISSING
    oracle.pending[: length + 1] = 0
    for word in range(length):
        oracle.head[word] = heads[word]
        if heads[word] != MISSING:
            oracle.pending[heads[word]] += 1
    rank_projectively(complete(heads), oracle.rank)


@inner_kernel
def most_actions(oracle: Oracle, length: int) -> int:
    """No derivation that swaps only when told to is longer than this."""
    return 2 * (length + count_swaps(oracle.rank, length))


@inner_kernel
def _returns_to_buffer(oracle: Oracle, state: State, word: int) -> bool:
    for place in range(1, state.buffered):
        later = in_buffer(state, place)
        if later > word and oracle.rank[later] < oracle.rank[word]:
            return True
    return False


@inner_kernel
def _forget(oracle: Oracle, word: int) -> None:
    if oracle.head[word] != MISSING:
        oracle.pending[oracle.head[word]] -= 1
        oracle.head[word] = MISSING


@inner_kernel
def _shift_losses(oracle: Oracle, state: State, commit: np.bool_) -> int:
    """Count the gold arcs that SHIFT puts out of reach; if `commit`, drop them."""
    front = in_buffer(state, 0)
    if _returns_to_buffer(oracle, state, front):
        return 0
    losses = 0
    loses_head = state.stacked > 0 and oracle.head[front] == state.length
    for depth in range(state.stacked):
        word = on_stack(state, depth)
        loses_head |= depth > 0 and oracle.head[front] == word
        if oracle.head[word] == front:
            losses += 1
            if commit:
                _forget(oracle, word)
    if commit and loses_head:
        _forget(oracle, front)
    return losses + loses_head


@kernel
def find_costs(oracle: Oracle, state: State, costs: Ints) -> None:
    """For each action, the gold arcs that it loses, or NEVER."""
    top, front = on_stack(state, 0), in_buffer(state, 0)
    swap_due = is_legal(state, SWAP) and oracle.rank[top] > oracle.rank[front]
    costs[:] = NEVER
    for action, head in ((LEFT, front), (RIGHT, on_stack(state, 1))):
        if is_legal(state, action):
            gold = oracle.head[top]
            cost = oracle.pending[top] + (gold != MISSING and gold != head)
            if not swap_due or (cost == 0 and gold == head):
                costs[action] = cost
    if not swap_due and is_legal(state, SHIFT):
        costs[SHIFT] = _shift_losses(oracle, state, np.bool_(False))
    if swap_due and min(costs[LEFT], costs[RIGHT]) > 0:
        costs[SWAP] = 0


@inner_kernel
def follow(oracle: Oracle, state: State, action: int) -> None:
    """Take note of an action, before it is applied to the state."""
    if action == SHIFT:
        _shift_losses(oracle, state, np.bool_(True))
    elif action != SWAP:
        top = on_stack(state, 0)
        _forget(oracle, top)
        for word in range(state.length):
            if oracle.head[word] == top:
                _forget(oracle, word)
