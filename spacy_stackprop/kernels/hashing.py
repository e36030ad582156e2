"""Hashes, and a table that remembers a number for each."""

from typing import Any

import numpy as np

from ..data.arrays import Hashes, Ints
from .compilation import flat_kernel, inner_kernel
from .pointers import pointer

ODD = np.uint64(0x9E3779B97F4A7C15)
# A bucket has two entries of two cells.
_BUCKET_BITS, _BUCKET = 16, 4
_SHIFT = 64 - _BUCKET_BITS


@inner_kernel
def mix(a: np.uint64, b: np.uint64) -> np.uint64:
    """Saved tokenizers depend on it. `b` reaches the top bits only at the next mix."""
    return (a ^ (a >> np.uint64(29))) * ODD + b


class Memo:
    """From hashes to keys, in a fixed space, and so it may forget.

    A bucket keeps the first that came to it, which tends to be common, and the latest.
    An entry is a key, and that key XOR its hash. So one that another thread has half
    written matches nothing, and no lock is needed.
    """

    def __init__(self) -> None:
        self._table = np.zeros(_BUCKET << _BUCKET_BITS, np.uint64)
        self._cells = self._table.data

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()

    def recall(self, hashes: Hashes, keys: Hashes) -> list[int]:
        """Fills in the `keys` that it has, and returns the places of the others."""
        missing = np.empty(len(hashes), np.int64)
        count = _recall(self._table, hashes, keys, missing)
        return missing[:count].tolist() if count else []

    def remember(self, hashed: int, key: int) -> None:
        cells, cell = self._cells, (hashed >> _SHIFT) * _BUCKET
        if cells[cell] ^ cells[cell + 1] not in (0, hashed):
            cell += 2
        cells[cell], cells[cell + 1] = key, key ^ hashed


@flat_kernel
def _recall(table: Hashes, hashes: Hashes, keys: Hashes, missing: Ints) -> int:
    count = 0
    for place in range(len(hashes)):
        hashed = hashes[place]
        cells = pointer(table, np.int64(hashed >> np.uint64(_SHIFT)) * _BUCKET)
        cell = 0 if cells[0] ^ cells[1] == hashed else 2
        keys[place] = key = cells[cell]
        missing[count] = place
        count += key ^ cells[cell + 1] != hashed
    return count
