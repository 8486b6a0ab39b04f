"""Makes a kernel's arithmetic the same on every processor.

LLVM keeps to IEEE 754 unless it is given fast-math flags, and it never is. Two gaps are left, and
are closed here before it optimises: calls to the C maths library, and floats that do not fit the
integer that they become.
"""

import functools
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cpu_options, fastmathpass

from .elementary import FORMULAS
from .tracing import call_intrinsic, write_formula

EXACT = cpu_options.FastMathOptions(False)
"""A kernel's `fastmath` option. numba hands it on to each of its own routines that a kernel calls,
and passes their code to `rewrite_module`. Other users of numba in the process are left alone."""
EXACT.flags = {"exact"}

_C_NAMES = {name.replace("arc", "a").replace("power", "pow"): name for name in FORMULAS}
_FLOATS = (ir.FloatType(), ir.DoubleType())


def is_x86(module: Any) -> bool:
    return bool(module.triple.startswith("x86"))


def _rewrite(usual: Any, module: Any, options: Any) -> None:
    if options != EXACT:
        usual(module, options)
        return
    for block in [block for function in module.functions for block in function.blocks]:
        for step in list(block.instructions):
            if step.opname in ("fptosi", "fptoui"):
                _convert_as_x86(step)
            elif step.opname == "call" and step.type in _FLOATS and (own := _own(step.callee)):
                step.callee = own


def _own(called: Any) -> Any:
    """What stands in for a function such as `llvm.sin.f32`, `sinf` or Windows' `_hypot`."""
    stem = called.name.removeprefix("llvm.").lstrip("_").partition(".")[0]
    if not (name := _C_NAMES.get(stem.removesuffix("f"))) or not isinstance(called, ir.Function):
        return None
    symbol = f"animalcule.{name}.{called.return_value.type.intrinsic_name}"
    if symbol not in called.module.globals:
        function = ir.Function(called.module, called.function_type, symbol)
        function.linkage = "internal"
        function.attributes.add("alwaysinline")
        builder = ir.IRBuilder(function.append_basic_block())
        builder.ret(write_formula(builder, FORMULAS[name], *function.args))
    return called.module.globals[symbol]


def _convert_as_x86(step: Any) -> None:
    """NaN, or a float out of range, gives the least int32 or int64. Other types wrap from those."""
    builder, (value,) = ir.IRBuilder(step.parent), step.operands
    builder.position_before(step)
    is_signed, width = step.opname == "fptosi", step.type.width
    wide = ir.IntType(32 if width < 32 or (width == 32 and is_signed) else 64)
    limit = value.type(float(1 << wide.width - 1))
    if width == 64 and not is_signed:
        lower = builder.fsub(value, builder.fadd(limit, limit))
        value = builder.select(builder.fcmp_ordered("<", value, limit), value, lower)
    if not is_x86(builder.module):
        fits = builder.fcmp_ordered("<", call_intrinsic(builder, "fabs", value), limit)
        value = builder.select(fits, value, builder.fneg(limit))
    if wide == step.type:
        step.opname, step.operands = "fptosi", [value]
    else:
        step.opname, step.operands = "trunc", [builder.fptosi(value, wide)]


fastmathpass.rewrite_module = functools.partial(_rewrite, fastmathpass.rewrite_module)
