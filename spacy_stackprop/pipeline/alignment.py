"""Matching two tokenisations of the same texts, word by word."""

from typing import NamedTuple

import numpy as np

from ..arrays import MISSING, Ints
from ..layers.tokens import Tokens


class Alignment(NamedTuple):
    # For each predicted word: the gold word with the same characters, or MISSING,
    same: Ints
    # and the gold word in which it begins.
    within: Ints
    # Where each word ends, in characters other than whitespace.
    predicted_ends: Ints
    gold_ends: Ints


def align(predicted: Tokens, gold: Tokens) -> Alignment:
    if np.array_equal(predicted.word_keys, gold.word_keys):
        words = np.arange(len(gold.word_keys))
        return Alignment(words, words, words + 1, words + 1)
    sizes, gold_sizes = _sizes(predicted), _sizes(gold)
    differs = _doc_totals(predicted, sizes) != _doc_totals(gold, gold_sizes)
    if differs.any():
        number = int(differs.argmax())
        raise ValueError(
            "The two sides of an Example have different texts: "
            f"{predicted.docs[number].text[:80]!r} and {gold.docs[number].text[:80]!r}."
        )
    ends, gold_ends = sizes.cumsum(), gold_sizes.cumsum()
    within = gold_ends.searchsorted(ends - sizes, side="right")
    matches = (gold_ends[within] == ends) & (gold_sizes[within] == sizes)
    return Alignment(np.where(matches, within, MISSING), within, ends, gold_ends)


def _sizes(tokens: Tokens) -> Ints:
    texts = tokens.words_by_doc().texts()
    return np.array([len("".join(text.split())) for text in texts], np.int64)


def _doc_totals(tokens: Tokens, sizes: Ints) -> Ints:
    numbers = tokens.doc_numbers[tokens.word_tokens]
    return np.bincount(numbers, sizes, minlength=len(tokens.docs))
