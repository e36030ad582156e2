"""The texts that the segmenter has met, from which its batches are drawn.

A batch holds sentences of one length. From those alone it would never see a heading
run into a long sentence. The buffer is not saved.
"""

import numpy as np
import torch

from ..data.arrays import Bools, Hashes, Ints
from ..data.gold import Boundaries
from ..data.strings import StringTable
from ..data.words import Words

_MOST_WORDS = 1_000_000


class ReplayBuffer:
    def __init__(self) -> None:
        self._texts: list[tuple[Hashes, Bools, Ints]] = []
        self._names: set[bytes] = set()
        self._size = 0
        self._strings = StringTable()

    def add(self, batch: Boundaries) -> None:
        if self._size > _MOST_WORDS:
            self._texts, self._names, self._size = [], set(), 0
            self._strings = StringTable()
        self._strings.update(
            zip(batch.words.keys.tolist(), batch.words.texts(), strict=True)
        )
        ends = batch.words.lengths.cumsum().tolist()
        for place in map(slice, [0, *ends], ends, strict=False):
            keys = batch.words.keys[place].copy()
            text = keys, batch.gaps[place].copy(), batch.starts[place].copy()
            name = b"".join(part.tobytes() for part in text)
            if name not in self._names:
                self._names.add(name)
                self._texts.append(text)
                self._size += len(keys)

    def swap(self, batch: Boundaries) -> Boundaries:
        """Take in a batch, and give out one of about its size."""
        self.add(batch)
        mean = self._size / len(self._texts)
        count = max(round(len(batch.gaps) / mean), 1)
        drawn = torch.randint(len(self._texts), (count,)).tolist()
        keys, gaps, starts = zip(*(self._texts[n] for n in drawn), strict=True)
        lengths = np.array(list(map(len, keys)))
        words = Words(np.concatenate(keys), lengths, self._strings)
        return Boundaries(words, np.concatenate(gaps), np.concatenate(starts))
