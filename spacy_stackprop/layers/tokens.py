"""A batch of Docs as flat arrays, with whitespace tokens set aside."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arrays import Bools, Floats, Hashes, Ints, offsets
from ..networks.words import Words

_COLUMNS = {
    "orth": attrs.ORTH,
    "is_space": attrs.IS_SPACE,
    "space_after": attrs.SPACY,
    "sent_start": attrs.SENT_START,
    "pos": attrs.POS,
    "tag": attrs.TAG,
    "morph": attrs.MORPH,
    "head": attrs.HEAD,
    "dep": attrs.DEP,
}
_ATTRS: list[Any] = list(_COLUMNS.values())
_PLACES = {name: place for place, name in enumerate(_COLUMNS)}
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028]")


class _Strings:
    """The strings and vectors of the Docs' vocabulary, or of their several."""

    def __init__(self, vocabs: list[Vocab]) -> None:
        self.vocabs = vocabs

    def __getitem__(self, key: int) -> str:
        for vocab in self.vocabs[:-1]:
            if key in vocab.strings:
                return vocab.strings[key]
        return self.vocabs[-1].strings[key]

    def vectors(self, texts: Sequence[str], width: int) -> Floats:
        vocab = self.vocabs[0]
        if vocab.vectors_length != width:
            raise ValueError(
                f"The encoder has pretrained_width = {width}, and the pipeline's word "
                f"vectors have width {vocab.vectors_length}. See --paths.vectors."
            )
        rows = np.zeros((len(texts), width), np.float32)
        for row, text in zip(rows, texts, strict=True):
            row[:] = vocab.get_vector(text if vocab.has_vector(text) else text.lower())
        return rows


class Tokens:
    """Arrays are indexed by token, unless their name says that they hold words."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        blocks = [doc.to_array(_ATTRS) for doc in docs]
        empty = np.empty((0, len(_ATTRS)), np.uint64)
        self._table = np.concatenate([empty, *blocks], dtype=np.uint64)
        self.doc_lengths: Ints = np.array([len(doc) for doc in docs], np.int64)
        # The number of each token's Doc.
        self.doc_numbers: Ints = np.arange(len(docs)).repeat(self.doc_lengths)
        self.is_word: Bools = self["is_space"] == 0
        self.word_tokens: Ints = self.is_word.nonzero()[0]
        self.word_keys: Hashes = self["orth"][self.word_tokens]
        self.strings = _Strings(list({id(d.vocab): d.vocab for d in docs}.values()))

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, column: str) -> Hashes:
        return self._table[:, _PLACES[column]]

    def signed(self, column: str) -> Ints:
        return self[column].astype(np.int64)

    def places(self) -> Iterator[tuple[Doc, slice]]:
        """Each Doc, and where its tokens are."""
        start = 0
        for doc in self.docs:
            yield doc, slice(start, start + len(doc))
            start += len(doc)

    def doc_starts(self) -> Bools:
        starts = np.zeros(len(self), bool)
        starts[offsets(self.doc_lengths)[self.doc_lengths > 0]] = True
        return starts

    def words(self, lengths: Ints) -> Words:
        return Words(self.word_keys, lengths, self.strings)

    def words_by_doc(self) -> Words:
        counts = np.bincount(self.doc_numbers[self.word_tokens])
        return self.words(counts[counts > 0])

    def word_gaps(self) -> Bools:
        """Whether whitespace of any kind follows each word."""
        gaps = self["space_after"] != 0
        gaps[:-1] |= ~self.is_word[1:]
        return gaps[self.word_tokens]

    def words_after_blank_lines(self) -> Bools:
        breaks = np.zeros(len(self.word_tokens) + 1, np.int64)
        spaces = (~self.is_word).nonzero()[0]
        for count, (token, key) in enumerate(
            zip(spaces.tolist(), self["orth"][spaces].tolist(), strict=True)
        ):
            text = self.strings[key].replace("\u2029", "\n\n")
            breaks[token - count] += len(_LINE_BREAK.findall(text))
        return breaks[:-1] > 1
