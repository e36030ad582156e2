"""Where compiled code is kept.

numba's own cache notices a change only in a kernel's own file, though a kernel holds
the code of all that it calls. It also unpickles an index before it checks that, reads
no folder that it cannot write to, and lets two processes give one name to two files.
Here a file's path says all that it was built from, so one that exists is right.
"""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from ..storage.digests import PACKAGE, code_digest, text_digest
from ..storage.files import replacing

_TOOLS = [library.__version__ for library in (numba, llvmlite, np)], sys.version
# Taken as the first kernel is defined, since the files may change while we run.
_NAME = f"stackprop-{text_digest(repr((code_digest(), _TOOLS)))}"
# Each loads a shared kernel, which has to come before any kernel that calls it.
LINKS: list[Callable[[], None]] = []


@cache
def folder() -> Path | None:
    """The first that can be written to, or that holds code already."""
    roots = numba.config.CACHE_DIR, PACKAGE / "__pycache__", user_cache_dir("numba")
    for root in filter(None, roots):
        with suppress(OSError):
            (path := Path(root, _NAME).absolute()).mkdir(parents=True, exist_ok=True)
            if os.access(path, os.W_OK) or any(path.iterdir()):
                return path
    return None


class KernelCache(NullCache):
    """A file for each signature and CPU."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.module, self.name = function.__module__, function.__qualname__
        self.links = LINKS

    def _path(self, signature: Any, codegen: Any) -> Path:
        if (root := folder()) is None:
            raise PermissionError("There is no folder for compiled code.")
        key = text_digest(repr((self.module, str(signature), codegen.magic_tuple())))
        return root / f"{self.name}-{key}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        for link in self.links:
            link()
        context.refresh()
        try:
            parts = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except OSError, EOFError, pickle.UnpicklingError:
            return None
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, result: Any) -> None:
        # The compiler leaves cycles, which would add to the peak of a first parse.
        gc.collect(1)
        # Such code holds addresses, which mean nothing to another process.
        if not result.library.has_dynamic_globals:
            with (
                suppress(OSError),
                replacing(self._path(signature, result.codegen)) as new,
            ):
                new.write_bytes(dumps(result._reduce()))
