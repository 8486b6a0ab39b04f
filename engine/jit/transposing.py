"""Turns rows into columns by vector shuffles, which the compiler does not find by itself."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .compile import compiled_as
from .intrinsics import address_in

_JOIN = range(8)
_LOW_ITEMS, _HIGH_ITEMS = (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)
_LOW_PAIRS, _HIGH_PAIRS = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)


def _shuffles(_: Any, target: Any, to: Any, gap: Any, source: Any, start: Any, step: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def run(side: int, number: int, count: int) -> Any:
            array, first, apart = arguments[side : side + 3]
            place = builder.add(first, builder.mul(apart, apart.type(number)))
            at = address_in(context, builder, signature.args[side], array, place, place.type(count))
            vector = ir.VectorType(context.get_data_type(source.dtype), count)
            return builder.bitcast(at, vector.as_pointer())

        def mix(left: Any, right: Any, order: Any) -> Any:
            return builder.shuffle_vector(left, right, ir.VectorType(cgutils.int32_t, 8)([*order]))

        rows = [builder.load(run(3, row, 4), align=1) for row in range(8)]
        a, b, c, d = (mix(rows[row], rows[row + 4], _JOIN) for row in range(4))
        halves = [(mix(a, b, order), mix(c, d, order)) for order in (_LOW_ITEMS, _HIGH_ITEMS)]
        columns = (mix(*half, order) for half in halves for order in (_LOW_PAIRS, _HIGH_PAIRS))
        for number, column in enumerate(columns):
            builder.store(column, run(0, number, 8), align=1)
        return context.get_dummy_value()

    if target.dtype == source.dtype and target.layout == source.layout == "C":
        whole = types.int64
        return types.void(target, whole, whole, source, whole, whole), generate
    return None


_transpose = intrinsic(_shuffles)


@compiled_as(
    lambda target, to, gap, source, start, step: _transpose(target, to, gap, source, start, step)
)
def transpose_items(
    target: NDArray[Any], to: int, gap: int, source: NDArray[Any], start: int, step: int
) -> None:
    """Turn eight runs of four items, `step` apart, into four runs of eight, `gap` apart.

    The arrays are of one type, and count as flat.
    """
    for k in range(4):
        column = source.reshape(-1)[start + k :: step][:8]
        target.reshape(-1)[to + k * gap : to + k * gap + 8] = column
