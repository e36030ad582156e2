"""Scoring each boundary between units, and learning the scores."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import Bools, Floats, Hashes, Ints
from ..kernels.compilation import Int, flat_kernel, inner_kernel, kernel
from .features import (
    BITS,
    FEATURES,
    find_features,
    find_word_features,
    mix,
    new_summaries,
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
    copy_view,
    ends_word,
    find_views,
    new_view,
    word_end,
)

# Weights are kept as whole numbers of this many to the unit.
_SCALE = 8
_EPOCHS, _RATE, _DROPOUT = 12, 1.0, 0.2
_PRIOR, _FAR = 5.0, 4.0
# The state of a boundary that sees only its word, and how often that is learned.
_ALONE: Int = np.int64(3)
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
    """All that the kernels know of a text, and room for them to work in."""

    units: Units
    summaries: Hashes
    views: Ints
    fixed: Ints  # by character, or empty
    joins: bool
    has_views: bool
    copied: Units  # a view
    copied_summaries: Hashes
    found: Hashes


def _prepare(units: Units, fixed: Ints, joins: bool, has_views: bool) -> Text:
    """A kernel goes on with `_survey`."""
    view = new_view()
    return Text(
        units,
        new_summaries(units),
        np.zeros((len(units.kinds), 2), np.uint8),
        fixed,
        joins,
        has_views,
        view,
        new_summaries(view),
        np.empty(FEATURES, np.uint64),
    )


def cut(
    text: str, fixed: Ints, weights: Ints, whole: Hashes, joins: bool, has_views: bool
) -> tuple[Ints, Ints, Bools]:
    """Each token's start and end, and whether a space follows it.

    As in spaCy, any other whitespace is a token. With `joins`, a word may hold some.
    """
    points = code_points(text)
    size = len((units := to_units(points)).kinds)
    tokens = np.empty(size, np.int64), np.empty(size, np.int64), np.zeros(size, bool)
    count = _cut(
        _prepare(units, fixed, joins, has_views), points, weights, whole, *tokens
    )
    return tokens[0][:count], tokens[1][:count], tokens[2][:count]


def learn(text: str, fixed: Ints, starts: Ints, joins: bool) -> Ints:
    """The weights for a text whose tokens begin at `starts`."""
    units = to_units(code_points(text))
    is_start = np.isin(units.places, starts)
    weights, squares = np.zeros((2, 2**BITS), np.float32)
    cased = units.kinds >= SMALL
    generator = np.random.default_rng(0)
    for epoch in range(_EPOCHS):
        # Stretches of it in small letters or in capitals, as people also type.
        drawn = generator.choice([0] * 8 + [SMALL, CAPITAL], len(cased) // 200 + 1)
        cases = drawn.astype(np.uint8).repeat(200)[: len(cased)]
        seen = units._replace(kinds=np.where(cased & (cases > 0), cases, units.kinds))
        order = generator.permutation(len(cased) - 2 * MARGIN) + MARGIN
        prepared = _prepare(seen, fixed, joins, has_views=True)
        # It falls, or else the last of two examples that differ would win.
        rate = _RATE * min(2 * (1 - epoch / _EPOCHS), 1) ** 2
        _learn(prepared, is_start, order, weights, squares, epoch, rate)
    weights *= _SCALE
    return weights.round().clip(-127, 127).astype(np.int8)


@inner_kernel
def _survey(text: Text) -> None:
    summarise(text.units.codes, text.units.kinds, text.summaries)
    if text.has_views:
        find_views(text.units, text.views)


@inner_kernel
def _fixed(text: Text, right: int, was_cut: bool) -> int:
    """CUT, JOIN or 0. `was_cut` is about the boundary before this one."""
    units = text.units
    if len(text.fixed) and text.fixed[units.places[right]]:
        return text.fixed[units.places[right]]
    if text.views[right, 1] == ALWAYS_CUT:
        return CUT
    # A full stop that went with its word ends it, if a sign follows.
    is_kept = (
        not was_cut and units.codes[right - 1] == DOT and text.views[right - 1, 0] > 0
    )
    return CUT if is_kept and units.kinds[right] == OTHER else 0


@inner_kernel
def _look(text: Text, left: int, right: int, was_cut: bool) -> None:
    """Find the features of what this boundary sees.

    After a sign within a term, that includes the decision before the sign. Else a
    hyphen could be left on one side, as no treebank may ever have it.
    """
    before: Int = np.int64(text.views[right, 0])
    after: Int = np.int64(text.views[right, 1])
    if not before:
        find_features(text.units, text.summaries, left, right, 0, text.found)
        return
    view, summaries, place = text.copied, text.copied_summaries, MARGIN + before
    copy_view(text.units, right - before, right + after, view, summaries)
    if after == 1 and ends_word(view, place):
        # So that "vs." does not make an abbreviation of "TVs".
        find_word_features(view, summaries, place - 1, text.found)
        return
    state = 1 + was_cut if before > 1 and view.kinds[place - 1] == OTHER else 0
    find_features(view, summaries, place - 1, place, state, text.found)


@inner_kernel
def _look_alone(text: Text, first: Int, end: Int, right: Int) -> None:
    """Find the features of a boundary in a plain word that is out of its context."""
    view, summaries, place = text.copied, text.copied_summaries, MARGIN + right - first
    copy_view(text.units, first, end, view, summaries)
    find_features(view, summaries, place - 1, place, _ALONE, text.found)


@inner_kernel
def _left_of(units: Units, right: int, joins: bool) -> int:
    """The unit before this one, or 0 if a token begins here whatever the score."""
    left = right - 1 - (joins and units.kinds[right - 1] == SPACE)
    return left if units.kinds[left] > SPACE else 0


@inner_kernel
def _prior(units: Units, left: int, right: int) -> float:
    in_run = min(units.kinds[left], units.kinds[right]) >= DIGIT and left + 1 == right
    return -_PRIOR if in_run else _PRIOR


@inner_kernel
def _total(weights: Ints, features: Hashes) -> float:
    total = 0
    for feature in features:
        total += weights[feature]
    return total / _SCALE


@inner_kernel
def _is_whole(text: Text, weights: Ints, whole: Hashes, first: int, end: int) -> bool:
    """Whether a word alone is so far from being cut that its context is skipped."""
    units, name = text.units, np.uint64(1)
    for unit in range(first, end):
        name = mix(mix(name, units.codes[unit]), np.uint64(units.kinds[unit]))
    name = mix(name, name)
    if whole[name >> _SHIFT] != name:
        for right in range(first + 1, end):
            _look_alone(text, first, end, right)
            if _total(weights, text.found) - _PRIOR > -_FAR:
                return False
        whole[name >> _SHIFT] = name
    return True


@flat_kernel
def _cut(
    text: Text,
    points: Ints,
    weights: Ints,
    whole: Hashes,
    starts: Ints,
    ends: Ints,
    spaces: Bools,
) -> int:
    """Fills in the last three, and returns the number of tokens."""
    _survey(text)
    units, joins, size = text.units, text.joins, len(text.units.kinds)
    whole_until: Int = np.int64(0)
    count = done = 0
    was_cut = len(points) > 0
    for right in range(MARGIN, size - MARGIN + 1):
        is_end = right == size - MARGIN
        if units.kinds[right] <= SPACE and not is_end:
            continue
        left: Int = 0 if is_end else _left_of(units, right, joins)
        score = 1.0
        fixed = 0 if is_end else _fixed(text, right, was_cut)
        if fixed:
            score = fixed if count else 1.0
        elif right < whole_until:
            score = -1.0
        elif left:
            _look(text, left, right, was_cut)
            score = _prior(units, left, right) + _total(weights, text.found)
        end = word_end(units, right) if text.has_views and not is_end else 0
        if end > right and _is_whole(text, weights, whole, right, end):
            whole_until = end
        was_cut = score > 0
        if was_cut:
            start = units.places[right]
            if count and done < start and points[done] == 32:
                spaces[count - 1] = True
                done += 1
            if done < start:
                starts[count], ends[count] = done, start
                count += 1
            if is_end:
                break
            starts[count] = start
            count += 1
        ends[count - 1] = done = units.places[right + 1]
    return count


@kernel
def _learn(
    text: Text,
    is_start: Bools,
    order: Ints,
    weights: Floats,
    squares: Floats,
    seed: int,
    rate: float,
) -> None:
    """One pass of logistic regression."""
    np.random.seed(seed)
    _survey(text)
    units, learner = text.units, (weights, squares, rate)
    for right in order:
        left, was_cut = _left_of(units, right, text.joins), is_start[right - 1]
        if units.kinds[right] <= SPACE or not left or _fixed(text, right, was_cut):
            continue
        _look(text, left, right, was_cut)
        _descend(text.found, _prior(units, left, right), is_start[right], *learner)
        if np.random.random() < _ALONE_SHARE:
            first = right
            while units.kinds[first - 1] >= SMALL and right - first < REACH:
                first -= 1
            end = word_end(units, first)
            if first < right < end:
                _look_alone(text, first, end, right)
                _descend(text.found, -_PRIOR, is_start[right], *learner)


@inner_kernel
def _descend(
    features: Hashes,
    prior: float,
    is_cut: bool,
    weights: Floats,
    squares: Floats,
    rate: float,
) -> None:
    """A step of AdaGrad, with dropout on the features."""
    total, count, draws = 0.0, 0, np.random.randint(2**62)
    for feature in features:
        draws = draws * 6364136223846793005 + 1442695040888963407
        if (draws >> 40) & 0xFFFF >= _DROPOUT * 0x10000:
            features[count] = feature
            total += weights[feature]
            count += 1
    error = is_cut - 1 / (1 + np.exp(-prior - total / (1 - _DROPOUT)))
    # Passing over what it is sure of keeps most weights at zero.
    if abs(error) > 0.01:
        for feature in features[:count]:
            squares[feature] += error * error
            weights[feature] += rate * error / np.sqrt(squares[feature] + 0.1)
