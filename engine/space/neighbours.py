"""A uniform grid of bins that finds the entities near a point."""

import math
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar

from ..jit.compile import allocating, kernel, with_compiled_methods
from ..jit.simd import (
    LANES,
    at_most,
    count_bits,
    lanes_of,
    load_lanes,
    nonzero_bits,
    pack_lanes,
    smaller,
    store_lanes,
)
from .extent import Boundary, Space

Array = NDArray[Any]
Other = TypeVar("Other", default=None)
"""A component that marks a second table. Left out, it means the system's own."""


@with_compiled_methods
class Neighbours(NamedTuple, Generic[Other]):
    """Where a table's entities were when the system began, sorted into bins.

    Bin `b = bin_y * bins_x + bin_x` holds the slots `starts[b]` to `starts[b + 1]`, in row order.
    Slot s is row `order[s]`, at `(xs[s], ys[s])`, and row r has the slot `slots[r]`.
    """

    starts: Array
    order: Array
    slots: Array
    xs: Array
    ys: Array
    bins_x: int
    bins_y: int
    space: Space

    @allocating
    def buffer(self) -> Array:
        """Room for `within` to answer in. Make it once, before the loop."""
        return np.empty(len(self.order) + LANES, np.int32)

    @allocating
    def within(self, x: float, y: float, radius: float, buffer: Array) -> Array:
        """The rows within `radius` of a point, an entity at that point included.

        On a torus the point may be any number of laps outside.
        """
        return buffer[: self.gather(x, y, radius, buffer)]

    def gather(self, x: float, y: float, radius: float, buffer: Array) -> int:
        """Like `within`, for a plain `kernel`: fill the buffer and return the count."""
        if len(buffer) < len(self.order) + LANES or buffer.itemsize != 4 or buffer.strides[0] != 4:
            raise ValueError("the buffer must come from this table's buffer()")
        space = self.space
        first_x, last_x = _bins_inside(x - space.left, radius, space.width, self.bins_x)
        first_y, last_y = _bins_inside(y - space.top, radius, space.height, self.bins_y)
        if not 0 <= first_x <= last_x < self.bins_x or not 0 <= first_y <= last_y < self.bins_y:
            return _gather_at_edge(self, x, y, radius, buffer)  # type: ignore[arg-type]
        count, first, stop = 0, int(first_x), int(last_x) + 1
        for bin_y in range(int(first_y), int(last_y) + 1):
            line = bin_y * self.bins_x
            count = _sift(self, line + first, line + stop, x, y, radius, buffer, count, False)  # type: ignore[arg-type]
        return count


@kernel(inline=True)
def _bins_inside(at: float, radius: float, span: float, bins: int) -> tuple[float, float]:
    """Where a reach begins and ends along one axis, counted in bins. NaN if it is negative."""
    reach, scale = radius + span * np.float32(1e-6), np.float32(bins) / span  # binning rounds
    return (at - reach) * scale, (at + reach) * scale if radius >= 0 else np.float32(np.nan)  # type: ignore[return-value]


@kernel
def _gather_at_edge(near: Neighbours, x: float, y: float, radius: float, buffer: Array) -> int:
    space = near.space
    if not radius >= 0:
        return 0
    wraps = space.boundary == Boundary.TORUS
    across, down = x - space.left, y - space.top
    if wraps and not (0 <= across <= space.width and 0 <= down <= space.height):
        x, y = space.wrap(x, y)
    first_x, last_x = _bins_reached(x - space.left, radius, space.width, near.bins_x, wraps)
    first_y, last_y = _bins_reached(y - space.top, radius, space.height, near.bins_y, wraps)
    count = 0
    for bin_y in range(first_y, last_y + 1):
        line = (bin_y - near.bins_y if bin_y >= near.bins_y else bin_y) * near.bins_x
        # Bins side by side are one run of slots, or two across the seam.
        stop = min(last_x + 1, near.bins_x)
        count = _sift(near, line + first_x, line + stop, x, y, radius, buffer, count, wraps)
        if last_x >= near.bins_x:
            count = _sift(near, line, line + last_x + 1 - stop, x, y, radius, buffer, count, wraps)
    return count


@kernel(inline=True)
def _sift(
    near: Neighbours,
    first: int,
    stop: int,
    x: float,
    y: float,
    radius: float,
    buffer: Array,
    count: int,
    wraps: bool,
) -> int:
    """Add the rows within reach from a run of bins, and return the new count."""
    slot, end = np.int64(near.starts[np.uint32(first)]), near.starts[np.uint32(stop)]
    while True:  # even for an empty run: a wrong guess at a branch would cost more
        left = min(end - slot, LANES)
        dx = load_lanes(near.xs, slot, left) - lanes_of(x)  # type: ignore[arg-type]
        dy = load_lanes(near.ys, slot, left) - lanes_of(y)  # type: ignore[arg-type]
        if wraps:
            dx = smaller(abs(dx), abs(lanes_of(near.space.width) - abs(dx)))
            dy = smaller(abs(dy), abs(lanes_of(near.space.height) - abs(dy)))
        within = (
            nonzero_bits(at_most(dx * dx + dy * dy, lanes_of(radius * radius))) & (1 << left) - 1
        )
        store_lanes(buffer, count, LANES, pack_lanes(load_lanes(near.order, slot, left), within))  # type: ignore[arg-type]
        count, slot = count + count_bits(within), slot + LANES
        if slot >= end:
            return count


@kernel(inline=True)
def _bins_reached(at: float, radius: float, span: float, bins: int, wraps: bool) -> tuple[int, int]:
    """The first and last bin along one axis. On a torus the last may be up to a lap ahead."""
    if not (abs(at) < 1e30 and 0 <= radius < span):
        return 0, bins - 1
    reach, scale = radius + span * 1e-6, bins / span  # binning rounds in float32
    first, last = math.floor((at - reach) * scale), math.floor((at + reach) * scale)
    if not wraps:
        return min(max(first, 0), bins - 1), min(max(last, 0), bins - 1)
    if last - first >= bins:
        return 0, bins - 1
    return (first + bins, last + bins) if first < 0 else (first, last)
