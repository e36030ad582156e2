"""Vectors for words out of context, from their spelling."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Ints, offsets, windows
from .base import Network, as_array
from .lexicon import Lexicon
from .scorer import FrozenTemplateLayer, TemplateLayer
from .spelling import characters, form
from .words import Words

Extract = Callable[[str], Sequence[str]]


class Embedding(Network):
    """Words to (words, `width`). Its frozen form does the same."""

    width: int

    def observe(self, words: Words) -> None:
        for module in self.modules():
            if isinstance(module, Lexicon):
                module.observe(words)


class SumEmbedding(Embedding):
    """layer_norm(sum of the embeddings of a word's features)"""

    def __init__(self, extract: Extract, width: int) -> None:
        super().__init__()
        self.width = width
        self.lexicon = Lexicon(extract, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Words) -> Tensor:
        types, places = words.types()
        return self.norm(self.lexicon(self.lexicon.find_words(types)[places]))

    def freeze(self) -> Callable[[Words], Floats]:
        def embed(words: Words) -> Floats:
            sums = self.lexicon.infer(self.lexicon.find_words(words))
            share = np.float32(1 / self.width)
            sums -= sums.sum(axis=1, keepdims=True) * share
            variances = (sums * sums).sum(axis=1, keepdims=True) * share
            sums /= np.sqrt(variances + self.norm.eps)
            return sums * as_array(self.norm.weight) + as_array(self.norm.bias)

        return embed


class SlotEmbedding(Embedding):
    """The embeddings of a word's features side by side, `width` numbers each."""

    def __init__(self, extract: Extract, width: int) -> None:
        super().__init__()
        self.width = width * len(extract("word"))
        self.lexicon = Lexicon(extract, width, rarity=2.0)

    def forward(self, words: Words) -> Tensor:
        rows = self.lexicon.find_words(words).reshape(-1, 1)
        return self.lexicon(rows).view(-1, self.width)

    def freeze(self) -> Callable[[Words], Floats]:
        def embed(words: Words) -> Floats:
            rows = self.lexicon.find_words(words).reshape(-1, 1)
            return self.lexicon.infer(rows).reshape(-1, self.width)

        return embed


class CharacterEmbedding(Embedding):
    """The maximum of a convolution over each five characters of a word."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.lexicon = Lexicon(characters, width, spread=0.5)
        self.convolution = TemplateLayer(
            width=width, templates=5, units=width, special=1
        )

    def _spell(self, words: Words) -> tuple[Ints, Ints]:
        spellings = [characters(text) for text in words.texts()]
        rows = self.lexicon.find(chain.from_iterable(spellings))
        return rows[:, None], np.array(list(map(len, spellings)))

    def forward(self, words: Words) -> Tensor:
        types, places = words.types()
        rows, lengths = self._spell(types)
        table = self.convolution.tabulate(self.lexicon(rows))
        hidden = self.convolution(table, windows(lengths, 2) + 1)
        pooled = torch.segment_reduce(hidden, "max", lengths=torch.from_numpy(lengths))
        return pooled.index_select(0, torch.from_numpy(places))

    def freeze(self) -> Callable[[Words], Floats]:
        convolution = FrozenTemplateLayer(self.convolution)

        def embed(words: Words) -> Floats:
            rows, lengths = self._spell(words)
            table = convolution.tabulate(self.lexicon.infer(rows))
            hidden = convolution(table, windows(lengths, 2) + 1)
            return np.maximum.reduceat(hidden, offsets(lengths))

        return embed


class PretrainedEmbedding(Embedding):
    """The vectors that come with the words, which are not trained."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, words: Words) -> Tensor:
        types, places = words.types()
        return torch.from_numpy(self.freeze()(types)[places])

    def freeze(self) -> Callable[[Words], Floats]:
        return lambda words: words.strings.vectors(words.texts(), self.width)


class JoinedEmbedding(Embedding):
    """Several embeddings side by side."""

    def __init__(self, *parts: Embedding) -> None:
        super().__init__()
        self.members = [part for part in parts if part.width]
        self.parts = nn.ModuleList(self.members)
        self.width = sum(part.width for part in parts)

    def forward(self, words: Words) -> Tensor:
        return torch.cat([part(words) for part in self.members], dim=1)

    def freeze(self) -> Callable[[Words], Floats]:
        parts = [part.freeze() for part in self.members]
        return lambda words: np.concatenate([part(words) for part in parts], axis=1)


def word_embedding(width: int, pretrained_width: int, *more: Embedding) -> Embedding:
    """A learned vector for the word's form, and its pretrained one if there is one."""
    learned, pretrained = (
        SlotEmbedding(form, width),
        PretrainedEmbedding(pretrained_width),
    )
    return JoinedEmbedding(learned, pretrained, *more)
