"""Spares numba work that it repeats, while it compiles a kernel. A user's own numba sees none."""

import contextlib
import operator
from collections.abc import Iterator
from typing import Any

import numba
from llvmlite.binding import ffi  # type: ignore[import-untyped]
from numba.core import compiler, cpu, ir, postproc, transforms, types, typing
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import lower_builtin
from numba.core.registry import cpu_target
from numba.core.typing import templates

from .pipeline import Compiler

_get_call_type = types.functions.BaseFunction.get_call_type
_post_process = postproc.PostProcessor.run
_operations: dict[object, Any] = {}


def _type_operation_once(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """To add two numbers, numba tries each meaning that `+` has, and again in lowering."""
    if not keywords and (signature := _type_in_place(function, context, arguments)):
        return signature
    if keywords or getattr(function.typing_key, "__module__", None) != "_operator":
        return _get_call_type(function, context, arguments, keywords)
    key = (id(function), context, *arguments)
    if (known := _operations.get(key)) is not None:
        signature = known[1]
        function._impl_keys[signature.args] = function.typing_key
        return signature
    signature = _get_call_type(function, context, arguments, keywords)
    if function.get_impl_key(signature) is function.typing_key:  # an overload heeds options too
        _operations[key] = function, signature
    return signature


def _type_in_place(function: Any, context: Any, arguments: Any) -> Any:
    """numba would compile `min`, `max` and `int` as functions, once for each mix of types."""
    count, write = _IN_PLACE.get(id(function.typing_key), (-1, None))
    if len(arguments) != count or not all(isinstance(kind, _REAL) for kind in arguments):
        return None
    kinds = tuple(map(types.unliteral, arguments))
    result = context.unify_types(*kinds)
    function._impl_keys[kinds] = write
    is_truncated = write is _write_int and isinstance(result, types.Float)
    return typing.signature(types.intp if is_truncated else result, *kinds)


def _write_int(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, *arguments, *signature.args, signature.return_type)


def _write_choice(test: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from numba.cpython.builtins import do_minmax  # noqa: PLC0415 - a warm start is spared it

    return do_minmax(context, builder, signature.args, arguments, test)


_REAL = (types.Integer, types.Float)
_IN_PLACE = {
    id(int): (1, _write_int),
    id(min): (2, lambda *given: _write_choice(operator.lt, *given)),
    id(max): (2, lambda *given: _write_choice(operator.gt, *given)),
}
for _, _write in _IN_PLACE.values():
    lower_builtin(_write, types.VarArg(types.Any))(_write)


def _post_process_lazily(processor: Any, emit_dels: bool = False, **options: Any) -> None:
    """Until lowering, only `with`, `yield` and `literal_unroll` ask which variables are alive."""
    function = processor.func_ir
    code = function.func_id.code
    if (
        emit_dels
        or function.is_generator
        or code.co_exceptiontable
        or "literal_unroll" in code.co_names
    ):
        _post_process(processor, emit_dels, **options)
    else:
        function.blocks = transforms.canonicalize_cfg(function.blocks)
        function.variable_lifetime = postproc.VariableLifetime(function.blocks)
        function.generator_info = None


def _variables_in(step: Any, parts: Any) -> list[Any]:
    """Half a dozen passes list every step's variables, and numba makes a call for each part."""
    found = []
    for part in parts.values() if isinstance(parts, dict) else parts:
        if isinstance(part, ir.Var):
            found.append(part)
        elif isinstance(part, _HOLDERS):
            found += part.list_vars() if isinstance(part, ir.Inst) else _variables_in(step, part)
    return found


_HOLDERS = (ir.Inst, list, tuple, dict)


def _jit_as_callee(_: Any) -> Any:
    """For numba's own `np.zeros`, `abs` and the like."""

    def jit(**options: Any) -> Any:
        if options.get("no_cpython_wrapper") and not options.keys() & {"parallel", "cache"}:
            options = {"pipeline_class": Compiler, "no_cfunc_wrapper": True} | options
        return numba.jit(**options)

    return jit


def _compile_as_callee(
    typer: Any, target: Any, library: Any, function: Any, *rest: Any, **named: Any
) -> Any:
    return Compiler(typer, target, library, *rest, named["locals"]).compile_extra(function)


def _look_over_registries(context: Any) -> None:
    """numba would also go through sixty imports, several times for each function."""
    for registry in list(context._registries):
        context.install_registry(registry)


_SHORTCUTS: tuple[tuple[Any, str, Any], ...] = (
    (types.functions.BaseFunction, "get_call_type", _type_operation_once),
    (postproc.PostProcessor, "run", _post_process_lazily),
    (ir.Inst, "_rec_list_vars", _variables_in),
    (templates._OverloadFunctionTemplate, "_get_jit_decorator", _jit_as_callee),
    (compiler, "compile_internal", _compile_as_callee),
    (cpu.CPUContext, "load_additional_registries", _look_over_registries),
    (typing.Context, "load_additional_registries", _look_over_registries),
    (ffi.lib._lock, "_cblist", []),
)


@contextlib.contextmanager
def shortcuts() -> Iterator[None]:
    with global_compiler_lock, contextlib.ExitStack() as undo:
        if ir.Inst._rec_list_vars is not _variables_in:
            cpu_target.target_context.refresh()
            for owner, name, shortcut in _SHORTCUTS:
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, shortcut)
        yield
