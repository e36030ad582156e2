"""Finding multiword tokens among a text's tokens, and the words that they stand for.

This belongs to the component and not to the tokenizer, so that the same tokens give
the same parse whichever tokenizer made them.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
from spacy.strings import get_string_id

from ..data.arrays import Bools, Hashes, Ints
from ..data.batch import Batch, Multiword
from ..data.spelling import lower, plain
from ..kernels.compilation import flat_kernel
from ..lemmas.edit_trees import apply_rule, find_rule
from .subtokens import Written, subtokens_of

# The rules from two touching subtokens to their words, or () if they are two tokens.
Rules = tuple[str, ...]
_CAPACITY = 2**16
# How many different pairs it takes to trust a pattern.
_SUPPORT = 2
# How surely an uncut token is several words. A treebank's own words may look so too.
_SURE = 0.9
# What a token can be in the tables.
_LEFT, _RIGHT, _WHOLE = 1, 2, 4


class MultiwordTables:
    """Two tables: for tokens that touch, and for tokens that were left whole."""

    def __init__(
        self,
        pairs: dict[str, Rules] | None = None,
        wholes: dict[str, tuple[str, ...]] | None = None,
    ) -> None:
        self.pairs, self.wholes = pairs or {}, wholes or {}
        roles: dict[int, int] = defaultdict(int)
        self._wholes = {}
        for small, forms in self.wholes.items():
            for key in _keys(small):
                self._wholes[key] = forms
                roles[key] |= _WHOLE
        for pattern in filter(self.pairs.get, self.pairs):
            left, right = pattern.split("\t")
            is_loose = right.startswith("\n")
            for key in _keys(left if is_loose else right):
                roles[key] |= _LEFT if is_loose else _RIGHT
        self._keys = np.array(sorted(roles), np.uint64)
        self._roles = np.array([roles[key] for key in sorted(roles)], np.uint8)
        self._cache: dict[tuple[int, ...], Rules] = {}

    def apply(self, batch: Batch) -> Batch:
        """With those that are found in the texts that do not have their own."""
        if not len(self._keys):
            return batch
        keys = batch.keys
        pairs, wholes = np.empty((2, len(keys)), np.int64)
        pair_count, whole_count = _candidates(
            self._keys,
            self._roles,
            keys,
            batch.space_after,
            batch.are_open(),
            batch.text_numbers,
            pairs,
            wholes,
        )
        links = {
            token: rules
            for token in pairs[:pair_count].tolist()
            if (rules := self._rules(batch, tuple(keys[token : token + 2].tolist())))
        }
        found = [_joined(batch, links, t) for t in links if t - 1 not in links]
        for token in wholes[:whole_count].tolist():
            if token not in links and token - 1 not in links:
                key = int(keys[token])
                text, words = batch.strings[key], self._wholes[key]
                subtokens = (*subtokens_of(text, words), *[""] * len(words))
                found.append(Multiword(token, 1, text, _forms(text, subtokens, words)))
        return batch.with_multiwords(found)

    def _rules(self, batch: Batch, pair: tuple[int, ...]) -> Rules:
        if (rules := self._cache.get(pair)) is None:
            if len(self._cache) > _CAPACITY:
                self._cache = {}
            patterns = _patterns(*(_small(batch.strings[key]) for key in pair))
            rules = next((self.pairs[p] for p in patterns if p in self.pairs), ())
            self._cache[pair] = rules
        return rules


@flat_kernel
def _candidates(
    known: Hashes,
    roles: Ints,
    keys: Hashes,
    space_after: Bools,
    is_open: Bools,
    texts: Ints,
    pairs: Ints,
    wholes: Ints,
) -> tuple[int, int]:
    """Lists and counts the tokens that may go on into the next, or be several words."""
    pair_count = whole_count = before = 0
    for token in range(len(keys)):
        key, place, size = keys[token], 0, len(known)
        while size > 1:
            place += size // 2 * (known[place + size // 2] <= key)
            size -= size // 2
        role = roles[place] if known[place] == key and is_open[token] else 0
        if role & _WHOLE:
            wholes[whole_count] = token
            whole_count += 1
        if (
            (role & _RIGHT or before & _LEFT)
            and token > 0
            and is_open[token - 1] & is_open[token] & (texts[token - 1] == texts[token])
            and not space_after[token - 1]
        ):
            pairs[pair_count] = token - 1
            pair_count += 1
        before = role
    return pair_count, whole_count


def learn_multiwords(text: Iterable[Written]) -> MultiwordTables:
    pairs: dict[tuple[str, str], Counter[Rules]] = defaultdict(Counter)
    wholes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    before = None
    for token in text:
        subtokens, forms = (tuple(map(_small, side)) for side in token[:2])
        wholes["".join(subtokens)][forms] += 1
        if before is not None:
            pairs[before, subtokens[0]][()] += 1
        if len(subtokens) > 1:
            rules = map(find_rule, subtokens, forms, strict=True)
            for pair, both in zip(pairwise(subtokens), pairwise(rules), strict=True):
                pairs[pair][both] += 1
        before = None if token.gap else subtokens[-1]
    return MultiwordTables(_choose_patterns(pairs), dict(_choose_wholes(wholes)))


def _choose_patterns(pairs: dict[tuple[str, str], Counter[Rules]]) -> dict[str, Rules]:
    votes: dict[str, Counter[Rules]] = defaultdict(Counter)
    for pair, outcomes in pairs.items():
        ((rules, _),) = outcomes.most_common(1)
        exact, *looser = _patterns(*pair)
        votes[exact][rules] += _SUPPORT
        for pattern in looser:
            votes[pattern][rules] += 1
    chosen = {
        pattern: rules
        for pattern, outcomes in sorted(votes.items())
        for rules, count in outcomes.most_common(1)
        if count >= _SUPPORT and 2 * count > outcomes.total()
    }
    # A pattern that joins nothing matters only where it comes before one that does.
    joining = {pattern for pattern, rules in chosen.items() if rules}
    near = {
        p for pair in pairs if joining & set(_patterns(*pair)) for p in _patterns(*pair)
    }
    return {pattern: rules for pattern, rules in chosen.items() if pattern in near}


def _choose_wholes(
    wholes: dict[str, Counter[tuple[str, ...]]],
) -> Iterator[tuple[str, tuple[str, ...]]]:
    for text, outcomes in sorted(wholes.items()):
        ((forms, count),) = outcomes.most_common(1)
        if len(forms) > 1 and (
            len(subtokens_of(text, forms)) == 1
            or count > max(_SURE * outcomes.total(), 1)
        ):
            yield text, forms


def _patterns(left: str, right: str) -> list[str]:
    """From the most particular to the loosest. No word holds a tab or a line break."""
    return [
        f"{left}\t{right}",
        *(f"\n{size}{left[-size:]}\t{right}" for size in (3, 2, 1)),
        f"\n{left[-1:].isalnum()}\t{right}",
        f"{left}\t\n{right[:1].isalnum()}",
    ]


def _joined(batch: Batch, links: dict[int, Rules], first: int) -> Multiword:
    last = first
    while last in links:
        last += 1
    subtokens = batch.strings.many(batch.keys[first : last + 1])
    rules = (*(links[token][0] for token in range(first, last)), links[last - 1][1])
    return Multiword(first, len(subtokens), *_spell_out(rules, *subtokens))


@lru_cache(maxsize=2**14)
def _spell_out(rules: Rules, *subtokens: str) -> tuple[str, tuple[str, ...]]:
    text = "".join(subtokens)
    return text, _forms(text, subtokens, map(apply_rule, rules, subtokens, strict=True))


def _forms(
    text: str, subtokens: Iterable[str], words: Iterable[str | None]
) -> tuple[str, ...]:
    """The words, which come in small letters, in the case of their subtokens."""
    forms = []
    for subtoken, word in zip(subtokens, words, strict=False):
        if word is None or word == _small(subtoken):
            word = subtoken
        elif text.isupper() and len(plain(text)) > 1:
            word = word.upper()
        elif subtoken[:1].isupper():
            word = word.capitalize()
        forms.append(word)
    return tuple(forms)


def _small(text: str) -> str:
    return lower(plain(text))


def _keys(small: str) -> set[int]:
    """Of the ways in which it is typed."""
    return {
        get_string_id(unicodedata.normalize(form, text).replace("'", quote))
        for text in (small, small.capitalize(), small.upper())
        for form in ("NFC", "NFD")
        for quote in "'’"
    }
