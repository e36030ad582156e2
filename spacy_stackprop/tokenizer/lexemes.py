"""Faster functions for spaCy's lexical attributes, with the same results.

spaCy calls 23 of them for each new word, which is much of the time that a Doc takes.
"""

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from string import ascii_letters, digits
from typing import Any

from spacy.lang import lex_attrs

type Getter = Callable[[str], Any]

_CLASSES = bytes.maketrans(
    (ascii_letters + digits).encode(), b"a" * 26 + b"A" * 26 + b"0" * 10
)


def _shape(text: str) -> str:
    if len(text) > 32:
        return lex_attrs.word_shape(text)
    return _shape_of_classes(text.encode().translate(_CLASSES))


@lru_cache(maxsize=2**12)
def _shape_of_classes(classes: bytes) -> str:
    return lex_attrs.word_shape(classes.decode())


def _like_url(text: str) -> bool:
    return not text.isalpha() and lex_attrs.like_url(text)


def _like_email(text: str) -> bool:
    return "@" in text and lex_attrs.like_email(text)


FASTER: dict[Getter, Getter] = {
    lex_attrs.lower: str.lower,
    lex_attrs.prefix: itemgetter(0),
    lex_attrs.suffix: itemgetter(slice(-3, None)),
    lex_attrs.is_alpha: str.isalpha,
    lex_attrs.is_ascii: str.isascii,
    lex_attrs.is_digit: str.isdigit,
    lex_attrs.is_lower: str.islower,
    lex_attrs.is_title: str.istitle,
    lex_attrs.is_upper: str.isupper,
    lex_attrs.word_shape: _shape,
    lex_attrs.like_url: _like_url,
    lex_attrs.like_email: _like_email,
}


def speed_up(getters: dict[int, Getter]) -> None:
    """Those of a language or of the user stay."""
    for attribute, getter in getters.items():
        getters[attribute] = next((b for a, b in FASTER.items() if a is getter), getter)
