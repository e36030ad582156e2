"""A small window network that says where sentences start."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.arrays import Bools, Floats, Ints, run_numbers
from ..data.spelling import FEW_MARKS
from ..data.words import Words
from ..kernels.binding import pooled
from ..kernels.compilation import flat_kernel, inner_kernel
from ..kernels.matmul import SET, Matrix, multiply
from ..kernels.templates import activate, add_rows, score
from ..storage.weights import WeightReader
from .cues import VALUES, find_cues
from .embedding import SumEmbeddingSpec
from .spec import read_linear
from .templates import FastTemplateLayer, TemplateShape
from .type_cache import cached

# Row 0 is for places outside the text; the others are the patterns of three gaps.
_SPECIAL_ROWS = 1 + 2**3
_SLICE = 512


@dataclass(frozen=True, kw_only=True)
class SegmenterSpec:
    """Reads `window` words on each side of a boundary, and the spaces around it.

    Here the runs of `Words` are whole texts. `gaps` says which words have
    whitespace after them. Its cues tell it of what lies further off.
    """

    width: int
    hidden_width: int
    window: int

    @property
    def embedding(self) -> SumEmbeddingSpec:
        return SumEmbeddingSpec(FEW_MARKS, self.width)

    @property
    def hidden(self) -> TemplateShape:
        return TemplateShape(
            width=self.width,
            templates=2 * self.window + 1,
            units=self.hidden_width,
            special=_SPECIAL_ROWS,
        )

    def load(self, weights: WeightReader, cues: int = 0) -> FastSegmenter:
        """One that was saved before format 3 has no cues."""
        return FastSegmenter(self, weights, cues)


def window_rows(gaps: Bools, texts: Ints, window: int) -> Ints:
    """Each word's templates. `texts` numbers the text that each word is in."""
    _fill_rows(gaps, texts, rows := np.empty((len(gaps), 2 * window + 1), np.int64))
    return rows


@flat_kernel
def _fill_rows(gaps: Bools, texts: Ints, rows: Ints) -> None:
    for word in range(len(gaps)):
        _find_rows(gaps, texts, word, rows[word])


@inner_kernel
def _find_rows(gaps: Bools, texts: Ints, word: int, rows: Ints) -> None:
    count, window = len(gaps), len(rows) // 2
    for place in range(2 * window):
        other = word - window + place
        inside = 0 <= other < count and texts[other] == texts[word]
        rows[place] = _SPECIAL_ROWS + other if inside else 0
    pattern = 0
    for other in range(word - 2, word + 1):
        inside = (
            0 <= other < count - 1 and texts[other] == texts[other + 1] == texts[word]
        )
        pattern = 2 * pattern + (gaps[other] if inside else True)
    rows[-1] = 1 + pattern


class _Scorer(NamedTuple):
    """The weights, and room for a slice of words."""

    matrix: Matrix
    cues: Floats
    hidden_bias: Floats
    weight: Floats
    bias: Floats
    table: Floats
    products: Floats  # in the table
    rows: Ints
    hidden: Floats


class FastSegmenter:
    def __init__(self, spec: SegmenterSpec, weights: WeightReader, cues: int) -> None:
        self.reach, units = spec.window + 2, spec.hidden_width
        hidden = FastTemplateLayer(spec.hidden, weights / "hidden")
        cue_table = np.zeros((VALUES, 0, units), np.float32)
        if cues:
            cue_table = weights.array("cues", VALUES, cues, units)
        weight, bias, _ = read_linear(weights / "output", units, 1)
        self.embed = cached(spec.embedding.load(weights / "embedding"), spec.width)

        def new_scorer() -> _Scorer:
            return _Scorer(
                *(hidden.matrix, cue_table, hidden.bias, weight, bias),
                *hidden.new_table(_SLICE + 2 * self.reach),
                np.empty(spec.hidden.templates, np.int64),
                np.empty(units, np.float32),
            )

        self.score = pooled(_score, new_scorer)

    def __call__(self, words: Words, gaps: Bools) -> Floats:
        """The log odds that each word starts a sentence."""
        texts = run_numbers(words.lengths)
        scores = np.empty(len(gaps), np.float32)
        cues = find_cues(words.keys, gaps, texts)
        for start in range(0, len(gaps), _SLICE):
            before, own = min(start, self.reach), slice(start, start + _SLICE)
            seen = slice(start - before, own.stop + self.reach)
            vectors = self.embed(words.alone(words.keys[seen]))
            self.score(vectors, gaps[seen], texts[seen], before, cues[own], scores[own])
        return scores


@flat_kernel
def _score(
    scorer: _Scorer,
    vectors: Floats,
    gaps: Bools,
    texts: Ints,
    before: int,
    cues: Ints,
    scores: Floats,
) -> None:
    """The last two leave out the words `before`, and any at the end."""
    matrix, cue_table, hidden_bias, weight, bias, table, products, rows, hidden = scorer
    multiply(matrix, vectors, products, SET)
    for word in range(len(scores)):
        _find_rows(gaps, texts, before + word, rows)
        add_rows(cue_table, cues[word, : cue_table.shape[1]], hidden_bias, hidden)
        activate(table, rows, hidden, hidden)
        score(weight, bias, hidden, scores[word:])
