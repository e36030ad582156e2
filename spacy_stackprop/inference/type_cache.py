"""Results that depend only on a word's spelling, worked out once."""

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats, Hashes, Ints
from ..data.words import Words
from ..kernels.compilation import flat_kernel

CAPACITY, _MOST_BYTES = 2**16, 2**26


class TypeCache[Rows: NDArray[Any]]:
    """A table with a row for each word type, after some `fixed` rows.

    It starts afresh when it is full. Rows are never overwritten, so a table that
    was handed out stays right while other threads go on.
    """

    def __init__(self, compute: Callable[[Words], Rows], fixed: Rows) -> None:
        self._compute = compute
        self._fixed = fixed
        self._lock = threading.Lock()
        self._reset(0)

    def __len__(self) -> int:
        return self._used - len(self._fixed)

    def _reset(self, wanted: int) -> None:
        row_bytes = math.prod(self._fixed.shape[1:]) * self._fixed.itemsize
        capacity = max(min(CAPACITY, _MOST_BYTES // row_bytes), wanted)
        self._used = len(self._fixed)
        shape = self._used + capacity, *self._fixed.shape[1:]
        self._table: Any = np.empty(shape, self._fixed.dtype)
        self._table[: self._used] = self._fixed
        self._slots = np.zeros((2 ** (2 * capacity - 1).bit_length(), 2), np.uint64)

    def find(self, words: Words) -> tuple[Rows, Ints]:
        """The table, and each word's row in it."""
        with self._lock:
            if self._used + len(words.keys) > len(self._table):
                self._reset(len(words.keys))
            rows, new = np.empty(len(words.keys), np.int64), np.empty_like(words.keys)
            new = new[: _find_rows(self._slots, words.keys, self._used, rows, new)]
            if len(new):
                start, self._used = self._used, self._used + len(new)
                try:
                    self._table[start : self._used] = self._compute(words.alone(new))
                except BaseException:
                    self._reset(0)
                    raise
            return self._table, rows


@flat_kernel
def _find_rows(slots: Hashes, keys: Hashes, used: int, rows: Ints, new: Hashes) -> int:
    """Fills in each key's row, and counts the `new` keys, whose rows follow the `used`.

    A slot is a key and one more than its row. Keys are hashes, so they spread well.
    """
    mask, one, count = np.uint64(len(slots) - 1), np.uint64(1), 0
    for word, key in enumerate(keys):
        slot = key & mask
        while slots[slot, 1] and slots[slot, 0] != key:
            slot = (slot + one) & mask
        if not slots[slot, 1]:
            new[count] = slots[slot, 0] = key
            count += 1
            slots[slot, 1] = used + count
        rows[word] = slots[slot, 1] - one
    return count


def cached(embed: Callable[[Words], Floats], width: int) -> Callable[[Words], Floats]:
    """The same function, for one whose vectors do not depend on the context."""
    cache = TypeCache(embed, np.empty((0, width), np.float32))

    def find(words: Words) -> Floats:
        table, rows = cache.find(words)
        return table.take(rows, axis=0)

    return find
