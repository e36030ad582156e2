"""Word vectors as sums of feature embeddings, over a lexicon that can grow."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Ints, offsets
from .base import as_array, resize
from .words import Words, features

_UNKNOWN = 0  # the row of every feature outside the lexicon; it stays zero
_MIN_COUNT = 2
# Bounds for training on an endless stream.
_MAX_ROWS = 500_000
_MAX_TRACKED = 2_000_000


class Embedding(nn.Module):
    """layer_norm(sum of the embeddings of a word's first `slots` features)

    In training a feature is kept with probability 0.9 count / (count + 1), so that
    rare words stand in for unknown ones.
    """

    counts: Tensor

    def __init__(self, *, width: int, slots: int) -> None:
        super().__init__()
        self.slots = slots
        self.rows: dict[str, int] = {}
        self.weight = nn.Parameter(torch.zeros(1, width))
        self.norm = nn.LayerNorm(width)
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
                    found.update(features(words.strings[key])[: self.slots])
        self._tally.update(found)
        frequent = [feature for feature in found if self._tally[feature] >= _MIN_COUNT]
        # Sorted, so that the lexicon does not spell out the training text.
        new = sorted(feature for feature in frequent if feature not in self.rows)
        if new := new[: _MAX_ROWS - len(self.rows)]:
            self.restore([*self.rows, *new])
            self.weight.data[-len(new) :].normal_(std=0.1)
        if known := [feature for feature in frequent if feature in self.rows]:
            rows = torch.tensor([self.rows[feature] for feature in known])
            counts = torch.tensor([float(self._tally[feature]) for feature in known])
            self.counts[rows] = torch.maximum(self.counts[rows], counts)

    def restore(self, lexicon: Sequence[str]) -> None:
        self.rows = {feature: row for row, feature in enumerate(lexicon, 1)}
        resize(self.weight, len(lexicon) + 1)
        resize(self.counts, len(lexicon) + 1)

    def find(self, texts: Sequence[str]) -> Ints:
        """The rows of each word's features: (words, slots)."""
        found = chain.from_iterable(features(text)[: self.slots] for text in texts)
        rows = np.fromiter(map(self.rows.get, found, repeat(_UNKNOWN)), np.int64)
        return rows.reshape(-1, self.slots)

    def forward(self, words: Words) -> Tensor:
        rows = torch.from_numpy(self.find(words.texts()))
        counts = self.counts[rows]
        kept = counts > 0
        if self.training:
            kept = torch.rand(rows.shape) < 0.9 * counts / (counts + 1)
        sums = nn.functional.embedding_bag(
            rows, self.weight, per_sample_weights=kept.float(), mode="sum"
        )
        return self.norm(sums)

    def infer(self, texts: Sequence[str]) -> Floats:
        """`forward` without torch."""
        sums = as_array(self.weight)[self.find(texts)].sum(axis=1)
        share = np.float32(1 / sums.shape[1])
        sums -= sums.sum(axis=1, keepdims=True) * share
        sums /= np.sqrt(
            (sums * sums).sum(axis=1, keepdims=True) * share + self.norm.eps
        )
        return sums * as_array(self.norm.weight) + as_array(self.norm.bias)
