"""Greedy arc-standard decoding, the same for every design.

A design differs only in its data: which classifiers there are, the places that each
reads, and whether its outputs carry a tag or a label.
"""

from typing import NamedTuple

import numpy as np

from ...data.arrays import MISSING, Floats, Ints
from ...kernels.compilation import Int, kernel
from ...kernels.lstm import advance
from ...kernels.matmul import ADD, Matrix, multiply
from ...kernels.templates import activate, add_rows, choose
from ..state import FIRST_WORD_ROW, State, write_heads
from .system import LABEL, PLACES, TAG, apply, begin, find_rows, is_final, is_legal

# A tag or a label that is left to its own classifier.
UNDECIDED = -2
# A table of labels begins with rows for no word and for a MISSING label.
FIRST_LABEL_ROW = 2


class Channel(NamedTuple):
    places: Ints
    table: Floats  # (rows, places, units)


class Chooser(NamedTuple):
    """A classifier's weights, for one batch of words."""

    words: Channel
    tags: Channel  # its table is filled in as words are tagged,
    tag_weights: Matrix  # by this,
    tag_vector: Floats  # from this, which is some layer's latest state
    labels: Channel
    bias: Floats
    hidden: Floats
    output: Matrix
    actions: Ints  # by output
    values: Ints  # by output: the tag or label that it carries


class TagLSTM(NamedTuple):
    gates: Floats  # (1 + tags, gates): the input's share, with MISSING first
    recurrent: Matrix
    cell: Floats
    hidden: Floats


@kernel
def _choose(chooser: Chooser, state: State, rows: Ints, label_rows: Ints) -> int:
    """The best legal output."""
    words, tags, labels = chooser.words, chooser.tags, chooser.labels
    hidden = chooser.hidden
    add_rows(tags.table, rows[tags.places], chooser.bias, hidden)
    add_rows(labels.table, label_rows[rows[labels.places]], hidden, hidden)
    activate(words.table, rows[words.places], hidden, hidden)
    scores = chooser.output.bias.copy()
    multiply(chooser.output, hidden.reshape(1, -1), scores.reshape(1, -1), ADD)
    legal = np.empty(len(chooser.actions), np.bool_)
    for output in range(len(legal)):
        legal[output] = is_legal(state, chooser.actions[output])
    return choose(scores, legal)


@kernel
def _read_tag(lstm: TagLSTM, tag: int) -> None:
    gates = lstm.gates[tag + 1].copy()
    multiply(lstm.recurrent, lstm.hidden.reshape(1, -1), gates.reshape(1, -1), ADD)
    advance(gates, lstm.cell, lstm.hidden)


@kernel
def _tabulate_tag(chooser: Chooser, row: int) -> None:
    products = chooser.tag_weights.bias.copy()
    vector = chooser.tag_vector.reshape(1, -1)
    multiply(chooser.tag_weights, vector, products.reshape(1, -1), ADD)
    cells = chooser.tags.table[row].reshape(-1)
    for cell in range(len(cells)):
        cells[cell] = products[cell]


@kernel
def decode(
    choosers: tuple[Chooser, Chooser, Chooser],
    lstm: TagLSTM,
    lengths: Ints,
    state: State,
    heads: Ints,
    tags: Ints,
    labels: Ints,
) -> None:
    """Fill in `heads`, `labels`, and the `tags` that are UNDECIDED.

    The choosers are for moves, tags and labels.
    """
    mover, tagger, labeller = choosers
    rows = np.empty(PLACES, np.int64)
    label_rows = np.zeros(FIRST_WORD_ROW + len(heads), np.int64)
    offset: Int = np.int64(0)
    for length in lengths:
        begin(state, length)
        lstm.cell[:] = lstm.hidden[:] = 0
        value: Int = np.int64(MISSING)
        while not is_final(state):
            action: Int = np.int64(state.due)
            word = offset + state.subject
            if action == TAG and tags[word] != UNDECIDED:
                value = tags[word]
            if action == MISSING or value == UNDECIDED:
                find_rows(state, offset, rows)
                chooser = tagger if action == TAG else labeller
                chooser = mover if action == MISSING else chooser
                output = _choose(chooser, state, rows, label_rows)
                action, value = chooser.actions[output], chooser.values[output]
            apply(state, action, value)
            if action == LABEL:
                labels[word] = value
                label_rows[FIRST_WORD_ROW + word] = FIRST_LABEL_ROW + value
            elif action == TAG:
                tags[word] = value
                _read_tag(lstm, value)
                for chooser in choosers:
                    if len(chooser.tags.places):
                        _tabulate_tag(chooser, FIRST_WORD_ROW + word)
        write_heads(state, offset, heads)
        offset += length
