"""Eight float32 values in one register.

A brain's loops are too short for the compiler to vectorise, since it does not know their length.
Places count through the array as if it were flat, and are not checked. Only the first `count`
lanes, and at most eight, touch memory.
"""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import types
from numba.extending import intrinsic, models, register_model

from ...engine.jit.compile import compiled_as
from ...engine.jit.machine import call_native
from ...engine.public import Array

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_LANES = type("LanesType", (types.Type,), {})("Lanes")
register_model(type(_LANES))(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _spread(builder: Any, value: Any) -> Any:
    vector = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    for lane in range(LANES):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def _locate(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any, Any]:
    """The address, whether all the lanes are wanted, and a mask of those that are."""
    array, place, count = arguments[:3]
    data = context.make_array(signature.args[0])(context, builder, array).data
    address = builder.bitcast(builder.gep(data, [place]), _VECTOR.as_pointer())
    numbers = ir.Constant(ir.VectorType(count.type, LANES), list(range(LANES)))
    mask = builder.icmp_signed("<", numbers, _spread(builder, count))
    return address, builder.icmp_signed(">=", count, count.type(LANES)), mask


def _zeros(_: Any) -> Any:
    return _LANES(), lambda *_: _VECTOR(None)


def _add_scaled(_: Any, array: Any, place: Any, count: Any, factor: Any, total: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, _, mask = _locate(context, builder, signature, arguments)
        alignment, zeros = ir.IntType(32)(4), _VECTOR(None)
        values = call_native(
            builder, "llvm.masked.load.v8f32.p0", _VECTOR, address, alignment, mask, zeros
        )
        factors = _spread(builder, arguments[3])
        return call_native(builder, "llvm.fmuladd.v8f32", _VECTOR, values, factors, arguments[4])

    return _LANES(array, types.int64, types.int64, types.float32, _LANES), generate


def _store(_: Any, array: Any, place: Any, count: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, whole, mask = _locate(context, builder, signature, arguments)
        with builder.if_else(whole, likely=True) as (plainly, masked):  # masked stores are slow
            with plainly:
                builder.store(arguments[3], address, align=4)
            with masked:
                name, alignment = "llvm.masked.store.v8f32.p0", ir.IntType(32)(4)
                call_native(builder, name, ir.VoidType(), arguments[3], address, alignment, mask)
        return context.get_dummy_value()

    return types.void(array, types.int64, types.int64, _LANES), generate


_native_zeros, _native_add, _native_store = map(intrinsic, (_zeros, _add_scaled, _store))


@compiled_as(lambda: _native_zeros())
def no_lanes() -> Array:
    return np.zeros(LANES, np.float32)


@compiled_as(lambda array, place, count, by, total: _native_add(array, place, count, by, total))
def add_lanes(array: Array, place: int, count: int, by: float | np.float32, total: Array) -> Array:
    """Return `total + by * array[place : place + count]`."""
    count, total = min(count, LANES), total.copy()
    total[:count] += np.float32(by) * array.reshape(-1)[place : place + count]
    return total


@compiled_as(lambda array, place, count, values: _native_store(array, place, count, values))
def store_lanes(array: Array, place: int, count: int, values: Array) -> None:
    array.reshape(-1)[place : place + min(count, LANES)] = values[:count]
