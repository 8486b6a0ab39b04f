"""Gives LLVM what it needs to prove that a mod's indices are in range, and so to drop the checks.

numba sees unrelated arrays, each of any shape. In truth a table's columns have one length, its rows
lie within that, and a component's shape is a constant. That is settled once, as the system begins.
A loop over rows then needs no checks and can vectorise, and any other row is checked only once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numba.core import cgutils

from .rows import RowsType

_SHAPE, _STRIDES = 5, 6
"""Fields of numba's array."""
_MOST = (1 << 48) - 1


class Column(NamedTuple):
    """An argument with a value for each row of a table, or a range of those rows."""

    path: tuple[int, ...]
    """Its place among the arguments, and then within each bundle."""
    table: int
    shape: tuple[int, ...] = ()
    """Of one value, unless that depends on parameters."""


def narrowed(
    context: Any, builder: Any, kinds: Any, arguments: Any, columns: Sequence[Column]
) -> list[Any]:
    """The same arguments, with one value in place of each set of sizes that must be equal."""
    lengths: dict[int, Any] = {}
    arguments, holds = list(arguments), cgutils.true_bit
    found = [(column, _kind_at(kinds, column.path)) for column in columns]
    for column, kind in sorted(found, key=lambda pair: isinstance(pair[1], RowsType)):
        slot, *within = column.path
        value = builder.extract_value(arguments[slot], within) if within else arguments[slot]
        if not isinstance(kind, RowsType):
            given = cgutils.unpack_tuple(builder, builder.extract_value(value, _SHAPE))
            shape = [lengths.setdefault(column.table, given[0]), *map(cgutils.intp_t, column.shape)]
            for axis, (size, known) in enumerate(zip(given, shape, strict=False)):
                # Told that two lengths are equal, LLVM would mix them up again.
                holds = builder.and_(
                    holds, builder.icmp_signed("==" if axis else ">=", size, known)
                )
            value = _reshaped(context, builder, kind, value, shape + given[len(shape) :])
        elif (length := lengths.get(column.table)) is not None:
            value = _within(builder, value, length)
        arguments[slot] = builder.insert_value(arguments[slot], value, within) if within else value
    with cgutils.if_unlikely(builder, builder.not_(holds)):
        problem = ("it was given columns that do not fit their table",)
        context.call_conv.return_user_exc(builder, ValueError, problem)
    return list(arguments)


def _kind_at(kinds: Any, path: tuple[int, ...]) -> Any:
    return _kind_at(kinds[path[0]], path[1:]) if path else kinds


def _within(builder: Any, rows: Any, length: Any) -> Any:
    """It changes nothing, but shows that the rows are too few to overflow, and end in time."""
    start, stop = (builder.and_(builder.extract_value(rows, k), length.type(_MOST)) for k in (0, 1))
    stop = builder.select(builder.icmp_unsigned("<", stop, length), stop, length)
    return builder.insert_value(builder.insert_value(rows, start, 0), stop, 1)


def _reshaped(context: Any, builder: Any, kind: Any, array: Any, shape: list[Any]) -> Any:
    stride = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    for axis, size in reversed(list(enumerate(shape))):
        array = builder.insert_value(array, size, [_SHAPE, axis])
        array = builder.insert_value(array, stride, [_STRIDES, axis])
        stride = builder.mul(stride, size)
    return array


def next_in_range(context: Any, builder: Any, kind: Any, iterator: Any, result: Any) -> Any:
    """A turn of `for i in range(...)`. numba counts turns, which hides that `start <= i < stop`."""
    state, pair = context.make_helper(builder, kind, iterator), context.make_helper(builder, result)
    value, turns = builder.load(state.iter), builder.load(state.count)
    one = value.type(1)
    by_one = builder.icmp_signed("==", state.step, one)
    tests = builder.icmp_signed("<", value, state.stop), builder.icmp_signed(">=", turns, one)
    goes_on = builder.select(by_one, *tests)
    with builder.if_then(goes_on):
        following = builder.add(value, one, flags=["nsw"]), builder.add(value, state.step)
        builder.store(builder.select(by_one, *following), state.iter)
        builder.store(builder.sub(turns, one, flags=["nsw"]), state.count)
    pair.first, pair.second = value, goes_on
    return pair._getvalue()
