"""Training a torch network as Thinc does: by callbacks, and with its optimizers."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import torch
from thinc.api import Optimizer

from ..data.arrays import Floats
from ..storage.weights import Weights
from .base import Network, as_array, build_network


def restore_network(spec: object, sizes: dict[str, int], weights: Weights) -> Network:
    """It uses up no random numbers, so it does not matter when it is called."""
    with torch.random.fork_rng(devices=[]):
        network = build_network(spec, **sizes)
    network.restore_weights(weights)
    return network


class Learner:
    """`owner` and `name` make up the keys that optimizers know its parameters by."""

    def __init__(self, network: Any, owner: int, name: str) -> None:
        self.network, self.owner, self.name = network, owner, name

    def begin_update(self, inputs: tuple[Any, ...]) -> tuple[Any, Callable[..., Any]]:
        """The first argument may be vectors, whose gradient the callback returns."""
        vectors, *rest = inputs
        if not (has_gradient := isinstance(vectors, np.ndarray) and vectors.ndim == 2):
            self.network.observe(*inputs)
        else:
            self.network.observe(*rest)
            vectors = torch.from_numpy(vectors).requires_grad_()
        with torch.enable_grad():
            output = self.network(vectors, *rest)

        def backprop(d_output: Floats) -> Floats | None:
            if output.requires_grad:
                # Listeners may send gradient after the first backward pass.
                output.backward(torch.as_tensor(d_output), retain_graph=True)
            if not has_gradient or vectors.grad is None:
                return None
            gradient, vectors.grad = vectors.grad, None
            return as_array(gradient)

        return as_array(output), backprop

    def keyed_parameters(self) -> list[tuple[tuple[int, str], torch.Tensor]]:
        """Each parameter, after the key that optimizers know it by."""
        named = self.network.named_parameters(self.name)
        return [((self.owner, name), parameter) for name, parameter in named]

    def finish_update(self, optimizer: Optimizer) -> None:
        for key, parameter in self.keyed_parameters():
            if parameter.grad is not None and parameter.numel():
                weights = as_array(parameter)
                _fit_state(optimizer, key, weights)
                updated, _ = optimizer(key, weights, as_array(parameter.grad))  # type: ignore[arg-type]
                if not np.may_share_memory(updated, weights):
                    weights[...] = updated
            parameter.grad = None

    @contextlib.contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        backup = []
        for key, parameter in self.keyed_parameters():
            if key in params:
                backup.append((parameter, parameter.data))
                values = _grown(params[key], as_array(parameter))
                parameter.data = torch.tensor(values)
        try:
            yield
        finally:
            for parameter, data in backup:
                parameter.data = data


def _grown(old: Any, filler: Floats) -> Floats:
    """`old`, with the rows that `filler` has beyond it."""
    if old.size >= filler.size:
        return old
    return np.concatenate([old, filler[len(old) :]])


def _fit_state(optimizer: Optimizer, key: tuple[int, str], weights: Floats) -> None:
    """Extend the optimizer's state for a parameter that has gained rows."""
    for moments in optimizer.mom1, optimizer.mom2:
        if key in moments and moments[key].size < weights.size:
            moments[key] = _grown(moments[key], np.zeros(weights.size, np.float32))  # type: ignore[assignment]
    if optimizer.averages and key in optimizer.averages:
        optimizer.averages[key] = _grown(optimizer.averages[key], weights)  # type: ignore[assignment]


def clip_gradients(learners: Iterable[Learner], max_norm: float) -> None:
    parameters = [p for learner in learners for p in learner.network.parameters()]
    torch.nn.utils.clip_grad_norm_(parameters, max_norm)
