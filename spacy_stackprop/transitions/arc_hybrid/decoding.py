"""Greedy arc-hybrid decoding, alone for parsing and beside the oracle for training.

Gold heads come in as indices into the batch's words; a root is its own head.
"""

from typing import Any, NamedTuple

import numpy as np

from ...data.arrays import MISSING, Bools, Floats, Ints
from ...kernels.compilation import Int, inner_kernel, kernel
from ...kernels.templates import activate, choose, score
from ..state import (
    LEFT,
    RIGHT,
    State,
    check_lengths,
    in_buffer,
    on_stack,
)
from ..trees import by_sentence
from .oracle import NEVER, Oracle, aim, find_costs, follow, most_actions, new_oracle
from .system import (
    ACTIONS,
    STATE,
    TEMPLATES,
    apply,
    begin,
    find_rows,
    is_final,
    is_legal,
    new_state,
)

# Scores are divided by this before a softmax, as the networks are too sure.
SOFTENING = 1.5


class Policy(NamedTuple):
    """The action scorer's weights, for some words."""

    table: Floats  # (rows, templates, units)
    hidden_bias: Floats  # (units,)
    weight: Floats  # (actions, units)
    bias: Floats  # (actions,)


class Decisions(NamedTuple):
    """The states met in training in which some legal action is worse than another."""

    rows: Ints  # (states, templates)
    legal: Bools  # (states, actions)
    best: Bools  # (states, actions)


class Room(NamedTuple):
    """For `decode` to work in."""

    states: Any  # of one
    rows: Ints
    hidden: Floats
    scores: Floats
    legal: Bools


def new_room(units: int) -> Room:
    return Room(
        np.empty(1, STATE),
        np.empty(TEMPLATES, np.int64),
        np.empty(units, np.float32),
        np.empty(ACTIONS, np.float32),
        np.empty(ACTIONS, bool),
    )


def roll_out(
    policy: Policy, lengths: Ints, heads: Ints, *, explore: float, seed: int
) -> Decisions:
    """Parse towards gold heads, following the policy with probability `explore`."""
    check_lengths(lengths)
    local = by_sentence(lengths, heads)
    return Decisions(
        *_roll_out(policy, lengths, local, explore, seed, new_state(), new_oracle())
    )


@inner_kernel
def _score(policy: Policy, rows: Ints, hidden: Floats, scores: Floats) -> None:
    activate(policy.table, rows, policy.hidden_bias, hidden)
    score(policy.weight, policy.bias, hidden, scores)


@inner_kernel
def _add_log_prob(
    state: State, scores: Floats, legal: Bools, action: int, log_probs: Floats
) -> None:
    mass = 0.0
    for other in range(ACTIONS):
        mass += (
            np.exp((scores[other] - scores[action]) / SOFTENING) if legal[other] else 0
        )
    top, front = on_stack(state, 0), in_buffer(state, 0)
    if action in (LEFT, RIGHT):
        log_probs[top, 0] -= np.log(mass)
    for word in top, front:
        if 0 <= word < state.length:
            log_probs[word, 1] -= np.log(mass)


@inner_kernel
def decode(policy: Policy, length: int, log_probs: Floats, room: Room) -> None:
    """Parse the one sentence of the policy's table, into the room's state.

    A word's two `log_probs`, if there are any, gain the log probability of the action
    that attached it, and those of all actions that were about it.
    """
    states, rows, hidden, scores, legal = room
    state = states[0]
    begin(state, length)
    while not is_final(state):
        action = choices = 0
        for other in range(ACTIONS):
            legal[other] = is_legal(state, other)
            if legal[other]:
                action, choices = other, choices + 1
        if choices > 1:
            find_rows(state, 0, rows)
            _score(policy, rows, hidden, scores)
            action = choose(scores, legal)
            if len(log_probs):
                _add_log_prob(state, scores, legal, action, log_probs)
        apply(state, action)


@kernel
def _roll_out(
    policy: Policy,
    lengths: Ints,
    heads: Ints,
    explore: float,
    seed: int,
    state: State,
    oracle: Oracle,
) -> tuple[Ints, Bools, Bools]:
    np.random.seed(seed)  # numba's own generator, not NumPy's
    capacity = 0
    offset: Int = np.int64(0)
    for length in lengths:
        aim(oracle, heads[offset : offset + length])
        capacity += most_actions(oracle, length)
        offset += length
    rows = np.empty((capacity, TEMPLATES), np.int64)
    legal = np.empty((capacity, ACTIONS), np.bool_)
    best = np.empty((capacity, ACTIONS), np.bool_)
    hidden = np.empty(len(policy.hidden_bias), np.float32)
    scores = np.empty(ACTIONS, np.float32)
    costs = np.empty(ACTIONS, np.int64)
    count = 0
    offset = np.int64(0)
    for length in lengths:
        begin(state, length)
        aim(oracle, heads[offset : offset + length])
        annotated = heads[offset : offset + length].max() != MISSING
        while annotated and not is_final(state):
            find_rows(state, offset, rows[count])
            _score(policy, rows[count], hidden, scores)
            find_costs(oracle, state, costs)
            least = costs.min()
            instructive = False
            for action in range(ACTIONS):
                legal[count, action] = is_legal(state, action)
                best[count, action] = costs[action] == least
                instructive |= legal[count, action] and not best[count, action]
            action = choose(scores, legal[count])
            # The oracle cannot recover from a wrong SWAP, made or missed.
            if costs[action] == NEVER or np.random.random() >= explore:
                action = choose(scores, best[count])
            follow(oracle, state, action)
            apply(state, action)
            count += instructive
        offset += length
    return rows[:count], legal[:count], best[:count]
