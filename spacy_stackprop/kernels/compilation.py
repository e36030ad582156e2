"""The ways in which this package compiles a function.

A kernel cannot use a name that was imported lazily.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core.typing.templates import infer_global
from numba.extending import intrinsic

from .cache import KernelCache
from .compilers import FlatCompiler, Part

# For a whole number in a kernel. Starting it as np.int64(0) and not as 0 keeps numba
# from compiling each function that it is passed to twice.
type Int = Any

_OPTIONS = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Nothing that fuses or reorders arithmetic, which each CPU would do in its own way.
    "fastmath": {"nsz", "nnan"},
}
# numba holds them only weakly.
_PARTS: list[Any] = []


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with numba on first call, and keep the machine code on disk."""
    return _compiled(function)


def flat_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes no arrays, and so takes less time and memory to compile.

    Those that a first parse needs are of this kind.
    """
    return _compiled(function, _nrt=False, pipeline_class=FlatCompiler)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    compiled = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    compiled._cache = KernelCache(function)
    return compiled


def inner_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of other kernels that makes no arrays. Called from Python, it is Python.

    It does not count references to its arrays, which in a small function would take
    most of the time.
    """
    # numba's own `register_jitable` would compile a copy for each kind of caller.
    _PARTS.append(part := Part(function, _OPTIONS | {"_nrt": False}))
    infer_global(function, types.Dispatcher(part))
    return function


def written_by(
    generate: Callable[..., None], function: Any, kinds: tuple[Any, ...] = ()
) -> Any:
    """For kernels to call as they would `function`, which returns nothing.

    `generate` writes LLVM code in place of the call, for any types or these `kinds`.
    """

    def infer(typing: Any, *given: Any) -> Any:
        if not all(map(typing.can_convert, given, kinds, strict=False)):
            return None
        return types.void(*kinds or map(types.unliteral, given)), generate

    context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)
    own = inspect.signature(function).parameters.values()
    infer.__signature__ = inspect.Signature([context, *own])  # type: ignore[attr-defined]
    infer.__name__ = function.__name__
    return intrinsic(infer)
