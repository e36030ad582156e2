"""A network's arrays and inventories: the seam between training and inference."""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..data.arrays import Floats


def misfit(cause: object) -> ValueError:
    return ValueError(
        f"The saved weights are damaged or do not fit the config: {cause}"
    )


class Weights(NamedTuple):
    """Named by the dotted paths of the torch modules that they came from."""

    arrays: Mapping[str, Floats]
    # What a module learned besides numbers, such as its labels or its lexicon.
    inventories: Mapping[str, Any]


class WeightReader:
    """Reads one module's weights, and checks that they are what the config describes.

    `reader / name` is the reader of a module within it.
    """

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._path: tuple[str, ...] = ()
        self._read: set[str] = set()
        self._skipped: list[str] = []

    def __truediv__(self, name: str | int) -> WeightReader:
        inner = copy.copy(self)
        inner._path = *self._path, str(name)
        return inner

    @property
    def inventory(self) -> Any:
        if (name := self._name()) not in self._weights.inventories:
            raise misfit(f"there is no inventory '{name}'")
        return self._weights.inventories[name]

    def array(self, name: str, *shape: int) -> Floats:
        if (array := self._weights.arrays.get(name := self._name(name))) is None:
            raise misfit(f"there is no array '{name}'")
        if array.shape != shape:
            raise misfit(f"'{name}' has the shape {array.shape}, and not {shape}")
        self._read.add(name)
        return array

    def skip(self, name: str | int) -> None:
        """Pass over an array or a module that only training uses."""
        self._skipped.append(f"{self._name(str(name))}.")

    def finish(self) -> int:
        """Check that nothing is left over, and return how many numbers were read."""
        arrays, skipped = self._weights.arrays, tuple(self._skipped)
        for name in arrays.keys() - self._read:
            if arrays[name].size and not f"{name}.".startswith(skipped):
                raise misfit(f"it has no use for '{name}'")
        return sum(arrays[name].size for name in self._read)

    def _name(self, *more: str) -> str:
        return ".".join((*self._path, *more))
