"""Scoring each boundary between units, and learning the scores."""

import numpy as np

from ..data.arrays import Bools, Floats, Hashes, Ints
from ..kernels.compilation import Int, flat_kernel, inner_kernel, kernel
from .features import BITS, FEATURES, find_features, summarise
from .units import CAPITAL, DIGIT, MARGIN, SMALL, SPACE, Units, code_points, to_units

# Weights are kept as whole numbers of this many to the unit.
_SCALE = 8
_EPOCHS, _RATE, _DROPOUT = 12, 1.0, 0.2
_PRIOR = 5.0


def new_weights() -> Ints:
    """With these, text is cut everywhere but inside runs of letters and digits."""
    return np.zeros(2**BITS, np.int8)


def cut(text: str, weights: Ints, joins: bool) -> tuple[Ints, Ints, Bools]:
    """Each token's start and end, and whether a space follows it.

    As in spaCy, any other whitespace is a token. With `joins`, a word may hold some.
    """
    points = code_points(text)
    size = len((units := to_units(points)).kinds)
    tokens = np.empty(size, np.int64), np.empty(size, np.int64), np.zeros(size, bool)
    found = np.empty(FEATURES, np.uint64)
    count = _cut(units, summarise(units), points, weights, joins, found, *tokens)
    return tokens[0][:count], tokens[1][:count], tokens[2][:count]


def learn(text: str, starts: Ints, joins: bool) -> Ints:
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
        _learn(
            seen,
            summarise(seen),
            is_start,
            joins,
            order,
            weights,
            squares,
            epoch,
            _RATE,
            _DROPOUT,
        )
    weights *= _SCALE
    return weights.round().clip(-127, 127).astype(np.int8)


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
    units: Units,
    summaries: Hashes,
    points: Ints,
    weights: Ints,
    joins: bool,
    found: Hashes,
    starts: Ints,
    ends: Ints,
    spaces: Bools,
) -> int:
    """Fills in the last three, and returns the number of tokens."""
    size = len(units.kinds)
    count = done = 0
    for right in range(MARGIN, size - MARGIN + 1):
        is_end = right == size - MARGIN
        if units.kinds[right] <= SPACE and not is_end:
            continue
        left: Int = 0 if is_end else _left_of(units, right, joins)
        score = 1.0
        if left:
            find_features(units, summaries, left, right, found)
            total = 0
            for feature in found:
                total += weights[feature]
            score = _prior(units, left, right) + total / _SCALE
        if score > 0:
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
    units: Units,
    summaries: Hashes,
    is_start: Bools,
    joins: bool,
    order: Ints,
    weights: Floats,
    squares: Floats,
    seed: int,
    rate: float,
    dropout: float,
) -> None:
    """One pass of logistic regression by AdaGrad, with dropout on the features."""
    np.random.seed(seed)
    found: Hashes = np.empty(FEATURES, np.uint64)
    kept = np.empty(FEATURES, np.uint64)
    for right in order:
        left = _left_of(units, right, joins)
        if units.kinds[right] <= SPACE or not left:
            continue
        find_features(units, summaries, left, right, found)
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
