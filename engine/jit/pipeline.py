"""numba's compiler, with less to do between a function's bytecode and LLVM's intermediate form."""

import functools
from typing import Any

from numba import _dynfunc
from numba.core import compiler, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import register_pass

from .libraries import CalleeLibrary, Library
from .lowering import Lowerer

_INNER_CODE = ("MAKE_FUNCTION", "BUILD_LIST")


@functools.cache
def _lowering_pass(lowerer: type) -> Any:
    members = {"_name": f"{lowerer.__module__}.{lowerer.__name__}", "lowering_class": lowerer}
    step = type(lowerer.__name__, (typed_passes.NativeLowering,), members)
    return register_pass(mutates_CFG=True, analysis_only=False)(step)


class Compiler(compiler.Compiler):  # type: ignore[misc]
    lowerer: type = Lowerer

    def define_pipelines(self) -> list[Any]:
        state = self.state
        is_callee = state.flags.no_cpython_wrapper
        state.library = (CalleeLibrary if is_callee else Library)(
            state.targetctx.codegen(), state.func_id.func_qualname
        )
        state.library.is_rare = (
            hasattr(state.func_id.func, "is_rare") and not state.flags.forceinline
        )
        state.library.enable_object_caching()
        if is_callee:
            state.targetctx.get_executable = functools.partial(_entry_point, state)
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_lowering_pass(self.lowerer) if step is typed_passes.NativeLowering else step, title)
            for step, title in pipeline.passes
            if step is not untyped_passes.InlineClosureLikes or _has_inner_code(state)
        ]
        pipeline.finalize()
        return [pipeline]


def _has_inner_code(state: Any) -> bool:
    """Inner functions, comprehensions and `reduce` need a pass that is slow even without them."""
    is_built_in = state.func_id.modname.startswith("animalcule.")
    return not is_built_in or any(step.opname in _INNER_CODE for step in state.bc)


def _entry_point(state: Any, library: Any, description: Any, environment: Any) -> Any:
    """It is never called: numba only uses it as the key under which callers find the function."""
    kinds = state.typemap.values()
    library.has_machine_code = any(isinstance(kind, types.RecursiveCall) for kind in kinds)
    library.finalize()
    if library.has_machine_code:
        library.codegen.set_env(environment.env_name, environment)
    module, name = description.lookup_module(), description.qualname
    return _dynfunc.make_function(module, name, "", 0, environment, (library,))


def lend_environments(caller: Any) -> None:
    """Callees that `print` need their Python constants, and only now have a place to keep them."""
    for environment in caller._find_referenced_environments():
        caller.library.codegen.set_env(environment.env_name, environment)
