"""Putting the analysis of words into their Docs, whitespace tokens included."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.vocab import Vocab

from ...data.arrays import MISSING, Bools, Floats, Hashes, Ints
from ...data.batch import Tokens
from ...inference.sentences import changes
from ...layers.stack import Analysis
from .annotation import ROOT
from .multiwords import store_confidence, store_multiwords

# The label of an arc that the model did not choose.
UNSPECIFIED = "dep"
_ON_WHITESPACE = {"pos": "SPACE", "tag": "_SP", "morph": "_", "dep": UNSPECIFIED}
_IDS = {name: attrs.IDS[name.upper()] for name in (*_ON_WHITESPACE, "lemma", "head")}
_SENT_START: list[Any] = [attrs.SENT_START]


class Writer:
    """Writes one model's labels into the Docs of one vocabulary."""

    def __init__(self, vocab: Vocab, labels: Mapping[str, Sequence[str]]) -> None:
        def intern(label: str) -> int:
            # A transient string would be freed at the end of a memory zone.
            return vocab.strings.add(label, allow_transient=False)

        # The last key, which MISSING picks too, is the one for whitespace.
        self.keys: dict[str, Hashes] = {
            name: np.array(
                [intern(label) for label in [*labels.get(name, ()), other]], np.uint64
            )
            for name, other in _ON_WHITESPACE.items()
        }
        self.root = intern(ROOT)
        for features in labels.get("morph", ()):
            vocab.morphology.add(features)

    def __call__(
        self, analysis: Analysis, confidence: Floats | None, *, overwrite: bool
    ) -> None:
        tokens, starts, heads = analysis.tokens, analysis.starts, analysis.heads
        columns = {n: self.keys[n][numbers] for n, numbers in analysis.labels.items()}
        if analysis.lemmas is not None:
            columns["lemma"] = tokens.strings.add(analysis.lemmas)
        if heads is not None:
            # The roots of a long sentence's later pieces hang from the first.
            roots = (heads == np.arange(len(heads))).nonzero()[0]
            columns["dep"][roots] = self.root
            if len(roots) > 1:
                first = changes(starts.cumsum()[tokens.word_tokens[roots]])
                heads = heads.copy()
                heads[roots] = roots[first][first.cumsum() - 1]
                columns["dep"][roots[~first]] = self.keys["dep"][-1]
                if confidence is not None:
                    confidence[roots[~first]] = 0
        self.write(tokens, starts, columns, heads, confidence, overwrite)

    def write(
        self,
        tokens: Tokens,
        starts: Bools,
        columns: dict[str, Hashes],
        heads: Ints | None,
        confidence: Floats | None = None,
        overwrite: bool = True,
    ) -> None:
        """`starts` is by token, and the rest by word."""
        shown, moved = store_multiwords(tokens, columns, heads, confidence)
        words = tokens.word_tokens[shown]
        table = np.empty((len(columns) + (heads is not None), len(tokens)), np.uint64)
        for row, (name, keys) in zip(table, columns.items(), strict=False):
            if len(words) < len(tokens):
                row[:] = tokens["orth"] if name == "lemma" else self.keys[name][-1]
            row[words] = keys[shown]
            if name != "dep" and not overwrite:
                np.copyto(row, tokens[name], where=tokens[name] != 0)
        ids: list[Any] = [_IDS[name] for name in columns]
        if heads is not None:
            relative = table[-1].view(np.int64)
            if len(words) < len(tokens):
                relative[:] = _whitespace_heads(tokens, starts)
                alone = (relative == 0) & ~tokens.is_word
                table[list(columns).index("dep"), alone] = self.root
            heads = heads[shown]
            relative[words] = (tokens.word_tokens[heads] - words) * (heads != MISSING)
            ids.append(_IDS["head"])
        marks = np.where(starts, 1, -1).view(np.uint64)
        for doc, place in tokens.places():
            if len(doc):
                if ids:
                    doc.from_array(ids, table[:, place].T)
                # Last, because spaCy derives boundaries from the heads, and gives
                # up on trees with many crossing arcs.
                doc.from_array(_SENT_START, marks[place])
        for update in moved:
            update()
        if confidence is not None:
            store_confidence(tokens, words, confidence[shown])


def _whitespace_heads(tokens: Tokens, starts: Bools) -> Ints:
    """By token, how far off its head is if it is whitespace.

    It hangs from the word before it, else from the word after it, else from the
    first token of its sentence.
    """
    words, sentences = tokens.word_tokens, starts.cumsum() - 1
    spaces = (~tokens.is_word).nonzero()[0]
    heads = starts.nonzero()[0][sentences[spaces]]
    following = words.searchsorted(spaces)
    for neighbour in (following, following - 1) if len(words) else ():
        word = words[neighbour.clip(0, len(words) - 1)]
        inside = sentences[word] == sentences[spaces]
        heads[inside] = word[inside]
    relative = np.zeros(len(tokens), np.int64)
    relative[spaces] = heads - spaces
    return relative
