"""The interface of all that is predicted from the encoder's vectors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..data.analysis import ROOT, UNSPECIFIED, Analysis
from ..data.arrays import Floats, Ints
from ..data.options import Options
from ..data.predicted_tags import TagSource
from ..data.strings import StringTable
from ..data.words import Words

if TYPE_CHECKING:
    from .tagger import TagHead


@dataclass(slots=True)
class Slice:
    """Some whole sentences of a batch, and what a head leaves for later ones."""

    place: slice  # among the batch's words
    words: Words
    vectors: Floats
    predicted_tags: TagSource
    # Each word's score for each tag, in the columns where any tag may be chosen, and
    # the layer that they came from.
    scores: dict[str, Floats] = field(default_factory=dict)
    hidden: Floats | None = None
    # The head that chose the tags, and each word's number among them, by column.
    tagger: TagHead | None = None
    tags: dict[str, Ints] = field(default_factory=dict)


class Head(ABC):
    """Heads run in order on each slice, so one may read what an earlier one added.

    `labels` has the columns of Gold that it learns from, each with its labels so far.
    """

    # Whether it waits for all the others, as they may change what it reads.
    is_last = False

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self.labels = labels
        # The strings that it may put in an Analysis, by key.
        self.inventory = StringTable()

    @abstractmethod
    def begin(self, analysis: Analysis, options: Options) -> None:
        """Make room in the Analysis for all that this head adds to it."""

    @abstractmethod
    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        """Fill that in for one slice."""


class LabelHead(Head):
    """Chooses one label for each word in each of its columns."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        super().__init__(labels)
        self.keys = {
            name: self.inventory.add(own) for name, own in labels.items() if own
        }

    def begin(self, analysis: Analysis, options: Options) -> None:
        for name in self.keys:
            analysis.columns[name] = np.empty(len(analysis.heads), np.uint64)


class TreeHead(LabelHead):
    """Chooses each word's head too."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        super().__init__(labels)
        # The last is what MISSING picks, in a parser that knows no labels.
        self.keys["dep"] = self.inventory.add([*labels["dep"], UNSPECIFIED])
        self.inventory.add([ROOT])

    def store(
        self, analysis: Analysis, part: Slice, heads: Ints, labels: Mapping[str, Ints]
    ) -> None:
        """`heads` are places in the slice, and `labels` are numbers by column."""
        analysis.heads[part.place] = heads + part.place.start
        for name, keys in self.keys.items():
            analysis.columns[name][part.place] = keys[labels[name]]


class VectorHead(Head):
    """Keeps the vectors themselves, for components that listen."""

    def __init__(self, width: int) -> None:
        super().__init__({})
        self.width = width

    def begin(self, analysis: Analysis, options: Options) -> None:
        analysis.vectors = np.zeros((len(analysis.batch), self.width), np.float32)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        assert analysis.vectors is not None
        analysis.vectors[analysis.batch.word_tokens[part.place]] = part.vectors


def labels_of(heads: Iterable[Head]) -> dict[str, list[str]]:
    """By column. Of two heads that predict one, the later has the last word."""
    return {name: list(own) for head in heads for name, own in head.labels.items()}
