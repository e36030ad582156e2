"""Arc-standard transitions, with tagging and labelling as actions of their own.

This is Table 1 of Yang et al. 2017, with the SWAP of Nivre 2009.

    SHIFT   (S,       b|B) -> (S|b,  B)        then TAG is due, if b has no tag yet
    LEFT    (S|s1|s0, B)   -> (S|s0, B)        adds s0 -> s1; then LABEL is due
    RIGHT   (S|s1|s0, B)   -> (S|s1, B)        adds s1 -> s0; then LABEL is due
    SWAP    (S|s1|s0, B)   -> (S|s0, s1|B)     if s1 precedes s0 in the sentence
    TAG     tags s0
    LABEL   labels the last arc

While TAG or LABEL is due, nothing else is legal. The last word on the stack is the
root. An action of Zhang and Weiss 2016 is a move here and whatever it makes due.
"""

from enum import IntEnum

import numpy as np

from ...data.arrays import MISSING, Ints
from ...kernels.compilation import inner_kernel
from ..state import (
    FIELDS,
    MAX_WORDS,
    RIGHT,
    SHIFT,
    SWAP,
    State,
    in_buffer,
    new_record,
    on_stack,
    reset,
    shift,
    to_rows,
)

TAG, LABEL = SWAP + 1, SWAP + 2


class Place(IntEnum):
    """The words that a classifier can look at."""

    STACK_0, STACK_1, STACK_2, STACK_3 = range(4)
    BUFFER_0, BUFFER_1, BUFFER_2, BUFFER_3 = range(4, 8)
    # Six descendants of stack 0, then six of stack 1. See `_find_descendants`.
    DESCENDANTS = 8
    # The word before stack 0 in the sentence.
    PREVIOUS = 20
    # The last arc's words, as they stood on the stack before it was made.
    ARC_1, ARC_0 = 21, 22
    # The word that TAG or LABEL is about.
    SUBJECT = 23


PLACES = Place.SUBJECT.value + 1


def new_state() -> State:
    words = [(name, np.int32) for name in ("subject", "arc_1", "arc_0")]
    values = [(name, np.int32, MAX_WORDS) for name in ("tag", "label")]
    # `due` is TAG, LABEL or MISSING; `tagged` counts the words that have had TAG.
    return new_record([*FIELDS, *words, *values, ("due", "i4"), ("tagged", "i4")])


@inner_kernel
def begin(state: State, length: int) -> None:
    reset(state, length, length)
    state.due = state.subject = state.arc_1 = state.arc_0 = MISSING
    state.tagged = 0


@inner_kernel
def is_final(state: State) -> bool:
    return state.stacked <= 1 and state.buffered == 0 and state.due == MISSING


@inner_kernel
def is_legal(state: State, action: int) -> bool:
    if state.due != MISSING or action >= TAG:
        return action == state.due
    if action == SHIFT:
        return state.buffered > 0
    if action == SWAP:
        return 0 <= on_stack(state, 1) < on_stack(state, 0)
    return state.stacked > 1


@inner_kernel
def apply(state: State, action: int, value: int) -> None:
    """`value` is the tag or the label, for the actions that take one."""
    top, below = on_stack(state, 0), on_stack(state, 1)
    state.due = MISSING
    if action == TAG:
        state.tag[state.subject] = value
        state.tagged += 1
    elif action == LABEL:
        state.label[state.subject] = value
    elif action == SHIFT:
        shift(state)
        if on_stack(state, 0) == state.tagged:
            state.due, state.subject = TAG, state.tagged
    else:
        kept, removed = (below, top) if action == RIGHT else (top, below)
        state.stacked -= 1
        state.stack[state.stacked - 1] = kept
        if action == SWAP:
            state.buffer[state.buffered] = removed
            state.buffered += 1
        else:
            state.head[removed] = kept
            state.due, state.subject = LABEL, removed
            state.arc_1, state.arc_0 = below, top


@inner_kernel
def _child(state: State, head: int, start: int, stop: int, step: int) -> int:
    if 0 <= head < state.length:
        for word in range(start, stop, step):
            if state.head[word] == head:
                return word
    return MISSING


@inner_kernel
def _find_descendants(state: State, head: int, words: Ints) -> None:
    """On each side: the outermost child, its next sibling inwards, and its own."""
    for side in range(2):
        edge, far, step = (state.tagged - 1, -1, -1) if side else (0, state.tagged, 1)
        child = _child(state, head, edge, head, step)
        words[3 * side] = child
        parent = MISSING if child == MISSING else head
        words[3 * side + 1] = _child(state, parent, child + step, far, step)
        words[3 * side + 2] = _child(state, child, edge, child, step)


@inner_kernel
def find_rows(state: State, offset: int, rows: Ints) -> None:
    """The table row of each Place. The root lies under the stack."""
    for place in range(4):
        is_root = place == state.stacked
        rows[Place.STACK_0 + place] = (
            state.length if is_root else on_stack(state, place)
        )
        rows[Place.BUFFER_0 + place] = in_buffer(state, place)
    for depth in range(2):
        start = Place.DESCENDANTS + 6 * depth
        _find_descendants(state, on_stack(state, depth), rows[start : start + 6])
    rows[Place.PREVIOUS.value] = max(on_stack(state, 0) - 1, MISSING)
    rows[Place.ARC_1.value] = state.arc_1
    rows[Place.ARC_0.value] = state.arc_0
    rows[Place.SUBJECT.value] = state.subject
    to_rows(state, offset, rows)
