"""Gold trees as the oracles take them.

In one sentence's tree, the root's head is `len(heads)`, and a head may be MISSING.
"""

import numpy as np

from ..data.arrays import MISSING, Ints, offsets
from ..kernels.compilation import inner_kernel, kernel


def by_sentence(lengths: Ints, heads: Ints) -> Ints:
    """From indices into the batch's words, where a root is its own head."""
    local = heads - offsets(lengths).repeat(lengths)
    local = np.where(heads == np.arange(len(heads)), lengths.repeat(lengths), local)
    return np.where(heads == MISSING, MISSING, local)


@inner_kernel
def _descends(heads: Ints, word: int, ancestor: int) -> bool:
    while word != ancestor and 0 <= word < len(heads):
        word = heads[word]
    return word == ancestor


@kernel
def complete(heads: Ints) -> Ints:
    """Hang each headless word from the shortest arc above it, crossing nothing."""
    length = len(heads)
    heads = heads.copy()
    for word in range(length):
        if heads[word] == MISSING:
            best, shortest = length, length + 1
            for other in range(length):
                head = heads[other]
                covers = head != MISSING and min(head, other) < word < max(head, other)
                span = abs(head - other)
                if covers and span < shortest and not _descends(heads, head, word):
                    best, shortest = head, span
            heads[word] = best
    return heads


@kernel
def rank_projectively(heads: Ints, rank: Ints) -> None:
    """Number the words in the order of an in-order walk of the tree."""
    length = len(heads)
    resume = np.zeros(length + 1, np.int64)
    node, count = length, 0
    while count <= length:
        word = resume[node]
        resume[node] += 1
        if word == node:
            rank[node] = count
            count += 1
        elif word >= length:
            node = heads[node]
        elif heads[word] == node:
            node = word


@inner_kernel
def count_swaps(rank: Ints, length: int) -> int:
    """How many pairs of words are out of the projective order."""
    swaps = 0
    for word in range(length):
        for earlier in range(word):
            swaps += rank[earlier] > rank[word]
    return swaps


@inner_kernel
def projectivise(heads: Ints) -> None:
    """Lift the shortest arc that spans a stranger, until none does."""
    while True:
        lifted, shortest = MISSING, len(heads) + 1
        for word in range(len(heads)):
            head = heads[word]
            if abs(head - word) < shortest:
                for between in range(min(head, word) + 1, max(head, word)):
                    if not _descends(heads, between, head):
                        lifted, shortest = word, abs(head - word)
        if lifted == MISSING:
            return
        heads[lifted] = heads[heads[lifted]]
