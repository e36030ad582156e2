"""The rules for lemmas that the training words had."""

from collections.abc import Mapping

from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH

from ..data.spelling import lower, plain
from .edit_trees import apply_rule

# The first words of a large corpus include most of its common ones.
_MOST_WORDS = 50_000


class Dictionary:
    def __init__(self, exported: Mapping[str, list[str]]) -> None:
        # Tuples, so that the many words with one rule can share it.
        self.entries: dict[str, tuple[str, ...]] = {}
        for rule, keys in exported.items():
            alone = (rule,)
            for key in keys:
                self.entries[key] = self.entries.get(key, ()) + alone

    def add(self, text: str, pos: str, rule: str) -> None:
        rules = self.entries.get(key := _key(text, pos), ())
        if rule not in rules and (rules or len(self.entries) < _MOST_WORDS):
            self.entries[key] = tuple(sorted((*rules, rule)))

    def find(self, text: str, pos: str) -> tuple[str, ...]:
        return self.entries.get(_key(text, pos), ())

    def is_lemma(self, form: str) -> bool:
        """Whether this word in small letters has been its own lemma."""
        rules = (rule for pos in PARTS_OF_SPEECH for rule in self.find(form, pos))
        return any(apply_rule(rule, form) == form for rule in rules)

    def export(self) -> dict[str, list[str]]:
        """By rule, and sorted so that it does not spell out the training text."""
        words: dict[str, list[str]] = {}
        for key, rules in sorted(self.entries.items()):
            for rule in rules:
                words.setdefault(rule, []).append(key)
        return dict(sorted(words.items()))


def form_of(key: str) -> str:
    return key.rpartition(" ")[0]


def _key(text: str, pos: str) -> str:
    return f"{lower(plain(text))} {pos}"
