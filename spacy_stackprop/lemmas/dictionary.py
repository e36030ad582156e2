"""The rules for lemmas that the training words had."""

from bisect import insort
from typing import Any

from ..data.spelling import lower, plain
from ..networks.base import Growing

# The first words of a large corpus include most of its common ones.
_MOST_WORDS = 50_000


class Dictionary(Growing):
    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, list[str]] = {}

    def add(self, text: str, pos: str, rule: str) -> None:
        key = _key(text, pos)
        if key in self.entries or len(self.entries) < _MOST_WORDS:
            rules = self.entries.setdefault(key, [])
            if rule not in rules:
                insort(rules, rule)

    def find(self, text: str, pos: str) -> list[str]:
        return self.entries.get(_key(text, pos), [])

    def export(self) -> dict[str, list[str]]:
        """By rule, and sorted so that it does not spell out the training text."""
        words: dict[str, list[str]] = {}
        for key, rules in sorted(self.entries.items()):
            for rule in rules:
                words.setdefault(rule, []).append(key)
        return dict(sorted(words.items()))

    def restore(self, inventory: Any) -> None:
        self.entries = {}
        for rule, keys in inventory.items():
            for key in keys:
                self.entries.setdefault(key, []).append(rule)


def _key(text: str, pos: str) -> str:
    return f"{lower(plain(text))} {pos}"
