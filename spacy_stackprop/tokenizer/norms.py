"""The norms that special cases give their tokens, such as "not" for "n't"."""

from collections.abc import Iterable, Iterator, Sequence

from .rules import Subtoken


class Norms:
    def __init__(self, cases: Iterable[Sequence[Subtoken]]) -> None:
        """Of two cases with the same tokens, the later wins."""
        self._norms: dict[tuple[str, ...], list[str]] = {}
        # For each token with a norm of its own: its places in cases, and their sizes.
        self._places: dict[str, set[tuple[int, int]]] = {}
        for case in cases:
            self._norms[tuple(text for text, _ in case)] = [norm for _, norm in case]
            for place, (text, norm) in enumerate(case):
                if norm and norm != text.lower():
                    self._places.setdefault(text, set()).add((place, len(case)))

    def find(self, words: list[str], spaces: list[bool]) -> Iterator[tuple[int, str]]:
        """Each token that has one, by its place."""
        if self._places.keys().isdisjoint(words):
            return
        places = self._places
        for token in [token for token, word in enumerate(words) if word in places]:
            for place, size in sorted(places[words[token]], key=lambda p: (-p[1], p)):
                start, end = token - place, token - place + size
                norms = self._norms.get(tuple(words[start:end])) if start >= 0 else None
                if norms and len(norms) == size and not any(spaces[start : end - 1]):
                    if norms[place]:
                        yield token, norms[place]
                    break
