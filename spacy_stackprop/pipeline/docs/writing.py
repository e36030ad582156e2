"""Putting the analysis of words into their Docs, whitespace tokens included."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...data.analysis import ROOT, UNSPECIFIED, Analysis
from ...data.arrays import MISSING, Bools, Ints
from ...data.batch import Batch
from ...inference.head import Head
from .batch import COLUMNS
from .confidence import store_confidence
from .multiwords import store_multiwords

_ON_WHITESPACE = {"pos": "SPACE", "tag": "_SP", "morph": "_", "dep": UNSPECIFIED}
_WHITESPACE_KEYS = {
    name: get_string_id(label) for name, label in _ON_WHITESPACE.items()
}
_ROOT = get_string_id(ROOT)
_START_VALUES = np.array([-1, 1]).view(np.uint64)
_SENT_START: list[Any] = [attrs.SENT_START]


def intern_labels(vocab: Vocab, heads: Iterable[Head] = ()) -> None:
    """Make a vocabulary ready for what these heads predict."""
    labels = [ROOT, *_ON_WHITESPACE.values()]
    for head in heads:
        labels += head.inventory.values()
        for features in head.labels.get("morph", ()):
            vocab.strings.add(features, allow_transient=False)
            vocab.morphology.add(features)
    for label in labels:
        # A transient string would be freed at the end of a memory zone.
        vocab.strings.add(label, allow_transient=False)


def write_analysis(docs: Sequence[Doc], analysis: Analysis) -> None:
    """The Docs are those of its batch, and their vocabularies have its labels."""
    batch, columns = analysis.batch, analysis.columns
    shown = store_multiwords(docs, analysis)
    words, has_tree = batch.word_tokens[shown], "dep" in columns
    has_whitespace = len(words) < len(batch)
    table = np.empty((len(columns) + has_tree, len(batch)), np.uint64)
    for row, (name, keys) in zip(table, columns.items(), strict=False):
        if has_whitespace:
            row[:] = batch.keys if name == "lemma" else _WHITESPACE_KEYS[name]
            if name != "dep" and name in batch.given:
                np.copyto(row, batch.given[name], where=batch.given[name] != 0)
        row[words] = keys[shown]
    ids: list[Any] = [COLUMNS[name] for name in columns]
    if has_tree:
        relative = table[-1].view(np.int64)
        if has_whitespace:
            relative[:] = _whitespace_heads(batch, analysis.starts)
            table[list(columns).index("dep"), (relative == 0) & ~batch.is_word] = _ROOT
        heads = analysis.heads[shown]
        relative[words] = (batch.word_tokens[heads] - words) * (heads != MISSING)
        ids.append(COLUMNS["head"])
    starts = _START_VALUES[analysis.starts.view(np.uint8)]
    for doc, place in zip(docs, batch.places(), strict=True):
        if len(doc):
            if ids:
                doc.from_array(ids, table[:, place].T)
            # Last, because spaCy derives boundaries from the heads, and gives up on
            # trees with many crossing arcs.
            doc.from_array(_SENT_START, starts[place])
    if analysis.confidence is not None:
        store_confidence(docs, batch, words, analysis.confidence[shown])


def _whitespace_heads(batch: Batch, starts: Bools) -> Ints:
    """By token, how far off its head is if it is whitespace.

    It hangs from the word before it, else from the word after it, else from the
    first token of its sentence.
    """
    words, sentences = batch.word_tokens, starts.cumsum() - 1
    spaces = (~batch.is_word).nonzero()[0]
    heads = starts.nonzero()[0][sentences[spaces]]
    following = words.searchsorted(spaces)
    for neighbour in (following, following - 1) if len(words) else ():
        word = words[neighbour.clip(0, len(words) - 1)]
        inside = sentences[word] == sentences[spaces]
        heads[inside] = word[inside]
    relative = np.zeros(len(batch), np.int64)
    relative[spaces] = heads - spaces
    return relative
