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
        if not radius >= 0:
            return 0
        wraps = space.boundary == Boundary.TORUS
        across, down = x - space.left, y - space.top
        if wraps and not (0 <= across <= space.width and 0 <= down <= space.height):
            x, y = space.wrap(x, y)
        first_x, last_x = _bins_reached(x - space.left, radius, space.width, self.bins_x, wraps)
        first_y, last_y = _bins_reached(y - space.top, radius, space.height, self.bins_y, wraps)
        count = 0
        for bin_y in range(first_y, last_y + 1):
            line = (bin_y - self.bins_y if bin_y >= self.bins_y else bin_y) * self.bins_x
            # Bins side by side are one run of slots, or two across the seam.
            stop = min(last_x + 1, self.bins_x)
            count = self.sift(line + first_x, line + stop, x, y, radius, buffer, count)
            if last_x >= self.bins_x:
                count = self.sift(line, line + last_x + 1 - stop, x, y, radius, buffer, count)
        return count

    def sift(
        self, first: int, stop: int, x: float, y: float, radius: float, buffer: Array, count: int
    ) -> int:
        space = self.space
        span_x, span_y = space.width, space.height
        if space.boundary != Boundary.TORUS:
            span_x = span_y = np.float32(np.inf)  # type: ignore[assignment]
        end, reach = self.starts[stop], lanes_of(radius * radius)
        for slot in range(self.starts[first], end, LANES):
            left = min(end - slot, LANES)
            dx = abs(load_lanes(self.xs, slot, left) - lanes_of(x))
            dy = abs(load_lanes(self.ys, slot, left) - lanes_of(y))
            dx, dy = (
                smaller(dx, abs(lanes_of(span_x) - dx)),
                smaller(dy, abs(lanes_of(span_y) - dy)),
            )
            near = nonzero_bits(at_most(dx * dx + dy * dy, reach)) & (1 << left) - 1
            store_lanes(buffer, count, LANES, pack_lanes(load_lanes(self.order, slot, left), near))
            count += count_bits(near)
        return count


@kernel(inline=True)
def _bins_reached(at: float, radius: float, span: float, bins: int, wraps: bool) -> tuple[int, int]:
    """The first and last bin along one axis. On a torus the last may be up to a lap ahead."""
    if not (abs(at) < 1e30 and 0 <= radius < span):
        return 0, bins - 1
    reach = radius + span * 1e-6  # binning rounds in float32
    first, last = math.floor((at - reach) * bins / span), math.floor((at + reach) * bins / span)
    if not wraps:
        return min(max(first, 0), bins - 1), min(max(last, 0), bins - 1)
    if last - first >= bins:
        return 0, bins - 1
    return first % bins, first % bins + last - first
