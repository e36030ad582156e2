"""The probability that a word's head and label are right.

It is a logistic regression on how much the networks doubted their decisions.
"""

from collections.abc import Mapping

import numpy as np

from ..data.arrays import Bools, Floats, Ints, offsets
from ..networks.parsing import Parse
from ..transitions.arc_hybrid.decoding import SOFTENING

# For a model that was never calibrated: those of the default config on English-EWT.
TYPICAL = (
    -1.85,
    0.01,
    -0.07,
    -0.21,
    -0.04,
    -0.3,
    -0.47,
    -0.2,
    -0.01,
    -0.13,
    -0.51,
    1.33,
    0.32,
)
_RIDGE, _NEWTON_STEPS = 3.0, 12


def evidence(parse: Parse, tag_scores: Mapping[str, Floats], lengths: Ints) -> Floats:
    """(words, terms of the regression)"""
    assert parse.doubts is not None and parse.label_scores is not None
    attaching, around = parse.doubts.T
    label = _doubt(parse.label_scores)
    pos = _doubt(tag_scores["pos"]) if "pos" in tag_scores else np.zeros_like(label)
    sentence = (np.add.reduceat(around, offsets(lengths)) / lengths).repeat(lengths)
    doubts = [attaching, around, label, pos, sentence, around + label]
    doubts += [values[parse.heads] for values in (around, label, pos)]
    reach = np.abs(parse.heads - np.arange(len(label)))
    terms = [*np.log(np.array(doubts) + 1e-3), np.log1p(reach), reach == 0]
    terms.append(np.log(lengths).repeat(lengths))
    return np.stack([np.ones_like(label), *terms], axis=1).astype(np.float32)


def probabilities(terms: Floats, weights: tuple[float, ...]) -> Floats:
    # Not by BLAS, whose sums depend on the batch.
    return 1 / (1 + np.exp(-(terms * np.array(weights)).sum(axis=1)))


def fit(terms: Floats, right: Bools) -> tuple[float, ...]:
    """By Newton's method, pulled towards the typical weights where data is short."""
    weights = prior = np.array(TYPICAL)
    for _ in range(_NEWTON_STEPS):
        found = probabilities(terms, tuple(weights))
        slope = terms.T @ (found - right) + _RIDGE * (weights - prior)
        curve = (terms.T * (found * (1 - found))) @ terms + _RIDGE * np.eye(len(prior))
        step = np.linalg.solve(curve, slope)
        weights = weights - step / max(np.abs(step).max(), 1)
    return tuple(weights.tolist())


def _doubt(scores: Floats) -> Floats:
    """Minus the log of the best choice's probability."""
    behind = scores - scores.max(axis=1, keepdims=True, initial=-1e9)
    return np.log(np.maximum(np.exp(behind / SOFTENING).sum(axis=1), 1))
