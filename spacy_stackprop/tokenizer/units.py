"""Text as arrays of units, which are the same however the text was typed.

A unit is a character with its accents, or a run of whitespace. Saved tokenizers
depend on the codes and kinds, so a change here is a change of the model format.
"""

import sys
import unicodedata
import zlib
from codecs import BOM_UTF32
from typing import NamedTuple

import numpy as np

from ..data.arrays import Hashes, Ints
from ..data.spelling import LINE_BREAKS, is_blank, lower, plain
from ..kernels.compilation import flat_kernel

# An edge is a blank line or an end of the text. A mark is part of the unit before it.
EDGE, SPACE, MARK, OTHER, DIGIT, CASELESS, SMALL, CAPITAL = range(1, 9)
# Edge units before and after a text, so that a window never leaves the arrays.
MARGIN = 4
_JOINER = 0x200D

# By code point, filled in as characters are met. A space's code counts line breaks.
_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)
_CODES = np.zeros(sys.maxunicode + 1, np.uint32)


class Units(NamedTuple):
    """Inner kernels have pointers in place of the arrays."""

    codes: Hashes  # of the plain small letter, and 0 for whitespace
    kinds: Ints
    places: Ints  # where each begins in the text


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32"), np.uint32, -1, len(BOM_UTF32))


def to_units(points: Ints, spare: int = 0) -> tuple[Units, int]:
    """And their number. The arrays have room for at least `spare` more."""
    room = len(points) + 2 * MARGIN + spare
    units = (
        np.zeros(room, np.uint64),
        np.empty(room, np.uint8),
        np.zeros(room, np.int64),
    )
    while not (size := _fill(points, _KINDS, _CODES, *units)):
        for point in np.unique(points[_KINDS[points] == 0]).tolist():
            _CODES[point] = code_of(chr(point))
            _KINDS[point] = _kind(chr(point))
    return Units(*units), size


def code_of(character: str) -> int:
    if is_blank(character):
        return (character in LINE_BREAKS) + (character == "\u2029")
    if character.isdecimal():
        return 1
    # A sum, so that a letter and its accent add up to the accented letter.
    parts = unicodedata.normalize("NFD", lower(plain(character)))
    return sum(zlib.crc32(part.encode()) >> 4 for part in parts) % 2**32


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if is_blank(character):
        return SPACE
    if (
        category[0] == "M"
        or character in "\xad\u200c\u200d"
        or "\u1160" <= character <= "\u11ff"  # the later parts of a Hangul syllable
        or "\U0001f3fb" <= character <= "\U0001f3ff"  # skin tones
    ):
        return MARK
    if category[0] == "L":
        return {"Ll": SMALL, "Lu": CAPITAL, "Lt": CAPITAL}.get(category, CASELESS)
    return DIGIT if category[0] == "N" else OTHER


@flat_kernel
def _fill(
    points: Ints,
    point_kinds: Ints,
    point_codes: Ints,
    codes: Hashes,
    kinds: Ints,
    places: Ints,
) -> int:
    """Returns the number of units, or 0 if a character is new."""
    for unit in range(len(kinds)):
        kinds[unit] = EDGE
    count, breaks, before = MARGIN, 0, 0
    for place in range(len(points)):
        point = points[place]
        kind, last = point_kinds[point], kinds[count - 1]
        if kind == 0:
            return 0
        if kind == SPACE:
            if last > SPACE:
                kinds[count], places[count], breaks = SPACE, place, 0
                count += 1
            breaks += 0 if before == 13 and point == 10 else point_codes[point]
            if breaks > 1:
                kinds[count - 1] = EDGE
        elif last > SPACE and (kind == MARK or before == _JOINER):
            codes[count - 1] += point_codes[point]
        else:
            codes[count], places[count] = point_codes[point], place
            kinds[count] = OTHER if kind == MARK else kind
            count += 1
        before = point
    if kinds[count - 1] == SPACE:
        kinds[count - 1] = EDGE
    end = count + MARGIN
    for unit in range(count, end):
        places[unit] = len(points)
    return end
