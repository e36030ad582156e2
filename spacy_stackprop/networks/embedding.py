"""Vectors for words out of context, from their spelling."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Floats, Ints, offsets, windows
from ..data.spelling import Features, characters, form
from ..data.words import Words
from ..kernels.compilation import kernel, summing_kernel
from .base import Network, as_array, linear, pack_layer
from .lexicon import Lexicon
from .templates import FrozenTemplateLayer, TemplateLayer

Extract = Callable[[str], Sequence[str]]
_LOWERED, _RAISED = 0.06, 0.06
_VECTOR_DROPOUT = 0.15


class Embedding(Network):
    """Words to (words, `width`). Its frozen form does the same."""

    width: int

    def observe(self, words: Words) -> None:
        for module in self.modules():
            if isinstance(module, Lexicon):
                module.observe(words)


class SumEmbedding(Embedding):
    """layer_norm(sum of the embeddings of a word's features and any pretrained vector)

    In training, some sentences are read in small letters and some in capitals.
    """

    def __init__(
        self,
        extract: Features,
        width: int,
        min_count: int = 2,
        pretrained_width: int = 0,
    ) -> None:
        super().__init__()
        self.width = width
        self.marks, self.bodies = extract.marks, extract.bodies
        self.lexicon = Lexicon(extract, width, min_count=min_count)
        self.pretrained = (
            linear(pretrained_width, width, 0.3) if pretrained_width else None
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Words) -> Tensor:
        types, places = words.types()
        rows = self.lexicon.find_words(types)[places]
        extra: Any = 0
        if self.pretrained is not None:
            vectors = torch.from_numpy(self._vectors(types))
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

    def _vectors(self, words: Words) -> Floats:
        """At one length, as every set of vectors has its own scale."""
        assert self.pretrained is not None
        vectors = words.strings.vectors(words.texts(), self.pretrained.in_features)
        vectors /= np.sqrt((vectors * vectors).mean(1, keepdims=True) + 1e-12)
        return vectors

    def freeze(self) -> Callable[[Words], Floats]:
        project = None if self.pretrained is None else pack_layer(self.pretrained)

        table, gain, bias = map(
            as_array, (self.lexicon.weight, *self.norm.parameters())
        )
        # A dictionary for each mark, so that no feature's string need be put together.
        by_mark: dict[str, dict[str, int]] = {mark: {} for mark in self.marks}
        for feature, row in self.lexicon.rows.items():
            by_mark[feature[0]][feature[1:]] = row
        finders, unknown = [rows.get for rows in by_mark.values()], repeat(0)
        bodies, width, eps = self.bodies, self.width, self.norm.eps

        def embed(words: Words) -> Floats:
            columns = zip(finders, bodies(words.texts()), strict=True)
            found = (
                map(find, column, unknown, strict=False) for find, column in columns
            )
            count = len(words.keys)
            rows = np.fromiter(
                chain.from_iterable(found), np.int64, len(finders) * count
            )
            if project is None:
                sums = np.zeros((count, width), np.float32)
            else:
                sums = np.ascontiguousarray(project(self._vectors(words)))
            _sum_and_normalise(table, rows, gain, bias, eps, sums)
            return sums

        return embed


@kernel
def _sum_and_normalise(
    table: Floats, rows: Ints, gain: Floats, bias: Floats, eps: float, sums: Floats
) -> None:
    """`rows` has all the words' first features, then their second, and so on."""
    for word in range(len(sums)):
        for place in range(word, len(rows), len(sums)):
            source, total = table[rows[place]], sums[word]
            for unit in range(len(total)):
                total[unit] += source[unit]
        _normalise(sums[word], gain, bias, eps)


@summing_kernel
def _normalise(vector: Floats, gain: Floats, bias: Floats, eps: float) -> None:
    mean = variance = np.float32(0)
    for unit in range(len(vector)):
        mean += vector[unit]
    mean /= np.float32(len(vector))
    for unit in range(len(vector)):
        variance += (vector[unit] - mean) ** 2
    scale = np.float32(1 / np.sqrt(variance / len(vector) + eps))
    for unit in range(len(vector)):
        vector[unit] = (vector[unit] - mean) * scale * gain[unit] + bias[unit]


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
