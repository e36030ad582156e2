"""Bare pointers, for kernels that pass many arrays around.

numba passes an array as seven values and checks each index for a sign. With a pointer
there is far less code to compile and to run.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

# It is indexed as a flat array is, but has no length and does not keep its array alive.
type Pointer = Any


@intrinsic
def pointer(_: Any, array: Any, start: Any) -> Any:
    """To the item at `start` of a contiguous array."""
    if array.layout != "C":
        return None

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.gep(data, [values[1]])

    return types.CPointer(array.dtype)(array, types.intp), generate
