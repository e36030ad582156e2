"""Matching two tokenisations of the same texts, as the CoNLL 2018 shared task does.

Plain words match if they cover the same characters. In a stretch that has multiword
tokens on either side, words match by the longest common subsequence of their forms.
"""

from typing import NamedTuple

import numpy as np

from ..data.arrays import MISSING, Bools, Ints
from ..data.batch import Batch


class Spans(NamedTuple):
    """By word, its token's place in characters other than whitespace."""

    starts: Ints
    ends: Ints
    in_multiword: Bools


class Alignment(NamedTuple):
    # For each predicted word: the gold word that it matches, or MISSING,
    same: Ints
    # and that one, or else the gold word in which it begins.
    within: Ints
    predicted: Spans
    gold: Spans


def align(predicted: Batch, gold: Batch) -> Alignment:
    if np.array_equal(predicted.word_keys, gold.word_keys) and (
        predicted.multiwords.keys() == gold.multiwords.keys()
    ):
        words = np.arange(len(gold.word_keys))
        spans = _spans(gold, gold.is_word.astype(np.int64))
        return Alignment(words, words, spans, spans)
    sizes, gold_sizes = _sizes(predicted), _sizes(gold)
    differs = _text_totals(predicted, sizes) != _text_totals(gold, gold_sizes)
    if differs.any():
        number = int(differs.argmax())
        raise ValueError(
            "The two sides of an Example have different texts: "
            f"{predicted.text(number)[:80]!r} and {gold.text(number)[:80]!r}."
        )
    spans, gold_spans = _spans(predicted, sizes), _spans(gold, gold_sizes)
    same = _match(_Side(predicted, spans), _Side(gold, gold_spans))
    within = gold_spans.ends.searchsorted(spans.starts, side="right")
    within = np.maximum.accumulate(np.where(same == MISSING, within, same))
    return Alignment(same, within, spans, gold_spans)


def _sizes(batch: Batch) -> Ints:
    texts = batch.strings.many(batch.keys)
    return np.array([len("".join(text.split())) for text in texts], np.int64)


def _text_totals(batch: Batch, sizes: Ints) -> Ints:
    totals = np.bincount(batch.text_numbers, sizes, minlength=len(batch.text_lengths))
    return totals.astype(np.int64)


def _spans(batch: Batch, sizes: Ints) -> Spans:
    ends = sizes.cumsum()[batch.word_tokens]
    spans = Spans(ends - sizes[batch.word_tokens], ends, np.zeros(len(ends), bool))
    for first, multiword in batch.multiwords.items():
        words = slice(first, first + len(multiword.forms))
        spans.starts[words], spans.ends[words] = spans.starts[first], ends[words][-1]
        spans.in_multiword[words] = True
    return spans


class _Side:
    """A cursor on one tokenisation's words."""

    def __init__(self, batch: Batch, spans: Spans) -> None:
        self.forms = batch.strings.many(batch.word_keys)
        self.starts, self.ends, self.in_multiword = (a.tolist() for a in spans)
        self.at = 0

    def __bool__(self) -> bool:
        return self.at < len(self.forms)

    @property
    def start(self) -> int:
        return self.starts[self.at]

    @property
    def end(self) -> int:
        return self.ends[self.at]

    @property
    def is_multiword(self) -> bool:
        return self.in_multiword[self.at]

    def is_before(self, end: int) -> bool:
        """A multiword token need only begin before it."""
        return bool(self) and (
            self.start < end if self.is_multiword else self.end <= end
        )

    def since(self, first: int) -> list[str]:
        return ["".join(f.lower().split()) for f in self.forms[first : self.at]]


def _match(predicted: _Side, gold: _Side) -> Ints:
    same = np.full(len(predicted.forms), MISSING)
    while predicted and gold:
        if gold.is_multiword or predicted.is_multiword:
            leader, other = (
                (gold, predicted) if gold.is_multiword else (predicted, gold)
            )
            other.at += not other.is_multiword and other.start < leader.start
            first, gold_first, end = predicted.at, gold.at, leader.end
            while predicted.is_before(end) or gold.is_before(end):
                is_golds = gold and (not predicted or gold.start <= predicted.start)
                side = gold if is_golds else predicted
                end = max(end, side.end) if side.is_multiword else end
                side.at += 1
            for a, b in _common(predicted.since(first), gold.since(gold_first)):
                same[first + a] = gold_first + b
        elif (predicted.start, predicted.end) == (gold.start, gold.end):
            same[predicted.at] = gold.at
            predicted.at, gold.at = predicted.at + 1, gold.at + 1
        else:
            (gold if gold.start <= predicted.start else predicted).at += 1
    return same


def _common(predicted: list[str], gold: list[str]) -> list[tuple[int, int]]:
    """A longest common subsequence. In a tie, a gold word is passed over first."""
    if predicted == gold:
        return [(place, place) for place in range(len(gold))]
    lengths = np.zeros((len(predicted) + 1, len(gold) + 1), np.int64)
    for a in reversed(range(len(predicted))):
        for b in reversed(range(len(gold))):
            matched = lengths[a + 1, b + 1] + 1 if predicted[a] == gold[b] else 0
            lengths[a, b] = max(matched, lengths[a + 1, b], lengths[a, b + 1])
    pairs, a, b = [], 0, 0
    while a < len(predicted) and b < len(gold):
        if predicted[a] == gold[b]:
            pairs.append((a, b))
            a, b = a + 1, b + 1
        elif lengths[a, b] == lengths[a, b + 1]:
            b += 1
        else:
            a += 1
    return pairs
