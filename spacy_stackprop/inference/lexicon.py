"""Embeddings for the features of words."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import Floats, Ints
from ..storage.weights import WeightReader

# The row of every feature outside the lexicon. It stays zero.
UNKNOWN = 0

type Extract = Callable[[str], Sequence[str]]


class FeatureRows(dict[str, int]):
    """Each feature's row, which comes after the UNKNOWN one."""

    def __init__(self, features: Iterable[str] = ()) -> None:
        super().__init__((feature, row) for row, feature in enumerate(features, 1))

    def find(self, features: Iterable[str]) -> Ints:
        rows = map(self.get, features, repeat(UNKNOWN), strict=False)
        return np.fromiter(rows, np.int64)

    def find_texts(self, extract: Extract, texts: Iterable[str]) -> Ints:
        """(words, features), where every word has as many features."""
        features = list(map(extract, texts))
        return self.find(chain.from_iterable(features)).reshape(len(features), -1)


class Table(NamedTuple):
    values: Any  # floats, or integers in a shrunk model
    scales: Floats

    def take(self, rows: Ints) -> Floats:
        return self.values[rows] * self.scales[rows, None]


def read_table(weights: WeightReader, width: int) -> Table:
    weights.skip("counts")
    return Table(*weights.table("weight", len(weights.inventory) + 1, width))
