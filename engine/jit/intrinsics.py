"""A few machine operations that Python has no word for."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, config, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .compile import compiled_as
from .tracing import call_native


def address_in(context: Any, builder: Any, kind: Any, array: Any, *run: Any) -> Any:
    """Write the address of a run, given by its place and count. Bounds checks cover all of it."""
    array, (place, count) = context.make_array(kind)(context, builder, array), run
    if config.BOUNDSCHECK:
        for edge in (place, builder.add(place, count)):
            cgutils.do_boundscheck(context, builder, edge, builder.add(array.nitems, edge.type(1)))
    return builder.gep(array.data, [place])


def _atomic_increment(_: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", address, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(counter), generate


def _memmove(_: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count = arguments[4]
        ends = [
            address_in(context, builder, signature.args[k], *arguments[k : k + 2], count)
            for k in (0, 2)
        ]
        size = context.get_abi_sizeof(context.get_data_type(target.dtype))
        cgutils.raw_memmove(builder, *ends, count, size)
        return context.get_dummy_value()

    if target.dtype == source.dtype and target.layout == source.layout == "C":
        return types.void(target, types.int64, source, types.int64, types.int64), generate
    return None


def _memmove_by_address(_: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        ends = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memmove(builder, *ends, arguments[2], 1)
        return context.get_dummy_value()

    return types.void(types.int64, types.int64, types.int64), generate


def _prefetch_item(_: Any, array: Any, item: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        base = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(base, [arguments[1]]), cgutils.voidptr_t)
        purpose = map(cgutils.int32_t, (0, 3, 1))  # to read, to keep, as data
        call_native(builder, "llvm.prefetch.p0", ir.VoidType(), address, *purpose)
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


_increment, _move = intrinsic(_atomic_increment), intrinsic(_memmove)
_prefetch, _move_memory = intrinsic(_prefetch_item), intrinsic(_memmove_by_address)


@compiled_as(lambda array, item: _prefetch(array, item))
def prefetch(array: NDArray[Any], item: int) -> None:
    """Start fetching `array.flat[item]` into the cache. Any index is safe."""


@compiled_as(lambda counter: _increment(counter))
def take_ticket(counter: NDArray[np.int64]) -> int:
    """Return `counter[0]` and add one to it, safely between threads."""
    counter[0] += 1
    return int(counter[0]) - 1


@compiled_as(lambda target, to, source, start, count: _move(target, to, source, start, count))
def move_items(target: NDArray[Any], to: int, source: NDArray[Any], start: int, count: int) -> None:
    """Copy a run between flattened arrays. A short run of fixed length needs no loop."""
    target.reshape(-1)[to : to + count] = source.reshape(-1)[start : start + count]


@compiled_as(lambda target, source, size: _move_memory(target, source, size))
def move_memory(target: int, source: int, size: int) -> None:
    """Copy bytes between addresses. Nothing is checked."""
    ctypes.memmove(int(target), int(source), int(size))


@compiled_as(lambda number: np.uint32(number))
def low_32_bits(number: int) -> int:
    return int(number) & 0xFFFFFFFF
