"""A small window network that says where sentences start."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Bools, Ints, offsets
from ..data.strings import keys_of
from ..data.words import Words
from ..inference.cues import VALUES, find_cues
from ..inference.segmenter import SegmenterSpec, window_rows
from .base import Network
from .embedding import SumEmbedding
from .templates import TemplateLayer, gather

# How often a paragraph stays apart from the text before it.
_PARTED = 0.6
_STRONG_STOPS = keys_of(["?", "!"])


class Segmenter(Network):
    def __init__(self, spec: SegmenterSpec, cues: int = 0) -> None:
        super().__init__()
        self.window, hidden_width = spec.window, spec.hidden_width
        self.embedding = SumEmbedding(spec.embedding)
        self.hidden = TemplateLayer(spec.hidden)
        self.cues = (
            nn.Parameter(torch.zeros(VALUES, cues, hidden_width)) if cues else None
        )
        self.output = nn.Linear(hidden_width, 1)
        # It starts by splitting nothing. Half of the units speak for a boundary:
        # from zero, all could come to speak against one, and stay so.
        self.output.weight.data[0] = torch.linspace(-1, 1, hidden_width) / 5
        nn.init.constant_(self.output.bias, -3.0)

    def observe(self, *batch: Any) -> None:
        """A batch's prose has too many words to keep, so they come through `admit`."""

    def admit(self, words: Words) -> None:
        self.embedding.observe(words)

    def forward(self, words: Words, gaps: Bools, starts: Ints, opens: Bools) -> Tensor:
        """The loss, summed over the words for which `starts` is not MISSING.

        Texts are often single sentences, so they are run together here, and some
        paragraphs too. Some lose their spacing, as in a Doc made from a list of words,
        and some the space after a stop.
        """
        begins = offsets(words.lengths)
        gaps = gaps.copy()
        gaps[begins - 1] = gaps.mean() > 0.5
        gaps |= (torch.rand(len(begins)) < 0.15).numpy().repeat(words.lengths)
        gaps[_slips(words, starts)] = False
        apart = torch.rand(len(begins)).numpy() < np.where(opens, _PARTED, 0.1)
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
        rows = window_rows(gaps, texts, self.window)
        more: Any = 0
        if self.cues is not None:
            more = gather(
                self.cues, find_cues(words.keys, gaps, texts).astype(np.int64)
            )
        return self.output(self.hidden(table, rows, more))[:, 0]


def _slips(words: Words, starts: Ints) -> Ints:
    """Some of the ? and ! that end a sentence."""
    ends = np.flatnonzero(np.isin(words.keys[:-1], _STRONG_STOPS) & (starts[1:] == 1))
    return ends[(torch.rand(len(ends)) < 0.15).numpy()]
