"""Fills lanes from scattered places, with fewer loads than the compiler uses."""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numpy.typing import NDArray

from .intrinsics import address_in
from .simd import _LANES, _ZEROS, LANES, Lanes, _compiled

_WORD = ir.IntType(64)


def _gather(writer: Any, values: Any, places: Any, start: Any) -> Any:
    """Loads are what limit it, so each brings two places. x86's own gather is slower on AMD."""
    context, builder, kinds = writer.context, writer.builder, writer.signature.args
    first = address_in(context, builder, kinds[1], places, start, _WORD(LANES))
    pairs, lanes = builder.bitcast(first, _WORD.as_pointer()), _ZEROS
    for lane in range(LANES):
        pair = builder.load(builder.gep(pairs, [_WORD(lane // 2)]), align=4)
        place = builder.and_(builder.lshr(pair, _WORD(lane % 2 * 32)), _WORD(0xFFFFFFFF))
        value = builder.load(address_in(context, builder, kinds[0], values, place, _WORD(1)))
        lanes = builder.insert_element(lanes, value, cgutils.int32_t(lane))
    return lanes


@_compiled(_LANES, types.Array, types.Array, types.int64, to=_gather)
def gather_lanes(values: NDArray[np.float32], places: NDArray[np.uint32], start: int) -> Lanes:
    """The float32 values at the eight uint32 places from `places[start]` on."""
    return values.reshape(-1)[places[start : start + LANES]]
