"""Scoring each boundary between units, and learning the scores."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import Bools, Floats, Hashes, Ints
from ..kernels.compilation import flat_kernel, inner_kernel
from ..kernels.hashing import mix
from ..kernels.pointers import Pointer, pointer
from .features import (
    BITS,
    FEATURES,
    SUMMARIES,
    find_features,
    find_word_features,
    summarise,
)
from .rules import CUT
from .units import (
    CAPITAL,
    DIGIT,
    MARGIN,
    OTHER,
    SMALL,
    SPACE,
    Units,
    code_points,
    to_units,
)
from .views import (
    ALWAYS_CUT,
    DOT,
    REACH,
    VIEW_SIZE,
    copy_view,
    ends_word,
    find_views,
    word_end,
)

# Weights are kept as whole numbers of this many to the unit.
_SCALE = 8
_EPOCHS, _RATE, _DROPOUT = 12, 1.0, 0.2
_PRIOR, _FAR = 5.0, 4.0
# The state of a boundary that sees only its word, and how often that is learned.
_ALONE = 3
_ALONE_SHARE = 0.4
_MEMORY_BITS = 16
_SHIFT = np.uint64(64 - _MEMORY_BITS)


def new_weights() -> Ints:
    """With these, text is cut everywhere but inside runs of letters and digits."""
    return np.zeros(2**BITS, np.int8)


def new_memory() -> Hashes:
    """For the hashes of words that one set of weights leaves whole."""
    return np.zeros(2**_MEMORY_BITS, np.uint64)


class Text(NamedTuple):
    """All that the inner kernels know of a text, and room for them to work in."""

    units: Units
    summaries: Pointer
    before: Pointer  # the size of each boundary's view, on this side
    after: Pointer
    fixed: Pointer  # by character
    has_fixed: bool
    copied: Units  # a view
    copied_summaries: Pointer
    found: Pointer


class Tokens(NamedTuple):
    """As in spaCy, whitespace is a token unless it is one space after another."""

    starts: Hashes
    ends: Hashes
    spaces: Hashes  # 1 if one follows
    hashes: Hashes  # of their texts


def _room(size: int) -> tuple[Hashes, Ints]:
    """For the summaries and the features, and for the views."""
    hashes = np.empty((size + VIEW_SIZE) * SUMMARIES + FEATURES, np.uint64)
    return hashes, np.zeros(2 * size, np.uint8)


def cut(
    text: str, fixed: Ints, weights: Ints, whole: Hashes, joins: bool, has_views: bool
) -> Tokens:
    """With `joins`, a word may hold whitespace."""
    units, size = to_units(points := code_points(text), VIEW_SIZE)
    table = np.empty((4, size), np.uint64)
    arrays = *units, size, *_room(size), fixed
    count = _cut(*arrays, joins, has_views, points, weights, whole, table)
    return Tokens(
        table[0, :count], table[1, :count], table[2, :count], table[3, :count]
    )


def learn(text: str, fixed: Ints, starts: Ints, joins: bool) -> Ints:
    """The weights for a text whose tokens begin at `starts`."""
    (codes, kinds, places), size = to_units(code_points(text), VIEW_SIZE)
    is_start = np.isin(places[:size], starts)
    weights, squares = np.zeros((2, 2**BITS), np.float32)
    cased = kinds >= SMALL
    generator = np.random.default_rng(0)
    for epoch in range(_EPOCHS):
        # Stretches of it in small letters or in capitals, as people also type.
        drawn = generator.choice([0] * 8 + [SMALL, CAPITAL], size // 200 + 1)
        cases = np.resize(drawn.astype(np.uint8).repeat(200), len(kinds))
        seen = np.where(cased & (cases > 0), cases, kinds)
        order = generator.permutation(size - 2 * MARGIN) + MARGIN
        arrays = codes, seen, places, size, *_room(size), fixed
        # It falls, or else the last of two examples that differ would win.
        rate = _RATE * min(2 * (1 - epoch / _EPOCHS), 1) ** 2
        _learn(arrays, joins, is_start, order, weights, squares, epoch, rate)
    weights *= _SCALE
    return weights.round().clip(-127, 127).astype(np.int8)


@inner_kernel
def _text(
    codes: Hashes,
    kinds: Ints,
    places: Ints,
    size: int,
    hashes: Hashes,
    views: Ints,
    fixed: Ints,
) -> Text:
    """The view comes after the `size` units of the text."""
    places[size] = places[size + 1] = 0
    return Text(
        Units(pointer(codes, 0), pointer(kinds, 0), pointer(places, 0)),
        pointer(hashes, FEATURES),
        pointer(views, 0),
        pointer(views, size),
        pointer(fixed, 0),
        len(fixed) > 0,
        Units(pointer(codes, size), pointer(kinds, size), pointer(places, size)),
        pointer(hashes, FEATURES + size * SUMMARIES),
        pointer(hashes, 0),
    )


@inner_kernel
def _fixed(text: Text, right: int, was_cut: bool) -> int:
    """CUT, JOIN or 0. `was_cut` is about the boundary before this one."""
    units = text.units
    if text.has_fixed and text.fixed[units.places[right]]:
        return text.fixed[units.places[right]]
    if text.after[right] == ALWAYS_CUT:
        return CUT
    # A full stop that went with its word ends it, if a sign follows.
    is_kept = (
        not was_cut and units.codes[right - 1] == DOT and text.before[right - 1] > 0
    )
    return CUT if is_kept and units.kinds[right] == OTHER else 0


@inner_kernel
def _look(
    text: Text, left: int, right: int, was_cut: bool, first: int, end: int
) -> None:
    """Find the features of what this boundary sees.

    After a sign within a term, that includes the decision before the sign. Else a
    hyphen could be left on one side, as no treebank may ever have it. If `end` is not
    0, it sees only the plain word from `first` to there.
    """
    units, summaries, state = text.units, text.summaries, _ALONE if end else 0
    if not end and text.before[right]:
        first, end = right - text.before[right], right + text.after[right]
        if right - first > 1 and units.kinds[right - 1] == OTHER:
            state = 1 + was_cut
    if end:
        units, summaries = text.copied, text.copied_summaries
        copy_view(text.units, first, end, units, summaries)
        is_last, right = end == right + 1, MARGIN + right - first
        left = right - 1
        if is_last and ends_word(units, right):
            # So that "vs." does not make an abbreviation of "TVs".
            find_word_features(units, summaries, left, text.found)
            return
    find_features(units, summaries, left, right, state, text.found)


@inner_kernel
def _left_of(units: Units, right: int, joins: bool) -> int:
    """The unit before this one, or 0 if a token begins here whatever the score."""
    left = right - 1 - (joins and units.kinds[right - 1] == SPACE)
    return left if units.kinds[left] > SPACE else 0


@inner_kernel
def _prior(units: Units, left: int, right: int) -> float:
    in_run = left + 1 == right and units.kinds[left] >= DIGIT <= units.kinds[right]
    return -_PRIOR if in_run else _PRIOR


@inner_kernel
def _total(weights: Pointer, features: Pointer) -> float:
    total = 0
    for feature in range(FEATURES):
        total += weights[features[feature]]
    return total / _SCALE


@inner_kernel
def _is_whole(
    text: Text, weights: Pointer, whole: Pointer, first: int, end: int
) -> bool:
    """Whether a word alone is so far from being cut that its context is skipped."""
    units, name = text.units, np.uint64(1)
    for unit in range(first, end):
        name = mix(name, units.codes[unit] << np.uint64(8) | units.kinds[unit])
    name = mix(name, name)
    if whole[name >> _SHIFT] != name:
        for right in range(first + 1, end):
            _look(text, right - 1, right, False, first, end)
            if _total(weights, text.found) - _PRIOR > -_FAR:
                return False
        whole[name >> _SHIFT] = name
    return True


@flat_kernel
def _cut(
    codes: Hashes,
    kinds: Ints,
    places: Ints,
    size: int,
    hashes: Hashes,
    views: Ints,
    fixed: Ints,
    joins: bool,
    has_views: bool,
    characters: Ints,
    all_weights: Ints,
    whole: Hashes,
    table: Hashes,
) -> int:
    """Fills in the `table` with the rows of Tokens, and returns their number."""
    text = _text(codes, kinds, places, size, hashes, views, fixed)
    units, points = text.units, pointer(characters, 0)
    weights = pointer(all_weights, 0)
    summarise(units, size, text.summaries)
    if has_views:
        find_views(units, size, text.before, text.after)
    starts, ends = pointer(table, 0), pointer(table, size)
    spaces = pointer(table, 2 * size)
    count = done = whole_until = 0
    was_cut = len(characters) > 0
    for right in range(MARGIN, size - MARGIN + 1):
        is_end = right == size - MARGIN
        if units.kinds[right] <= SPACE and not is_end:
            continue
        rule = CUT if is_end else _fixed(text, right, was_cut)
        left = _left_of(units, right, joins)
        if rule:
            was_cut = rule > 0 or not count
        elif right < whole_until:
            was_cut = False
        elif left:
            _look(text, left, right, was_cut, 0, 0)
            was_cut = _prior(units, left, right) + _total(weights, text.found) > 0
        else:
            was_cut = True
        if has_views and not is_end and right >= whole_until:
            end = word_end(units, right)
            if end > right and _is_whole(text, weights, pointer(whole, 0), right, end):
                whole_until = end
        if was_cut:
            start = units.places[right]
            if count and done < start and points[done] == 32:
                spaces[count - 1] = 1
                done += 1
            if done < start:
                starts[count], ends[count], spaces[count] = done, start, 0
                count += 1
            if is_end:
                break
            starts[count], spaces[count] = start, 0
            count += 1
        ends[count - 1] = done = units.places[right + 1]
    for token in range(count):
        table[3, token] = _hash(points, starts[token], ends[token])
    return count


@inner_kernel
def _hash(points: Pointer, start: int, end: int) -> np.uint64:
    name = np.uint64(1)
    for place in range(start, end):
        name = mix(name, np.uint64(points[place]))
    return mix(name, name)


@flat_kernel
def _learn(
    arrays: tuple[Hashes, Ints, Ints, int, Hashes, Ints, Ints],
    joins: bool,
    is_start: Bools,
    order: Ints,
    weights: Floats,
    squares: Floats,
    seed: int,
    rate: float,
) -> None:
    """One pass of logistic regression."""
    np.random.seed(seed)
    text, size = _text(*arrays), arrays[3]
    units, learner = text.units, (weights, squares, rate)
    summarise(units, size, text.summaries)
    find_views(units, size, text.before, text.after)
    for right in order:
        left, was_cut = _left_of(units, right, joins), is_start[right - 1]
        if units.kinds[right] <= SPACE or not left or _fixed(text, right, was_cut):
            continue
        _look(text, left, right, was_cut, 0, 0)
        _descend(text.found, _prior(units, left, right), is_start[right], *learner)
        if np.random.random() < _ALONE_SHARE:
            first = right
            while units.kinds[first - 1] >= SMALL and right - first < REACH:
                first -= 1
            end = word_end(units, first)
            if first < right < end:
                _look(text, left, right, was_cut, first, end)
                _descend(text.found, -_PRIOR, is_start[right], *learner)


@inner_kernel
def _descend(
    features: Pointer,
    prior: float,
    is_cut: bool,
    weights: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """A step of AdaGrad, with dropout on the features."""
    total, count, draws = 0.0, 0, np.random.randint(2**62)
    for number in range(FEATURES):
        feature = features[number]
        draws = draws * 6364136223846793005 + 1442695040888963407
        if (draws >> 40) & 0xFFFF >= _DROPOUT * 0x10000:
            features[count] = feature
            total += weights[feature]
            count += 1
    error = is_cut - 1 / (1 + np.exp(-prior - total / (1 - _DROPOUT)))
    # Passing over what it is sure of keeps most weights at zero.
    if abs(error) > 0.01:
        for number in range(count):
            feature = features[number]
            squares[feature] += error * error
            weights[feature] += rate * error / np.sqrt(squares[feature] + 0.1)
