"""A network's arrays and inventories: the seam between training and inference."""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import Floats

SCALES = ".scales"


def misfit(cause: object) -> ValueError:
    return ValueError(
        f"The saved weights are damaged or do not fit the config: {cause}"
    )


class Weights(NamedTuple):
    """Named by the dotted paths of the torch modules that they came from."""

    # In 32 bits, or rounded. Rows of integers have their scales in an array beside.
    arrays: Mapping[str, Any]
    # What a module learned besides numbers, such as its labels or its lexicon.
    inventories: Mapping[str, Any]

    def floats(self, name: str) -> Floats:
        array = self.arrays[name].astype(np.float32, copy=False)
        if name + SCALES in self.arrays:
            return array * self.floats(name + SCALES)
        return array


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
        return self._weights.floats(self._checked(name, shape))

    def table(self, name: str, rows: int, width: int) -> tuple[Any, Floats]:
        """A large array, which stays rounded if it is, and each row's scale."""
        name = self._checked(name, (rows, width))
        if name + SCALES not in self._weights.arrays:
            return self._weights.floats(name), np.ones(rows, np.float32)
        return self._weights.arrays[name], self._weights.floats(name + SCALES)[:, 0]

    def skip(self, name: str | int) -> None:
        """Pass over an array or a module that only training uses."""
        self._skipped.append(f"{self._name(str(name))}.")

    def finish(self) -> int:
        """Check that nothing is left over, and return how many numbers were read."""
        arrays, skipped = self._weights.arrays, tuple(self._skipped)
        for name in arrays.keys() - self._read:
            if (
                arrays[name].size
                and not name.endswith(SCALES)
                and not f"{name}.".startswith(skipped)
            ):
                raise misfit(f"it has no use for '{name}'")
        return sum(arrays[name].size for name in self._read)

    def _checked(self, name: str, shape: tuple[int, ...]) -> str:
        arrays, name = self._weights.arrays, self._name(name)
        if name not in arrays:
            raise misfit(f"there is no array '{name}'")
        for own, due in (name, shape), (name + SCALES, (shape[0], 1)):
            if own in arrays and arrays[own].shape != due:
                raise misfit(
                    f"'{own}' has the shape {arrays[own].shape}, and not {due}"
                )
        self._read.add(name)
        return name

    def _name(self, *more: str) -> str:
        return ".".join((*self._path, *more))
