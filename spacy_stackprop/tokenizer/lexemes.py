"""Faster functions for spaCy's lexical attributes, with the same results.

spaCy calls 23 of them for each new word, which is much of the time that a Doc takes.
"""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from spacy.lang import lex_attrs

type Getter = Callable[[str], Any]


def _shape(text: str) -> str:
    if len(text) < 100 and text.isalpha() and (rest := text[1:]).islower():
        return "X" + "xxxx"[: len(rest)] if text[0].isupper() else "xxxx"[: len(text)]
    return lex_attrs.word_shape(text)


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
