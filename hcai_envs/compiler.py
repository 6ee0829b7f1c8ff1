"""Numba's compiler, less the work that it would repeat. Only the decorators of `compiled.py` use it.

Numba optimises each helper and makes machine code of it, and then does both again in every caller. Here a helper stays
as LLVM code, and a kernel is optimised once, with its helpers in it.
"""

import gc
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.imputils import user_function
from numba.core.typed_passes import NativeLowering

from hcai_envs.lowering import LeanLowering

_compiled_helpers: dict[tuple[Any, Any], Any] = {}


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        if module.name != "wrapper":  # which only unpacks the arguments from Python
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:  # a helper, which nothing else will call
                function.linkage = llvm.Linkage.internal
        super()._optimize_final_module()


class _HelperLibrary(_KernelLibrary):
    calls_python = False  # as `print` does

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self.calls_python = any(function.name == "numba_gil_ensure" for function in self._final_module.functions)
        if self.calls_python:  # only machine code has a place for the Python objects that it needs
            super()._finalize_final_module()
        self._finalized = True


class _QuickFlags(Flags):
    """Numba compares its flags for each operator that it types. Comparing only those that were set is far quicker."""

    __slots__ = ()

    def values(self) -> dict[str, Any]:
        return self._values


class KernelCompiler(Compiler):
    library_class: type = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(LeanLowering if step is NativeLowering else step, text) for step, text in pipeline.passes]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.flags = _QuickFlags(state.flags)
        state.library = self.library_class(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # nearly all that compiling makes is kept, so looking for garbage is time lost
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class HelperCompiler(KernelCompiler):
    library_class = _HelperLibrary

    def compile_extra(self, function: Any) -> Any:
        """Numba asks again for each kind of caller, and writes its timings into the result's metadata."""
        key = function, self.state.args
        if key not in _compiled_helpers:
            _compiled_helpers[key] = self._compile_for_linking(function)
        return _compiled_helpers[key]._replace(metadata={})

    def _compile_for_linking(self, function: Any) -> Any:
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        result.library.finalize()
        if result.library.calls_python:
            result.codegen.set_env(result.fndesc.env_name, result.environment)
        entry_point = [].clear  # never called: Numba knows each compiled function by a built-in function of its own
        call = user_function(result.fndesc, [result.library])
        result.target_context.insert_func_defn([(call, entry_point, self.state.args)])
        return result._replace(entry_point=entry_point)
