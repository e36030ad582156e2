"""Sentence boundaries, and the pieces of sentences that the networks see."""

import numpy as np
from thinc.api import Model

from ..data.arrays import Bools, Ints, offsets, run_lengths
from ..data.batch import Tokens
from ..data.words import Words
from ..kernels.compilation import kernel
from ..transitions.state import MAX_WORDS


def find_sentences(tokens: Tokens, segmenter: Model | None) -> Bools:
    """Which tokens start a sentence.

    Preset values win. Elsewhere a sentence starts after a blank line, or where the
    segmenter says so. Whitespace goes with the sentence before it.
    """
    preset = tokens.signed("sent_start")
    preset[tokens.doc_starts()] = 1
    if preset.all():
        return preset == 1
    wanted = tokens.words_after_blank_lines()
    if segmenter is not None and len(wanted):
        wanted |= segmenter.predict((tokens.words_by_doc(), tokens.word_gaps())) > 0
    if tokens.multiwords:
        wanted[tokens.inner_words()] = False
    return _settle(preset, tokens.is_word, tokens.word_tokens[wanted])


@kernel
def _settle(preset: Ints, is_word: Bools, wanted: Ints) -> Bools:
    starts = np.zeros(len(preset), np.bool_)
    for token in wanted:
        starts[token] = True
    has_words = False
    for token in range(len(preset)):
        is_free = preset[token] == 0 and has_words
        starts[token] = preset[token] == 1 or (starts[token] and is_free)
        has_words = is_word[token] or (has_words and not starts[token])
    return starts


def first_words(tokens: Tokens, starts: Bools) -> Bools:
    """Which words come first in their sentence, given the tokens that do."""
    return changes(starts.cumsum()[tokens.word_tokens])


def changes(numbers: Ints) -> Bools:
    """Where a new run of equal numbers begins."""
    flags = np.ones(len(numbers), bool)
    flags[1:] = numbers[1:] != numbers[:-1]
    return flags


def cut_pieces(tokens: Tokens, first: Bools) -> Words:
    """The words by sentence, with overlong sentences cut into even pieces."""
    lengths = run_lengths(first)
    if lengths.max(initial=0) > MAX_WORDS:
        pieces = -(-lengths // MAX_WORDS)
        sizes = -(-lengths // pieces)
        places = np.arange(len(first)) - offsets(lengths).repeat(lengths)
        lengths = run_lengths(places % sizes.repeat(lengths) == 0)
    return tokens.words(lengths)
