"""Putting the analysis of words into their Docs, whitespace tokens included."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...data.analysis import ROOT, UNSPECIFIED, Analysis
from ...data.arrays import MISSING, Bools, Hashes, Ints
from ...inference.head import Head
from .batch import COLUMNS, MANY_TOKENS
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
    batch, names = analysis.batch, list(analysis.columns)
    shown = store_multiwords(docs, analysis)
    groups = [names]
    if len(batch) > MANY_TOKENS:
        groups = [[name] for name in names]
    for group in filter(None, groups):
        _write(docs, *_by_token(analysis, shown, group))
    # Last, because spaCy derives boundaries from the heads, and gives up on trees with
    # many crossing arcs.
    _write(docs, _SENT_START, _START_VALUES.take(analysis.starts))
    if analysis.confidence is not None:
        words = batch.word_tokens[shown]
        store_confidence(docs, batch, words, analysis.confidence[shown])


def _write(docs: Sequence[Doc], ids: list[Any], table: Hashes) -> None:
    end = 0
    for doc in docs:
        if length := len(doc):
            end += length
            doc.from_array(ids, table[end - length : end])


def _by_token(
    analysis: Analysis, shown: Bools | slice, names: list[str]
) -> tuple[list[Any], Hashes]:
    """These columns' attributes, and (tokens, attributes). Heads go with "dep"."""
    batch, has_tree = analysis.batch, "dep" in names
    words, size = batch.word_tokens[shown], len(batch)
    has_whitespace = len(words) < size
    places = words if has_whitespace else slice(None)
    table = np.empty((len(names) + has_tree, size), np.uint64)
    for number, name in enumerate(names):
        if has_whitespace:
            table[number] = batch.keys if name == "lemma" else _WHITESPACE_KEYS[name]
            if name != "dep" and (given := batch.given.get(name)) is not None:
                np.copyto(table[number], given, where=given != 0)
        table[number, places] = analysis.columns[name][shown]
    ids = [COLUMNS[name] for name in names]
    if has_tree:
        ids.append(COLUMNS["head"])
        relative, heads = table[-1].view(np.int64), analysis.heads[shown]
        distances = batch.word_tokens.take(heads)
        distances -= words
        distances[heads == MISSING] = 0
        relative[places] = distances
        if has_whitespace:
            spaces = (~batch.is_word).nonzero()[0]
            heads = _whitespace_heads(spaces, batch.word_tokens, analysis.starts)
            relative[spaces] = heads - spaces
            table[names.index("dep"), spaces[heads == spaces]] = _ROOT
    return ids, table.T


def _whitespace_heads(spaces: Ints, words: Ints, starts: Bools) -> Ints:
    """The word before, else the word after, else the first token of the sentence."""
    firsts = starts.nonzero()[0]
    sentences = firsts.searchsorted(spaces, "right")
    heads, following = firsts[sentences - 1], words.searchsorted(spaces)
    for neighbour in (following, following - 1) if len(words) else ():
        word = words.take(neighbour, mode="clip")
        inside = firsts.searchsorted(word, "right") == sentences
        heads[inside] = word[inside]
    return heads
