"""Softmaxes for the tags and for the lemmas' edit trees, on one shared projection."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Bools, Floats, Ints, number_labels
from ..data.options import Options
from ..kernels.matmul import Matrix
from ..lemmas.lemmatizer import Lemmatizer
from ..storage.weights import WeightReader
from ..transitions.constraints import class_of, external_pos
from .fitting_tags import fit_tags
from .head import Head, LabelHead, Slice
from .lemmas import LemmaHead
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
        seen, ranking = ((weights / n).inventory for n in ("dictionary", "ranking"))
        lemmatizer = Lemmatizer(lemmas.labels, seen, ranking)
        return tags, LemmaHead(lemmatizer, lemmas.packed(), tags.keys)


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
        others = self.keys.keys() - {MAIN_COLUMN} if MAIN_COLUMN in self.keys else ()
        self.outputs = {n: layers[n].packed() for n in self.keys if n not in others}
        self.fitting = {
            name: fit_tags(layers[name], self._allowed(name, pairs.get(name, ())))
            for name in others
        }
        self.classes = np.array(list(map(class_of, self.labels.get("pos", ()))), int)
        external = [external_pos(own) for own in self.labels.get("morph", ())] or [""]
        is_external = np.array(list(map(bool, external)))
        # A word that is tagged again is not to have an ExtPos.
        self._refitting = self.fitting | {
            name: own.penalised(1000 * is_external)
            for name, own in self.fitting.items()
            if name == "morph"
        }
        # (parts of speech, sets of features)
        self._classes = np.where(
            is_external, list(map(class_of, external)), self.classes[:, None]
        )

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        hidden = part.vectors if self.project is None else self.project(part.vectors)
        part.hidden, part.tagger = hidden, self
        for name, output in self.outputs.items():
            part.scores[name] = scores = output(hidden)
            part.tags[name] = scores.argmax(axis=1)
        for name, fitting in self.fitting.items():
            part.tags[name] = fitting.best(hidden, part.tags[MAIN_COLUMN])
        for name, keys in self.keys.items():
            analysis.columns[name][part.place] = keys[part.tags[name]]

    def scores(self, part: Slice, name: str) -> Floats:
        """(words, labels), with minus infinity for those that are ruled out."""
        assert part.hidden is not None
        if name in self.fitting:
            return self.fitting[name].scores(part.hidden, part.tags[MAIN_COLUMN])
        return part.scores[name]

    def word_classes(self, part: Slice) -> Ints:
        """As the constraints on a tree take them."""
        return self._classes[part.tags[MAIN_COLUMN], part.tags.get("morph", 0)]

    def retag(self, analysis: Analysis, part: Slice, words: Ints, pos: Ints) -> None:
        """Give some of the slice's words these parts of speech, and tags to fit."""
        assert part.hidden is not None
        for name, keys in self.keys.items():
            best = pos
            if name in self._refitting:
                best = self._refitting[name].best(part.hidden[words], pos)
            analysis.columns[name][part.place][words] = keys[best]

    def _allowed(self, name: str, pairs: Iterable[tuple[str, str]]) -> Bools:
        """(parts of speech, labels)"""
        main, column = (number_labels(self.labels[n]) for n in (MAIN_COLUMN, name))
        seen = np.zeros((len(main), len(column)), bool)
        for pos, label in pairs:
            if pos and label:
                seen[main[pos], column[label]] = True
        # Partial annotation can leave a label or a part of speech with no partner.
        return seen | ~seen.any(axis=0) | ~seen.any(axis=1, keepdims=True)
