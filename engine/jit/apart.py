"""Calls a kernel's own machine code, so that it is compiled once and not in every caller."""

import importlib
from typing import Any

import llvmlite.binding as llvm  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, signature

from .fingerprint import fingerprint

Callee = tuple[str, str, tuple[Any, ...]]
"""A kernel's module, name and argument types."""
_defined: dict[str, Callee] = {}


def type_of_apart(kernel: Any) -> Any:
    """It returns nothing, so a caller can be typed while another process is compiling it."""

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = kernel

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return None if keywords else signature(types.none, *map(types.unliteral, arguments))

    @lower_builtin(kernel, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
        status = call_apart(context, builder, kernel, called.args, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.Function(Call)


def call_apart(context: Any, builder: Any, kernel: Any, kinds: Any, arguments: Any) -> Any:
    """Write the call, and give its status."""
    symbol = define((kernel.__module__, kernel.__name__, tuple(kinds)))
    kind = context.call_conv.get_function_type(types.none, kinds)
    function = cgutils.get_or_insert_function(builder.module, kind, symbol)
    return context.call_conv.call_function(builder, function, types.none, kinds, arguments)[0]


def define(callee: Callee) -> str:
    """Compile or load it, and give its address a name that is the same in every process."""
    module, name, kinds = callee
    if (symbol := f"{module}.{name}.{fingerprint(kinds)}") not in _defined:
        kernel = getattr(importlib.import_module(module), name)
        kernel.compile(kinds)
        result = kernel.overloads[kinds]
        assert result.signature.return_type == types.none, f"{name} is apart, and returns a value"
        llvm.add_symbol(symbol, result.library.get_pointer_to_function(result.fndesc.mangled_name))
        _defined[symbol] = callee
    return symbol


def callees_apart(library: Any) -> list[Callee]:
    """What must be defined before this code is loaded."""
    names = (function.name for function in library._final_module.functions)
    return [_defined[name] for name in names if name in _defined]
