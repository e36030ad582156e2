"""Arc-hybrid transitions with SWAP (de Lhoneux, Stymne and Nivre 2017).

    SHIFT   (S,       b|B) -> (S|b,  B)
    LEFT    (S|s,     b|B) -> (S,    b|B)      adds b -> s
    RIGHT   (S|s1|s0, B)   -> (S|s1, B)        adds s1 -> s0
    SWAP    (S|s,     b|B) -> (S,    b|s|B)    if s precedes b in the sentence

The root waits at the end of the buffer and takes one child, so every sequence of
legal actions builds one tree.
"""

import numpy as np

from ...data.arrays import MISSING, Ints
from ...kernels.compilation import inner_kernel
from ..state import (
    FIELDS,
    LEFT,
    MAX_WORDS,
    RIGHT,
    SHIFT,
    State,
    in_buffer,
    new_record,
    on_stack,
    reset,
    shift,
    to_rows,
)

ACTIONS = 4
TEMPLATES = 8
# Each word's latest child on each side, which is the outermost.
_CHILDREN = [(f"{side}_child", np.int32, MAX_WORDS + 1) for side in ("left", "right")]
STATE = np.dtype([*FIELDS, *_CHILDREN])


def new_state() -> State:
    return new_record(STATE)


@inner_kernel
def begin(state: State, length: int) -> None:
    reset(state, length, length + 1)
    for word in range(length + 1):
        state.left_child[word] = MISSING
        state.right_child[word] = MISSING


@inner_kernel
def is_final(state: State) -> bool:
    return state.stacked == 0 and state.buffered == 1


@inner_kernel
def is_legal(state: State, action: int) -> bool:
    words_left = state.buffered > 1
    if action == SHIFT:
        return words_left
    if action == LEFT:
        return state.stacked == 1 or (state.stacked > 1 and words_left)
    if action == RIGHT:
        return state.stacked > 1
    return words_left and 0 <= on_stack(state, 0) < in_buffer(state, 0)


@inner_kernel
def apply(state: State, action: int) -> None:
    if action == SHIFT:
        shift(state)
        return
    top, front = on_stack(state, 0), in_buffer(state, 0)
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


@inner_kernel
def find_rows(state: State, offset: int, rows: Ints) -> None:
    """The words that the scorer looks at, one for each template."""
    top, front = on_stack(state, 0), in_buffer(state, 0)
    rows[0] = top
    rows[1] = on_stack(state, 1)
    rows[2] = on_stack(state, 2)
    rows[3] = front
    rows[4] = in_buffer(state, 1)
    rows[5] = MISSING if top == MISSING else state.left_child[top]
    rows[6] = MISSING if top == MISSING else state.right_child[top]
    rows[7] = state.left_child[front]
    to_rows(state, offset, rows)
