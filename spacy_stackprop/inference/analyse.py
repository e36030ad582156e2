"""From a Batch to a finished Analysis: sentences, then vectors, then each head."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..data.analysis import ROOT, UNSPECIFIED, Analysis
from ..data.arrays import Floats, changes
from ..data.batch import Batch
from ..data.options import Options
from ..data.predicted_tags import given_tags
from ..data.strings import keys_of
from ..data.words import Words
from ..multiwords.tables import MultiwordTables
from .confidence import probabilities
from .head import Head, Slice
from .segmenter import FastSegmenter
from .sentences import find_sentences, fragments

# Words that go through the networks at once, which bounds memory.
SLICE_WORDS = 1024
_ROOT, _UNSPECIFIED = keys_of([ROOT, UNSPECIFIED])

# Each slice of whole sentences: its place, its words, and a call for their vectors
# that any thread may make.
type Slices = Iterable[tuple[slice, Words, Callable[[], Floats]]]
type Step = Callable[[], None]


class Networks(NamedTuple):
    """All of a model that follows its tokenizer."""

    multiwords: MultiwordTables
    segmenter: FastSegmenter
    slices: Callable[[Batch, Words], Slices]
    heads: Sequence[Head]
    calibration: tuple[float, ...]

    def encode(
        self, batch: Batch, words: Words
    ) -> Iterator[tuple[slice, Words, Floats]]:
        return ((at, part, encode()) for at, part, encode in self.slices(batch, words))


def analyse(networks: Networks, batch: Batch, options: Options) -> Analysis:
    return PendingAnalysis(networks, batch, options).run()


class PendingAnalysis:
    """A Batch whose sentences are found. Its steps may run in any order, or at once."""

    def __init__(self, networks: Networks, batch: Batch, options: Options) -> None:
        self._networks, self._options = networks, options
        batch = networks.multiwords.apply(batch)
        starts = find_sentences(batch, networks.segmenter, options.line_breaks)
        self._analysis = analysis = Analysis(batch, starts)
        self._words = fragments(batch, analysis.first)
        for head in networks.heads:
            analysis.inventories.append(head.inventory)
            head.begin(analysis, options)

    def run(self) -> Analysis:
        for step in self.steps():
            step()
        return self.finish()

    def steps(self) -> Iterator[Step]:
        for part in self._networks.slices(self._analysis.batch, self._words):
            yield partial(self._predict, *part)

    def finish(self) -> Analysis:
        analysis, calibration = self._analysis, self._networks.calibration
        if analysis.evidence is not None:
            analysis.confidence = probabilities(analysis.evidence, calibration)
        if "dep" in analysis.columns:
            _join_roots(analysis)
        if self._options.overwrite:
            analysis.batch = analysis.batch.without(analysis.columns)
        if analysis.batch.given:
            _keep_given(analysis)
        return analysis

    def _predict(
        self, place: slice, words: Words, encode: Callable[[], Floats]
    ) -> None:
        tags = partial(given_tags, self._analysis.batch, place)
        part = Slice(place, words, encode(), tags)
        for head in self._networks.heads:
            head.predict(self._analysis, part, self._options)


def _join_roots(analysis: Analysis) -> None:
    """The roots of a long sentence's later fragments hang from the first."""
    heads, labels = analysis.heads, analysis.columns["dep"]
    roots = (heads == np.arange(len(heads))).nonzero()[0]
    labels[roots] = _ROOT
    if len(roots) > np.count_nonzero(analysis.first):
        first = changes(analysis.first.nonzero()[0].searchsorted(roots, "right"))
        heads[roots] = roots[first][first.cumsum() - 1]
        labels[roots[~first]] = _UNSPECIFIED
        if analysis.confidence is not None:
            analysis.confidence[roots[~first]] = 0


def _keep_given(analysis: Analysis) -> None:
    """The tree is always replaced, as its arcs depend on each other."""
    batch = analysis.batch
    for name, keys in analysis.columns.items():
        if name != "dep" and name in batch.given:
            given = batch.given[name][batch.word_tokens]
            given[list(_hidden_words(analysis))] = 0
            np.copyto(keys, given, where=given != 0)


def _hidden_words(analysis: Analysis) -> Iterator[int]:
    """Those that their token's given annotation is not about."""
    for first, whole in analysis.batch.whole_tokens().items():
        shown = analysis.shown(first) if whole.shown is None else whole.shown
        yield from (first + n for n in range(len(whole.forms)) if n != shown)
