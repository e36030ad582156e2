"""The one way in which this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reassociation lets sums vectorise. It is fixed at compile time, so a word's
# result still does not depend on the other words in its batch.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz", "nnan"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile with numba on first call, and keep the machine code on disk."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no folder that it may write to
        return numba.njit(**_OPTIONS)(function)
