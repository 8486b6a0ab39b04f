"""Compiles a function that only other kernels will call.

numba would optimise it, wrap it for Python and turn it into machine code, and then do most of
that again inside every caller. Here it stops at LLVM's intermediate form, for callers to link.
"""

import functools
from typing import Any

from numba import _dynfunc
from numba.core import codegen, compiler, types


def calls_by_address(library: Any) -> bool:
    """Recursion may do so, and the address holds in this process alone."""
    names = (variable.name for variable in library._final_module.global_variables)
    return any(name.startswith(codegen.RuntimeLinker.PREFIX) for name in names)


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    def __init__(self, state: Any) -> None:
        super().__init__(state.targetctx.codegen(), state.func_id.func_qualname)
        self._state = state

    def _optimize_final_module(self) -> None:
        """Only a recursive function needs machine code of its own."""
        recurses = any(isinstance(t, types.RecursiveCall) for t in self._state.typemap.values())
        self.has_machine_code = recurses or calls_by_address(self)
        del self._state
        if self.has_machine_code:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self.has_machine_code:
            super()._finalize_final_module()
        else:
            self._finalize_dynamic_globals()
            self._finalized = True


@functools.cache
def callee_compiler(usual: type = compiler.Compiler) -> type:
    class CalleeCompiler(usual):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            state = self.state
            state.library = _Unoptimised(state)
            state.targetctx.get_executable = _entry_point
            return super().define_pipelines()

    return CalleeCompiler


def _entry_point(library: Any, description: Any, environment: Any) -> Any:
    """It is never called: numba only uses it as the key under which callers find the function."""
    library.finalize()
    if library.has_machine_code:
        library.codegen.set_env(environment.env_name, environment)
    module, name = description.lookup_module(), description.qualname
    return _dynfunc.make_function(module, name, "", 0, environment, (library,))


def lend_environments(caller: Any) -> None:
    """Callees that `print` need their Python constants, and only now have a place to keep them."""
    for environment in caller._find_referenced_environments():
        caller.library.codegen.set_env(environment.env_name, environment)
