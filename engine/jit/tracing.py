"""Turns a formula in plain numpy into LLVM code, by running it on values that write it down."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils

_DOUBLE, _WORD = ir.DoubleType(), ir.IntType(64)
_ON_FLOATS = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_ON_FLOATS |= {"negative": "fneg"}
_ON_BITS = {"add": "add", "subtract": "sub", "left_shift": "shl", "right_shift": "lshr"}
_ON_BITS |= {"bitwise_and": "and_", "bitwise_or": "or_", "bitwise_xor": "xor", "invert": "not_"}
_COMPARISONS = {"less": "<", "greater": ">", "equal": "=="}
_INTRINSICS = {"absolute": "fabs", "copysign": "copysign", "rint": "rint", "sqrt": "sqrt"}


def call_native(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Write a call to one of LLVM's operations, or to a C function."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def call_intrinsic(builder: Any, name: str, *arguments: Any) -> Any:
    """One whose arguments and result are all floats, or vectors of floats, of one type."""
    kind = arguments[0].type
    lanes = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
    suffix = lanes + getattr(kind, "element", kind).intrinsic_name
    return call_native(builder, f"llvm.{name}.{suffix}", kind, *arguments)


def write_formula(builder: Any, formula: Callable[..., Any], *arguments: Any) -> Any:
    """The arguments are of one type, as is the result. The work is done in doubles."""
    kind = arguments[0].type
    wide = _shaped_like(kind, _DOUBLE)
    operands = (_Traced(builder, builder.fpext(value, wide), kind != wide) for value in arguments)
    return builder.fptrunc(formula(*operands).value, kind)


def _shaped_like(kind: Any, element: Any) -> Any:
    return ir.VectorType(element, kind.count) if isinstance(kind, ir.VectorType) else element


class _Traced(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, builder: Any, value: Any, is_single: bool) -> None:
        self.builder, self.value, self.is_single = builder, value, is_single

    def _next(self, value: Any) -> "_Traced":
        return _Traced(self.builder, value, self.is_single)

    def _values(self, operands: Any) -> list[Any]:
        """A plain number takes the type of the value beside it."""
        kinds = (operand.value.type for operand in operands if isinstance(operand, _Traced))
        kind = next(kinds, _shaped_like(self.value.type, _DOUBLE))
        return [x.value if isinstance(x, _Traced) else kind(x) for x in operands]

    def view(self, dtype: type) -> "_Traced":
        kind = _shaped_like(self.value.type, _DOUBLE if dtype is np.float64 else _WORD)
        return self._next(self.builder.bitcast(self.value, kind))

    def __array_ufunc__(self, ufunc: Any, _: Any, *operands: Any) -> "_Traced":
        name, builder, values = ufunc.__name__, self.builder, self._values(operands)
        are_floats = values[0].type == _shaped_like(values[0].type, _DOUBLE)
        if name in _INTRINSICS:
            write = functools.partial(call_intrinsic, builder, _INTRINSICS[name])
        elif name in _COMPARISONS:
            compare = builder.fcmp_ordered if are_floats else builder.icmp_unsigned
            write = functools.partial(compare, _COMPARISONS[name])
        else:
            write = getattr(builder, (_ON_FLOATS if are_floats else _ON_BITS)[name])
        return self._next(write(*values))

    def __array_function__(self, function: Any, _: Any, operands: Any, __: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        condition, *choices = operands
        flag = condition.value if isinstance(condition, _Traced) else ir.IntType(1)(bool(condition))
        return self._next(self.builder.select(flag, *self._values(choices)))
