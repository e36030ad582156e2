"""Words as they are written: each multiword token cut into a subtoken for each word."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from ..data.batch import Batch
from ..data.spelling import lower, plain
from ..tokenizer.units import MARGIN, code_points, to_units

_LONGEST = 64


class Written(NamedTuple):
    """A plain word, or a multiword token. One that cannot be cut has one subtoken."""

    subtokens: tuple[str, ...]
    forms: tuple[str, ...]
    gap: bool


def written(batch: Batch) -> Iterator[Written]:
    texts, gaps = batch.strings.many(batch.word_keys), batch.word_gaps().tolist()
    word = 0
    while word < len(texts):
        if multiword := batch.multiwords.get(word):
            forms = multiword.forms
            subtokens = subtokens_of(multiword.text, forms)
        else:
            subtokens = forms = (texts[word],)
        word += len(forms)
        yield Written(subtokens, forms, gaps[word - 1])


@lru_cache(maxsize=2**14)
def subtokens_of(text: str, forms: tuple[str, ...]) -> tuple[str, ...]:
    """The cut whose subtokens are most like the words, if there are enough letters."""
    if "".join(forms) == text:
        return forms
    units, size = to_units(code_points(text))
    places = units.places[MARGIN : size + 1 - MARGIN].tolist()
    if not len(forms) < len(places) <= _LONGEST or len(text.split()) > 1:
        return (text,)

    @cache
    def best(start: int, word: int) -> tuple[float, tuple[str, ...]]:
        if word == len(forms):
            return 0, ()
        last = len(places) - len(forms) + word
        options = []
        for end in range(last if word + 1 == len(forms) else start + 1, last + 1):
            subtoken = text[places[start] : places[end]]
            score, rest = best(end, word + 1)
            options.append(
                (score + _likeness(subtoken, forms[word], word), (subtoken, *rest))
            )
        return max(options)

    return best(0, 0)[1]


def _likeness(subtoken: str, form: str, place: int) -> float:
    """Shared letters at both ends. Of equal cuts, the one with a later word whole."""
    a, b = (unicodedata.normalize("NFD", lower(plain(s))) for s in (subtoken, form))
    shared = sum(
        sum(takewhile(bool, map(eq, a[::n], b[::n], strict=False))) for n in (1, -1)
    )
    return min(shared, len(a), len(b)) + (a == b) * (1 + place / 10)
