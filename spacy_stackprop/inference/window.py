"""The window encoder: the tagger's hidden layer in Zhang and Weiss 2016, 2.1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.arrays import Floats, windows
from ..data.words import Words
from ..storage.weights import WeightReader
from .embedding import JoinedEmbeddingSpec, SlotEmbeddingSpec, word_embedding
from .spec import Encoder, EncoderSpec
from .templates import FastTemplates, TemplateShape, activated
from .type_cache import TypeCache

_REACH = 3


class FeatureGroup(NamedTuple):
    """Features that are read up to `reach` words away."""

    embedding: EncoderSpec
    reach: int

    def shape(self, units: int) -> TemplateShape:
        """Row 0 is the null value."""
        width, templates = self.embedding.width, 2 * self.reach + 1
        return TemplateShape(width=width, templates=templates, units=units, special=1)


@dataclass(frozen=True, kw_only=True)
class WindowEncoderSpec:
    """relu(bias + W [the embedded features of Table 1]), `width` units a word"""

    width: int
    pretrained_width: int

    @property
    def groups(self) -> list[FeatureGroup]:
        near = SlotEmbeddingSpec("capitalization", 4), SlotEmbeddingSpec("affixes", 16)
        return [
            FeatureGroup(SlotEmbeddingSpec("symbols", 8), 0),
            FeatureGroup(JoinedEmbeddingSpec(near), 1),
            FeatureGroup(word_embedding(64, self.pretrained_width), _REACH),
        ]

    def load(self, weights: WeightReader) -> Encoder:
        return FastWindow(self, weights)


class FastWindow:
    """What a word adds to each of its neighbours depends on its type, so is cached."""

    def __init__(self, spec: WindowEncoderSpec, weights: WeightReader) -> None:
        self.bias = weights.array("bias", spec.width)
        self.groups = []
        for number, group in enumerate(spec.groups):
            own = weights / "groups" / number
            embed = group.embedding.load(own / "embedding")
            templates = FastTemplates(group.shape(spec.width), own / "templates")
            self.groups.append((embed, templates, group.reach))
        null = self._add([templates.special for _, templates, _ in self.groups])
        self.cache = TypeCache(self._tabulate, null)

    def _add(self, tables: list[Floats]) -> Floats:
        total = np.zeros((len(tables[0]), 2 * _REACH + 1, len(self.bias)), np.float32)
        for table, (_, _, reach) in zip(tables, self.groups, strict=True):
            total[:, _REACH - reach : _REACH + reach + 1] += table[
                ..., : len(self.bias)
            ]
        return total

    def _tabulate(self, types: Words) -> Floats:
        return self._add([t.tabulate(embed(types))[1:] for embed, t, _ in self.groups])

    def __call__(self, words: Words) -> Floats:
        table, rows = self.cache.find(words)
        # MISSING picks the last item, which is the null row.
        rows = np.append(rows, 0)[windows(words.lengths, _REACH)]
        return activated(table, rows, self.bias)
