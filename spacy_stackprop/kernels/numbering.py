"""A hash table that numbers its keys, which are hashes, in the order that they come."""

import numpy as np

from ..data.arrays import Hashes, Ints
from .compilation import flat_kernel


class Numbering:
    def __init__(self, capacity: int, first: int) -> None:
        # The number of the next new key.
        self.end = first
        # A slot is a key and one more than its number.
        self._slots = np.zeros((2 ** (2 * capacity - 1).bit_length(), 2), np.uint64)

    def add(self, keys: Hashes) -> tuple[Ints, Hashes]:
        """Their numbers, and those of them that were new."""
        numbers, new = np.empty(len(keys), np.int64), np.empty_like(keys)
        count = _number(self._slots, keys, self.end, numbers, new)
        self.end += count
        return numbers, new[:count]

    def find(self, keys: Hashes) -> Ints:
        """Their numbers, with 0 for any that it lacks."""
        numbers = np.empty(len(keys), np.int64)
        _number(self._slots, keys, 0, numbers, keys[:0])
        return numbers


@flat_kernel
def _number(slots: Hashes, keys: Hashes, end: int, numbers: Ints, new: Hashes) -> int:
    """Counts the `new` keys, which it adds if there is room to list them."""
    mask, count = np.uint64(len(slots) - 1), 0
    for place in range(len(keys)):
        key = keys[place]
        slot = key & mask
        while slots[slot, 1] and slots[slot, 0] != key:
            slot = (slot + np.uint64(1)) & mask
        if len(new) and not slots[slot, 1]:
            new[count] = slots[slot, 0] = key
            count += 1
            slots[slot, 1] = end + count
        numbers[place] = slots[slot, 1] - np.uint64(slots[slot, 1] > 0)
    return count
