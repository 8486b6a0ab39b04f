"""Gives a kernel an entry that machine code can call, with its arguments in a `Frame`."""

import itertools
import sys
from collections.abc import Iterator
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from .rows import RowsType
from .tracing import call_native

_WORD = ir.IntType(64)
_DATA, _SHAPE = (object.__basicsize__ // 8 + k for k in (0, 2))
"""Words of numpy's `PyArrayObject`, which are part of its stable interface."""
WORDS_A_LEAF = 3
"""For each number or array: where to read the number, a place for it, and the array's object.

An array's number is its length, or -1 for all of it.
"""


def entry_name(description: Any) -> str:
    return f"{description.mangled_name}.entry"


def _entry_type(context: Any) -> Any:
    return context.call_conv.get_function_type(types.boolean, [types.int64])


def define_entry(context: Any, module: Any, description: Any, kernel: Any) -> None:
    """It raises what the kernel raises, and returns its truth value if it has one."""
    entry = ir.Function(module, _entry_type(context), entry_name(description))
    builder, convention = ir.IRBuilder(entry.append_basic_block()), context.call_conv
    frame, kinds, result = entry.args[-1], description.argtypes, description.restype
    leaves = (
        (_word(builder, _word(builder, frame, k), 0), _word(builder, frame, k + 2))
        for k in itertools.count(0, WORDS_A_LEAF)
    )
    arguments = [_read(context, builder, kind, leaves) for kind in kinds]
    status, value = convention.call_function(
        builder, kernel, result, kinds, arguments, attrs=("noinline",)
    )
    with cgutils.if_unlikely(builder, status.is_error):
        builder.store(status.excinfoptr, entry.args[1])
        builder.ret(status.code)
    if context.enable_nrt:
        context.nrt.decref(builder, result, value)
    truth = value if isinstance(result, types.Boolean) else cgutils.true_bit
    convention.return_value(builder, context.get_return_value(builder, types.boolean, truth))


def _word(builder: Any, address: Any, index: int) -> Any:
    return builder.load(builder.gep(builder.inttoptr(address, _WORD.as_pointer()), [_WORD(index)]))


def _read(context: Any, builder: Any, kind: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        parts = [_read(context, builder, part, leaves) for part in kind]
        return context.make_tuple(builder, kind, parts)
    if isinstance(kind, RowsType):
        return cgutils.make_anonymous_struct(builder, [next(leaves)[0] for _ in kind.fields])
    number, array = next(leaves)
    if isinstance(kind, types.Array):
        return _read_array(context, builder, kind, array, number)
    if isinstance(kind, types.Record):
        return builder.inttoptr(number, context.get_value_type(kind))
    if isinstance(kind, types.Float):
        return context.cast(builder, builder.bitcast(number, ir.DoubleType()), types.float64, kind)
    return context.cast(builder, number, types.int64, getattr(kind, "dtype", kind))


def _read_array(context: Any, builder: Any, kind: Any, source: Any, length: Any) -> Any:
    """Nothing counts references to it: the frame keeps it alive."""
    sizes = _word(builder, source, _SHAPE)
    shape = [_word(builder, sizes, axis) for axis in range(kind.ndim)]
    shape[0] = builder.select(builder.icmp_signed("<", length, _WORD(0)), shape[0], length)
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(_word(builder, source, _DATA), array.data.type)
    populate_array(array, data, shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


@intrinsic  # type: ignore[untyped-decorator]
def enter(_: Any, entry: Any, frame: Any) -> Any:
    """In a kernel, call an entry. Both are given by address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = builder.inttoptr(arguments[0], _entry_type(context).as_pointer())
        status, truth = context.call_conv.call_function(
            builder, function, types.boolean, [types.int64], arguments[1:]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return truth

    return types.boolean(types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def nanoseconds(_: Any) -> Any:
    """In a kernel, `time.perf_counter_ns`. It needs no GIL."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        if sys.version_info < (3, 13):
            return call_native(builder, "_PyTime_GetPerfCounter", _WORD)
        result = cgutils.alloca_once(builder, _WORD)
        call_native(builder, "PyTime_PerfCounterRaw", cgutils.int32_t, result)
        return builder.load(result)

    return types.int64(), generate
