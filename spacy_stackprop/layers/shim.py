"""The seam between Thinc and a torch network.

Thinc's own PyTorch shim pickles the weights, loses their averages, keeps zeroed
gradients that Adam then acts on, and cannot load sizes that were learned from data.
"""

import contextlib
import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import srsly
import torch
from thinc.api import Model, NumpyOps, Optimizer, Shim

from ..data.arrays import Floats
from ..networks.base import Network, as_array
from ..storage import weights as storage


class NetworkShim(Shim):
    """Trains the network in torch, and runs its frozen form for inference."""

    # Whether to save it in less space, with its weights rounded.
    is_small = False

    def __init__(self, name: str, build: Callable[..., Any]) -> None:
        super().__init__(None)
        self.name, self.build = name, build
        self._frozen: Callable[..., Any] | None = None

    @property
    def is_initialized(self) -> bool:
        return self._model is not None

    @property
    def network(self) -> Any:
        if self._model is None:
            raise ValueError(
                "This stackprop component is untrained. Load a trained pipeline, or "
                "call nlp.initialize() and train it."
            )
        return self._model

    @property
    def frozen(self) -> Callable[..., Any]:
        if self._frozen is None:
            self._frozen = self.network.freeze()
        return self._frozen

    def thaw(self) -> None:
        """Drop the frozen form, after any change to the network."""
        self._frozen = None

    def initialize(self, **sizes: int) -> None:
        """Start again from random weights."""
        self.cfg = sizes
        self._model = self.build(**sizes)
        self.thaw()

    def observe(self, *inputs: Any) -> None:
        self.network.observe(*inputs)
        self.thaw()

    def predict(self, fwd_args: tuple[Any, ...]) -> Any:
        return self.frozen(*fwd_args)

    def begin_update(self, fwd_args: tuple[Any, ...]) -> tuple[Any, Callable[..., Any]]:
        """The first argument may be vectors, whose gradient the callback returns."""
        vectors, *rest = fwd_args
        if not (has_gradient := isinstance(vectors, np.ndarray) and vectors.ndim == 2):
            self.observe(*fwd_args)
        else:
            self.observe(*rest)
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
        return [((self.id, name), parameter) for name, parameter in named]

    def finish_update(self, optimizer: Optimizer) -> None:
        for key, parameter in self.keyed_parameters():
            if parameter.grad is not None and parameter.numel():
                weights = as_array(parameter)
                _fit_state(optimizer, key, weights)
                updated, _ = optimizer(key, weights, as_array(parameter.grad))  # type: ignore[arg-type]
                if not np.may_share_memory(updated, weights):
                    weights[...] = updated
            parameter.grad = None
        self.thaw()

    @contextlib.contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        backup = []
        for key, parameter in self.keyed_parameters():
            if key in params:
                backup.append((parameter, parameter.data))
                values = _grown(params[key], as_array(parameter))
                parameter.data = torch.tensor(values)
        self.thaw()
        try:
            yield
        finally:
            for parameter, data in backup:
                parameter.data = data
            self.thaw()

    def to_bytes(self) -> bytes:
        message: dict[str, Any] = {"format": storage.FORMAT_VERSION}
        if self.is_initialized:
            message |= {"sizes": self.cfg, **storage.dump(self.network, self.is_small)}
        return srsly.msgpack_dumps(message)

    def from_bytes(self, data: bytes) -> NetworkShim:
        message = srsly.msgpack_loads(data)
        storage.check_format(message)
        self._model = self._frozen = None
        if "tensors" in message:
            with torch.random.fork_rng(devices=[]):
                network = self.build(**message["sizes"])
            storage.restore(network, message)
            self.cfg, self._model = message["sizes"], network
        return self

    def copy(self) -> NetworkShim:
        """A copy with its own id, and so its own optimizer state."""
        copied = NetworkShim(self.name, self.build)
        copied.cfg, copied._model = dict(self.cfg), copy.deepcopy(self._model)
        return copied

    def to_device(self, device_type: str, device_id: int) -> None:
        """The networks stay on the CPU."""

    def __reduce__(self) -> tuple[Any, ...]:
        # As bytes: multiprocessing would move live tensors into shared memory.
        return _restore, (self.name, self.build, self.to_bytes())


def _restore(name: str, build: Callable[..., Network], data: bytes) -> NetworkShim:
    return NetworkShim(name, build).from_bytes(data)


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


def wrap(name: str, build: Callable[..., Network]) -> Model:
    """A layer whose input is the tuple of the network's arguments."""
    shims: list[Shim] = [NetworkShim(name, build)]
    return Model(
        name, _forward, shims=shims, attrs={"dropout_rate": 0.0}, ops=NumpyOps()
    )


def shim_of(layer: Model) -> NetworkShim:
    shim = layer.shims[0]
    assert isinstance(shim, NetworkShim)
    return shim


def shims_in(model: Model) -> list[NetworkShim]:
    shims = (shim for node in model.walk() for shim in node.shims)
    return [shim for shim in shims if isinstance(shim, NetworkShim)]


def clip_gradients(model: Model, max_norm: float) -> None:
    parameters = [p for shim in shims_in(model) for p in shim.network.parameters()]
    torch.nn.utils.clip_grad_norm_(parameters, max_norm)


def _forward(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Any]:
    shim = shim_of(model)
    if not is_train:
        return shim.predict(inputs), None
    shim.network.dropout_rate = model.attrs["dropout_rate"]
    return shim.begin_update(inputs)
