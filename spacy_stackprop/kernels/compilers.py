"""numba's compiler with less work for LLVM, so that a first parse comes sooner.

numba optimises each function three times and makes machine code of it, and does so
again within every function that calls it. Here that is done once, to the whole kernel.
"""

from typing import Any

from llvmlite import binding
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

# They are for closures and for arithmetic on whole arrays.
_SKIPPED = "inline_closure_likes", "nopython_rewrites"


class _FlatLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                # If it were only internal, other kernels would find it by name.
                function.linkage = "private"
            elif function.name.startswith("_ZN") and not function.is_declaration:
                # Else the kernel would be copied into its wrapper for Python.
                function.add_function_attribute("noinline")
        # More would gain nothing, as the loops that matter are in vector kernels.
        builder = self._codegen._pass_builder(opt=1, loop_vectorize=False)
        builder.getModulePassManager().run(self._final_module, builder)


class _PartLibrary(_FlatLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        module = self._get_module_for_linking()
        # All that needs machine code is the variable that numba sets for a function.
        own = (str(v) for v in module.global_variables if "NumbaEnv" in v.name)
        self._final_module = binding.parse_assembly("\n".join(own))
        self._final_module.data_layout = module.data_layout
        super()._finalize_final_module()


class FlatCompiler(Compiler):
    library = _FlatLibrary

    def define_pipelines(self) -> Any:
        (manager,) = super().define_pipelines()
        manager.passes = [
            own for own in manager.passes if own[0].name() not in _SKIPPED
        ]
        manager.finalize()
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = self.library(codegen, function.__qualname__)
        self.state.library.enable_object_caching()
        # Its annotation holds all of numba's own form of the function.
        return super().compile_extra(function)._replace(type_annotation=None)


class _PartCompiler(FlatCompiler):
    library = _PartLibrary


class Part(CPUDispatcher):
    """A function that only kernels call."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        options = options | {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_PartCompiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Else there would be a copy for each constant that it is given."""
        plain = tuple(map(types.unliteral, arguments))
        return super().get_call_template(plain, keywords)
