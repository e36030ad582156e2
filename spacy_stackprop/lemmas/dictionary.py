"""The rules for lemmas that the training words had."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from ..data.spelling import lower, plain
from .edit_trees import NO_EDIT, adds_a_name, apply_rule, is_simple, outline, small

# The first words of a large corpus include most of its common ones.
_MOST_WORDS = 50_000
# An edit that adds this many letters, and was seen with fewer lemmas than that, is no
# pattern of the language but a piece of the training text.
_MANY_LETTERS, _MANY_LEMMAS = 3, 3
_MANY_ENDINGS = 150
_DIGIT, _NUMBER = re.compile(r"\d"), re.compile(r"\d[\d\W]*")


class Dictionary:
    def __init__(self, exported: Mapping[str, list[str]]) -> None:
        # Tuples, so that the many words with one rule can share it.
        self.entries: dict[str, tuple[str, ...]] = {}
        for rule, keys in exported.items():
            alone = (rule,)
            for key in () if adds_a_name(rule) else keys:
                self.entries[key] = self.entries.get(key, ()) + alone

    def add(self, text: str, pos: str, rule: str) -> None:
        rules = self.entries.get(key := key_of(text, pos), ())
        if rule not in rules and (rules or len(self.entries) < _MOST_WORDS):
            self.entries[key] = tuple(sorted((*rules, rule)))

    def remove(self, key: str, rule: str) -> None:
        if rules := tuple(own for own in self.entries.pop(key, ()) if own != rule):
            self.entries[key] = rules

    def export(self) -> dict[str, list[str]]:
        """By rule, and sorted so that it does not spell out the training text."""
        words: dict[str, list[str]] = {}
        for key, rules in sorted(self.entries.items()):
            for rule in rules:
                words.setdefault(rule, []).append(key)
        return dict(sorted(words.items()))


def key_of(text: str, pos: str) -> str:
    return f"{text.lower() if is_simple(text) else lower(plain(text))} {pos}"


def _number_shape(word: str) -> str:
    """Empty unless it is digits and signs."""
    return _DIGIT.sub("0", word) if _NUMBER.fullmatch(word) else ""


class Patterns:
    """What a Dictionary says of words that it lacks: its lemmas, and its edits."""

    def __init__(self, dictionary: Dictionary) -> None:
        # How many forms each lemma had, and how many lemmas each edit made.
        self.lemmas: Counter[str] = Counter()
        self.support: Counter[str] = Counter()
        edits: set[tuple[str, str]] = set()
        made: set[tuple[str, str]] = set()
        self._by_shape: dict[str, set[str]] = defaultdict(set)
        for key, rules in dictionary.entries.items():
            if len(rules) == 1 and rules[0][1:] == NO_EDIT:
                self.lemmas[key] += 1
                continue
            form, _, pos = key.rpartition(" ")
            lemmas = {small(apply_rule(rule, form) or form): rule[1:] for rule in rules}
            self.lemmas.update(f"{lemma} {pos}" for lemma in lemmas)
            made.update(lemmas.items())
            if shape := _number_shape(form):
                self._by_shape[f"{shape} {pos}"].update(lemmas.values())
            else:
                edits.update((pos, edit) for edit in lemmas.values())
        self.support.update(edit for _, edit in made)
        self._by_ending: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for pos, edit in sorted(edits):
            if edit != NO_EDIT and self._carries_over(edit):
                self._by_ending[pos].setdefault(outline(edit).ending, []).append(edit)
        self._sizes = {
            pos: sorted(set(map(len, own))) for pos, own in self._by_ending.items()
        }

    def edits(self, word: str, pos: str) -> Iterator[str]:
        """Those that may fit it. A number has only those of numbers of its shape."""
        if shape := _number_shape(word):
            yield from sorted(self._by_shape.get(f"{shape} {pos}", set()) - {NO_EDIT})
            return
        for size in self._sizes.get(pos, ()):
            if size < len(word):
                yield from self._by_ending[pos].get(word[len(word) - size :], ())

    def stems(self, word: str, pos: str) -> list[str]:
        """The lemmas that it begins with, where endings are too many to know all."""
        if len(self._by_ending.get(pos, ())) < _MANY_ENDINGS:
            return []
        stems = (word[:size] for size in range(2, len(word) - 2))
        return [stem for stem in stems if f"{stem} {pos}" in self.lemmas]

    def _carries_over(self, edit: str) -> bool:
        """What one word had carries over only as a short change of ending."""
        own, support = outline(edit), self.support[edit]
        if sum(map(len, own.added)) >= _MANY_LETTERS:
            return own.keeps_stem and support >= _MANY_LEMMAS
        return own.keeps_start or (own.keeps_stem and support > 1)
