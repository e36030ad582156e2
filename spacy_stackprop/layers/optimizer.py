"""The default optimizer: one-sided SOAP (Vyas et al. 2024, arXiv:2409.11321).

It is AdamW, run for each small matrix in the basis in which the inputs' gradients
are uncorrelated. That costs little, and needs about half as many steps.
"""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import torch
from thinc.api import Optimizer
from torch import Tensor
from torch.optim.adamw import adamw

from ..arrays import Floats

Key = tuple[int, str]

# Larger matrices, such as embeddings, get plain AdamW.
_MAX_ROWS, _MAX_COLUMNS = 2048, 512
# Steps between updates of the statistics and of the basis, after the first few.
_SAMPLE_EVERY, _REBASE_EVERY = 4, 20
_EARLY_REBASES = 2, 5, 10
_MEMORY = 0.9


class Soap(Optimizer):
    """Keeps its moments where Thinc's Adam does, and steps any Thinc parameter."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.covariances: dict[Key, Floats] = {}
        self.bases: dict[Key, Floats] = {}

    def __call__(
        self, key: Key, weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        if not isinstance(weights, np.ndarray) or not weights.flags.c_contiguous:
            return super().__call__(key, weights, gradient, lr_scale=lr_scale)
        if key not in self.mom1:
            self._begin(key, weights)
        values, slope = torch.from_numpy(weights), torch.from_numpy(gradient)
        rate = self.learn_rate * lr_scale
        if key in self.bases:
            basis = self._basis(key, slope)
            step = torch.zeros_like(values)
            self._adamw(key, step, slope @ basis, rate)
            values.addmm_(step, basis.T, beta=1 - rate * self.L2)
        else:
            self._adamw(key, values, slope, rate)
        self.nr_update[key] += 1
        gradient.fill(0)
        if self.averages is not None:
            if key not in self.averages:
                self.averages[key] = weights.copy()  # type: ignore[assignment]
            # Thinc's own schedule: the average spans about a tenth of the steps.
            share = max(9 / (10 + self.nr_update[key]), 1e-4)
            torch.from_numpy(self.averages[key]).lerp_(values, share)
        return weights, gradient

    def _begin(self, key: Key, weights: Floats) -> None:
        # torch aligns its memory, without which BLAS rounds differently each run.
        for moments in self.mom1, self.mom2:
            moments[key] = torch.zeros(weights.size).numpy()  # type: ignore[assignment]
        if weights.ndim == 2:
            rows, columns = weights.shape
            if 1 < rows <= _MAX_ROWS and columns <= _MAX_COLUMNS:
                self.covariances[key] = torch.zeros(columns, columns).numpy()
                self.bases[key] = torch.eye(columns).numpy()

    def _basis(self, key: Key, slope: Tensor) -> Tensor:
        """The eigenvectors of the gradient's covariance, kept roughly up to date."""
        covariance = torch.from_numpy(self.covariances[key])
        basis, steps = torch.from_numpy(self.bases[key]), self.nr_update[key]
        if steps < _REBASE_EVERY or steps % _SAMPLE_EVERY == 0:
            covariance.addmm_(slope.T, slope, beta=_MEMORY, alpha=1 - _MEMORY)
        if steps % _REBASE_EVERY == 0 or steps in _EARLY_REBASES:
            # In doubles, since LAPACK can fail on a singular matrix of floats.
            new = torch.linalg.eigh(covariance.double()).eigenvectors.float()
            turn = basis.T @ new
            for moments, change in (self.mom1, turn), (self.mom2, turn.square()):
                moment = torch.from_numpy(moments[key]).view_as(slope)
                moment.copy_(moment @ change)
            basis.copy_(new)
        return basis

    def _adamw(self, key: Key, values: Tensor, slope: Tensor, rate: float) -> None:
        """torch's fused step, which is several times as fast as Thinc's."""
        adamw(
            [values.view(-1)],
            [slope.reshape(-1)],
            [torch.from_numpy(self.mom1[key])],
            [torch.from_numpy(self.mom2[key])],
            [],
            [torch.tensor(float(self.nr_update[key]))],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=rate,
            weight_decay=self.L2,
            eps=self.eps,
        )


def create_soap(
    learn_rate: float | Iterable[float],
    *,
    beta1: float = 0.9,
    beta2: float = 0.95,
    weight_decay: float = 0.03,
    eps: float = 1e-8,
    use_averages: bool = True,
) -> Optimizer:
    return Soap(
        learn_rate,
        beta1=beta1,
        beta2=beta2,
        L2=weight_decay,
        eps=eps,
        grad_clip=0.0,
        use_averages=use_averages,
    )


def linear_decay(rate: float, warmup_steps: int, total_steps: int) -> Iterable[float]:
    """Up to `rate`, then down to a twentieth of it, so that learning never stops."""
    for step in count(1):
        yield rate * min(step / max(warmup_steps, 1), max(1 - step / total_steps, 0.05))
