"""Making each sentence one tree, whatever was done to it since it was parsed."""

from collections.abc import Iterator

import numpy as np

from ..data.arrays import MISSING, Bools, Ints, offsets


def as_trees(heads: Ints, lengths: Ints, is_parsed: Bools) -> tuple[Ints, list[int]]:
    """The heads, and the words that were given new ones.

    A word whose head is missing, in another sentence or on a cycle hangs from its
    sentence's root. Only the sentences that are marked as parsed are changed.
    """
    places, starts = np.arange(len(heads)), offsets(lengths)
    sentences = np.arange(len(lengths)).repeat(lengths)
    heads = np.where(sentences[heads] == sentences, heads, MISSING)
    tops = np.where(heads == MISSING, places, heads)
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        tops = tops[tops]
    is_astray = (tops != tops[starts][sentences]) | (heads[tops] != tops)
    moved: list[int] = []
    for sentence in np.unique(sentences[is_astray & is_parsed[sentences]]).tolist():
        words = range(starts[sentence], starts[sentence] + lengths[sentence])
        loose = list(_loose_words(heads, words))
        root = next((word for word in loose if heads[word] == word), loose[0])
        heads[loose] = root
        moved += loose
    return heads, moved


def _loose_words(heads: Ints, words: range) -> Iterator[int]:
    """Those with no head but themselves, and one word of each cycle."""
    walks: dict[int, int] = {}
    for start in words:
        word = start
        while word not in walks:
            walks[word] = start
            if heads[word] == MISSING or walks.get(int(heads[word])) == start:
                yield word
                break
            word = int(heads[word])
