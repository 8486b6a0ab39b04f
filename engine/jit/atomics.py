"""Words of memory that threads share, and locks to sleep on. All are given by address."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic

from .exact import is_x86
from .tracing import call_native

_WORD = ir.IntType(64)
_IN_ORDER = "seq_cst"


def _on_words(count: int, generate: Callable[..., Any]) -> Any:
    """A kernel's operation on `count` integers, which gives an integer or 0."""
    signature = types.int64(*[types.int64] * count)

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        result = generate(builder, *arguments)
        return _WORD(0) if result is None or result.type != _WORD else result

    typed = signature, lower
    declarations = (
        lambda _: typed,
        lambda _, a: typed,
        lambda _, a, b: typed,
        lambda _, a, b, c: typed,
        lambda _, a, b, c, d: typed,
    )
    return intrinsic(declarations[count])


def _word_at(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _WORD.as_pointer())


def _update(operation: str) -> Any:
    """Each returns the word as it was before."""
    return _on_words(
        2,
        lambda builder, at, value: builder.atomic_rmw(
            operation, _word_at(builder, at), value, _IN_ORDER
        ),
    )


def _relax(builder: Any) -> None:
    if is_x86(builder.module):
        call_native(builder, "llvm.x86.sse2.pause", ir.VoidType())
    elif builder.module.triple.startswith(("aarch64", "arm64")):
        # ARM's own hint, `yield`, takes no time on most cores. This empties the pipeline.
        call_native(builder, "llvm.aarch64.isb", ir.VoidType(), cgutils.int32_t(15))


def _acquire(builder: Any, lock: Any) -> None:
    lock, wait = builder.inttoptr(lock, cgutils.voidptr_t), cgutils.int32_t(1)
    call_native(builder, "PyThread_acquire_lock", cgutils.int32_t, lock, wait)


def _release(builder: Any, lock: Any) -> None:
    lock = builder.inttoptr(lock, cgutils.voidptr_t)
    call_native(builder, "PyThread_release_lock", ir.VoidType(), lock)


def _call_block(builder: Any, function: Any, *arguments: Any) -> None:
    builder.call(builder.inttoptr(function, BLOCK_FUNCTION.as_pointer()), arguments)


BLOCK_FUNCTION = ir.FunctionType(ir.VoidType(), [_WORD] * 3)
"""Takes the address of a kernel's arguments, and the first row and the end of a block."""

load = _on_words(1, lambda builder, at: builder.load_atomic(_word_at(builder, at), _IN_ORDER, 8))
store = _on_words(
    2, lambda builder, at, value: builder.store_atomic(value, _word_at(builder, at), "release", 8)
)
swap, add, mask = map(_update, ("xchg", "add", "and"))
relax = _on_words(0, _relax)
# Python's own locks work without the GIL, and on every platform.
acquire, release = _on_words(1, _acquire), _on_words(1, _release)
call_block = _on_words(4, _call_block)
