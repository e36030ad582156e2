"""How much of the text decides each boundary, so that a term is always cut alike.

A term is letters and digits, joined by single hyphens or dots. A boundary in it sees
only the term, and one at its end the term and the sign there. Other single signs join
terms more loosely, and a boundary at one sees all that they join. Saved tokenizers
depend on this, so a change here is a change of the model format.
"""

import numpy as np

from ..data.arrays import Hashes, Ints
from ..kernels.compilation import Int, inner_kernel
from .features import summarise
from .units import DIGIT, EDGE, MARGIN, OTHER, SMALL, SPACE, Units, code_of

# In units, on each side.
REACH = 24
ALWAYS_CUT = 255
DOT, _HYPHEN, _PLUS = map(code_of, ".-+")
_STOPS = tuple(map(code_of, ".?!"))
# Outside a term, each of these is a token in any language.
_PUNCTUATION = tuple(map(code_of, '?!,;:()[]{}"«»'))


def new_view() -> Units:
    """Its places are the first unit and the end of what was last copied to it."""
    size = 2 * (REACH + MARGIN)
    return Units(
        np.empty(size, np.uint64), np.empty(size, np.uint8), np.zeros(2, np.int64)
    )


@inner_kernel
def copy_view(
    units: Units, first: int, end: int, view: Units, summaries: Hashes
) -> None:
    """As a text of its own."""
    if view.places[0] != first or view.places[1] != end:
        view.places[0], view.places[1], size = first, end, end - first + 2 * MARGIN
        for place in range(size):
            unit, is_seen = first - MARGIN + place, MARGIN <= place < size - MARGIN
            view.codes[place] = units.codes[unit] if is_seen else 0
            view.kinds[place] = units.kinds[unit] if is_seen else EDGE
        summarise(view.codes[:size], view.kinds[:size], summaries)


@inner_kernel
def word_end(units: Units, first: int) -> int:
    """That of a word of cased letters that nothing joins to another, or else 0."""
    if units.kinds[first - 1] >= DIGIT or _joins(units, first - 1):
        return 0
    end = first
    while units.kinds[end] >= SMALL and end - first < REACH:
        end += 1
    return 0 if units.kinds[end] >= DIGIT or _joins(units, end) else end


@inner_kernel
def _is_tight(units: Units, unit: int) -> bool:
    return units.codes[unit] == DOT or units.codes[unit] == _HYPHEN


@inner_kernel
def _punctuates(units: Units, unit: int) -> bool:
    return units.codes[unit] in _PUNCTUATION


@inner_kernel
def _stops(units: Units, unit: int) -> bool:
    return units.codes[unit] in _STOPS


@inner_kernel
def _joins(units: Units, unit: int) -> bool:
    kinds = units.kinds
    return kinds[unit] == OTHER and min(kinds[unit - 1], kinds[unit + 1]) >= DIGIT


@inner_kernel
def _extent(units: Units, first: int, step: int, loosely: bool) -> int:
    """How many units of a term there are, going from `first` in one direction."""
    count, unit = 0, first
    while count < REACH and (
        units.kinds[unit] >= DIGIT
        or (_joins(units, unit) and (loosely or _is_tight(units, unit)))
    ):
        count, unit = count + 1, unit + step
    return count


@inner_kernel
def _run(units: Units, first: int, step: int) -> int:
    """How often a sign is repeated. Two dots count as one, as in "Inc.."."""
    count = 1
    while count < 3 and units.codes[first + count * step] == units.codes[first]:
        count += 1
    return 1 if count == 2 and units.codes[first] == DOT else count


@inner_kernel
def find_views(units: Units, views: Ints) -> None:
    """For the boundary before each unit, how many units it sees on each side.

    Both stay 0 if it sees all. Those in a plain word do, as a contraction or a script
    with no spaces needs its neighbours. The second may instead be ALWAYS_CUT.
    """
    kinds = units.kinds
    back, ahead = np.int64(-1), np.int64(1)
    term_end: Int = np.int64(0)
    is_plain, has_letter, has_dot = True, False, False
    for right in range(MARGIN, len(kinds) - MARGIN):
        left = right - 1
        if kinds[right] >= DIGIT and right >= term_end:
            term_end, is_plain, has_letter, has_dot = right, True, False, False
            while kinds[term_end] >= DIGIT or (
                _joins(units, term_end) and _is_tight(units, term_end)
            ):
                is_plain &= kinds[term_end] > DIGIT
                has_letter |= kinds[term_end] > DIGIT
                has_dot |= units.codes[term_end] == DOT
                term_end += 1
        low, high = min(kinds[left], kinds[right]), max(kinds[left], kinds[right])
        if low <= SPACE or (low >= DIGIT and is_plain):
            continue
        if high < DIGIT:
            first, second = _punctuates(units, left), _punctuates(units, right)
            if (first or second) and not (_stops(units, left) and _stops(units, right)):
                views[right, 1] = ALWAYS_CUT
            elif units.codes[left] == units.codes[right] == _PLUS:
                views[right, 0] = _run(units, left, back)
                views[right, 1] = _run(units, right, ahead)
            continue
        sign = left if kinds[left] == OTHER else right
        is_inner = low >= DIGIT or _joins(units, sign)
        if not is_inner and _punctuates(units, sign):
            views[right, 1] = ALWAYS_CUT
            continue
        loosely = is_inner and low < DIGIT and not _is_tight(units, sign)
        before = _extent(units, left, back, loosely)
        after = _extent(units, right, ahead, loosely)
        if not is_inner and sign == left:
            before = _run(units, left, back)
        elif not is_inner:
            after = _run(units, right, ahead)
            is_stop = units.codes[right] == DOT and after == 1
            is_joined = _joins(units, left - before)
            is_code = not is_plain or (is_joined and before == 1)
            if is_stop and is_code and has_letter and not has_dot:
                before, after = 0, ALWAYS_CUT  # as no abbreviation is like "B12"
            elif is_stop and before <= 2 and not is_joined:
                if max(kinds[left], kinds[right - before]) == DIGIT:
                    continue  # an ordinal or a list's number, or else a sentence's end
                if before == 1 and kinds[right + 1] == SPACE:  # an initial, or else
                    after = min(2 + _extent(units, right + 2, ahead, loosely), REACH)
        views[right, 0], views[right, 1] = before, after
