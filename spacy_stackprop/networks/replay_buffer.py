"""The texts that the segmenter has met, from which its batches are drawn.

A batch holds sentences of one length. From those alone it would never see a heading
run into a long sentence. The buffer is not saved.
"""

from typing import NamedTuple

import numpy as np
import torch

from ..data.arrays import MISSING, Bools, Hashes, Ints
from ..data.gold import Boundaries
from ..data.strings import StringTable
from ..data.words import Words

_MOST_WORDS, _MOST_PROSE = 1_000_000, 5_000_000
# The words of prose in a batch, for each one of the treebank's.
_PROSE_SHARE = 1.0
# How many of the treebank's texts are drawn in their order.
_RUN = 3
# The share of the starts unlike those of prose that are learned beside it.
_ODD_STARTS = 0.25


class _Text(NamedTuple):
    keys: Hashes
    gaps: Bools
    starts: Ints
    opens: bool


class ReplayBuffer:
    def __init__(self) -> None:
        self._texts: list[_Text] = []
        self._prose: list[_Text] = []
        self._names: set[bytes] = set()
        self._size = self._prose_size = 0
        self._strings, self._prose_strings = StringTable(), StringTable()

    def add(self, batch: Boundaries, *, in_order: bool = False) -> None:
        """Texts `in_order` are a corpus's, and count as often as it has them."""
        if self._size > _MOST_WORDS:
            self._texts, self._names, self._size = [], set(), 0
            self._strings = StringTable(self._prose_strings)
        self._strings.update(
            zip(batch.words.keys.tolist(), batch.words.texts(), strict=True)
        )
        for text in _texts_of(batch):
            name = text.keys.tobytes() + text.gaps.tobytes() + text.starts.tobytes()
            if in_order or name not in self._names:
                self._names.add(name)
                self._texts.append(text)
                self._size += len(text.keys)

    def add_prose(self, batch: Boundaries) -> None:
        if self._prose_size < _MOST_PROSE:
            strings = dict(
                zip(batch.words.keys.tolist(), batch.words.texts(), strict=True)
            )
            self._prose_strings |= strings
            self._strings |= strings
            self._prose += _texts_of(batch)
            self._prose_size += len(batch.gaps)

    def draw(self, size: int) -> Boundaries:
        """About this many of the treebank's words, and their share of prose."""
        texts = _drawn(self._texts, size / self._size, _RUN)
        if self._prose:
            texts += _drawn(self._prose, _PROSE_SHARE * size / self._prose_size, 1)
        keys, gaps, starts, opens = zip(*texts, strict=True)
        words = Words(
            np.concatenate(keys), np.array(list(map(len, keys))), self._strings
        )
        labels = np.concatenate(starts)
        if self._prose:
            labels[_passed_over(words, labels)] = MISSING
        return Boundaries(words, np.concatenate(gaps), labels, np.array(opens))


def _passed_over(words: Words, starts: Ints) -> Ints:
    """Most of the starts that edited prose would not have: with no stop, or no capital.

    To cut prose at a name or an abbreviation is worse than to miss one of those.
    """
    places = np.flatnonzero(starts == 1)
    pairs = (words.strings.many(words.keys[own]) for own in (places - 1, places))
    is_odd = [a[-1].isalnum() or b.islower() for a, b in zip(*pairs, strict=True)]
    draws = torch.rand(len(places)).numpy()
    return places[np.array(is_odd, bool) & (draws > _ODD_STARTS)]


def _texts_of(batch: Boundaries) -> list[_Text]:
    ends = batch.words.lengths.cumsum().tolist()
    places = map(slice, [0, *ends], ends, strict=False)
    return [
        _Text(
            batch.words.keys[p].copy(),
            batch.gaps[p].copy(),
            batch.starts[p].astype(np.int8),
            opens,
        )
        for p, opens in zip(places, batch.opens.tolist(), strict=True)
    ]


def _drawn(texts: list[_Text], share: float, run: int) -> list[_Text]:
    count = max(round(share * len(texts) / run), 1)
    drawn = []
    for first in torch.randint(len(texts), (count,)).tolist():
        drawn.append(texts[first]._replace(opens=True))
        drawn += (texts[n % len(texts)] for n in range(first + 1, first + run))
    return drawn
