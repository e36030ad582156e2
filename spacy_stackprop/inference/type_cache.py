"""Results that depend only on a word's spelling, worked out once."""

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats, Ints
from ..data.words import Words
from ..kernels.numbering import Numbering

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
        return self._rows.end - len(self._fixed)

    def _reset(self, wanted: int) -> None:
        row_bytes = math.prod(self._fixed.shape[1:]) * self._fixed.itemsize
        capacity = max(min(CAPACITY, _MOST_BYTES // row_bytes), wanted)
        shape = len(self._fixed) + capacity, *self._fixed.shape[1:]
        self._table: Any = np.empty(shape, self._fixed.dtype)
        self._table[: len(self._fixed)] = self._fixed
        self._rows = Numbering(capacity, len(self._fixed))

    def find(self, words: Words) -> tuple[Rows, Ints]:
        """The table, and each word's row in it."""
        with self._lock:
            if self._rows.end + len(words.keys) > len(self._table):
                self._reset(len(words.keys))
            rows, new = self._rows.add(words.keys)
            if len(new):
                end = self._rows.end
                try:
                    self._table[end - len(new) : end] = self._compute(words.alone(new))
                except BaseException:
                    self._reset(0)
                    raise
            return self._table, rows


def cached(embed: Callable[[Words], Floats], width: int) -> Callable[[Words], Floats]:
    """The same function, for one whose vectors do not depend on the context."""
    cache = TypeCache(embed, np.empty((0, width), np.float32))

    def find(words: Words) -> Floats:
        table, rows = cache.find(words)
        return table.take(rows, axis=0)

    return find
