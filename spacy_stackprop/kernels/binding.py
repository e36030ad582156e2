"""Kernels with their weights given beforehand, for calls on a single sentence."""

from collections.abc import Callable
from typing import Any

import numba
from numba._dispatcher import compute_fingerprint


def bind(compiled: Any, weights: Any) -> Callable[..., Any]:
    """A kernel with its first argument given.

    numba would work out that one's type at each call, which for NamedTuples of many
    arrays takes longer than a short sentence does.
    """
    entries: dict[bytes, Callable[..., Any]] = {}

    def call(*arguments: Any) -> Any:
        if (entry := entries.get(key := compute_fingerprint(arguments))) is None:
            kinds = tuple(map(numba.typeof, (weights, *arguments)))
            entry = entries[key] = compiled.compile(kinds)
        return entry(weights, *arguments)

    return call


def pooled(compiled: Any, make: Callable[[], Any]) -> Callable[..., None]:
    """As `bind`, for weights with room to work in, which threads cannot share."""
    idle: list[Callable[..., Any]] = []

    def call(*arguments: Any) -> None:
        try:
            own = idle.pop()
        except IndexError:
            own = bind(compiled, make())
        own(*arguments)
        idle.append(own)

    return call
