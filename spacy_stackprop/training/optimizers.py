"""Adam and momentum SGD for Thinc, in torch's steps, which are much faster."""

from typing import Any, NamedTuple

import numpy as np
import torch
from thinc.api import Optimizer, torch2xp
from torch import Tensor
from torch.optim.adam import adam

type Key = tuple[int, str]


class TorchOptimizer(Optimizer):
    """Keeps its state where Thinc's Adam does, and steps any Thinc parameter.

    A parameter's state is on the same device as the parameter.
    """

    # If set, a component scales its networks' whole gradient down to this norm.
    max_norm: float | None = None

    def __call__(
        self, key: Key, weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        if not weights.flags.c_contiguous:
            return super().__call__(key, weights, gradient, lr_scale=lr_scale)
        values = as_tensor(weights)
        self.step(key, values, as_tensor(gradient), lr_scale)
        self.nr_update[key] += 1
        gradient.fill(0)
        if self.averages is not None:
            # Thinc's own schedule: the average spans about a tenth of the steps.
            share = max(9 / (10 + self.nr_update[key]), 1e-4)
            first = key not in self.averages
            average = state(self.averages, key, values.shape, values.device)
            average.lerp_(values, 1 if first else share)
        return weights, gradient

    def step(self, key: Key, values: Tensor, slope: Tensor, scale: float) -> None:
        raise NotImplementedError


def as_tensor(array: Any) -> Tensor:
    """A view of a NumPy or a CuPy array."""
    is_numpy = isinstance(array, np.ndarray)
    return torch.from_numpy(array) if is_numpy else torch.from_dlpack(array)


def state(table: Any, key: Key, shape: Any, device: torch.device) -> Tensor:
    """A parameter's entry in one of an optimizer's tables, which starts at zero."""
    if key not in table:
        # torch aligns its memory, without which BLAS rounds differently each run.
        table[key] = torch2xp(torch.zeros(shape, device=device))
    return as_tensor(table[key])


class Adam(TorchOptimizer):
    def step(self, key: Key, values: Tensor, slope: Tensor, scale: float) -> None:
        adam(
            [values.view(-1)],
            [slope.reshape(-1)],
            [state(self.mom1, key, values.numel(), values.device)],
            [state(self.mom2, key, values.numel(), values.device)],
            [],
            [torch.full((), float(self.nr_update[key]), device=values.device)],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=self.learn_rate * scale,
            weight_decay=self.L2,
            decoupled_weight_decay=self.L2_is_weight_decay,
            eps=self.eps,
        )


class Pace(NamedTuple):
    learn_rate: float
    momentum: float
    decay_steps: int


class AveragedSGD(TorchOptimizer):
    """Zhang and Weiss 2016, 3.1: the tagger and the parser each go at their own pace.

    A parameter with no gradient is not stepped, so its velocity and average rest.
    Each rate falls by 4% in `decay_steps` steps of its own network.
    """

    def __init__(self, tagger: Pace, parser: Pace) -> None:
        super().__init__(tagger.learn_rate, use_averages=True)
        self.paces = tagger, parser

    def step(self, key: Key, values: Tensor, slope: Tensor, scale: float) -> None:
        pace = self.paces[_in_parser(key)]
        own = self.nr_update[key]
        counts = self.nr_update.items()
        alike = [n for other, n in counts if _in_parser(other) == _in_parser(key)]
        # Some parameters of this network have had this step already.
        steps = max(own, max(alike) - 1)
        rate = scale * pace.learn_rate * 0.96 ** (steps // pace.decay_steps)
        velocity = state(self.mom1, key, values.numel(), values.device).view_as(values)
        torch.add(slope, velocity, alpha=pace.momentum, out=velocity)
        values.sub_(velocity, alpha=rate)


def _in_parser(key: Key) -> bool:
    return key[1].startswith("parser.")
