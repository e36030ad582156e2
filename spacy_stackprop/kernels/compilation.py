"""The ways in which this package compiles a function.

A kernel cannot use a name that was imported lazily.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

from .cache import KernelCache

# For a whole number in a kernel. Starting it as np.int64(0) and not as 0 keeps numba
# from compiling each function that it is passed to twice.
type Int = Any

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Nothing that fuses or reorders arithmetic, which each CPU would do in its own way.
_FAST_MATH = {"nsz", "nnan"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with numba on first call, and keep the machine code on disk."""
    return _compiled(function)


def flat_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes no arrays, and so takes less time and memory to compile.

    Those that a first parse needs are of this kind where they can be.
    """
    return _compiled(function, _nrt=False)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, **_OPTIONS, **options)(
        function
    )
    compiled._cache = KernelCache(function)
    return compiled


def inner_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of other kernels that makes no arrays. Called from Python, it is Python.

    It does not count references to its arrays, which in a small function would take
    most of the time.
    """
    return register_jitable(fastmath=_FAST_MATH, _nrt=False, **_OPTIONS)(function)
