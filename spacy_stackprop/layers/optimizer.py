"""AdamW for Thinc, in torch's fused step, which is several times as fast as Thinc's."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from thinc.api import Optimizer
from torch.optim.adamw import adamw


class FusedAdamW(Optimizer):
    """Keeps its state where Thinc's Adam does, and steps any Thinc parameter."""

    def __call__(
        self,
        key: tuple[int, str],
        weights: Any,
        gradient: Any,
        *,
        lr_scale: float = 1.0,
    ) -> tuple[Any, Any]:
        if not isinstance(weights, np.ndarray) or not weights.flags.c_contiguous:
            return super().__call__(key, weights, gradient, lr_scale=lr_scale)
        if key not in self.mom1:
            self.mom1[key] = np.zeros(weights.size, np.float32)  # type: ignore[assignment]
            self.mom2[key] = np.zeros(weights.size, np.float32)  # type: ignore[assignment]
        flat = torch.from_numpy(weights).view(-1)
        adamw(
            [flat],
            [torch.from_numpy(gradient).reshape(-1)],
            [torch.from_numpy(self.mom1[key])],
            [torch.from_numpy(self.mom2[key])],
            [],
            [torch.tensor(float(self.nr_update[key]))],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=self.learn_rate * lr_scale,
            weight_decay=self.L2,
            eps=self.eps,
        )
        self.nr_update[key] += 1
        gradient.fill(0)
        if self.averages is not None:
            if key not in self.averages:
                self.averages[key] = weights.copy()  # type: ignore[assignment]
            # Thinc's own schedule: the average spans about a tenth of the steps.
            share = max(9 / (10 + self.nr_update[key]), 1e-4)
            torch.from_numpy(self.averages[key]).view(-1).lerp_(flat, share)
        return weights, gradient


def create_adamw(
    learn_rate: float | Iterable[float],
    *,
    beta1: float = 0.9,
    beta2: float = 0.95,
    weight_decay: float = 0.03,
    eps: float = 1e-8,
    use_averages: bool = True,
) -> Optimizer:
    return FusedAdamW(
        learn_rate,  # type: ignore[arg-type]
        beta1=beta1,
        beta2=beta2,
        L2=weight_decay,
        eps=eps,
        grad_clip=0.0,
        use_averages=use_averages,
    )
