"""A small window network that says where sentences start."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Bools, Floats, Ints
from ..data.spelling import FEW_MARKS
from ..data.words import Words
from ..kernels.compilation import flat_kernel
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
    _fill_rows(
        gaps, texts, window, rows := np.zeros((len(gaps), 2 * window + 1), np.int64)
    )
    return rows


@flat_kernel
def _fill_rows(gaps: Bools, texts: Ints, window: int, rows: Ints) -> None:
    count = len(gaps)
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


class FastSegmenter:
    def __init__(self, spec: SegmenterSpec, weights: WeightReader, cues: int) -> None:
        self.window = spec.window
        self.hidden = FastTemplateLayer(spec.hidden, weights / "hidden")
        self.cues = np.zeros((VALUES, 0, spec.hidden_width), np.float32)
        if cues:
            self.cues = weights.array("cues", VALUES, cues, spec.hidden_width)
        self.output = read_linear(weights / "output", spec.hidden_width, 1)
        self.embed = cached(spec.embedding.load(weights / "embedding"), spec.width)

    def __call__(self, words: Words, gaps: Bools) -> Floats:
        """The log odds that each word starts a sentence."""
        texts = np.arange(len(words.lengths)).repeat(words.lengths)
        scores = np.empty(len(gaps), np.float32)
        cues = find_cues(words.keys, gaps, texts)
        for start in range(0, len(gaps), _SLICE):
            before = min(start, self.window + 2)
            seen = slice(start - before, start + _SLICE + self.window + 2)
            table = self.hidden.tabulate(self.embed(words.alone(words.keys[seen])))
            rows = window_rows(gaps[seen], texts[seen], self.window)
            own = slice(start, start + _SLICE)
            hidden = np.empty_like(self.hidden.bias)
            _score(
                table,
                rows[before:],
                self.cues,
                cues[own],
                self.hidden.bias,
                *self.output[:2],
                hidden,
                scores[own],
            )
        return scores


@flat_kernel
def _score(
    table: Floats,
    rows: Ints,
    cue_table: Floats,
    cues: Ints,
    hidden_bias: Floats,
    weight: Floats,
    bias: Floats,
    hidden: Floats,
    scores: Floats,
) -> None:
    for word in range(len(scores)):
        add_rows(cue_table, cues[word, : cue_table.shape[1]], hidden_bias, hidden)
        activate(table, rows[word], hidden, hidden)
        score(weight, bias, hidden, scores[word:])
