"""The head for lemmas, which works out each word with its tags once."""

from collections.abc import Container
from typing import Any

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Hashes
from ..data.options import Options
from ..kernels.matmul import Matrix
from ..lemmas.candidates import Tagged
from ..lemmas.lemmatizer import Doubt, Lemmatizer
from .head import Head, Slice

TAG_COLUMNS = "pos", "tag", "morph"
_CAPACITY = 2**17
_ODD = np.uint64(0x9E3779B97F4A7C15)


class LemmaHead(Head):
    """It reads the TagHead's projection, and those of its `columns` that it has."""

    is_last = True

    def __init__(
        self, lemmatizer: Lemmatizer, output: Matrix, columns: Container[str]
    ) -> None:
        super().__init__({"lemma": lemmatizer.rules})
        self.lemmatizer, self.output, self.columns = lemmatizer, output, columns
        self._lemmas: dict[int, str] = {}
        self._doubts: dict[int, Doubt] = {}

    def begin(self, analysis: Analysis, options: Options) -> None:
        if options.lemmas and self.output.outputs:
            analysis.columns["lemma"] = np.empty(len(analysis.heads), np.uint64)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        if (column := analysis.columns.get("lemma")) is None:
            return
        if len(self._lemmas) + len(self._doubts) > _CAPACITY:
            self._lemmas, self._doubts = {}, {}
        keys, first = part.words.keys, analysis.first[part.place]
        tags = [
            analysis.columns[name][part.place]
            if name in self.columns
            else np.zeros_like(keys)
            for name in TAG_COLUMNS
        ]
        cases = _mixed(keys, first, *tags).tolist()
        lemmas: list[Any] = list(map(self._lemmas.get, cases))
        if None in lemmas:
            doubts: dict[int, Doubt] = {}
            new = [place for place, lemma in enumerate(lemmas) if lemma is None]
            words = zip(
                part.words.strings.many(keys[new]),
                *(map(analysis.label, own[new].tolist()) for own in tags),
                first[new].tolist(),
                strict=True,
            )
            for place, word in zip(new, words, strict=True):
                case = cases[place]
                found = self._lemmas.get(case) or self._doubts.get(case)
                if isinstance(
                    found := found or self.lemmatizer(Tagged._make(word)), str
                ):
                    lemmas[place] = self._lemmas[case] = found
                else:
                    doubts[place] = self._doubts[case] = found
            if doubts:
                assert part.hidden is not None
                scores = self.output(part.hidden[list(doubts)])
                rows = zip(
                    doubts.items(), scores, scores.max(axis=1).tolist(), strict=True
                )
                for (place, doubt), own, best in rows:
                    lemmas[place] = doubt.settle(own, best)
        column[part.place] = part.words.strings.add(lemmas)


def _mixed(keys: Hashes, *others: Any) -> Hashes:
    for other in others:
        keys = keys * _ODD + other
    return keys
