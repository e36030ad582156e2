"""Softmaxes for the tags and for the lemmas' edit trees, on one shared projection."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Bools, Floats, Ints, number_labels
from ..data.options import Options
from ..kernels.matmul import NO_MATRIX, Matrix
from ..lemmas.lemmatizer import Lemmatizer
from ..storage.weights import WeightReader
from ..transitions.constraints import class_of, external_pos
from .head import Head, LabelHead, Slice
from .lemmas import LemmaHead
from .softmaxes import Tagging, join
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
        project = NO_MATRIX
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
        seen, ranking = ((weights / n).inventory for n in ("dictionary", "ranking"))
        lemmatizer = Lemmatizer(lemmas.labels, seen, ranking)
        return tags, LemmaHead(lemmatizer, lemmas.packed(), tags.keys)


class TagHead(LabelHead):
    """A fine tag or a set of features goes only with a part of speech that it had."""

    def __init__(
        self,
        project: Matrix,
        layers: Mapping[str, Linear],
        pairs: Mapping[str, Iterable[tuple[str, str]]],
    ) -> None:
        super().__init__({name: layer.labels for name, layer in layers.items()})
        self.free = [MAIN_COLUMN] if MAIN_COLUMN in self.keys else list(self.keys)
        self.bound = [name for name in self.keys if name not in self.free]
        allowed = [self._allowed(name, pairs.get(name, ())) for name in self.bound]
        bound = join([layers[name] for name in self.bound], allowed)
        free = join([layers[name] for name in self.free])
        self._tag = self._retag = Tagging(project, free, bound)
        self._places = list(starmap(slice, pairwise(free.edges[0].tolist())))
        self.classes = np.array(list(map(class_of, self.labels.get("pos", ()))), int)
        external = [external_pos(own) for own in self.labels.get("morph", ())] or [""]
        is_external = np.array(list(map(bool, external)))
        # (parts of speech, sets of features)
        self._classes = np.where(
            is_external, list(map(class_of, external)), self.classes[:, None]
        )
        if "morph" in self.bound:
            # A word that is tagged again is not to have an ExtPos.
            bound = bound.penalised(self.bound.index("morph"), 1000 * is_external)
            self._retag = Tagging(project, free, bound)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        part.hidden, scores, best = self._tag(part.vectors)
        part.tagger = self
        for name, place in zip(self.free, self._places, strict=True):
            part.scores[name] = scores[:, place]
        for softmax, name in enumerate(self.free + self.bound):
            part.tags[name] = own = best[softmax]
            analysis.columns[name][part.place] = self.keys[name].take(own)

    def scores(self, part: Slice, name: str) -> Floats:
        """(words, labels), with minus infinity for those that are ruled out."""
        if name in self.free:
            return part.scores[name]
        assert part.hidden is not None
        pos = part.tags[MAIN_COLUMN]
        return self._tag.bound.scores(part.hidden, pos, self.bound.index(name))

    def word_classes(self, part: Slice) -> Ints:
        """As the constraints on a tree take them."""
        return self._classes[part.tags[MAIN_COLUMN], part.tags.get("morph", 0)]

    def retag(self, analysis: Analysis, part: Slice, words: Ints, pos: Ints) -> None:
        """Give some of the slice's words these parts of speech, and tags to fit."""
        assert part.hidden is not None
        best = self._retag.again(part.hidden[words], pos)
        for name, own in zip(self.free + self.bound, best, strict=True):
            analysis.columns[name][part.place][words] = self.keys[name][own]

    def _allowed(self, name: str, pairs: Iterable[tuple[str, str]]) -> Bools:
        """(parts of speech, labels)"""
        main, column = (number_labels(self.labels[n]) for n in (MAIN_COLUMN, name))
        seen = np.zeros((len(main), len(column)), bool)
        for pos, label in pairs:
            if pos and label:
                seen[main[pos], column[label]] = True
        # Partial annotation can leave a label or a part of speech with no partner.
        return seen | ~seen.any(axis=0) | ~seen.any(axis=1, keepdims=True)
