"""Vectors for words out of context, from their spelling."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ..data.arrays import Floats, Ints, offsets, windows
from ..data.spelling import GROUPS, Features, characters
from ..data.words import Words
from ..kernels.binding import bind
from ..kernels.compilation import flat_kernel
from ..kernels.vectors import (
    FLOAT,
    Array,
    Span,
    Value,
    loop,
    spans,
    total,
    vector_kernel,
)
from ..storage.weights import WeightReader
from .lexicon import FeatureRows, Table, read_table
from .spec import Encoder, EncoderSpec, read_linear
from .spelling import SpellingRows
from .templates import FastTemplateLayer, TemplateShape

NORM_EPS = 1e-5


@dataclass(frozen=True)
class SumEmbeddingSpec:
    """layer_norm(the embeddings of a word's features + any pretrained vector)"""

    marks: str  # of its Features
    width: int
    min_count: int = 2
    pretrained_width: int = 0

    def load(self, weights: WeightReader) -> Encoder:
        width, project = self.width, None
        table = read_table(weights / "lexicon", width)
        gain, bias = ((weights / "norm").array(n, width) for n in ("weight", "bias"))
        if self.pretrained_width:
            layer = read_linear(weights / "pretrained", self.pretrained_width, width)
            project = layer.packed()
        add_up = bind(_embed, (table, gain, bias))
        find = SpellingRows(Features(self.marks), (weights / "lexicon").inventory)

        def embed(words: Words) -> Floats:
            rows = find(words.texts())
            if project is None:
                sums = np.zeros((len(rows), width), np.float32)
            else:
                sums = np.ascontiguousarray(project(self.pretrained(words)))
            add_up(rows, sums)
            return sums

        return embed

    def pretrained(self, words: Words) -> Floats:
        """At one length, as every set of vectors has its own scale."""
        vectors = words.strings.vectors(words.texts(), self.pretrained_width)
        vectors /= np.sqrt((vectors * vectors).mean(1, keepdims=True) + 1e-12)
        return vectors


@flat_kernel
def _embed(weights: tuple[Table, Floats, Floats], rows: Ints, sums: Floats) -> None:
    """`rows` is (words, features)."""
    table, gain, bias = weights
    _sum_and_normalise(table, rows, gain, bias, sums)


@vector_kernel
def _sum_and_normalise(
    table: Any, rows: Array, gain: Array, bias: Array, sums: Array
) -> None:
    words, width = sums.shape
    for word in loop(0, words):
        for feature in loop(0, rows.shape[1]):
            row = rows[word, feature]
            for span in spans(width):
                sums[word, span] += (
                    table.values[row, span].to(FLOAT) * table.scales[row]
                )
        _normalise(sums[word], gain, bias)


def _normalise(vector: Array, gain: Array, bias: Array) -> None:
    (width,) = vector.shape
    mean = total(width, vector.__getitem__) / width.to(FLOAT)

    def square(span: Span) -> Value:
        return (vector[span] - mean) * (vector[span] - mean)

    scale = 1 / (total(width, square) / width.to(FLOAT) + NORM_EPS).sqrt()
    for span in spans(width):
        vector[span] = (vector[span] - mean) * scale * gain[span] + bias[span]


@dataclass(frozen=True)
class SlotEmbeddingSpec:
    """The embeddings of a word's features side by side."""

    group: str  # one of the GROUPS of features
    slot_width: int

    @property
    def width(self) -> int:
        return self.slot_width * len(GROUPS[self.group]("word"))

    def load(self, weights: WeightReader) -> Encoder:
        table = read_table(weights / "lexicon", self.slot_width)
        rows, extract = FeatureRows((weights / "lexicon").inventory), GROUPS[self.group]

        def embed(words: Words) -> Floats:
            slots = table.take(rows.find_texts(extract, words.texts()))
            return slots.reshape(len(slots), -1)

        return embed


@dataclass(frozen=True)
class CharacterEmbeddingSpec:
    """The maximum of a convolution over each five characters of a word."""

    width: int

    @property
    def convolution(self) -> TemplateShape:
        return TemplateShape(width=self.width, templates=5, units=self.width, special=1)

    def load(self, weights: WeightReader) -> Encoder:
        table = read_table(weights / "lexicon", self.width)
        known = FeatureRows((weights / "lexicon").inventory)
        convolution = FastTemplateLayer(self.convolution, weights / "convolution")

        def embed(words: Words) -> Floats:
            rows, lengths = spell(known, words)
            products = convolution.tabulate(table.take(rows))
            hidden = convolution(products, windows(lengths, 2) + 1)
            return np.maximum.reduceat(hidden, offsets(lengths))

        return embed


def spell(known: FeatureRows, words: Words) -> tuple[Ints, Ints]:
    """The rows of all the words' characters, and how many each word has."""
    spellings = [characters(text) for text in words.texts()]
    rows = known.find(chain.from_iterable(spellings))
    return rows, np.array(list(map(len, spellings)))


@dataclass(frozen=True)
class PretrainedEmbeddingSpec:
    """The vectors that come with the words, which are not trained."""

    width: int

    def load(self, weights: WeightReader) -> Encoder:
        return lambda words: words.strings.vectors(words.texts(), self.width)


@dataclass(frozen=True)
class JoinedEmbeddingSpec:
    """Several embeddings side by side."""

    parts: tuple[EncoderSpec, ...]

    @property
    def width(self) -> int:
        return sum(part.width for part in self.parts)

    def load(self, weights: WeightReader) -> Encoder:
        parts = [part.load(weights / "parts" / n) for n, part in enumerate(self.parts)]
        return lambda words: np.concatenate([part(words) for part in parts], axis=1)


def word_embedding(
    width: int, pretrained_width: int, character_width: int = 0
) -> EncoderSpec:
    """A learned vector for the word's form, and the others that have a width."""
    parts: tuple[EncoderSpec, ...] = (
        SlotEmbeddingSpec("form", width),
        PretrainedEmbeddingSpec(pretrained_width),
        CharacterEmbeddingSpec(character_width),
    )
    return JoinedEmbeddingSpec(tuple(part for part in parts if part.width))
