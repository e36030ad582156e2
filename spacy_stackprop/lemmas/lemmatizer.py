"""From the tagger's scores for rules to each word's lemma."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..data.arrays import Floats, Hashes
from ..data.spelling import lower
from ..data.words import Words
from .dictionary import Dictionary, form_of
from .edit_trees import adds_a_name, apply_rule, case_of, insertions

_CAPACITY = 2**16
# A word that none of this many best rules fits is its own lemma.
_TRIES = 8
# A rule that adds this many letters, and was seen with fewer words than that, is no
# pattern of the language but a piece of the training text.
_MANY_LETTERS, _MANY_WORDS = 3, 3


class Lemmatizer:
    """Applies the best rule that fits, and remembers what each rule made of a word.

    A word that was seen with its part of speech keeps to the rules that it had.
    """

    def __init__(self, rules: Sequence[str], seen: Mapping[str, list[str]]) -> None:
        """`rules` are those that have scores, and `seen` is an exported Dictionary."""
        self.rules, self.seen, self.dictionary = rules, seen, Dictionary(seen)
        self._lemmas: dict[int, str] = {}

    def __call__(
        self, words: Words, scores: Floats, pos: Hashes, label: Callable[[int], str]
    ) -> list[str]:
        """`pos` has the keys of the parts of speech, which `label` spells out."""
        if len(self._lemmas) > _CAPACITY:
            self._lemmas = {}
        best = scores.argmax(axis=1)
        choices = best.view(np.uint64) + pos * np.uint64(len(self.rules))
        # Keys are hashes or small numbers, so a sum stands for a word and its choices.
        cases = (words.keys + (choices << np.uint64(32))).tolist()
        lemmas: list[Any] = list(map(self._lemmas.get, cases))
        for word in [place for place, lemma in enumerate(lemmas) if lemma is None]:
            text = words.strings[int(words.keys[word])]
            known = self.dictionary.find(text, label(int(pos[word])))
            rule = known[0] if len(known) == 1 else self.rules[best[word]]
            if (not known or rule in known) and (
                lemma := self._apply(rule, text, known)
            ):
                lemmas[word] = self._lemmas[cases[word]] = lemma
            else:
                lemmas[word] = self._next_best(text, scores[word], known)
        return lemmas

    def _next_best(self, text: str, scores: Floats, known: Sequence[str]) -> str:
        ranked = [self.rules[rule] for rule in np.argsort(-scores)[:_TRIES]]
        for rule in [*(rule for rule in ranked if rule in known), *known, *ranked]:
            if lemma := self._apply(rule, text, known):
                return lemma
        return unicodedata.normalize("NFC", text)

    def _apply(self, rule: str, text: str, known: Sequence[str]) -> str | None:
        """A rule that would bring in another word gives only its case."""
        lemma = apply_rule(rule, text)
        if not (lemma and insertions(rule)):
            return lemma
        is_foreign = adds_a_name(rule) or (
            self._is_odd(rule) and (rule not in known or self._joins(text, lemma))
        )
        return apply_rule(case_of(rule), text) if is_foreign else lemma

    def _is_odd(self, rule: str) -> bool:
        if sum(map(len, insertions(rule))) < _MANY_LETTERS:
            return False
        return len(set(map(form_of, self.seen.get(rule, ())))) < _MANY_WORDS

    def _joins(self, text: str, lemma: str) -> bool:
        """As "any" has the lemma "anywhere" where a text has "any where"."""
        start, whole = lower(text), lower(lemma)
        parts = start, whole.removeprefix(start)
        return whole.startswith(start) and all(map(self.dictionary.is_lemma, parts))
