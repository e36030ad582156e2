"""From the tagger's scores for rules to each word's lemma."""

import unicodedata
from typing import Any

import numpy as np

from ..data.arrays import Floats, Ints
from ..data.words import Words
from ..networks.tagger import Tagger
from .edit_trees import apply_rule

_CAPACITY = 2**16
# A word that none of this many best rules fits is its own lemma.
_TRIES = 8


class Lemmatizer:
    """Applies the best rule that fits, and remembers what each rule made of a word.

    A word that was seen with its part of speech keeps to the rules that it had.
    """

    def __init__(self, tagger: Tagger) -> None:
        self.rules, self.dictionary = tagger.columns["lemma"].labels, tagger.dictionary
        self.parts = tagger.columns["pos"].labels if "pos" in tagger.columns else []
        self._lemmas: dict[int, str] = {}

    def __call__(self, words: Words, scores: Floats, pos: Ints | None) -> list[str]:
        if len(self._lemmas) > _CAPACITY:
            self._lemmas = {}
        best = scores.argmax(axis=1)
        choices = best if pos is None else best + pos * len(self.rules)
        # Keys are hashes or small numbers, so a sum stands for a word and its choices.
        cases = (words.keys + (choices.view(np.uint64) << np.uint64(32))).tolist()
        lemmas: list[Any] = list(map(self._lemmas.get, cases))
        for word in [place for place, lemma in enumerate(lemmas) if lemma is None]:
            text = words.strings[int(words.keys[word])]
            known = self.dictionary.find(
                text, "" if pos is None else self.parts[pos[word]]
            )
            rule = known[0] if len(known) == 1 else self.rules[best[word]]
            if (not known or rule in known) and (lemma := apply_rule(rule, text)):
                lemmas[word] = self._lemmas[cases[word]] = lemma
            else:
                lemmas[word] = self._next_best(text, scores[word], known)
        return lemmas

    def _next_best(self, text: str, scores: Floats, known: list[str]) -> str:
        ranked = [self.rules[rule] for rule in np.argsort(-scores)[:_TRIES]]
        for rule in [*(rule for rule in ranked if rule in known), *known, *ranked]:
            if lemma := apply_rule(rule, text):
                return lemma
        return unicodedata.normalize("NFC", text)
