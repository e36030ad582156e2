"""Names for array types, and helpers for flat arrays of consecutive runs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Hashes = NDArray[np.uint64]

# A head or label that the annotation does not give.
MISSING = -1


def offsets(lengths: Ints) -> Ints:
    """Where each run begins."""
    return lengths.cumsum() - lengths


def run_lengths(starts: Bools) -> Ints:
    """The length of each run, from a flag on its first item."""
    edges = np.concatenate((starts, (True,))).nonzero()[0]
    return edges[1:] - edges[:-1]


def slice_runs(lengths: Ints, size: int) -> Iterator[tuple[slice, Ints]]:
    """Groups of whole runs with about `size` items: their items and lengths."""
    ends = lengths.cumsum()
    run = start = 0
    while run < len(lengths):
        last = min(int(ends.searchsorted(start + size)), len(lengths) - 1)
        end = int(ends[last])
        yield slice(start, end), lengths[run : last + 1]
        run, start = last + 1, end


def windows(lengths: Ints, reach: int) -> Ints:
    """(items, 2 reach + 1): each item's neighbours, or MISSING outside its run."""
    ends = lengths.cumsum().repeat(lengths)[:, None]
    starts = ends - lengths.repeat(lengths)[:, None]
    near = np.arange(len(ends))[:, None] + np.arange(-reach, reach + 1)
    return np.where((near >= starts) & (near < ends), near, MISSING)
