"""The tags that a pipeline's parser reads: a separate tagger's, or the given ones."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, find_labels
from .batch import Batch


class PredictedTags(NamedTuple):
    labels: Sequence[str]
    scores: Floats  # (words, labels), as they go into a softmax

    def among(self, rows: Mapping[str, int]) -> tuple[Floats, Ints]:
        """Each word's probability for each of these tags, and the most likely one."""
        own = find_labels(rows, self.labels)
        odds = np.exp(self.scores - self.scores.max(axis=1, keepdims=True))
        # The spare last column takes the tags that are not among them.
        shares = np.zeros((len(odds), len(rows) + 1), np.float32)
        shares[:, own] = odds / odds.sum(axis=1, keepdims=True)
        return shares[:, :-1], own[self.scores.argmax(axis=1)]


# Gives some words' tags in a column. Only a parser that reads tags calls it.
type TagSource = Callable[[str], PredictedTags]


def given_tags(batch: Batch, place: slice, column: str) -> PredictedTags:
    """Those of the words at `place`."""
    given = batch.given.get(column, np.zeros(len(batch), np.uint64))
    keys, numbers = np.unique(given[batch.word_tokens[place]], return_inverse=True)
    if not keys.any():
        raise ValueError(
            f"This parser has no tagger of its own, and reads '{column}' from Docs "
            "that have none. To score it on gold tags, use `stackprop evaluate "
            "--gold-tags`."
        )
    scores = np.where(numbers[:, None] == np.arange(len(keys)), 0, -np.inf)
    return PredictedTags(batch.strings.many(keys), scores.astype(np.float32))


def learned_tags(labels: Mapping[str, Sequence[str]], column: str) -> Sequence[str]:
    """A separate tagger's labels for the column that the parser reads."""
    if not labels.get(column):
        raise ValueError(
            f"The parser reads '{column}', which its tagger never learned."
        )
    return labels[column]
