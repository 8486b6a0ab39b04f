"""Eight float32 values in one register, for loops too short or too odd for the compiler.

They add, subtract, multiply, divide and take `abs`. There are eight on every processor, so a sum
kept in lanes has one order. With the JIT off they are small numpy arrays. Places count through an
array as if it were flat. Only the first `count` lanes, and at most eight, are loaded or stored.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import binding, ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model
from numpy.typing import NDArray

from .elementary import fused
from .exact import is_x86
from .intrinsics import address_in
from .tracing import call_intrinsic, call_native, write_formula

F = TypeVar("F", bound=Callable[..., Any])
Lanes = NDArray[np.float32]

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = _VECTOR(None)
_LANES = type("LanesType", (types.Type,), {})("Lanes")
register_model(type(_LANES))(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_RUN = (types.Array, types.int64, types.int64)
"""An array, a place in it and a count."""
_SET_FIRST = np.array(
    [sorted(range(LANES), key=lambda lane: ~bits >> lane & 1) for bits in range(1 << LANES)], "i4"
)


def _compiled(result: Any, *kinds: Any, to: Callable[..., Any]) -> Callable[[F], F]:
    """Tell numba what code `to` write for a function. It gets a `_Writer` and the arguments."""

    def decorate(function: F) -> F:
        class Template(AbstractTemplate):  # type: ignore[misc]
            key = function

            def generic(self, given: Any, _: Any) -> Any:
                pairs = list(zip(kinds, given, strict=False))
                if all((kind is _LANES) == (other is _LANES) for kind, other in pairs):
                    return result(
                        *(other if kind is types.Array else kind for kind, other in pairs)
                    )
                return None

        infer_global(function, types.Function(Template))
        lower_builtin(function, *kinds)(
            lambda context, builder, signature, values: to(
                _Writer(context, builder, signature), *values
            )
        )
        return function

    return decorate


@functools.cache
def _fuses(machine: Any) -> bool:
    """Whether the processor has an instruction for `multiply_add`. Small and old x86 ones don't."""
    module, single = ir.Module(), ir.FloatType()
    function = ir.Function(module, ir.FunctionType(single, [single] * 3), "probe")
    builder = ir.IRBuilder(function.append_basic_block())
    builder.ret(call_intrinsic(builder, "fma", *function.args))
    return "fmadd" in machine.emit_assembly(binding.parse_assembly(str(module)))


class _Writer:
    def __init__(self, context: Any, builder: Any, signature: Any) -> None:
        self.context, self.builder, self.signature = context, builder, signature
        self.fuses = _fuses(context.codegen()._tm)

    def spread(self, value: Any) -> Any:
        vector = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
        for lane in range(LANES):
            vector = self.builder.insert_element(vector, value, cgutils.int32_t(lane))
        return vector

    def _locate(self, array: Any, place: Any, count: Any) -> tuple[Any, Any, Any]:
        """The address, whether all the lanes are wanted, and a mask of those that are."""
        builder = self.builder
        whole = builder.icmp_signed(">=", count, count.type(LANES))
        count = builder.select(whole, count.type(LANES), count)
        address = address_in(self.context, builder, self.signature.args[0], array, place, count)
        numbers = ir.Constant(ir.VectorType(cgutils.int32_t, LANES), list(range(LANES)))
        mask = builder.icmp_signed("<", numbers, self.spread(builder.trunc(count, cgutils.int32_t)))
        return builder.bitcast(address, _VECTOR.as_pointer()), whole, mask

    def load(self, array: Any, place: Any, count: Any) -> Any:
        builder, (address, whole, mask) = self.builder, self._locate(array, place, count)
        masked = ("llvm.masked.load.v8f32.p0", _VECTOR, address, cgutils.int32_t(4), mask, _ZEROS)
        if is_x86(builder.module) and self.fuses:  # so it has AVX
            return call_native(builder, *masked)
        # Elsewhere a masked load is eight branches, so it is kept for the very end of an array.
        size = self.context.make_array(self.signature.args[0])(self.context, builder, array).nitems
        fits = builder.icmp_signed("<=", builder.add(place, place.type(LANES)), size)
        values = cgutils.alloca_once(builder, _VECTOR)
        with builder.if_else(builder.or_(whole, fits), likely=True) as (plainly, at_end):
            with plainly:
                builder.store(builder.select(mask, builder.load(address, align=4), _ZEROS), values)
            with at_end:
                builder.store(call_native(builder, *masked), values)
        return builder.load(values)

    def store(self, array: Any, place: Any, count: Any, values: Any) -> Any:
        address, whole, mask = self._locate(array, place, count)
        with self.builder.if_else(whole, likely=True) as (
            plainly,
            masked,
        ):  # masked stores are slow
            with plainly:
                self.builder.store(values, address, align=4)
            with masked:
                name, alignment = "llvm.masked.store.v8f32.p0", cgutils.int32_t(4)
                call_native(self.builder, name, ir.VoidType(), values, address, alignment, mask)
        return self.context.get_dummy_value()

    def call(self, name: str, *arguments: Any) -> Any:
        return call_intrinsic(self.builder, name, *arguments)

    def multiply_add(self, *three: Any) -> Any:
        return (
            self.call("fma", *three) if self.fuses else write_formula(self.builder, fused, *three)
        )

    def add_scaled(self, array: Any, place: Any, count: Any, by: Any, total: Any) -> Any:
        return self.multiply_add(self.load(array, place, count), self.spread(by), total)

    def at_most(self, left: Any, right: Any) -> Any:
        return self.builder.uitofp(self.builder.fcmp_ordered("<=", left, right), _VECTOR)

    def smaller(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered("<", left, right), left, right)

    def larger(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", left, right), left, right)

    def total(self, values: Any) -> Any:
        for half in (4, 2, 1):
            orders = ir.VectorType(cgutils.int32_t, half)
            halves = (orders(list(range(first, first + half))) for first in (0, half))
            values = self.builder.fadd(
                *(self.builder.shuffle_vector(values, values, h) for h in halves)
            )
        return self.builder.extract_element(values, cgutils.int32_t(0))

    def bits(self, values: Any) -> Any:
        flags = self.builder.fcmp_unordered("!=", values, _ZEROS)
        return self.builder.zext(self.builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    def pack(self, values: Any, bits: Any) -> Any:
        builder, orders = self.builder, ir.VectorType(cgutils.int32_t, LANES)
        table = self.context.insert_unique_const(
            builder.module, "lane_orders", cgutils.make_bytearray(_SET_FIRST.tobytes())
        )
        row = builder.gep(
            builder.bitcast(table, orders.as_pointer()), [builder.and_(bits, bits.type(255))]
        )
        order, packed = builder.load(row, align=1), values
        if "+avx2" in self.context.codegen()._tm_features.split(","):
            return call_native(builder, "llvm.x86.avx2.permps", _VECTOR, values, order)
        for lane in map(cgutils.int32_t, range(LANES)):
            value = builder.extract_element(values, builder.extract_element(order, lane))
            packed = builder.insert_element(packed, value, lane)
        return packed


_compiled(_LANES, _LANES, _LANES, to=lambda w, *both: w.builder.fadd(*both))(operator.add)
_compiled(_LANES, _LANES, _LANES, to=lambda w, *both: w.builder.fsub(*both))(operator.sub)
_compiled(_LANES, _LANES, _LANES, to=lambda w, *both: w.builder.fmul(*both))(operator.mul)
_compiled(_LANES, _LANES, _LANES, to=lambda w, *both: w.builder.fdiv(*both))(operator.truediv)
_compiled(_LANES, _LANES, to=lambda w, values: w.call("fabs", values))(abs)


@_compiled(_LANES, types.float32, to=_Writer.spread)
def lanes_of(value: Any) -> Lanes:
    return np.full(LANES, value, np.float32)


@_compiled(_LANES, *_RUN, to=_Writer.load)
def load_lanes(array: NDArray[Any], place: int, count: int) -> Lanes:
    """The others are 0. The bits of an int32 come through unchanged, to be packed and stored."""
    values, count = lanes_of(0), min(count, LANES)
    values[:count] = array.reshape(-1)[place : place + count].view(np.float32)
    return values


@_compiled(types.void, *_RUN, _LANES, to=_Writer.store)
def store_lanes(array: NDArray[Any], place: int, count: int, values: Lanes) -> None:
    array.reshape(-1)[place : place + min(count, LANES)] = values[:count].view(array.dtype)


@_compiled(_LANES, *[_LANES] * 3, to=_Writer.multiply_add)
@_compiled(types.float32, *[types.float32] * 3, to=_Writer.multiply_add)
def multiply_add(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` in one step, with one rounding. It takes three float32 values, or lanes."""
    with np.errstate(all="ignore"):
        return np.float32(fused(*(np.float64(np.float32(x)) for x in (a, b, c))))


@_compiled(_LANES, *_RUN, types.float32, _LANES, to=_Writer.add_scaled)
def add_lanes(array: NDArray[Any], place: int, count: int, by: Any, total: Lanes) -> Lanes:
    """Return `total + by * array[place : place + count]`."""
    return multiply_add(load_lanes(array, place, count), by, total)  # type: ignore[no-any-return]


@_compiled(_LANES, _LANES, _LANES, to=_Writer.at_most)
def at_most(left: Lanes, right: Lanes) -> Lanes:
    """1 or 0."""
    return (left <= right).astype(np.float32)


@_compiled(_LANES, _LANES, _LANES, to=_Writer.smaller)
def smaller(left: Lanes, right: Lanes) -> Lanes:
    return np.where(left < right, left, right)


@_compiled(_LANES, _LANES, _LANES, to=_Writer.larger)
def larger(left: Lanes, right: Lanes) -> Lanes:
    return np.where(left > right, left, right)


@_compiled(types.float32, _LANES, to=_Writer.total)
def sum_lanes(values: Lanes) -> Any:
    for half in (4, 2, 1):
        values = values[:half] + values[half:]
    return values[0]


@_compiled(types.int64, _LANES, to=_Writer.bits)
def nonzero_bits(values: Lanes) -> int:
    """Bit k is set unless lane k is 0."""
    return sum(1 << lane for lane in range(LANES) if values[lane] != 0)


@_compiled(_LANES, _LANES, types.int64, to=_Writer.pack)
def pack_lanes(values: Lanes, bits: int) -> Lanes:
    """Bring the lanes whose bits are set to the front, in order."""
    return values[_SET_FIRST[bits & 255]]  # type: ignore[no-any-return]


@_compiled(types.int64, types.int64, to=lambda w, bits: w.builder.ctpop(bits))
def count_bits(bits: int) -> int:
    return int(bits).bit_count()


@_compiled(_LANES, _LANES, to=lambda w, values: w.call("sqrt", values))
def square_root(values: Lanes) -> Lanes:
    return np.sqrt(values)
