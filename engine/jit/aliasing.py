"""C's `restrict`, for a kernel's arrays."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import types
from numba.extending import lower_builtin, type_callable


def no_overlap() -> None:
    """Promise that what this kernel writes through one argument, it reaches through no other.

    Its loops then vectorise with no test for overlap, even those that read `values[places[k]]`.
    Arrays inside a tuple are not covered.
    """


def _mark_arguments(context: Any, builder: Any, *_: Any) -> Any:
    for argument in builder.function.args:
        if isinstance(argument.type, ir.PointerType):
            argument.add_attribute("noalias")
    return context.get_dummy_value()


type_callable(no_overlap)(lambda _: lambda: types.none)
lower_builtin(no_overlap)(_mark_arguments)
