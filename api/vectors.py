"""Explicit vectors and memory hints, for hot kernels. Provisional: these names may change.

No index given to them is checked.
"""

from animalcule.engine.jit.intrinsics import move_items, prefetch
from animalcule.engine.jit.simd import (
    LANES,
    add_lanes,
    at_most,
    lanes_of,
    load_lanes,
    smaller,
    square_root,
    store_lanes,
)

__all__ = [
    "LANES",
    "add_lanes",
    "at_most",
    "lanes_of",
    "load_lanes",
    "move_items",
    "prefetch",
    "smaller",
    "square_root",
    "store_lanes",
]
