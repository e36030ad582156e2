"""Softmaxes for the tags and for the lemmas' edit trees, on one shared projection."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Floats, Ints, number_labels
from ..data.options import Options
from ..kernels.matmul import Matrix
from ..lemmas.lemmatizer import Lemmatizer
from ..storage.weights import WeightReader
from .head import Head, LabelHead, Slice
from .spec import Linear, read_labels, read_linear

# The column that the others have to agree with.
MAIN_COLUMN = "pos"


@dataclass(frozen=True, kw_only=True)
class TaggerSpec:
    """A projection to `hidden_width` keeps large tag sets cheap."""

    hidden_width: int | None
    # Each column's share of the loss. One with no share has no softmax.
    shares: Mapping[str, float]

    @property
    def columns(self) -> list[str]:
        return [name for name, share in self.shares.items() if share]

    def load(self, weights: WeightReader, width: int) -> tuple[Head, ...]:
        project = None
        if self.hidden_width:
            project = read_linear(
                weights / "project", width, self.hidden_width
            ).packed()
        layers = {
            name: read_labels(weights / "outputs" / name, self.hidden_width or width)
            for name in self.columns
        }
        lemmas = layers.pop("lemma", None)
        tags = TagHead(project, layers, weights.inventory)
        if lemmas is None:
            return (tags,)
        return tags, LemmaHead(lemmas, (weights / "dictionary").inventory)


class TagHead(LabelHead):
    """A fine tag or a set of features goes only with a part of speech that it had."""

    def __init__(
        self,
        project: Matrix | None,
        layers: Mapping[str, Linear],
        pairs: Mapping[str, Iterable[tuple[str, str]]],
    ) -> None:
        super().__init__({name: layer.labels for name, layer in layers.items()})
        self.project = project
        self.outputs = {name: layers[name].packed() for name in self.keys}
        others = self.keys.keys() - {MAIN_COLUMN} if MAIN_COLUMN in self.keys else ()
        self.penalties = {n: self._penalties(n, pairs.get(n, ())) for n in others}

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        hidden = part.vectors if self.project is None else self.project(part.vectors)
        part.hidden = hidden
        best: dict[str, Ints] = {}
        for name, output in self.outputs.items():
            part.scores[name] = scores = output(hidden)
            if name in self.penalties:
                scores += self.penalties[name][best[MAIN_COLUMN]]
            best[name] = scores.argmax(axis=1)
            analysis.columns[name][part.place] = self.keys[name][best[name]]

    def _penalties(self, name: str, pairs: Iterable[tuple[str, str]]) -> Floats:
        """(parts of speech, labels): minus infinity for a pair that is ruled out."""
        main, column = (number_labels(self.labels[n]) for n in (MAIN_COLUMN, name))
        seen = np.zeros((len(main), len(column)), bool)
        for pos, label in pairs:
            if pos and label:
                seen[main[pos], column[label]] = True
        # Partial annotation can leave a label or a part of speech with no partner.
        allowed = seen | ~seen.any(axis=0) | ~seen.any(axis=1, keepdims=True)
        return np.where(allowed, 0, -np.inf).astype(np.float32)


class LemmaHead(Head):
    """Comes after the TagHead, whose projection and parts of speech it reads."""

    def __init__(self, layer: Linear, dictionary: Mapping[str, list[str]]) -> None:
        super().__init__({"lemma": layer.labels})
        self.lemmatizer = Lemmatizer(layer.labels, dictionary)
        self.output = layer.packed()

    def begin(self, analysis: Analysis, options: Options) -> None:
        if options.lemmas and self.output.outputs:
            analysis.columns["lemma"] = np.empty(len(analysis.heads), np.uint64)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        if (column := analysis.columns.get("lemma")) is not None:
            assert part.hidden is not None
            if MAIN_COLUMN in part.scores:
                pos = analysis.columns[MAIN_COLUMN][part.place]
            else:
                pos = np.zeros_like(part.words.keys)
            scores = self.output(part.hidden)
            lemmas = self.lemmatizer(part.words, scores, pos, analysis.label)
            column[part.place] = part.words.strings.add(lemmas)
