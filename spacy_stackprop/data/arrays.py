"""Names for array types, and helpers for flat arrays of consecutive runs.

One run has shortcuts, as NumPy's calls are much of the time that a sentence takes.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Bools = NDArray[np.bool_]
type Floats = NDArray[np.float32]
type Ints = NDArray[np.integer[Any]]
type Hashes = NDArray[np.uint64]

# A head or label that the annotation does not give.
MISSING = -1


def offsets(lengths: Ints) -> Ints:
    """Where each run begins."""
    return lengths * 0 if len(lengths) == 1 else lengths.cumsum() - lengths


def run_numbers(lengths: Ints) -> Ints:
    """The run that each item is in."""
    if len(lengths) == 1:
        return np.zeros(lengths[0], np.int32)
    return np.arange(len(lengths), dtype=np.int32).repeat(lengths)


def run_lengths(starts: Bools) -> Ints:
    """The length of each run, from a flag on its first item."""
    if np.count_nonzero(starts) == 1 and starts[0]:
        return np.array([len(starts)])
    edges = np.concatenate((starts, (True,))).nonzero()[0]
    return edges[1:] - edges[:-1]


def changes(numbers: Ints) -> Bools:
    """Where a new run of equal numbers begins."""
    flags = np.empty(len(numbers), bool)
    flags[:1], flags[1:] = True, numbers[1:] != numbers[:-1]
    return flags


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


def find_labels(rows: Mapping[str, int], labels: Sequence[str]) -> Ints:
    return np.array([rows.get(label, MISSING) for label in labels], np.int64)


def number_labels(labels: Iterable[str]) -> dict[str, int]:
    return {label: row for row, label in enumerate(labels)}
