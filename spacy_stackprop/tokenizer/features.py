"""What the tokenizer sees of a boundary, as places in a table of weights.

Saved tokenizers depend on these, so a change here is a change of the model format.
"""

import numpy as np

from ..data.arrays import Hashes, Ints
from ..kernels.compilation import inner_kernel
from .units import DIGIT, MARGIN, OTHER, SPACE, Units

BITS = 20
FEATURES = 26
_ODD = np.uint64(0x9E3779B97F4A7C15)
# For each unit, and each of the two directions: its run of letters and digits so far,
# its chunk between spaces so far, and the set of the other characters in that chunk.
_RUN, _CHUNK, _SIGNS, _LAST_RUN = range(4)


@inner_kernel
def mix(a: np.uint64, b: np.uint64) -> np.uint64:
    return (a ^ (a >> np.uint64(29))) * _ODD + b


def new_summaries(units: Units) -> Hashes:
    """(units, directions, summaries). `_LAST_RUN` is the run before this one."""
    return np.empty((len(units.codes), 2, 4), np.uint64)


@inner_kernel
def summarise(codes: Hashes, kinds: Ints, summaries: Hashes) -> None:
    zero = np.uint64(0)
    for direction in range(2):
        run = chunk = signs = last = zero
        before = SPACE
        for step in range(MARGIN, len(codes) - MARGIN):
            unit = len(codes) - 1 - step if direction else step
            code, kind = codes[unit], kinds[unit]
            if kind <= SPACE:
                chunk = signs = zero
                run = run if kind == SPACE else zero
            else:
                if kind < DIGIT or before < DIGIT:
                    last, run = run, zero
                run, chunk = mix(run, code), mix(chunk, code)
                if kind == OTHER:
                    signs |= np.uint64(1) << (code % np.uint64(61))
                summaries[unit, direction, _RUN] = run
                summaries[unit, direction, _CHUNK] = chunk
                summaries[unit, direction, _SIGNS] = signs
                summaries[unit, direction, _LAST_RUN] = last
            before = kind


@inner_kernel
def _shape(units: Units, unit: int) -> np.uint64:
    kind = units.kinds[unit]
    return units.codes[unit] if kind == OTHER else np.uint64(kind)


@inner_kernel
def find_features(
    units: Units, summaries: Hashes, left: int, right: int, state: int, found: Hashes
) -> None:
    """For the boundary between two units, which may have a space between them.

    Each `state` has weights of its own.
    """
    codes, before, after = units.codes, summaries[left, 0], summaries[right, 1]
    left1, right1 = codes[left], codes[right]
    left2, right2 = mix(left1, codes[left - 1]), mix(right1, codes[right + 1])
    left3, right3 = mix(left2, codes[left - 2]), mix(right2, codes[right + 2])
    shape = mix(_shape(units, left), _shape(units, right))
    shape_left = mix(shape, _shape(units, left - 1))
    shape_right = mix(shape, _shape(units, right + 1))
    shape_both = mix(shape_left, _shape(units, right + 1))
    further = mix(_shape(units, right + 2), _shape(units, right + 3))
    found[0], found[1], found[2], found[3] = shape, shape_left, shape_right, shape_both
    found[4] = mix(shape_both, further)
    found[5] = mix(shape_both, mix(_shape(units, left - 2), _shape(units, left - 3)))
    found[6] = mix(left1, right1)
    found[7] = mix(left2, shape)
    found[8] = mix(right2, shape)
    found[9] = mix(left2, right2)
    found[10] = mix(left3, right1)
    found[11] = mix(left1, right3)
    found[12] = mix(before[_RUN], shape)
    found[13] = mix(after[_RUN], shape)
    found[14] = mix(before[_RUN], after[_RUN])
    found[15] = mix(before[_CHUNK], after[_CHUNK])
    found[16] = mix(before[_CHUNK], right1)
    found[17] = mix(after[_CHUNK], left2)
    found[18] = mix(before[_SIGNS], shape)
    found[19] = mix(after[_SIGNS], shape)
    found[20] = mix(mix(before[_RUN], shape_right), further)
    found[21] = mix(before[_RUN], before[_LAST_RUN])
    found[22] = mix(after[_RUN], after[_LAST_RUN])
    found[23] = mix(found[14], before[_LAST_RUN])
    found[24] = mix(found[14], after[_LAST_RUN])
    found[25] = mix(mix(before[_LAST_RUN], shape), after[_LAST_RUN])
    _place(found, right - left + 2 * state)


@inner_kernel
def find_word_features(
    units: Units, summaries: Hashes, last: int, found: Hashes
) -> None:
    """For the end of a word that is all of a text. They carry over to no other word."""
    word, case = summaries[last, 0, _RUN], np.uint64(units.kinds[MARGIN])
    for feature in range(FEATURES):
        found[feature] = mix(
            mix(word, np.uint64(feature)), case * np.uint64(feature % 2)
        )
    _place(found, 0)


@inner_kernel
def _place(found: Hashes, group: int) -> None:
    first = np.uint64(group * FEATURES)
    for feature in range(FEATURES):
        salted = mix(found[feature], first + np.uint64(feature)) * _ODD
        found[feature] = salted >> np.uint64(64 - BITS)
