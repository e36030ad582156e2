"""The boundaries that are not left to the model: the user's own, and the grammars'."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, product
from typing import Any, NamedTuple, Self

import numpy as np

from ..data.arrays import Ints
from .grammars import CHUNK, find_whole_tokens, is_url

type Match = Callable[[str], Any]

CUT, JOIN = 1, -1
NO_BOUNDARIES = np.zeros(0, np.int8)
# How many signs are taken off each end of a chunk, to see if the rest matches.
_MOST_SIGNS = 4
_METHODS = "match", "fullmatch", "search"
_SAVED_GRAMMAR = "grammar"


class Subtoken(NamedTuple):
    text: str
    norm: str = ""


@dataclass(frozen=True)
class Rules:
    """Of two that overlap, the first wins, then the longer, then the user's."""

    special_cases: Mapping[str, tuple[Subtoken, ...]] = field(default_factory=dict)
    token_match: Match | None = None
    url_match: Match | None = is_url

    def fixed_boundaries(self, text: str) -> Ints:
        """CUT, JOIN or 0 for the boundary before each character, if any is fixed."""
        found: list[tuple[int, ...]] = []
        if self.special_cases:
            found += self._special_cases_in(text)
        if self.token_match or self.url_match not in (is_url, None):
            found += self._matches_in(text)
        found += find_whole_tokens(text, self.url_match is is_url)
        if not found:
            return NO_BOUNDARIES
        fixed, done = np.zeros(len(text) + 1, np.int8), 0
        for cuts in sorted(found, key=lambda cuts: (cuts[0], -cuts[-1])):
            if cuts[0] >= done:
                fixed[cuts[0] : (done := cuts[-1])] = JOIN
                for place in cuts:
                    fixed[place] = CUT
        return fixed

    def export(self) -> dict[str, Any]:
        return {
            "special_cases": dict(self.special_cases),
            "token_match": _export_match("token_match", self.token_match),
            "url_match": _export_match("url_match", self.url_match),
        }

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> Self:
        cases = saved["special_cases"].items()
        return cls(
            {text: tuple(map(Subtoken._make, own)) for text, own in cases},
            _load_match(saved["token_match"]),
            _load_match(saved["url_match"]),
        )

    @cached_property
    def _special_pattern(self) -> re.Pattern[str]:
        """One that begins or ends as a word does is not a part of a longer word."""
        options = []
        for text in sorted(self.special_cases, key=len, reverse=True):
            start = r"(?<!\w.)(?<!\w[.'’].)" * text[0].isalnum()
            end = r"(?![.,]?\w)" * (text[-1].isalnum() or text[-1] == ".")
            options.append(re.escape(text[0]) + start + re.escape(text[1:]) + end)
        return re.compile("|".join(options))

    def _special_cases_in(self, text: str) -> Iterator[tuple[int, ...]]:
        for found in self._special_pattern.finditer(text):
            sizes = (len(subtoken.text) for subtoken in self.special_cases[found[0]])
            yield tuple(accumulate(sizes, initial=found.start()))

    def _matches_in(self, text: str) -> Iterator[tuple[int, int]]:
        matches = [
            m for m in (self.token_match, self.url_match) if m and m is not is_url
        ]
        for found in CHUNK.finditer(text):
            for start, end in _cores(chunk := found[0]):
                if any(match(chunk[start:end]) for match in matches):
                    yield found.start() + start, found.start() + end
                    break


def _cores(chunk: str) -> list[tuple[int, int]]:
    """With fewer and fewer of the signs at its ends, and then with no "'s"."""
    size = len(chunk)
    if chunk.isalnum():
        return [(0, size)]
    inner = [place for place in range(size) if chunk[place].isalnum()] or [size, -1]
    starts = range(min(inner[0], _MOST_SIGNS) + 1)
    ends = [*range(size, max(inner[-1], size - _MOST_SIGNS - 1), -1)]
    if chunk[: ends[-1]].endswith(("'s", "’s")):
        ends.append(ends[-1] - 2)
    cores = ((start, end) for start, end in product(starts, ends) if start < end)
    return sorted(cores, key=lambda core: core[0] - core[1])


def _export_match(name: str, match: Match | None) -> Any:
    if match is None or match is is_url:
        return match and _SAVED_GRAMMAR
    pattern = getattr(match, "__self__", None)
    if not isinstance(pattern, re.Pattern) or match.__name__ not in _METHODS:
        raise ValueError(
            f"The tokenizer's {name} cannot be saved. It must be a method of a "
            "compiled pattern, such as re.compile(...).match."
        )
    return [pattern.pattern, pattern.flags, match.__name__]


def _load_match(saved: Any) -> Match | None:
    if saved is None or saved == _SAVED_GRAMMAR:
        return saved and is_url
    pattern, flags, method = saved
    if method not in _METHODS:
        raise ValueError("The saved tokenizer is damaged.")
    return getattr(re.compile(pattern, flags), method)
