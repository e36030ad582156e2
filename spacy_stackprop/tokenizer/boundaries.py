"""Scoring each boundary between units, and learning the scores."""

from typing import NamedTuple

import numpy as np

from ..data.arrays import Bools, Floats, Hashes, Ints
from ..kernels.compilation import Int, flat_kernel, inner_kernel, kernel
from .features import (
    BITS,
    FEATURES,
    fill_summaries,
    find_features,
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
from .views import ALWAYS_CUT, DOT, copy_view, find_views, new_view

# Weights are kept as whole numbers of this many to the unit.
_SCALE = 8
_EPOCHS, _RATE, _DROPOUT = 12, 1.0, 0.2
_PRIOR = 5.0


def new_weights() -> Ints:
    """With these, text is cut everywhere but inside runs of letters and digits."""
    return np.zeros(2**BITS, np.int8)


class Text(NamedTuple):
    """All that the kernels know of a text, and room for them to work in."""

    units: Units
    summaries: Hashes
    views: Ints
    fixed: Ints  # by character, or empty
    joins: bool
    copied: Units  # a view
    copied_summaries: Hashes
    found: Hashes


def _prepare(units: Units, fixed: Ints, joins: bool, has_views: bool) -> Text:
    view = new_view()
    return Text(
        units,
        summarise(units),
        find_views(units) if has_views else np.zeros((len(units.kinds), 2), np.uint8),
        fixed,
        joins,
        view,
        new_summaries(view),
        np.empty(FEATURES, np.uint64),
    )


def cut(
    text: str, fixed: Ints, weights: Ints, joins: bool, has_views: bool
) -> tuple[Ints, Ints, Bools]:
    """Each token's start and end, and whether a space follows it.

    As in spaCy, any other whitespace is a token. With `joins`, a word may hold some.
    """
    points = code_points(text)
    size = len((units := to_units(points)).kinds)
    tokens = np.empty(size, np.int64), np.empty(size, np.int64), np.zeros(size, bool)
    count = _cut(_prepare(units, fixed, joins, has_views), points, weights, *tokens)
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
        _learn(prepared, is_start, order, weights, squares, epoch, _RATE, _DROPOUT)
    weights *= _SCALE
    return weights.round().clip(-127, 127).astype(np.int8)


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
    before, after = np.int64(text.views[right, 0]), np.int64(text.views[right, 1])
    if not before:
        find_features(text.units, text.summaries, left, right, 0, text.found)
        return
    view, summaries, place = text.copied, text.copied_summaries, MARGIN + before
    size = copy_view(text.units, right, before, after, view)
    fill_summaries(view.codes[:size], view.kinds[:size], summaries)
    state = 1 + was_cut if before > 1 and view.kinds[place - 1] == OTHER else 0
    find_features(view, summaries, place - 1, place, state, text.found)


@inner_kernel
def _left_of(units: Units, right: int, joins: bool) -> int:
    """The unit before this one, or 0 if a token begins here whatever the score."""
    left = right - 1 - (joins and units.kinds[right - 1] == SPACE)
    return left if units.kinds[left] > SPACE else 0


@inner_kernel
def _prior(units: Units, left: int, right: int) -> float:
    in_run = min(units.kinds[left], units.kinds[right]) >= DIGIT and left + 1 == right
    return -_PRIOR if in_run else _PRIOR


@flat_kernel
def _cut(
    text: Text,
    points: Ints,
    weights: Ints,
    starts: Ints,
    ends: Ints,
    spaces: Bools,
) -> int:
    """Fills in the last three, and returns the number of tokens."""
    units, joins, found = text.units, text.joins, text.found
    size = len(units.kinds)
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
        elif left:
            _look(text, left, right, was_cut)
            total = 0
            for feature in found:
                total += weights[feature]
            score = _prior(units, left, right) + total / _SCALE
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
    dropout: float,
) -> None:
    """One pass of logistic regression by AdaGrad, with dropout on the features."""
    np.random.seed(seed)
    units, joins, found = text.units, text.joins, text.found
    kept = np.empty(FEATURES, np.uint64)
    for right in order:
        left, was_cut = _left_of(units, right, joins), is_start[right - 1]
        if units.kinds[right] <= SPACE or not left or _fixed(text, right, was_cut):
            continue
        _look(text, left, right, was_cut)
        total, count, draws = 0.0, 0, np.random.randint(2**62)
        for feature in found:
            draws = draws * 6364136223846793005 + 1442695040888963407
            if (draws >> 40) & 0xFFFF >= dropout * 0x10000:
                kept[count] = feature
                total += weights[feature]
                count += 1
        score = _prior(units, left, right) + total / (1 - dropout)
        error = is_start[right] - 1 / (1 + np.exp(-score))
        # Passing over what it is sure of keeps most weights at zero.
        if abs(error) > 0.01:
            for feature in kept[:count]:
                squares[feature] += error * error
                weights[feature] += rate * error / np.sqrt(squares[feature] + 0.1)
