"""A small window network that says where sentences start."""

import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Bools, Ints, offsets
from ..data.words import Words
from ..inference.segmenter import SegmenterSpec, window_rows
from .base import Network
from .embedding import SumEmbedding
from .templates import TemplateLayer


class Segmenter(Network):
    def __init__(self, spec: SegmenterSpec) -> None:
        super().__init__()
        self.window, hidden_width = spec.window, spec.hidden_width
        self.embedding = SumEmbedding(spec.embedding)
        self.hidden = TemplateLayer(spec.hidden)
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
        rows = window_rows(gaps, texts, self.window)
        return self.output(self.hidden(table, rows))[:, 0]
