"""The probability that a word's head and label are right.

It is a logistic regression on the log probabilities of the networks' decisions.
"""

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Bools, Floats, Ints, offsets
from ..data.gold import Gold
from ..data.universal import relation_of
from ..transitions.arc_hybrid.decoding import SOFTENING
from .head import Slice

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


def evidence(
    heads: Ints, labels: Ints, log_probs: Floats, label_scores: Floats, part: Slice
) -> Floats:
    """(words, terms of the regression), from what the decoder gave."""
    attaching, around = -log_probs.T
    label, lengths = _surprisal(label_scores), part.words.lengths
    # Constraints may have passed over the best label. A root's is past the last.
    words = np.flatnonzero(labels < label_scores.shape[1])
    behind = label_scores.max(axis=1)[words] - label_scores[words, labels[words]]
    label[words] += behind / SOFTENING
    pos = (
        _surprisal(part.scores["pos"]) if "pos" in part.scores else np.zeros_like(label)
    )
    sentence = (np.add.reduceat(around, offsets(lengths)) / lengths).repeat(lengths)
    measures = [attaching, around, label, pos, sentence, around + label]
    measures += [values[heads] for values in (around, label, pos)]
    reach = np.abs(heads - np.arange(len(label)))
    terms = [*np.log(np.array(measures) + 1e-3), np.log1p(reach), reach == 0]
    terms.append(np.log(lengths).repeat(lengths))
    return np.stack([np.ones_like(label), *terms], axis=1).astype(np.float32)


def probabilities(terms: Floats, weights: tuple[float, ...]) -> Floats:
    # Not by BLAS, whose sums depend on the batch.
    return 1 / (1 + np.exp(-(terms * np.array(weights)).sum(axis=1)))


def judge(analysis: Analysis, gold: Gold) -> tuple[Bools, Bools]:
    """Which words have a gold arc, and which have it right up to the label's colon."""
    guess, truth = (
        np.array([relation_of(label) for label in labels], object)
        for labels in (analysis.labels("dep"), gold.labels["dep"])
    )
    is_root = gold.heads == np.arange(len(truth))
    right = (analysis.heads == gold.heads) & (is_root | (guess == truth))
    return is_root | (truth != ""), right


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


def _surprisal(scores: Floats) -> Floats:
    """Minus the log of the best choice's probability."""
    behind = scores - scores.max(axis=1, keepdims=True, initial=-1e9)
    return np.log(np.maximum(np.exp(behind / SOFTENING).sum(axis=1), 1))
