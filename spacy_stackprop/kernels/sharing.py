"""A large kernel that others call by its name, where numba would copy it into each."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import cgutils

from .cache import LINKS
from .compilation import flat_kernel, written_by


def shared_kernel[Function: Callable[..., None]](
    *kinds: Any,
) -> Callable[[Function], Function]:
    """For kernels to call, with arguments of these numba types."""

    def decorate(function: Function) -> Function:
        compiled: Any = flat_kernel(function)
        name = f"{function.__module__}.{function.__name__}"

        @cache
        def link() -> None:
            compiled.compile(kinds)
            code = compiled.overloads[kinds]
            address = code.library.get_pointer_to_function(code.fndesc.llvm_func_name)
            binding.add_symbol(name, address)

        def call(context: Any, builder: Any, _: Any, arguments: Any) -> None:
            link()
            convention = context.call_conv
            kind = convention.get_function_type(types.void, kinds)
            callee = cgutils.get_or_insert_function(builder.module, kind, name)
            convention.call_function(builder, callee, types.void, kinds, arguments)

        compiled._cache.links = []
        LINKS.append(link)
        return written_by(call, function, kinds)

    return decorate
