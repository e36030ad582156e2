"""The norms that special cases give their tokens, such as "not" for "n't"."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from spacy.strings import get_string_id

from .rules import Subtoken


class Norms:
    """It knows tokens by spaCy's keys."""

    def __init__(self, cases: Iterable[Sequence[Subtoken]]) -> None:
        """Of two cases with the same tokens, the later wins."""
        self._norms: dict[tuple[int, ...], list[str]] = {}
        places = defaultdict[int, set[tuple[int, int]]](set)
        for case in cases:
            keys = tuple(get_string_id(text) for text, _ in case)
            self._norms[keys] = [norm for _, norm in case]
            for place, (text, norm) in enumerate(case):
                if norm and norm != text.lower():
                    places[keys[place]].add((place, len(case)))
        # For each token with a norm of its own: its places in cases, and their sizes.
        self.places = {
            key: sorted(own, key=lambda p: (-p[1], p)) for key, own in places.items()
        }

    def find(self, keys: Sequence[int], spaces: Sequence[int], token: int) -> str:
        """That of a token that is among the `places`, or else the empty string."""
        for place, size in self.places[keys[token]]:
            start, end = token - place, token - place + size
            norms = self._norms.get(tuple(keys[start:end])) if start >= 0 else None
            if norms and len(norms) == size and not any(spaces[start : end - 1]):
                return norms[place]
        return ""
