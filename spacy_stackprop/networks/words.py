"""The networks' input, and the features of a word's spelling."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, Protocol

from ..arrays import Hashes, Ints, slice_runs


class Strings(Protocol):
    def __getitem__(self, key: int, /) -> str: ...


class Words(NamedTuple):
    """The words of consecutive sentences, as keys into a table of strings."""

    keys: Hashes
    lengths: Ints
    strings: Strings

    def texts(self) -> list[str]:
        return [self.strings[key] for key in self.keys.tolist()]

    def slices(self, size: int) -> Iterator[tuple[slice, "Words"]]:
        """Groups of whole sentences with about `size` words, and their places."""
        for place, lengths in slice_runs(self.lengths, size):
            yield place, Words(self.keys[place], lengths, self.strings)


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        shape = character = chr(code)
        if character.isdigit():
            shape = "d"
        elif unicodedata.category(character)[0] in "LM":
            shape = "X" if character.isupper() else "x"
        self[code] = shape
        return shape


_SHAPES = _Shapes()
_LONG_RUN = re.compile(r"(.)\1{4,}")
_PLAIN_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_LONGEST = 64

FEATURES = 11


def features(text: str) -> tuple[str, ...]:
    """Form, shape, suffixes of 1 to 5 and prefixes of 1 to 4 characters.

    Ways to type the same character give the same features. Saved lexicons hold
    these strings, so a change here is a change of the model format.
    """
    if len(text) > _LONGEST:
        text = text[: _LONGEST // 2] + text[-_LONGEST // 2 :]
    return _features(text)


@lru_cache(maxsize=2**15)
def _features(text: str) -> tuple[str, ...]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_QUOTES)
    shape = _LONG_RUN.sub(lambda run: run[1] * 4, text.translate(_SHAPES))
    lower = text.replace("İ", "i").lower()
    return (
        "=" + lower,
        "#" + shape,
        "1" + lower[-1:],
        "2" + lower[-2:],
        "3" + lower[-3:],
        "4" + lower[-4:],
        "5" + lower[-5:],
        "a" + lower[:1],
        "b" + lower[:2],
        "c" + lower[:3],
        "d" + lower[:4],
    )
