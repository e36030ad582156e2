"""What the tokenizer sees of a boundary, as places in a table of weights.

Saved tokenizers depend on these, so a change here is a change of the model format.
"""

import numpy as np

from ..kernels.compilation import inner_kernel
from ..kernels.hashing import ODD, mix
from ..kernels.pointers import Pointer
from .units import DIGIT, MARGIN, OTHER, SPACE, Units

BITS = 20
FEATURES = 26
# For each unit, and each of the two directions: its run of letters and digits so far,
# its chunk between spaces so far, the set of the other characters in that chunk, and
# the run before this one.
_RUN, _CHUNK, _SIGNS, _LAST_RUN, _DIRECTION = range(5)
SUMMARIES = 2 * _DIRECTION


@inner_kernel
def summarise(units: Units, size: int, summaries: Pointer) -> None:
    zero = np.uint64(0)
    for direction in range(2):
        run = chunk = signs = last = zero
        before = SPACE
        for step in range(MARGIN, size - MARGIN):
            unit = size - 1 - step if direction else step
            code, kind = units.codes[unit], units.kinds[unit]
            if kind <= SPACE:
                chunk = signs = zero
                run = run if kind == SPACE else zero
            else:
                if kind < DIGIT or before < DIGIT:
                    last, run = run, zero
                run, chunk = mix(run, code), mix(chunk, code)
                if kind == OTHER:
                    signs |= np.uint64(1) << (code % np.uint64(61))
                own = unit * SUMMARIES + direction * _DIRECTION
                summaries[own + _RUN] = run
                summaries[own + _CHUNK] = chunk
                summaries[own + _SIGNS] = signs
                summaries[own + _LAST_RUN] = last
            before = kind


@inner_kernel
def _shape(units: Units, unit: int) -> np.uint64:
    kind = units.kinds[unit]
    return units.codes[unit] if kind == OTHER else np.uint64(kind)


@inner_kernel
def find_features(
    units: Units, summaries: Pointer, left: int, right: int, state: int, found: Pointer
) -> None:
    """For the boundary between two units, which may have a space between them.

    Each `state` has weights of its own.
    """
    codes, before, after = units.codes, left * SUMMARIES, right * SUMMARIES + _DIRECTION
    left_run, right_run = summaries[before + _RUN], summaries[after + _RUN]
    left_chunk, right_chunk = summaries[before + _CHUNK], summaries[after + _CHUNK]
    last_run, next_run = summaries[before + _LAST_RUN], summaries[after + _LAST_RUN]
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
    found[12] = mix(left_run, shape)
    found[13] = mix(right_run, shape)
    found[14] = mix(left_run, right_run)
    found[15] = mix(left_chunk, right_chunk)
    found[16] = mix(left_chunk, right1)
    found[17] = mix(right_chunk, left2)
    found[18] = mix(summaries[before + _SIGNS], shape)
    found[19] = mix(summaries[after + _SIGNS], shape)
    found[20] = mix(mix(left_run, shape_right), further)
    found[21] = mix(left_run, last_run)
    found[22] = mix(right_run, next_run)
    found[23] = mix(found[14], last_run)
    found[24] = mix(found[14], next_run)
    found[25] = mix(mix(last_run, shape), next_run)
    _place(found, right - left + 2 * state)


@inner_kernel
def find_word_features(
    units: Units, summaries: Pointer, last: int, found: Pointer
) -> None:
    """For the end of a word that is all of a text. They carry over to no other word."""
    word, case = summaries[last * SUMMARIES + _RUN], np.uint64(units.kinds[MARGIN])
    for feature in range(FEATURES):
        found[feature] = mix(
            mix(word, np.uint64(feature)), case * np.uint64(feature % 2)
        )
    _place(found, 0)


@inner_kernel
def _place(found: Pointer, group: int) -> None:
    first = np.uint64(group * FEATURES)
    for feature in range(FEATURES):
        salted = mix(found[feature], first + np.uint64(feature)) * ODD
        found[feature] = salted >> np.uint64(64 - BITS)
