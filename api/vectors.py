"""Explicit vectors and memory hints, for hot kernels. Provisional: these names may change.

No index given to them is checked.
"""

from animalcule.engine.jit.aliasing import no_overlap
from animalcule.engine.jit.gathering import gather_lanes
from animalcule.engine.jit.intrinsics import move_items, prefetch
from animalcule.engine.jit.simd import (
    LANES,
    add_lanes,
    at_most,
    count_bits,
    lanes_of,
    larger,
    load_lanes,
    multiply_add,
    nonzero_bits,
    smaller,
    square_root,
    store_lanes,
    sum_lanes,
)
from animalcule.engine.jit.transposing import transpose_items

__all__ = [
    "LANES",
    "add_lanes",
    "at_most",
    "count_bits",
    "gather_lanes",
    "lanes_of",
    "larger",
    "load_lanes",
    "move_items",
    "multiply_add",
    "no_overlap",
    "nonzero_bits",
    "prefetch",
    "smaller",
    "square_root",
    "store_lanes",
    "sum_lanes",
    "transpose_items",
]
