"""Sentence boundaries, and the fragments of sentences that the networks see."""

import numpy as np

from ..data.arrays import Bools, Ints, offsets, run_lengths
from ..data.batch import Batch
from ..data.options import LineBreaks
from ..data.words import Words
from ..kernels.compilation import flat_kernel
from ..transitions.state import MAX_WORDS
from .lines import find_layout
from .segmenter import FastSegmenter


def find_sentences(
    batch: Batch, segmenter: FastSegmenter | None, line_breaks: str = LineBreaks.space
) -> Bools:
    """Which tokens start a sentence.

    Preset values win. Elsewhere a sentence starts where the lines or the segmenter
    say so, but not inside an entity. Whitespace goes with the sentence
    before it.
    """
    preset = batch.starts
    wanted = np.zeros(len(batch.word_keys), bool)
    if np.count_nonzero(preset) < len(preset) and len(wanted):
        openings, inside = find_layout(batch, line_breaks)
        if segmenter is not None:
            words = batch.words_by_text()
            if openings:
                wanted[offsets(words.lengths)] = wanted[openings] = True
                words = batch.words(run_lengths(wanted))
            wanted = segmenter(words, batch.word_gaps()) > 0
        if openings:
            wanted[inside], wanted[openings] = False, True
        if batch.multiwords:
            wanted[batch.inner_words()] = False
        if batch.in_entity is not None:
            wanted[batch.in_entity[batch.word_tokens]] = False
    starts = np.zeros(len(preset), bool)
    _settle(preset, batch.text_numbers, batch.word_tokens, wanted, starts)
    return starts


@flat_kernel
def _settle(
    preset: Ints, texts: Ints, word_tokens: Ints, wanted: Bools, starts: Bools
) -> None:
    """`wanted` is by word. It cannot end a sentence that has no word yet."""
    word, has_words = 0, False
    for token in range(len(preset)):
        if token == 0 or texts[token] != texts[token - 1] or preset[token] == 1:
            starts[token], has_words = True, False
        while word < len(wanted) and word_tokens[word] == token:
            starts[token] |= wanted[word] and has_words and preset[token] == 0
            word, has_words = word + 1, True


def fragments(batch: Batch, first: Bools) -> Words:
    """The words by sentence, with overlong sentences cut into even fragments."""
    lengths = run_lengths(first)
    if len(first) > MAX_WORDS and lengths.max() > MAX_WORDS:
        counts = -(-lengths // MAX_WORDS)
        sizes = -(-lengths // counts)
        last = lengths - (counts - 1) * sizes
        lengths = sizes.repeat(counts)
        lengths[counts.cumsum() - 1] = last
    return batch.words(lengths)


def words_as_marked(batch: Batch) -> Words:
    """In the sentences that the batch already has."""
    return fragments(batch, batch.first_words(find_sentences(batch, None)))
