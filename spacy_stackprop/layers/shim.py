"""The seam between Thinc and a network.

Thinc's own PyTorch shim needs torch to load, pickles the weights, loses their
averages, keeps zeroed gradients that Adam then acts on, and cannot load sizes that
were learned from data.
"""

import contextlib
import copy
from collections.abc import Callable, Iterator
from typing import Any

from thinc.api import Model, NumpyOps, Optimizer, Shim

from ..extras import require_torch
from ..storage.format import (
    dump_message,
    dump_weights,
    load_message,
    load_weights,
)
from ..storage.weights import WeightReader, Weights
lazy from ..networks.base import build_network
lazy from ..networks.learner import Learner, clip_gradients, restore_network


class NetworkShim(Shim):
    """Holds a network's Weights until it is trained, and from then on its torch module.

    `cfg` has the sizes that the `spec` leaves open.
    """

    # Whether to save it in less space, with its weights rounded.
    is_small = False

    def __init__(self, name: str, spec: Any) -> None:
        super().__init__(None)
        self.name, self.spec = name, spec
        self._weights: Weights | None = None
        self._learner: Learner | None = None
        self._fast: Any = None

    @property
    def is_initialized(self) -> bool:
        return self._weights is not None or self._learner is not None

    @property
    def weights(self) -> Weights:
        if self._learner is not None:
            return self._learner.network.export_weights()
        if self._weights is None:
            raise ValueError(
                "This stackprop component is untrained. Load a trained pipeline, or "
                "call nlp.initialize() and train it."
            )
        return self._weights

    @property
    def fast(self) -> Any:
        """What the spec builds from the weights, for inference."""
        if self._fast is None:
            self._fast, _ = self._load(self.weights, self.cfg)
        return self._fast

    @property
    def learner(self) -> Learner:
        if self._learner is None:
            require_torch()
            network = restore_network(self.spec, self.cfg, self.weights)
            self._learner, self._weights = Learner(network, self.id, self.name), None
        return self._learner

    @property
    def network(self) -> Any:
        """The torch module, which the caller may change."""
        self._fast = None
        return self.learner.network

    def count_parameters(self) -> int:
        """Those that inference uses."""
        return self._load(self.weights, self.cfg)[1]

    def initialize(self, **sizes: int) -> None:
        """Start again from random weights."""
        require_torch()
        self._learner = Learner(build_network(self.spec, **sizes), self.id, self.name)
        self.cfg, self._weights, self._fast = sizes, None, None

    def begin_update(self, fwd_args: tuple[Any, ...]) -> tuple[Any, Callable[..., Any]]:
        self._fast = None
        return self.learner.begin_update(fwd_args)

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._learner is not None:
            self._learner.finish_update(optimizer)
            self._fast = None

    @contextlib.contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        if not any(owner == self.id for owner, _ in params):
            yield
            return
        self._fast = None
        try:
            with self.learner.use_params(params):
                yield
        finally:
            self._fast = None

    def to_bytes(self) -> bytes:
        message: dict[str, Any] = {}
        if self.is_initialized:
            message |= {"sizes": self.cfg, **dump_weights(self.weights, self.is_small)}
        return dump_message(message)

    def from_bytes(self, data: bytes) -> NetworkShim:
        message = load_message(data)
        self._weights = self._learner = self._fast = None
        if "tensors" in message:
            weights, sizes = load_weights(message), message["sizes"]
            # At once, so that weights that do not fit are refused as they load.
            self._fast, _ = self._load(weights, sizes)
            self.cfg, self._weights = sizes, weights
        return self

    def copy(self) -> NetworkShim:
        """A copy with its own id, and so its own optimizer state."""
        copied = NetworkShim(self.name, self.spec)
        if self.is_initialized:
            copied.cfg, copied._weights = dict(self.cfg), copy.deepcopy(self.weights)
        return copied

    def to_device(self, device_type: str, device_id: int) -> None:
        """The networks stay on the CPU."""

    def __reduce__(self) -> tuple[Any, ...]:
        # As bytes: multiprocessing would move live tensors into shared memory.
        return _restore, (self.name, self.spec, self.to_bytes())

    def _load(self, weights: Weights, sizes: dict[str, int]) -> tuple[Any, int]:
        fast = self.spec.load(reader := WeightReader(weights), **sizes)
        return fast, reader.finish()


def _restore(name: str, spec: Any, data: bytes) -> NetworkShim:
    return NetworkShim(name, spec).from_bytes(data)


def wrap(name: str, spec: object) -> Model:
    """A layer for training, whose input is the tuple of the network's arguments."""
    shims: list[Shim] = [NetworkShim(name, spec)]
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


def clip_whole_gradient(model: Model, max_norm: float) -> None:
    clip_gradients([shim.learner for shim in shims_in(model)], max_norm)


def _forward(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Any]:
    if not is_train:
        raise ValueError(f"The {model.name} predicts only as a part of its model.")
    shim = shim_of(model)
    shim.network.dropout_rate = model.attrs["dropout_rate"]
    return shim.begin_update(inputs)
