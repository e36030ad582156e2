"""A model's input: tokenised texts as flat arrays.

Whitespace tokens are no words, and a multiword token is several.
"""

import copy
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .arrays import Bools, Hashes, Ints, offsets, run_numbers
from .spelling import LINE_BREAKS
from .strings import Strings
from .words import Words

_LINE_BREAK = re.compile(f"\r\n|[{LINE_BREAKS}]")


class Multiword(NamedTuple):
    """Several words that are written as one `text`."""

    token: int  # the first
    size: int  # in tokens: one for each word, or one for all
    text: str
    forms: tuple[str, ...]
    # In one token for all: the word that the token's own annotation is about, if known.
    shown: int | None = None

    @property
    def is_whole(self) -> bool:
        return self.size < len(self.forms)


class Batch:
    """Arrays are indexed by token, unless their name says otherwise.

    `starts` is 1 or -1 where a sentence is known to start or not to, and else 0.
    `given` has the keys of any annotation, by column, with 0 where there is none.
    The texts whose numbers are in `settled` have no multiword tokens left to find.
    `in_entity` marks the tokens that go on with a given entity.
    """

    def __init__(
        self,
        *,
        strings: Strings,
        text_lengths: Ints,
        keys: Hashes,
        is_word: Bools,
        space_after: Bools,
        starts: Ints,
        given: Mapping[str, Hashes],
        settled: Sequence[int] = (),
        in_entity: Bools | None = None,
    ) -> None:
        self.strings, self.text_lengths, self.keys = strings, text_lengths, keys
        self.is_word, self.space_after, self.starts = is_word, space_after, starts
        self.given, self.settled, self.in_entity = given, settled, in_entity
        # The number of each token's text.
        self.text_numbers: Ints = run_numbers(text_lengths)
        # The token that each word is in, and its form.
        self.word_tokens: Ints = is_word.nonzero()[0]
        has_spaces = len(self.word_tokens) < len(keys)
        self.word_keys: Hashes = keys[self.word_tokens] if has_spaces else keys
        # By their first words, in order.
        self.multiwords: dict[int, Multiword] = {}

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def text_offsets(self) -> Ints:
        return offsets(self.text_lengths)

    @property
    def _has_only_words(self) -> bool:
        """One to each token."""
        return len(self.word_keys) == len(self.keys) and not self.multiwords

    def with_multiwords(self, new: Iterable[Multiword]) -> Self:
        """Those are left out in which a sentence is known to start."""
        starts = self.starts
        new = [
            m for m in new if 1 not in starts[m.token + 1 : m.token + m.size].tolist()
        ]
        if not new:
            return self
        multiwords = sorted([*self.multiwords.values(), *new])
        batch = copy.copy(self)
        if any(multiword.is_whole for multiword in new):
            counts = self.is_word.astype(np.int64)
            for multiword in multiwords:
                counts[multiword.token] += len(multiword.forms) - multiword.size
            batch.word_tokens = np.arange(len(self)).repeat(counts)
        batch.word_keys = self.keys[batch.word_tokens]
        firsts = batch.word_tokens.searchsorted([m.token for m in multiwords]).tolist()
        batch.multiwords = dict(zip(firsts, multiwords, strict=True))
        words: list[int] = []
        forms: list[str] = []
        for first, multiword in batch.multiwords.items():
            words += range(first, first + len(multiword.forms))
            forms += multiword.forms
        batch.word_keys[words] = self.strings.add(forms)
        return batch

    def without(self, columns: Collection[str]) -> Self:
        """As if these had not been given."""
        batch = copy.copy(self)
        batch.given = {n: keys for n, keys in self.given.items() if n not in columns}
        return batch

    def are_open(self) -> Bools:
        """Which tokens may yet be found to be in a multiword token."""
        if not self.settled:
            return self.is_word
        return self.is_word & ~np.isin(self.text_numbers, self.settled)

    def inner_words(self) -> list[int]:
        """The words that go on with a multiword token."""
        sizes = ((first, len(m.forms)) for first, m in self.multiwords.items())
        return [
            word for first, size in sizes for word in range(first + 1, first + size)
        ]

    def whole_tokens(self) -> dict[int, Multiword]:
        """The multiword tokens that are one token, by their first words."""
        return {first: m for first, m in self.multiwords.items() if m.is_whole}

    def places(self) -> Iterator[slice]:
        """Where each text's tokens are."""
        start = 0
        for length in self.text_lengths.tolist():
            yield slice(start, start + length)
            start += length

    def text(self, number: int) -> str:
        start = self.text_offsets[number]
        place = slice(start, start + self.text_lengths[number])
        texts, spaces = self.strings.many(self.keys[place]), self.space_after[place]
        return "".join(a + " " * b for a, b in zip(texts, spaces.tolist(), strict=True))

    def text_starts(self) -> Bools:
        starts = np.zeros(len(self), bool)
        starts[:1] = True
        if len(self.text_lengths) > 1:
            starts[self.text_offsets[self.text_lengths > 0]] = True
        return starts

    def first_words(self, starts: Bools) -> Bools:
        """Which words come first in their sentence, given the tokens that do."""
        if self._has_only_words and len(starts) and starts[0]:
            return starts.copy()
        first = np.zeros(len(self.word_tokens) + 1, bool)
        first[0] = first[self.word_tokens.searchsorted(starts.nonzero()[0])] = True
        return first[:-1]

    def words(self, lengths: Ints) -> Words:
        return Words(self.word_keys, lengths, self.strings)

    def words_by_text(self) -> Words:
        if len(self.text_lengths) == 1 and len(self.word_keys):
            return self.words(np.array([len(self.word_keys)]))
        ends = self.word_tokens.searchsorted(self.text_lengths.cumsum())
        counts = np.diff(ends, prepend=0)
        return self.words(counts[counts > 0])

    def word_gaps(self) -> Bools:
        """Whether whitespace of any kind follows each word."""
        gaps = self.space_after.copy()
        if self._has_only_words:
            return gaps
        gaps[:-1] |= ~self.is_word[1:]
        gaps = gaps[self.word_tokens]
        if self.multiwords:
            gaps[[word - 1 for word in self.inner_words()]] = False
        return gaps

    def line_breaks(self) -> dict[int, int]:
        """How many come before each word that has any, in order."""
        breaks: dict[int, int] = {}
        if not self._has_only_words:
            spaces = (~self.is_word).nonzero()[0]
            words = self.word_tokens.searchsorted(spaces).tolist()
            texts = self.strings.many(self.keys[spaces])
            for word, text in zip(words, texts, strict=True):
                count = len(_LINE_BREAK.findall(text)) + text.count("\u2029")
                if count and word < len(self.word_tokens):
                    breaks[word] = breaks.get(word, 0) + count
        return breaks
