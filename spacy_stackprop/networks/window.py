"""The window encoder: the tagger's hidden layer in Zhang and Weiss 2016, 2.1."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data import spelling
from ..data.arrays import Floats, windows
from ..data.words import Words
from ..inference.type_cache import TypeCache
from .base import Network, as_array
from .embedding import Embedding, JoinedEmbedding, SlotEmbedding, word_embedding
from .templates import FrozenTemplates, Templates, activated

_REACH = 3


class _Group(nn.Module):
    """Features that are read up to `reach` words away. Row 0 is the null value."""

    def __init__(self, embedding: Embedding, reach: int, units: int) -> None:
        super().__init__()
        self.embedding, self.reach = embedding, reach
        self.templates = Templates(
            width=embedding.width, templates=2 * reach + 1, units=units, special=1
        )


class WindowEncoder(Network):
    """relu(bias + W [the embedded features of Table 1]), `width` units a word"""

    def __init__(self, *, width: int, pretrained_width: int) -> None:
        super().__init__()
        near = JoinedEmbedding(
            SlotEmbedding(spelling.capitalization, 4),
            SlotEmbedding(spelling.affixes, 16),
        )
        self.members = [
            _Group(SlotEmbedding(spelling.symbols, 8), 0, width),
            _Group(near, 1, width),
            _Group(word_embedding(64, pretrained_width), _REACH, width),
        ]
        self.groups = nn.ModuleList(self.members)
        self.bias = nn.Parameter(torch.full((width,), 0.2))

    def observe(self, words: Words) -> None:
        for group in self.members:
            group.embedding.observe(words)

    def forward(self, words: Words) -> Tensor:
        """(words, width)"""
        hidden: Tensor = self.bias
        for group in self.members:
            table = group.templates.tabulate(self.drop(group.embedding(words)))
            rows = windows(words.lengths, group.reach) + 1
            hidden = hidden + group.templates(table, rows)
        return self.drop(torch.relu(hidden))

    def freeze(self) -> FrozenWindowEncoder:
        return FrozenWindowEncoder(self)


class FrozenWindowEncoder:
    """What a word adds to each of its neighbours depends on its type, so is cached."""

    def __init__(self, encoder: WindowEncoder) -> None:
        self.bias = as_array(encoder.bias).copy()
        self.groups = [
            (group.embedding.freeze(), FrozenTemplates(group.templates), group.reach)
            for group in encoder.members
        ]
        null = self._add([templates.special for _, templates, _ in self.groups])
        self.cache = TypeCache(self._tabulate, null)

    def _add(self, tables: list[Floats]) -> Floats:
        total = np.zeros((len(tables[0]), 2 * _REACH + 1, len(self.bias)), np.float32)
        for table, (_, _, reach) in zip(tables, self.groups, strict=True):
            total[:, _REACH - reach : _REACH + reach + 1] += table
        return total

    def _tabulate(self, types: Words) -> Floats:
        return self._add([t.tabulate(embed(types))[1:] for embed, t, _ in self.groups])

    def __call__(self, words: Words) -> Floats:
        table, rows = self.cache.find(words)
        # MISSING picks the last item, which is the null row.
        rows = np.append(rows, 0)[windows(words.lengths, _REACH)]
        return activated(table, rows, self.bias)
