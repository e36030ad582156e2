"""Words as they are written: each multiword token cut into a piece for each word."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from ..data.batch import Tokens
from ..data.spelling import lower, plain
from ..tokenizer.units import MARGIN, to_units

_LONGEST = 64


class Written(NamedTuple):
    """A plain word, or a multiword token. One that cannot be cut has one piece."""

    pieces: tuple[str, ...]
    forms: tuple[str, ...]
    gap: bool


def written(tokens: Tokens) -> Iterator[Written]:
    texts, gaps = tokens.strings.many(tokens.word_keys), tokens.word_gaps().tolist()
    word = 0
    while word < len(texts):
        if multiword := tokens.multiwords.get(word):
            forms = multiword.forms
            pieces = pieces_of(multiword.text, forms)
        else:
            pieces = forms = (texts[word],)
        word += len(forms)
        yield Written(pieces, forms, gaps[word - 1])


@lru_cache(maxsize=2**14)
def pieces_of(text: str, forms: tuple[str, ...]) -> tuple[str, ...]:
    """The cut whose pieces are most like the words, if there are enough letters."""
    if "".join(forms) == text:
        return forms
    places = to_units(text).places[MARGIN : 1 - MARGIN].tolist()
    if not len(forms) < len(places) <= _LONGEST or len(text.split()) > 1:
        return (text,)

    @cache
    def best(start: int, word: int) -> tuple[float, tuple[str, ...]]:
        if word == len(forms):
            return 0, ()
        last = len(places) - len(forms) + word
        options = []
        for end in range(last if word + 1 == len(forms) else start + 1, last + 1):
            piece = text[places[start] : places[end]]
            score, rest = best(end, word + 1)
            options.append(
                (score + _likeness(piece, forms[word], word), (piece, *rest))
            )
        return max(options)

    return best(0, 0)[1]


def _likeness(piece: str, form: str, place: int) -> float:
    """Shared letters at both ends. Of equal cuts, the one with a later word whole."""
    a, b = (unicodedata.normalize("NFD", lower(plain(s))) for s in (piece, form))
    shared = sum(
        sum(takewhile(bool, map(eq, a[::n], b[::n], strict=False))) for n in (1, -1)
    )
    return min(shared, len(a), len(b)) + (a == b) * (1 + place / 10)
