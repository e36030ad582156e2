"""The static oracle for arc-standard: gold trees unrolled with the shortest stack."""

from typing import NamedTuple

import numpy as np

from ...data.arrays import MISSING, Bools, Ints
from ...kernels.compilation import Int, inner_kernel, kernel
from ..state import LEFT, RIGHT, SHIFT, SWAP, State, check_lengths, on_stack
from ..trees import by_sentence, complete, count_swaps, projectivise, rank_projectively
from .system import PLACES, apply, begin, find_rows, is_final, new_state


class Derivation(NamedTuple):
    rows: Ints  # (steps, places), before each action
    actions: Ints
    # False for a move that rests on a guess at a missing head.
    certain: Bools


def derive(lengths: Ints, heads: Ints, *, swap: bool) -> Derivation:
    """The steps of consecutive sentences. Without `swap`, trees are projectivised."""
    check_lengths(lengths)
    return Derivation(*_derive(lengths, by_sentence(lengths, heads), swap, new_state()))


@kernel
def _one_tree(gold: Ints) -> Ints:
    """A whole tree with one root, which is the gold root if there is one."""
    heads = complete(gold)
    root = np.argmax(2 * (gold == len(gold)) + (heads == len(gold)))
    for word in range(len(heads)):
        if heads[word] == len(heads) and word != root:
            heads[word] = root
    return heads


@inner_kernel
def _next_move(state: State, heads: Ints, pending: Ints, rank: Ints) -> int:
    top, below = on_stack(state, 0), on_stack(state, 1)
    if below != MISSING:
        if heads[below] == top and not pending[below]:
            return LEFT
        if heads[top] == below and not pending[top]:
            return RIGHT
        if rank[top] < rank[below]:
            return SWAP
    return SHIFT


@kernel
def _derive(
    lengths: Ints, gold: Ints, swap: bool, state: State
) -> tuple[Ints, Ints, Bools]:
    trees, ranks = np.empty_like(gold), np.empty(len(gold) + 1, np.int64)
    capacity = 0
    offset: Int = np.int64(0)
    for length in lengths:
        heads = _one_tree(gold[offset : offset + length])
        if not swap:
            projectivise(heads)
        trees[offset : offset + length] = heads
        rank_projectively(heads, ranks[offset:])
        capacity += 4 * length + 2 * count_swaps(ranks[offset:], length)
        offset += length
    rows = np.empty((capacity, PLACES), np.int64)
    actions = np.empty(capacity, np.int64)
    certain = np.ones(capacity, np.bool_)
    count = offset = np.int64(0)
    for length in lengths:
        heads = trees[offset : offset + length]
        pending = np.zeros(length + 1, np.int64)
        for head in heads:
            pending[head] += 1
        begin(state, length)
        while not is_final(state):
            find_rows(state, offset, rows[count])
            action = state.due
            if action == MISSING:
                action = _next_move(state, heads, pending, ranks[offset:])
                for depth in range(min(state.stacked, 2)):
                    certain[count] &= gold[offset + on_stack(state, depth)] != MISSING
                certain[count] &= state.stacked > 0 or gold[offset] != MISSING
            apply(state, action, MISSING)
            if action in (LEFT, RIGHT):
                pending[heads[state.subject]] -= 1
            actions[count] = action
            count += 1
        offset += length
    return rows[:count], actions[:count], certain[:count]
