"""A small window network that says where sentences start."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Bools, Floats, Ints, offsets
from ..data.spelling import few_features
from ..data.words import Words
from ..inference.type_cache import cached
from ..kernels.compilation import kernel
from .base import Network, pack_layer
from .embedding import SumEmbedding
from .templates import FrozenTemplateLayer, TemplateLayer

# Row 0 is for places outside the text; the others are the patterns of three gaps.
_SPECIAL_ROWS = 1 + 2**3
_SLICE = 512


class Segmenter(Network):
    """Reads `window` words on each side of a boundary, and the spaces around it.

    Here the runs of `Words` are whole texts. `gaps` says which words have
    whitespace after them.
    """

    def __init__(self, *, width: int, hidden_width: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.embedding = SumEmbedding(few_features, width)
        self.hidden = TemplateLayer(
            width=width,
            templates=2 * window + 1,
            units=hidden_width,
            special=_SPECIAL_ROWS,
        )
        self.output = nn.Linear(hidden_width, 1)
        # It starts by splitting nothing. Half of the units speak for a boundary:
        # from zero, all could come to speak against one, and stay so.
        self.output.weight.data[0] = torch.linspace(-1, 1, hidden_width) / 5
        nn.init.constant_(self.output.bias, -3.0)

    def observe(self, words: Words, gaps: Bools, starts: Ints) -> None:
        self.embedding.observe(words)

    def forward(self, words: Words, gaps: Bools, starts: Ints) -> Tensor:
        """The loss, summed over the words for which `starts` is not MISSING.

        Texts are often single sentences, so most are run together here. Some lose
        their spacing, as in a Doc made from a list of words.
        """
        begins = offsets(words.lengths)
        gaps = gaps.copy()
        gaps[begins - 1] = gaps.mean() > 0.5
        gaps |= (torch.rand(len(begins)) < 0.15).numpy().repeat(words.lengths)
        apart = (torch.rand(len(begins)) < 0.2).numpy()
        apart[0] = True
        known = starts != MISSING
        known[begins[apart]] = False
        if not known.any():
            return torch.zeros(())
        texts = apart.cumsum().repeat(words.lengths)
        scores = self.score(words, gaps, texts)[torch.from_numpy(known)]
        return nn.functional.binary_cross_entropy_with_logits(
            scores, torch.from_numpy(starts[known]).float(), reduction="sum"
        )

    def score(self, words: Words, gaps: Bools, texts: Ints) -> Tensor:
        """The log odds that each word starts a sentence."""
        table = self.hidden.tabulate(self.drop(self.embedding(words), 0.5))
        rows = _windows(gaps, texts, self.window)
        return self.output(self.hidden(table, rows))[:, 0]

    def freeze(self) -> FrozenSegmenter:
        return FrozenSegmenter(self)


@kernel
def _windows(gaps: Bools, texts: Ints, window: int) -> Ints:
    """Each word's templates. `texts` numbers the text that each word is in."""
    count = len(gaps)
    rows = np.zeros((count, 2 * window + 1), np.int64)
    for word in range(count):
        for other in range(max(word - window, 0), min(word + window, count)):
            if texts[other] == texts[word]:
                rows[word, other - word + window] = _SPECIAL_ROWS + other
        pattern = 0
        for other in range(word - 2, word + 1):
            inside = (
                0 <= other < count - 1
                and texts[other] == texts[other + 1] == texts[word]
            )
            pattern = 2 * pattern + (gaps[other] if inside else True)
        rows[word, -1] = 1 + pattern
    return rows


class FrozenSegmenter:
    def __init__(self, segmenter: Segmenter) -> None:
        self.window = segmenter.window
        self.hidden = FrozenTemplateLayer(segmenter.hidden)
        self.output = pack_layer(segmenter.output)
        self.embed = cached(segmenter.embedding.freeze(), segmenter.embedding.width)

    def __call__(self, words: Words, gaps: Bools) -> Floats:
        """The log odds that each word starts a sentence."""
        texts = np.arange(len(words.lengths)).repeat(words.lengths)
        scores = np.empty(len(gaps), np.float32)
        for start in range(0, len(gaps), _SLICE):
            before = min(start, self.window + 2)
            seen = slice(start - before, start + _SLICE + self.window + 2)
            table = self.hidden.tabulate(self.embed(words.alone(words.keys[seen])))
            rows = _windows(gaps[seen], texts[seen], self.window)
            hidden = self.hidden(table, rows[before : before + _SLICE])
            scores[start : start + _SLICE] = self.output(hidden)[:, 0]
        return scores
