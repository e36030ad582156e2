"""Cutting a long text a stretch at a time, which bounds memory and changes no token."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from ..data.arrays import Ints
from .boundaries import Tokens

# In characters. A stretch goes on to the next whitespace.
_STRETCH = 2**15
# Stretches overlap by twice this many words. No boundary sees as far.
_CONTEXT = 5
_WORD = re.compile(r"(?<=\s)\w")


def in_stretches(
    cut: Callable[[str, Ints], Tokens], text: str, fixed: Ints
) -> Iterator[tuple[str, Tokens]]:
    """`fixed` is by character, or empty."""
    first = done = 0
    if len(text) > _STRETCH:
        for next_first, seam, end in _seams(text):
            tokens = cut(stretch := text[first:end], fixed[first : end + 1])
            # A token with a space in it may lie across the seam.
            if seam - first in tokens.starts:
                yield stretch, _between(tokens, done - first, seam - first)
                first, done = next_first, seam
    tokens = cut(stretch := text[first:], fixed[first:])
    yield stretch, _between(tokens, done - first, len(stretch)) if done else tokens


def _seams(text: str) -> Iterator[list[int]]:
    """Where the context before each begins, the seam itself, and its context's end."""
    place, count = 0, 2 * _CONTEXT + 1
    while (
        len(words := [*islice(_WORD.finditer(text, place + _STRETCH), count)]) == count
    ):
        yield [word.start() for word in words[::_CONTEXT]]
        place = words[-1].start()


def _between(tokens: Tokens, start: int, end: int) -> Tokens:
    own = slice(*tokens.starts.searchsorted([start, end]))
    return Tokens(*(row[own] for row in tokens))
