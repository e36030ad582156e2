"""Putting an Analysis into its Docs, whitespace tokens included."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.vocab import Vocab

from ..arrays import Bools, Hashes, Ints
from ..layers.sentences import changes
from ..layers.stack import Analysis
from ..layers.tokens import Tokens
from .annotation import ROOT

# The label of an arc that the model did not choose.
UNSPECIFIED = "dep"
_ON_WHITESPACE = {"pos": "SPACE", "tag": "_SP", "morph": "_", "dep": UNSPECIFIED}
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

    def __call__(self, analysis: Analysis, *, overwrite: bool) -> None:
        tokens, starts = analysis.tokens, analysis.starts
        columns = {}
        for name, numbers in analysis.labels.items():
            keys = np.full(len(tokens), self.keys[name][-1])
            keys[tokens.word_tokens] = self.keys[name][numbers]
            if name != "dep" and not overwrite:
                keys = np.where(tokens[name], tokens[name], keys)
            columns[name] = keys
        if analysis.heads is not None:
            heads, joined = _token_heads(tokens, starts, analysis.heads)
            relative = heads - np.arange(len(heads))
            columns["dep"][relative == 0] = self.root
            columns["dep"][joined] = self.keys["dep"][-1]
            columns["head"] = relative.view(np.uint64)
        ids: list[Any] = [attrs.IDS[name.upper()] for name in columns]
        table = np.array(list(columns.values())).T
        marks = np.where(starts, 1, -1).view(np.uint64)
        for doc, place in tokens.places():
            if len(doc):
                if ids:
                    doc.from_array(ids, table[place])
                # Last, because spaCy derives boundaries from the heads, and gives
                # up on trees with many crossing arcs.
                doc.from_array(_SENT_START, marks[place])


def _token_heads(tokens: Tokens, starts: Bools, word_heads: Ints) -> tuple[Ints, Ints]:
    """One tree a sentence, and the roots of pieces that were joined to make it."""
    words, sentences = tokens.word_tokens, starts.cumsum() - 1
    heads = np.arange(len(tokens))
    heads[words] = words[word_heads]
    roots = words[heads[words] == words]
    first = changes(sentences[roots])
    heads[roots] = roots[first][first.cumsum() - 1]
    if len(words) < len(tokens):
        # Whitespace hangs from the word before it, else from the word after it,
        # else from the first token of its sentence.
        spaces = np.flatnonzero(~tokens.is_word)
        heads[spaces] = np.flatnonzero(starts)[sentences[spaces]]
        following = spaces - np.arange(len(spaces))
        for neighbour in (following, following - 1) if len(words) else ():
            word = words[neighbour.clip(0, len(words) - 1)]
            inside = sentences[word] == sentences[spaces]
            heads[spaces[inside]] = word[inside]
    return heads, roots[~first]
