"""Arc-hybrid transitions with SWAP (de Lhoneux, Stymne and Nivre 2017).

    SHIFT   (S,       b|B) -> (S|b,  B)
    LEFT    (S|s,     b|B) -> (S,    b|B)      adds b -> s
    RIGHT   (S|s1|s0, B)   -> (S|s1, B)        adds s1 -> s0
    SWAP    (S|s,     b|B) -> (S,    b|s|B)    if s precedes b in the sentence

Words are numbered from 0. The root is number `length`: it waits at the end of the
buffer and takes one child, so every sequence of legal actions builds one tree.
"""

from typing import Any

import numpy as np

from ..arrays import MISSING
from ..kernel import kernel

SHIFT, LEFT, RIGHT, SWAP = range(4)
ACTIONS = 4

# The longest run of words that is parsed as one. It bounds the state, and the
# number of swaps, which is quadratic at worst.
MAX_WORDS = 400

State = Any  # one record of STATE
STATE = np.dtype(
    [
        ("length", np.int32),
        ("stacked", np.int32),
        ("buffered", np.int32),
        ("stack", np.int32, MAX_WORDS),
        ("buffer", np.int32, MAX_WORDS + 1),  # reversed: its front is its last item
        ("head", np.int32, MAX_WORDS + 1),
        ("left_child", np.int32, MAX_WORDS + 1),  # the latest, so the outermost
        ("right_child", np.int32, MAX_WORDS + 1),
    ]
)


def new_state() -> State:
    return np.zeros(1, STATE).view(np.recarray)[0]


@kernel
def begin(state: State, length: int) -> None:
    state.length = length
    state.stacked = 0
    state.buffered = length + 1
    for word in range(length + 1):
        state.buffer[word] = length - word
        state.head[word] = MISSING
        state.left_child[word] = MISSING
        state.right_child[word] = MISSING


@kernel
def on_stack(state: State, depth: int) -> int:
    return state.stack[state.stacked - 1 - depth] if depth < state.stacked else MISSING


@kernel
def in_buffer(state: State, place: int) -> int:
    if place < state.buffered:
        return state.buffer[state.buffered - 1 - place]
    return MISSING


@kernel
def is_final(state: State) -> bool:
    return state.stacked == 0 and state.buffered == 1


@kernel
def is_legal(state: State, action: int) -> bool:
    words_left = state.buffered > 1
    if action == SHIFT:
        return words_left
    if action == LEFT:
        return state.stacked == 1 or (state.stacked > 1 and words_left)
    if action == RIGHT:
        return state.stacked > 1
    return words_left and 0 <= on_stack(state, 0) < in_buffer(state, 0)


@kernel
def apply(state: State, action: int) -> None:
    top, front = on_stack(state, 0), in_buffer(state, 0)
    if action == SHIFT:
        state.stack[state.stacked] = front
        state.stacked += 1
        state.buffered -= 1
        return
    state.stacked -= 1
    if action == LEFT:
        state.head[top] = front
        state.left_child[front] = top
    elif action == RIGHT:
        state.head[top] = on_stack(state, 0)
        state.right_child[on_stack(state, 0)] = top
    else:
        state.buffer[state.buffered - 1] = top
        state.buffer[state.buffered] = front
        state.buffered += 1
