"""A parser's configuration: a stack, a buffer and the arcs so far.

Words are numbered from 0, and the root is number `length`.
"""

from typing import Any

import numpy as np

from ..data.arrays import MISSING, Ints
from ..kernels.compilation import inner_kernel

SHIFT, LEFT, RIGHT, SWAP = range(4)

# The longest run of words that is parsed as one. It bounds the state, and the
# number of swaps, which is quadratic at worst.
MAX_WORDS = 400

# A scorer's table begins with rows for no word and for the root; the words follow.
NULL_ROW, ROOT_ROW, FIRST_WORD_ROW = range(3)

State = Any  # one record with FIELDS, and those of its transition system
FIELDS = [
    ("length", np.int32),
    ("stacked", np.int32),
    ("buffered", np.int32),
    ("stack", np.int32, MAX_WORDS),
    ("buffer", np.int32, MAX_WORDS + 1),  # reversed: its front is its last item
    ("head", np.int32, MAX_WORDS + 1),
]


def new_record(fields: Any) -> Any:
    return np.zeros(1, np.dtype(fields)).view(np.recarray)[0]


def check_lengths(lengths: Ints) -> None:
    if max(lengths.tolist(), default=0) > MAX_WORDS:
        raise ValueError(f"Cannot parse more than {MAX_WORDS} words at once.")


@inner_kernel
def reset(state: State, length: int, buffered: int) -> None:
    """Start with the first `buffered` numbers in the buffer."""
    state.length = length
    state.stacked = 0
    state.buffered = buffered
    for word in range(buffered):
        state.buffer[word] = buffered - 1 - word
        state.head[word] = MISSING


@inner_kernel
def on_stack(state: State, depth: int) -> int:
    return state.stack[state.stacked - 1 - depth] if depth < state.stacked else MISSING


@inner_kernel
def in_buffer(state: State, place: int) -> int:
    if place < state.buffered:
        return state.buffer[state.buffered - 1 - place]
    return MISSING


@inner_kernel
def shift(state: State) -> None:
    state.buffered -= 1
    state.stack[state.stacked] = state.buffer[state.buffered]
    state.stacked += 1


@inner_kernel
def to_rows(state: State, offset: int, words: Ints) -> None:
    """Words to table rows, for a sentence that begins at the batch's word `offset`."""
    for place in range(len(words)):
        if words[place] == MISSING:
            words[place] = NULL_ROW
        elif words[place] == state.length:
            words[place] = ROOT_ROW
        else:
            words[place] += FIRST_WORD_ROW + offset


@inner_kernel
def write_heads(state: State, offset: int, heads: Ints) -> None:
    """As indices into the batch's words, where a root is its own head."""
    for word in range(state.length):
        head = state.head[word]
        is_root = not 0 <= head < state.length
        heads[offset + word] = offset + (word if is_root else head)
