"""The default optimizer: one-sided SOAP (Vyas et al. 2024, arXiv:2409.11321).

It is AdamW, run for each small matrix in the basis in which the inputs' gradients
are uncorrelated. That costs little, and reaches a given accuracy in fewer steps.
"""

from typing import Any

import torch
from thinc.api import torch2xp
from thinc.types import ArrayXd
from torch import Tensor

from .optimizers import Adam, Key, as_tensor, state

# Larger matrices, such as embeddings, get plain AdamW.
_MAX_ROWS, _MAX_COLUMNS = 2048, 512
# Steps between updates of the statistics and of the basis, after the first few.
_SAMPLE_EVERY, _REBASE_EVERY = 4, 20
_EARLY_REBASES = 2, 5, 10
_MEMORY = 0.9


class Soap(Adam):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.covariances: dict[Key, ArrayXd] = {}
        self.bases: dict[Key, ArrayXd] = {}

    def step(self, key: Key, values: Tensor, slope: Tensor, scale: float) -> None:
        if key not in self.mom1 and values.ndim == 2:
            rows, columns = values.shape
            if 1 < rows <= _MAX_ROWS and columns <= _MAX_COLUMNS:
                self.bases[key] = torch2xp(torch.eye(columns, device=values.device))
        if key not in self.bases:
            return super().step(key, values, slope, scale)
        basis, change = self._basis(key, slope), torch.zeros_like(values)
        super().step(key, change, slope @ basis, scale)
        values.addmm_(change, basis.T, beta=1 - self.learn_rate * scale * self.L2)

    def _basis(self, key: Key, slope: Tensor) -> Tensor:
        """The eigenvectors of the gradient's covariance, kept roughly up to date."""
        basis, steps = as_tensor(self.bases[key]), self.nr_update[key]
        covariance = state(self.covariances, key, basis.shape, slope.device)
        if steps < _REBASE_EVERY or steps % _SAMPLE_EVERY == 0:
            covariance.addmm_(slope.T, slope, beta=_MEMORY, alpha=1 - _MEMORY)
        if steps % _REBASE_EVERY == 0 or steps in _EARLY_REBASES:
            # In doubles, since LAPACK can fail on a singular matrix of floats.
            new = torch.linalg.eigh(covariance.double()).eigenvectors.float()
            turn = basis.T @ new
            for moments, change in (self.mom1, turn), (self.mom2, turn.square()):
                moment = state(moments, key, slope.numel(), slope.device).view_as(slope)
                moment.copy_(moment @ change)
            basis.copy_(new)
        return basis
