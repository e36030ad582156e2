"""Sentence boundaries, and the fragments of sentences that the networks see."""

import numpy as np

from ..data.arrays import Bools, Ints, changes, offsets, run_lengths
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
    preset = batch.starts.copy()
    preset[batch.text_starts()] = 1
    if np.count_nonzero(preset) == len(preset):
        return preset == 1
    layout = find_layout(batch, line_breaks)
    wanted = changes(batch.text_numbers[batch.word_tokens])
    if layout.openings:
        wanted[layout.openings] = True
    if segmenter is not None and len(wanted):
        found = segmenter(batch.words(run_lengths(wanted)), batch.word_gaps()) > 0
        if layout.inside:
            found[layout.inside] = False
        wanted |= found
    if batch.multiwords:
        wanted[batch.inner_words()] = False
    starts = np.zeros(len(preset), bool)
    starts[batch.word_tokens[wanted]] = True
    if batch.in_entity is not None:
        starts[batch.in_entity] = False
    _settle(preset, batch.is_word, starts)
    return starts


@flat_kernel
def _settle(preset: Ints, is_word: Bools, starts: Bools) -> None:
    has_words = False
    for token in range(len(preset)):
        is_free = preset[token] == 0 and has_words
        starts[token] = preset[token] == 1 or (starts[token] and is_free)
        has_words = is_word[token] or (has_words and not starts[token])


def fragments(batch: Batch, first: Bools) -> Words:
    """The words by sentence, with overlong sentences cut into even fragments."""
    lengths = run_lengths(first)
    if len(first) > MAX_WORDS and lengths.max() > MAX_WORDS:
        counts = -(-lengths // MAX_WORDS)
        sizes = -(-lengths // counts)
        places = np.arange(len(first)) - offsets(lengths).repeat(lengths)
        lengths = run_lengths(places % sizes.repeat(lengths) == 0)
    return batch.words(lengths)


def words_as_marked(batch: Batch) -> Words:
    """In the sentences that the batch already has."""
    return fragments(batch, batch.first_words(find_sentences(batch, None)))
