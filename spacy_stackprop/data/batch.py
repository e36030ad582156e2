"""A batch of Docs as flat arrays of words.

Whitespace tokens are set aside, and a multiword token is its words.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..pipeline.docs.extensions import OWN_WORDS, Multiword, read_multiwords
from ..tokenizer.units import LINE_BREAKS
from .arrays import Bools, Floats, Hashes, Ints, offsets
from .words import Words

_COLUMNS = {
    "orth": attrs.ORTH,
    "idx": attrs.IDX,
    "is_space": attrs.IS_SPACE,
    "space_after": attrs.SPACY,
    "sent_start": attrs.SENT_START,
    "pos": attrs.POS,
    "tag": attrs.TAG,
    "morph": attrs.MORPH,
    "lemma": attrs.LEMMA,
    "head": attrs.HEAD,
    "dep": attrs.DEP,
}
_ATTRS: list[Any] = list(_COLUMNS.values())
PLACES = {name: place for place, name in enumerate(_COLUMNS)}
_LINE_BREAK = re.compile(f"\r\n|[{LINE_BREAKS}]")


class _Strings:
    """The strings and vectors of the Docs' vocabulary, or of their several."""

    def __init__(self, vocabs: list[Vocab]) -> None:
        self.vocabs = vocabs

    def __getitem__(self, key: int) -> str:
        for vocab in self.vocabs[:-1]:
            if key in vocab.strings:
                return vocab.strings[key]
        return self.vocabs[-1].strings[key]

    def many(self, keys: Hashes) -> list[str]:
        table = self.vocabs[0].strings if len(self.vocabs) == 1 else self
        return list(map(table.__getitem__, keys.tolist()))

    def add(self, texts: Sequence[str]) -> Hashes:
        keys = np.empty(0, np.uint64)
        for vocab in self.vocabs:
            keys = np.fromiter(map(vocab.strings.add, texts), np.uint64, len(texts))
        return keys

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
        self.table = np.concatenate([empty, *blocks], dtype=np.uint64)
        self.doc_lengths: Ints = np.array([len(doc) for doc in docs], np.int64)
        # The number of each token's Doc.
        self.doc_numbers: Ints = np.arange(len(docs)).repeat(self.doc_lengths)
        self.is_word: Bools = self["is_space"] == 0
        self.strings = _Strings(list({id(d.vocab): d.vocab for d in docs}.values()))
        self._offsets = offsets(self.doc_lengths)
        # The Token that each word is in, and its form.
        self.word_tokens: Ints = self.is_word.nonzero()[0]
        self.word_keys: Hashes = self["orth"][self.word_tokens]
        # By their first words, in order.
        self.multiwords: dict[int, Multiword] = {}
        self._settled: list[int] = []
        marked: list[Multiword] = []
        for number, doc in enumerate(docs):
            if doc.user_data:
                found = read_multiwords(doc, int(self._offsets[number]))
                marked += found
                if found or doc.user_data.get(OWN_WORDS):
                    self._settled.append(number)
        self.add_multiwords(marked)

    def add_multiwords(self, new: Iterable[Multiword]) -> None:
        # A sentence may have been started inside one since it was marked.
        starts = self["sent_start"]
        new = [
            m for m in new if 1 not in starts[m.token + 1 : m.token + m.size].tolist()
        ]
        if not new:
            return
        multiwords = sorted([*self.multiwords.values(), *new])
        counts = self.is_word.astype(np.int64)
        for multiword in multiwords:
            counts[multiword.token] += len(multiword.forms) - multiword.size
        self.word_tokens = np.arange(len(self)).repeat(counts)
        self.word_keys = self["orth"][self.word_tokens]
        firsts = self.word_tokens.searchsorted([m.token for m in multiwords]).tolist()
        self.multiwords = dict(zip(firsts, multiwords, strict=True))
        words: list[int] = []
        forms: list[str] = []
        for first, multiword in self.multiwords.items():
            words += range(first, first + len(multiword.forms))
            forms += multiword.forms
        self.word_keys[words] = self.strings.add(forms)

    def are_open(self) -> Bools:
        """Which tokens may yet be found to be in a multiword token."""
        if not self._settled:
            return self.is_word
        return self.is_word & ~np.isin(self.doc_numbers, self._settled)

    def inner_words(self) -> list[int]:
        """The words that go on with a multiword token."""
        sizes = ((first, len(m.forms)) for first, m in self.multiwords.items())
        return [
            word for first, size in sizes for word in range(first + 1, first + size)
        ]

    def locate(self, token: int) -> tuple[Doc, int]:
        number = self.doc_numbers[token]
        return self.docs[number], token - int(self._offsets[number])

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, column: str) -> Hashes:
        return self.table[:, PLACES[column]]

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
        starts[self._offsets[self.doc_lengths > 0]] = True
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
        gaps = gaps[self.word_tokens]
        if self.multiwords:
            gaps[[word - 1 for word in self.inner_words()]] = False
        return gaps

    def words_after_blank_lines(self) -> Bools:
        breaks = np.zeros(len(self.word_tokens) + 1, np.int64)
        spaces = (~self.is_word).nonzero()[0]
        if len(spaces):
            words = self.word_tokens.searchsorted(spaces).tolist()
            texts = self.strings.many(self["orth"][spaces])
            for word, text in zip(words, texts, strict=True):
                breaks[word] += len(_LINE_BREAK.findall(text)) + text.count("\u2029")
        return breaks[:-1] > 1
