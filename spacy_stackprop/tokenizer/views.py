"""How much of the text decides each boundary, so that a term is always cut alike.

A term is letters and digits, joined by single hyphens or dots. A boundary in it sees
only the term, and one at its end the term and the sign there. Other single signs join
terms more loosely, and a boundary at one sees all that they join. Saved tokenizers
depend on this, so a change here is a change of the model format.
"""

from ..kernels.compilation import inner_kernel
from ..kernels.pointers import Pointer
from .features import summarise
from .units import DIGIT, EDGE, MARGIN, OTHER, SMALL, SPACE, Units, code_of

# In units, on each side.
REACH = 24
VIEW_SIZE = 2 * (REACH + MARGIN)
ALWAYS_CUT = 255
DOT, _HYPHEN, _PLUS = map(code_of, ".-+")
_STOPS = tuple(map(code_of, ".?!"))
# Outside a term, each of these is a token in any language.
_PUNCTUATION = tuple(map(code_of, '?!,;:()[]{}"«»'))
_BACK, _AHEAD = -1, 1
# A term is letters alone, or letters with digits or hyphens, or something else.
_PLAIN, _CODE, _OTHER_TERM = range(3)

# How many units a boundary sees before it and after it.
type View = tuple[int, int]


@inner_kernel
def copy_view(
    units: Units, first: int, end: int, view: Units, summaries: Pointer
) -> None:
    """As a text of its own. Its places are the `first` and `end` that it last had."""
    if view.places[0] != first or view.places[1] != end:
        view.places[0], view.places[1], size = first, end, end - first + 2 * MARGIN
        for place in range(size):
            unit, is_seen = first - MARGIN + place, MARGIN <= place < size - MARGIN
            view.codes[place] = units.codes[unit] if is_seen else 0
            view.kinds[place] = units.kinds[unit] if is_seen else EDGE
        summarise(view, size, summaries)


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
def ends_word(view: Units, unit: int) -> bool:
    """Whether it is a dot, and all that comes before it is several cased letters."""
    letters = 0
    for before in range(MARGIN, unit):
        letters += view.kinds[before] >= SMALL
    return view.codes[unit] == DOT and letters == unit - MARGIN > 1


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
    return kinds[unit] == OTHER and kinds[unit - 1] >= DIGIT <= kinds[unit + 1]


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
def find_views(units: Units, size: int, before: Pointer, after: Pointer) -> None:
    """For the boundary before each unit, how many units it sees on each side.

    Both stay 0 if it sees all. Those in a plain word do, as a contraction or a script
    with no spaces needs its neighbours. The second may instead be ALWAYS_CUT.
    """
    kinds = units.kinds
    term_end = 0
    term = _PLAIN
    for right in range(MARGIN, size - MARGIN):
        if kinds[right] >= DIGIT and right >= term_end:
            term_end, term = _read_term(units, right)
        low, high = kinds[right - 1], kinds[right]
        if low > high:
            low, high = high, low
        if low <= SPACE or (low >= DIGIT and term == _PLAIN):
            continue
        if high < DIGIT:
            seen = _between_signs(units, right)
        elif low >= DIGIT or _joins(units, right - (kinds[right - 1] == OTHER)):
            seen = _inside(units, right)
        else:
            seen = _at_an_end(units, right, term)
        before[right], after[right] = seen


@inner_kernel
def _read_term(units: Units, first: int) -> tuple[int, int]:
    """Its end and its kind."""
    kinds, end, letters, dots = units.kinds, first, 0, 0
    while kinds[end] >= DIGIT or (_joins(units, end) and _is_tight(units, end)):
        letters += kinds[end] > DIGIT
        dots += units.codes[end] == DOT
        end += 1
    if letters == end - first:
        return end, _PLAIN
    return end, _CODE if letters and not dots else _OTHER_TERM


@inner_kernel
def _between_signs(units: Units, right: int) -> View:
    left = right - 1
    if _punctuates(units, left) or _punctuates(units, right):
        return 0, 0 if _stops(units, left) and _stops(units, right) else ALWAYS_CUT
    if units.codes[left] == units.codes[right] == _PLUS:  # as in "C++"
        return _run(units, left, _BACK), _run(units, right, _AHEAD)
    return 0, 0


@inner_kernel
def _inside(units: Units, right: int) -> View:
    """Of a term, or of what a sign joins."""
    sign = right - (units.kinds[right - 1] == OTHER)
    loosely = units.kinds[sign] == OTHER and not _is_tight(units, sign)
    before = _extent(units, right - 1, _BACK, loosely)
    return before, _extent(units, right, _AHEAD, loosely)


@inner_kernel
def _at_an_end(units: Units, right: int, term: int) -> View:
    """Between a term of this kind and a sign."""
    kinds, left, loosely = units.kinds, right - 1, False
    if _punctuates(units, right - (kinds[left] == OTHER)):
        return 0, ALWAYS_CUT
    if kinds[left] == OTHER:
        return _run(units, left, _BACK), _extent(units, right, _AHEAD, loosely)
    before, after = _extent(units, left, _BACK, loosely), _run(units, right, _AHEAD)
    if units.codes[right] != DOT or after > 1:
        return before, after
    is_joined = _joins(units, left - before)
    if term == _CODE or (term == _PLAIN and is_joined and before == 1):
        return 0, ALWAYS_CUT  # as no abbreviation is like "B12" or "R&D"
    if before <= 2 and not is_joined:
        if kinds[left] == kinds[right - before] == DIGIT:
            return 0, 0  # an ordinal or a list's number, or else a sentence's end
        if before == 1 and kinds[right + 1] == SPACE:  # an initial, or else
            after = min(2 + _extent(units, right + 2, _AHEAD, loosely), REACH)
    return before, after
