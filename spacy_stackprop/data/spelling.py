"""The features of a word's spelling.

Ways to type the same character give the same features. Saved lexicons hold these
strings, so a change here is a change of the model format.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        shape = character = chr(code)
        if character.isdigit():
            shape = "d"
        elif unicodedata.category(character)[0] in "LM":
            shape = "X" if character.isupper() else "x"
        self[code] = shape
        return shape


LINE_BREAKS = "\n\r\x85\u2028\u2029"
# They part words as a space does.
ZERO_WIDTH = "\u200b\ufeff"
_SHAPES = _Shapes()
_LONG_RUN = re.compile(r"((.)\2\2\2)\2+")
_DIGIT = re.compile(r"\d")
_PLAIN_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_LONGEST = 64
_PARTS = {str(size): slice(-size, None) for size in range(1, 6)}
_PARTS |= {mark: slice(size) for size, mark in enumerate("abcd", 1)}


def characters(text: str) -> str:
    """The word in its plain form, without the middle if it is very long."""
    if len(text) > _LONGEST:
        text = text[: _LONGEST // 2] + text[-_LONGEST // 2 :]
    return plain(text)


def plain(text: str, form: Literal["NFC", "NFKC"] = "NFKC") -> str:
    """With composed accents, straight quotes and single spaces."""
    if not text.isascii():
        text = unicodedata.normalize(form, text).translate(_PLAIN_QUOTES)
    return text if text.isalnum() else " ".join(text.split()) or " "


def is_blank(text: str) -> bool:
    """As `str.isspace`, which does not count spaces that have no width."""
    if text.isascii():
        return text.isspace()
    return all(character.isspace() or character in ZERO_WIDTH for character in text)


def lower(text: str) -> str:
    return text.replace("İ", "i").lower()


class Features:
    """The default model's: the form in small letters, the shape, and parts of the form.

    Each is a mark and a body. Suffixes have the marks 1 to 5, and prefixes a to d.
    """

    def __init__(self, marks: str) -> None:
        self.marks = marks
        # For each mark: its line in `spelled`, and its characters there.
        self.parts = [(0, slice(None)), (1, slice(None))]
        self.parts += [(0, _PARTS[mark]) for mark in marks[2:]]

    def __call__(self, text: str) -> tuple[str, ...]:
        return _marked(self, text)


def spelled(texts: Sequence[str]) -> str:
    """A line for each word in small letters, and then a line for each one's shape."""
    texts = [
        text
        if text.isascii() and text.isalnum() and len(text) <= _LONGEST
        else characters(text)
        for text in texts
    ]
    # No plain word holds a line break, so all can be worked on at once.
    lines = "\n".join(texts)
    shapes = _LONG_RUN.sub(r"\1", lines.translate(_SHAPES))
    return f"{lower(lines)}\n{shapes}\n"


@lru_cache(maxsize=2**15)
def _marked(kind: Features, text: str) -> tuple[str, ...]:
    lines, parts = spelled([text]).split("\n"), zip(kind.marks, kind.parts, strict=True)
    return tuple(mark + lines[line][part] for mark, (line, part) in parts)


FORM_MARK, ALL_MARKS, FEW_MARKS = "=", "=#12345abcd", "=#12"


# The four groups of Table 1 in Zhang and Weiss 2016.


def form(text: str) -> tuple[str]:
    return (_DIGIT.sub("9", lower(characters(text))),)


def affixes(text: str) -> tuple[str, ...]:
    (word,) = form(text)
    return "<" + word[:2], "[" + word[:3], ">" + word[-2:], "]" + word[-3:]


def capitalization(text: str) -> tuple[str]:
    if text.islower() or text.isupper():
        return ("lower" if text.islower() else "upper",)
    if text.lower() == text:
        return ("none",)
    return ("title" if text[0].isupper() else "mixed",)


def symbols(text: str) -> tuple[str, ...]:
    text = characters(text)
    punctuation = any(unicodedata.category(c)[0] == "P" for c in text)
    return (
        f"hyphen {'-' in text}",
        f"digit {bool(_DIGIT.search(text))}",
        f"punctuation {punctuation}",
    )


GROUPS: dict[str, Callable[[str], tuple[str, ...]]] = {
    "form": form,
    "affixes": affixes,
    "capitalization": capitalization,
    "symbols": symbols,
}
