"""Plain text as paragraphs, which together are the whole text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .lines import line_error

# A paragraph longer than this is cut where a sentence seems to end, or else a line,
_LONG = 50_000
# and one longer than this at any space.
_TOO_LONG = 200_000
MAX_UNSPACED = 1_000_000
_ENDING = re.compile(r"""\w{4}[.!?]["'’”)]*\s+(?=[^\sa-z])|[。！？؟।]\s*(?=\w)""")
_LINE_END = re.compile(r"\n(?=\S)")
_SPACE = re.compile(r"\s(?=\S)")


class Passage(NamedTuple):
    """A paragraph, or a part of a long one."""

    text: str
    begins: bool
    ends: bool


def paragraphs(lines: Iterable[str], source: str) -> Iterator[Passage]:
    """Blank lines go with the text before them."""
    held: list[str] = []
    size = looked = 0
    begins, has_text, has_ended, at_start, number = True, False, False, True, 1
    for line in lines:
        if not line.strip():
            has_ended |= has_text and at_start
        elif has_ended:
            yield Passage("".join(held), begins, True)
            held, size, looked, begins, has_ended = [], 0, 0, True, False
        has_text |= bool(line.strip())
        held.append(line)
        size += len(line)
        if size > looked + _LONG:
            text, start = "".join(held), 0
            while end := _cut(text, start):
                yield Passage(text[start:end], begins, False)
                start, begins = end, False
            held, size = [text[start:]], len(text) - start
            looked = size - _LONG // 2
            if size > _TOO_LONG + MAX_UNSPACED:
                cause = f"a run of over {MAX_UNSPACED:,} characters has no word break"
                raise line_error(source, number, cause)
        at_start = line.endswith("\n")
        number += at_start
    if has_text:
        yield Passage("".join(held), begins, True)


def _cut(text: str, start: int) -> int:
    found = _ENDING.search(text, start + _LONG, start + _TOO_LONG)
    found = found or _LINE_END.search(text, start + _LONG, start + _TOO_LONG)
    found = found or _SPACE.search(text, start + _TOO_LONG)
    return found.end() if found else 0
