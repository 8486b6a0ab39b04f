"""Lets a Python `range` of rows enter a kernel, in a form whose loops vectorise."""

from typing import Any, NamedTuple

import numba
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.extending import (
    NativeValue,
    make_attribute_wrapper,
    models,
    overload,
    register_model,
    typeof_impl,
    unbox,
)

MOST_BLOCKS = 64


class Blocks(NamedTuple):
    """Rows that threads will share, at least `size` at a time. In the kernel it is one block."""

    start: int
    stop: int
    size: int
    most: int
    """Blocks."""
    threads: int
    board: int


class RowsType(types.SimpleIterableType):  # type: ignore[misc]
    def __init__(self, name: str, fields: tuple[str, ...]) -> None:
        super().__init__(name, types.range_iter64_type)
        self.fields = fields


class _RowsModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [(name, types.int64) for name in kind.fields])


def _unbox(kind: Any, rows: Any, unboxer: Any) -> Any:
    native = cgutils.create_struct_proxy(kind)(unboxer.context, unboxer.builder)
    for name in kind.fields:
        bound = unboxer.pyapi.object_getattr_string(rows, name)
        setattr(native, name, unboxer.pyapi.long_as_longlong(bound))
        unboxer.pyapi.decref(bound)
    return NativeValue(native._getvalue())


def _iterate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = cgutils.create_struct_proxy(signature.args[0])(context, builder, value=arguments[0])
    zero = rows.start.type(0)
    # Knowing that no row is negative, LLVM drops the wrap-around test from every `column[i]`.
    start = builder.select(builder.icmp_signed(">", rows.start, zero), rows.start, zero)
    span = types.range_state64_type
    make_range = context.get_function(range, span(types.int64, types.int64))
    get_iterator = context.get_function("getiter", signature.return_type(span))
    return get_iterator(builder, [make_range(builder, [start, rows.stop])])


def _length(rows: Any) -> Any:
    return (lambda rows: rows.stop - rows.start) if isinstance(rows, RowsType) else None


_ROWS, BLOCKS = RowsType("Rows", ("start", "stop")), RowsType("Blocks", Blocks._fields)
register_model(RowsType)(_RowsModel)
for _name in Blocks._fields:
    make_attribute_wrapper(RowsType, _name, _name)
typeof_impl.register(Blocks)(lambda *_: BLOCKS)
unbox(RowsType)(_unbox)
lower_builtin("getiter", RowsType)(_iterate)
overload(len, strict=False)(_length)


def native_type(value: object) -> Any:
    return _ROWS if isinstance(value, range) else numba.typeof(value)
