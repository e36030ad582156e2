"""Vectors for words out of context, from their spelling."""

from typing import Any

import torch
from torch import Tensor, nn

from ..data.arrays import windows
from ..data.emoji import with_smileys
from ..data.spelling import FORM_MARK, GROUPS, Features, characters
from ..data.words import Words
from ..inference.embedding import (
    NORM_EPS,
    CharacterEmbeddingSpec,
    JoinedEmbeddingSpec,
    PretrainedEmbeddingSpec,
    SlotEmbeddingSpec,
    SumEmbeddingSpec,
    spell,
)
from .base import Network, build_network, linear
from .lexicon import Lexicon
from .templates import TemplateLayer

_LOWERED, _RAISED = 0.06, 0.06
_VECTOR_DROPOUT = 0.15


class Embedding(Network):
    """Words to (words, width)."""

    def observe(self, words: Words) -> None:
        for module in self.modules():
            if isinstance(module, Lexicon):
                module.observe(words)


class SumEmbedding(Embedding):
    """In training, some sentences are read in small letters and some in capitals."""

    def __init__(self, spec: SumEmbeddingSpec) -> None:
        super().__init__()
        self.spec, width, pretrained = spec, spec.width, spec.pretrained_width
        self.lexicon = Lexicon(Features(spec.marks), width, min_count=spec.min_count)
        self.pretrained = linear(pretrained, width, 0.3) if pretrained else None
        self.norm = nn.LayerNorm(width, NORM_EPS)

    def forward(self, words: Words) -> Tensor:
        types, places = words.types()
        texts = with_smileys(types.texts(), self.lexicon.rows, FORM_MARK)
        rows = self.lexicon.find_texts(texts)[places]
        extra: Any = 0
        if self.pretrained is not None:
            vectors = torch.from_numpy(self.spec.pretrained(types))
            extra = self.pretrained(vectors).index_select(0, torch.from_numpy(places))
            if self.training:
                extra = extra * (torch.rand(len(extra), 1) > _VECTOR_DROPOUT)
        if self.training:
            draws = torch.rand(len(words.lengths)).numpy()
            for recase, chosen in (
                (str.lower, draws < _LOWERED),
                (str.upper, draws > 1 - _RAISED),
            ):
                places, part = words.select(chosen)
                if len(places):
                    rows[places] = self.lexicon.find_texts(map(recase, part.texts()))
        return self.norm(self.lexicon(rows) + extra)


class SlotEmbedding(Embedding):
    def __init__(self, spec: SlotEmbeddingSpec) -> None:
        super().__init__()
        self.width = spec.width
        self.lexicon = Lexicon(GROUPS[spec.group], spec.slot_width, rarity=2.0)

    def forward(self, words: Words) -> Tensor:
        rows = self.lexicon.find_texts(words.texts()).reshape(-1, 1)
        return self.lexicon(rows).view(-1, self.width)


class CharacterEmbedding(Embedding):
    def __init__(self, spec: CharacterEmbeddingSpec) -> None:
        super().__init__()
        self.lexicon = Lexicon(characters, spec.width, spread=0.5)
        self.convolution = TemplateLayer(spec.convolution)

    def forward(self, words: Words) -> Tensor:
        types, places = words.types()
        rows, lengths = spell(self.lexicon.rows, types)
        table = self.convolution.tabulate(self.lexicon(rows[:, None]))
        hidden = self.convolution(table, windows(lengths, 2) + 1)
        pooled = torch.segment_reduce(hidden, "max", lengths=torch.from_numpy(lengths))
        return pooled.index_select(0, torch.from_numpy(places))


class PretrainedEmbedding(Embedding):
    def __init__(self, spec: PretrainedEmbeddingSpec) -> None:
        super().__init__()
        self.width = spec.width

    def forward(self, words: Words) -> Tensor:
        types, places = words.types()
        vectors = types.strings.vectors(types.texts(), self.width)
        return torch.from_numpy(vectors[places])


class JoinedEmbedding(Embedding):
    def __init__(self, spec: JoinedEmbeddingSpec) -> None:
        super().__init__()
        self.parts = nn.ModuleList(map(build_network, spec.parts))

    def forward(self, words: Words) -> Tensor:
        return torch.cat([part(words) for part in self.parts], dim=1)
