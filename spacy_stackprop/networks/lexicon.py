"""Embeddings for the features of words, over a lexicon that can grow."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Floats, Ints, offsets
from ..data.words import Words
from .base import Growing, as_array, resize

_UNKNOWN = 0  # the row of every feature outside the lexicon; it stays zero
# Bounds for training on an endless stream.
_MAX_ROWS = 500_000
_MAX_TRACKED = 2_000_000


class Lexicon(Growing):
    """A row for each feature that `extract` has found at least `min_count` times.

    In training a feature is kept with probability 0.85 count / (count + rarity),
    so that rare words stand in for unknown ones. New rows have the deviation `spread`.
    """

    counts: Tensor

    def __init__(
        self,
        extract: Callable[[str], Sequence[str]],
        width: int,
        *,
        rarity: float = 1.0,
        spread: float = 0.1,
        min_count: int = 2,
    ) -> None:
        super().__init__()
        self.extract, self.rarity, self.spread = extract, rarity, spread
        self.min_count = min_count
        self.rows: dict[str, int] = {}
        self.weight = nn.Parameter(torch.zeros(1, width))
        self.register_buffer("counts", torch.zeros(1))
        self._tally: Counter[str] = Counter()
        self._sentences: set[int] = set()

    def observe(self, words: Words) -> None:
        """Count the features of sentences not seen before, and add frequent ones."""
        if len(self._tally) + len(self._sentences) > _MAX_TRACKED:
            self._tally.clear()
            self._sentences.clear()
        found: Counter[str] = Counter()
        keys = words.keys.tolist()
        for start, length in zip(offsets(words.lengths), words.lengths, strict=True):
            sentence = tuple(keys[start : start + length])
            if hash(sentence) not in self._sentences:
                self._sentences.add(hash(sentence))
                for key in sentence:
                    found.update(self.extract(words.strings[key]))
        self._tally.update(found)
        frequent = [
            feature for feature in found if self._tally[feature] >= self.min_count
        ]
        # Sorted, so that the lexicon does not spell out the training text.
        new = sorted(feature for feature in frequent if feature not in self.rows)
        if new := new[: _MAX_ROWS - len(self.rows)]:
            self.restore([*self.rows, *new])
            self.weight.data[-len(new) :].normal_(std=self.spread)
        if known := [feature for feature in frequent if feature in self.rows]:
            rows = torch.tensor([self.rows[feature] for feature in known])
            counts = torch.tensor([float(self._tally[feature]) for feature in known])
            self.counts[rows] = torch.maximum(self.counts[rows], counts)

    def export(self) -> list[str]:
        return list(self.rows)

    def restore(self, inventory: Sequence[str]) -> None:
        self.rows = {feature: row for row, feature in enumerate(inventory, 1)}
        resize(self.weight, len(inventory) + 1)
        resize(self.counts, len(inventory) + 1)

    def find(self, features: Iterable[str]) -> Ints:
        return np.fromiter(map(self.rows.get, features, repeat(_UNKNOWN)), np.int64)

    def find_words(self, words: Words) -> Ints:
        return self.find_texts(words.texts())

    def find_texts(self, texts: Iterable[str]) -> Ints:
        """(words, features), where every word has as many features."""
        features = list(map(self.extract, texts))
        return self.find(chain.from_iterable(features)).reshape(len(features), -1)

    def forward(self, rows: Ints) -> Tensor:
        """(items, features) to (items, width): the sum of each item's embeddings."""
        indices = torch.from_numpy(rows)
        counts = self.counts[indices]
        kept = counts > 0
        if self.training:
            kept = torch.rand(rows.shape) < 0.85 * counts / (counts + self.rarity)
        return nn.functional.embedding_bag(
            indices, self.weight, per_sample_weights=kept.float(), mode="sum"
        )

    def infer(self, rows: Ints) -> Floats:
        """`forward` without torch."""
        return as_array(self.weight)[rows].sum(axis=1)
