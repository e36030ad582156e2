"""Strings by key. The keys are spaCy's, so that a Doc's arrays need no translation."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from spacy.strings import get_string_id

from .arrays import Floats, Hashes


def keys_of(texts: Sequence[str]) -> Hashes:
    """The empty string, which is a missing label, has the key 0."""
    return np.fromiter(map(get_string_id, texts), np.uint64, len(texts))


class Strings(Protocol):
    def __getitem__(self, key: int, /) -> str: ...

    def many(self, keys: Hashes) -> list[str]: ...

    def add(self, texts: Sequence[str]) -> Hashes: ...

    def vectors(self, texts: Sequence[str], width: int) -> Floats:
        """Pretrained vectors, with zeros for words that have none."""


class StringTable(dict[int, str]):
    """Strings that need no vocabulary, and so have no vectors."""

    def many(self, keys: Hashes) -> list[str]:
        return list(map(self.__getitem__, keys.tolist()))

    def add(self, texts: Sequence[str]) -> Hashes:
        keys = keys_of(texts)
        self.update(zip(keys.tolist(), texts, strict=True))
        return keys

    def vectors(self, texts: Sequence[str], width: int) -> Floats:
        return np.zeros((len(texts), width), np.float32)
