"""Embeddings for the features of words, over a lexicon that can grow."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from ..data.arrays import Ints, offsets
from ..data.words import Words
from ..inference.lexicon import Extract, FeatureRows
from .base import Growing, resize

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
        extract: Extract,
        width: int,
        *,
        rarity: float = 1.0,
        spread: float = 0.1,
        min_count: int = 2,
    ) -> None:
        super().__init__()
        self.extract, self.rarity, self.spread = extract, rarity, spread
        self.min_count = min_count
        self.rows = FeatureRows()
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
        self.rows = FeatureRows(inventory)
        resize(self.weight, len(inventory) + 1)
        resize(self.counts, len(inventory) + 1)

    def find_texts(self, texts: Iterable[str]) -> Ints:
        return self.rows.find_texts(self.extract, texts)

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
