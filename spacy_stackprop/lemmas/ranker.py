"""A log-linear model that ranks choices."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
lazy from scipy import optimize, sparse

from ..data.arrays import offsets

_ITERATIONS = 60
# Smaller weights are dropped, and the rest are whole numbers of this.
_SMALLEST, _STEP = 0.06, 0.02


class Choice(NamedTuple):
    """Its features are its `kind` in each context, and its own `evidence`."""

    kind: str
    evidence: Sequence[str]


class Decision(NamedTuple):
    contexts: Sequence[str]
    choices: Sequence[Choice]
    right: Sequence[bool]
    weight: float = 1


class Ranker:
    def __init__(self, weights: Mapping[str, Mapping[str, int]]) -> None:
        """By kind and then by context. Evidence is under the empty kind."""
        self.weights = weights
        self._evidence = weights.get("", {})

    def scores(self, contexts: Sequence[str], choices: Iterable[Choice]) -> list[float]:
        scores = []
        for kind, evidence in choices:
            found = map(self._evidence.get, evidence)
            if own := self.weights.get(kind):
                found = chain(found, map(own.get, contexts))  # type: ignore[assignment]
            scores.append(_STEP * sum(filter(None, found)))
        return scores

    @classmethod
    def fitted(cls, decisions: Iterable[Decision], penalty: float) -> Self:
        """It maximises the probability of the right choices, less `penalty` |w|²/2."""
        numbers: dict[tuple[str, str], int] = {}
        columns: list[int] = []
        ends, counts, shares = [0], [], []
        right: list[bool] = []
        for contexts, choices, flags, share in decisions:
            if any(flags) and not all(flags):
                for kind, evidence in choices:
                    features = [(kind, c) for c in contexts] + [
                        ("", e) for e in evidence
                    ]
                    columns += (numbers.setdefault(f, len(numbers)) for f in features)
                    ends.append(len(columns))
                counts.append(len(choices))
                shares.append(share)
                right += flags
        if not counts:
            return cls({})
        matrix = sparse.csr_array((np.ones(len(columns)), columns, ends))
        found = _fit(
            matrix, *map(np.array, (counts, right, shares)), penalty=penalty
        ).tolist()
        weights: dict[str, dict[str, int]] = {}
        for (kind, name), weight in sorted(zip(numbers, found, strict=True)):
            if abs(weight) >= _SMALLEST:
                weights.setdefault(kind, {})[name] = round(weight / _STEP)
        return cls(weights)


def _fit(
    matrix: sparse.csr_array,
    counts: np.ndarray,
    right: np.ndarray,
    shares: np.ndarray,
    *,
    penalty: float,
) -> np.ndarray:
    starts, each = offsets(counts), shares.repeat(counts)
    # Frequent features get smaller steps, which makes for far fewer of them.
    scale = 1 / np.sqrt(penalty + 0.05 * each @ matrix)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ (weights := scaled * scale)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(counts))
        whole = np.add.reduceat(odds, starts)
        wanted = np.add.reduceat(odds * right, starts) + 1e-30
        slopes = odds * (1 / whole.repeat(counts) - right / wanted.repeat(counts))
        value = shares @ np.log(whole / wanted) + penalty / 2 * weights @ weights
        return value, (slopes * each @ matrix + penalty * weights) * scale

    found = optimize.minimize(
        loss,
        np.zeros(len(scale)),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-5},
    )
    return found.x * scale
