"""What is known of words from outside the treebank: from raw text, and a lexicon.

Only hashes of the words are kept. They load at once, and spell out no text.
"""

import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from ..data.sources import Entry
from .edit_trees import LONGEST, apply_edit, find_rule, small

# How a word is usually written, and how often it is.
USUAL_CASES = "small", "capital", "either"
_OFTEN = 10
# A search begins among the hashes that differ only in so many bits.
_LOW_BITS = 18


class HashTable:
    """From strings to numbers, with any number of them for one string."""

    def __init__(self, keys: bytes = b"", values: bytes = b"") -> None:
        self.saved = [keys, values]
        # Sorted hashes are saved as their differences, which compress.
        sums = np.frombuffer(keys, "<u4").cumsum(dtype=np.uint32)
        self._keys = sums.data
        firsts = np.arange(0, 2**32 + 1, 2**_LOW_BITS)
        self._starts = sums.searchsorted(firsts).astype(np.uint32).data
        self._values = np.frombuffer(values, "<u4").astype(np.uint32).data

    @classmethod
    def of(cls, items: Iterable[tuple[str, int]]) -> Self:
        pairs = sorted({(zlib.crc32(text.encode()), value) for text, value in items})
        keys, values = np.array(pairs, np.int64).reshape(-1, 2).T
        return cls(
            *(a.astype("<u4").tobytes() for a in (np.diff(keys, prepend=0), values))
        )

    def __getitem__(self, text: str) -> list[int]:
        keys, key, found = self._keys, zlib.crc32(text.encode()), []
        end = self._starts[(group := key >> _LOW_BITS) + 1]
        place = bisect_left(keys, key, self._starts[group], end)
        while place < end and keys[place] == key:
            found.append(self._values[place])
            place += 1
        return found


class KnownWords(NamedTuple):
    """Its methods take words in small letters."""

    words: HashTable
    lemmas: HashTable
    forms: HashTable
    # What the numbers in the last two stand for.
    parts_of_speech: list[str]
    edits: list[str]

    @classmethod
    def of(cls, counts: Mapping[str, int], lexicon: Iterable[Entry]) -> Self:
        """`counts` are those of words as they were written."""
        entries = {
            (small(entry.lemma), small(entry.form), entry.pos)
            for entry in lexicon
            if max(len(entry.lemma), len(entry.form)) <= LONGEST
        }
        edits = {
            (f"{form} {pos}", find_rule(form, lemma)[1:])
            for lemma, form, pos in entries
            if form != lemma
        }
        names = sorted({pos for _, _, pos in entries}), sorted({e for _, e in edits})
        pos_number, edit_number = ({n: i for i, n in enumerate(own)} for own in names)
        return cls(
            HashTable.of(_usage(counts)),
            HashTable.of((lemma, pos_number[pos]) for lemma, _, pos in entries),
            HashTable.of((key, edit_number[edit]) for key, edit in edits),
            *names,
        )

    @classmethod
    def load(cls, saved: list[Any] | None) -> Self:
        if not saved:
            return cls.of({}, ())
        words, lemmas, forms, *names = saved
        return cls(HashTable(*words), HashTable(*lemmas), HashTable(*forms), *names)

    def export(self) -> list[Any]:
        tables = self.words.saved, self.lemmas.saved, self.forms.saved
        return [*tables, self.parts_of_speech, self.edits]

    @property
    def is_empty(self) -> bool:
        return not (self.words.saved[0] or self.lemmas.saved[0])

    def usage(self, word: str) -> tuple[str, str]:
        """How often raw text had it, and in which case. Both are empty if never."""
        for value in self.words[word]:
            often, case = divmod(value, len(USUAL_CASES))
            return "often" if often else "seldom", USUAL_CASES[case]
        return "", ""

    def listed_as(self, lemma: str) -> list[str]:
        """Its parts of speech in the lexicon, where the empty one is any."""
        return [self.parts_of_speech[number] for number in self.lemmas[lemma]]

    def is_listed(self, lemma: str, pos: str) -> bool:
        return not {pos, ""}.isdisjoint(self.listed_as(lemma))

    def listed_lemmas(self, form: str, pos: str) -> list[str]:
        if not self.edits:
            return []
        numbers = self.forms[f"{form} {pos}"]
        if "" in self.parts_of_speech:
            numbers += self.forms[f"{form} "]
        lemmas = (apply_edit(self.edits[number], form) for number in numbers)
        return list(filter(None, lemmas))


def _usage(counts: Mapping[str, int]) -> Iterable[tuple[str, int]]:
    """A word that came once may be a slip."""
    totals, in_small = Counter[str](), Counter[str]()
    for word, count in counts.items():
        if len(word) <= LONGEST and word[:1].isalpha():
            totals[key := small(word)] += count
            in_small[key] += count * word.islower()
    for word, total in totals.items():
        if total > 1:
            share = in_small[word] / total
            case = 0 if share > 0.6 else 1 if share < 0.1 else 2
            yield word, (total >= _OFTEN) * len(USUAL_CASES) + case
