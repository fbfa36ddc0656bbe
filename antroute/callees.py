"""Compiles a kernel that another one calls only as far as that caller needs.

Numba would give every helper a wrapper for Python and machine code of its own, which nothing runs.
Helpers are still optimised on their own; without that, packets move 5% more slowly.
"""

from typing import Any

from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


def split_off_callee(kernel: Any) -> None:
    """From now on, other kernels call a lighter twin of this one."""
    kernel.__class__ = _Kernel
    kernel.callee = _Callee(
        kernel.py_func, targetoptions=kernel.targetoptions, pipeline_class=_CalleeCompiler
    )


class _Kernel(CPUDispatcher):
    callee: "_Callee"

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self.callee)


class _Callee(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """One version serves every constant, which the optimiser will see anyway."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _CalleeCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state = self.state
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        state.library = _Unfinished(state.targetctx.codegen(), func.__qualname__)
        result = super().compile_extra(func)
        name = [func].copy  # Numba knows a compiled function by a built-in one; this is not called
        state.targetctx.insert_user_function(name, result.fndesc, [result.library])
        return result._replace(entry_point=name)


class _Unfinished(JITCodeLibrary):
    def _finalize_final_module(self) -> None:
        self._finalized = True
