"""The one way in which this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
# For a whole number in a kernel. Starting it as np.int64(0) and not as 0 keeps numba
# from compiling each function that it is passed to twice.
Int = Any

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_FAST_MATH = {"contract", "nsz", "nnan"}


def kernel(function: Function) -> Function:
    """Compile with numba on first call, and keep the machine code on disk."""
    return _compile(function, _FAST_MATH)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references to them.

    In a small function that is called in a loop, counting takes most of the time.
    """
    return _compile(function, _FAST_MATH, _nrt=False)


def summing_kernel(function: Function) -> Function:
    """A lean kernel that may reorder float arithmetic, so that its sums vectorise.

    Each copy of a loop may get its own order. For results not to depend on the
    batch, such a kernel must handle one item a call.
    """
    return _compile(function, _FAST_MATH | {"reassoc"}, _nrt=False)


def _compile(function: Function, fastmath: set[str], **options: bool) -> Function:
    try:
        return numba.njit(cache=True, fastmath=fastmath, **_OPTIONS, **options)(
            function
        )
    except RuntimeError:  # numba found no folder that it may write to
        return numba.njit(fastmath=fastmath, **_OPTIONS, **options)(function)
