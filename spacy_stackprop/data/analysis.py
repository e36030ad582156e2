"""A model's output: the annotation of a Batch's words, as flat arrays."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from .arrays import MISSING, Bools, Floats, Hashes, Ints
from .batch import Batch

ROOT = "ROOT"
# The label of an arc that the model did not choose.
UNSPECIFIED = "dep"


class Analysis:
    """Arrays are indexed by word, apart from `starts` and `vectors`, by token."""

    def __init__(self, batch: Batch, starts: Bools) -> None:
        self.batch = batch
        # Which tokens start a sentence.
        self.starts = starts
        # The keys of "pos", "tag", "morph", "lemma" and "dep", with 0 for no label.
        self.columns: dict[str, Hashes] = {}
        # The labels whose keys the batch's strings may lack.
        self.inventories: list[Mapping[int, str]] = []
        # A root is its own head. There is a tree only if there is a "dep" column.
        self.heads: Ints = np.empty(len(batch.word_keys), np.int64)
        self.heads.fill(MISSING)
        # The probability that head and label are right, or NaN where it is unknown,
        self.confidence: Floats | None = None
        # and the terms that it is a regression on.
        self.evidence: Floats | None = None
        # The encoder's output, for other components.
        self.vectors: Floats | None = None

    @cached_property
    def first(self) -> Bools:
        """Whether each word is the first of its sentence."""
        return self.batch.first_words(self.starts)

    def label(self, key: int) -> str:
        for inventory in self.inventories:
            if key in inventory:
                return inventory[key]
        return self.batch.strings[key] if key else ""

    def labels(self, column: str) -> list[str]:
        """With the empty string for a word that has none."""
        if column not in self.columns:
            return [""] * len(self.heads)
        keys = self.columns[column].tolist()
        return list(map({key: self.label(key) for key in set(keys)}.__getitem__, keys))

    def shown(self, first: int) -> int:
        """Of the words of one token, from `first`, the place of the one that it shows.

        That is the one nearest to the root.
        """
        multiword = self.batch.multiwords[first]
        if "dep" not in self.columns:
            return multiword.shown or 0
        return min(range(len(multiword.forms)), key=lambda n: self._depth(first + n))

    def _depth(self, word: int) -> int:
        depth = 0
        while self.heads[word] not in (word, MISSING):
            word, depth = self.heads[word], depth + 1
        return depth


class Annotation(Analysis):
    """An Analysis that was given, and in which anything may be missing."""

    def __init__(self, batch: Batch, starts: Bools, known_starts: Bools) -> None:
        super().__init__(batch, starts)
        self.first_is_known: Bools = known_starts[batch.word_tokens]
