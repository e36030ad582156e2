"""The networks' input."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Hashes, Ints, slice_runs
from .strings import Strings

_ONE = np.ones(1, np.int64)


class Words(NamedTuple):
    """The words of consecutive sentences, as keys into a table of strings."""

    keys: Hashes
    lengths: Ints
    strings: Strings

    def texts(self) -> list[str]:
        return self.strings.many(self.keys)

    def alone(self, keys: Hashes) -> Words:
        """Other words, each a sentence of its own."""
        return Words(keys, _ONE.repeat(len(keys)), self.strings)

    def types(self) -> tuple[Words, Ints]:
        """The distinct words, and each word's place among them."""
        keys, places = np.unique(self.keys, return_inverse=True)
        return self.alone(keys), places

    def select(self, sentences: Bools) -> tuple[Ints, Words]:
        """Some of the sentences, and the places of their words."""
        places = np.flatnonzero(sentences.repeat(self.lengths))
        return places, Words(self.keys[places], self.lengths[sentences], self.strings)

    def slices(self, size: int) -> Iterator[tuple[slice, Words]]:
        """Groups of whole sentences with about `size` words, and their places."""
        if 0 < len(self.keys) <= size:
            yield slice(0, len(self.keys)), self
            return
        for place, lengths in slice_runs(self.lengths, size):
            yield place, Words(self.keys[place], lengths, self.strings)
