"""Results that depend only on a word's spelling, worked out once."""

import threading
from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from .words import Words

CAPACITY = 2**15


class TypeCache:
    """A table with a row for each word type, after some `fixed` rows.

    It starts afresh when it is full. Rows are never overwritten, so a table that
    was handed out stays right while other threads go on.
    """

    def __init__(self, compute: Callable[[Words], Floats], fixed: Floats) -> None:
        self._compute = compute
        self._fixed = fixed
        self._lock = threading.Lock()
        self._reset(CAPACITY)

    def __len__(self) -> int:
        return len(self._rows)

    def _reset(self, capacity: int) -> None:
        shape = len(self._fixed) + capacity, *self._fixed.shape[1:]
        self._table = np.empty(shape, np.float32)
        self._table[: len(self._fixed)] = self._fixed
        self._rows: dict[int, int] = {}

    def find(self, words: Words) -> tuple[Floats, Ints]:
        """The table, and each word's row in it."""
        wanted = words.keys.tolist()
        with self._lock:
            if new := set(wanted).difference(self._rows):
                if len(self._fixed) + len(self._rows) + len(new) > len(self._table):
                    new = set(wanted)
                    self._reset(max(CAPACITY, len(new)))
                start = len(self._fixed) + len(self._rows)
                end = start + len(new)
                types = words.alone(np.fromiter(new, np.uint64, len(new)))
                self._table[start:end] = self._compute(types)
                self._rows.update(zip(new, range(start, end), strict=True))
            rows = np.fromiter(
                map(self._rows.__getitem__, wanted), np.int64, len(wanted)
            )
            return self._table, rows
