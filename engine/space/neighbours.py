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

_MOST_BINS_A_SIDE = 4096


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


@kernel
def _find_bins(xy: Array, scale: Array, bins_x: int, bins_y: int, bins: Array) -> None:
    """`xy` is the flat position column. `scale` holds the corner and the bins in a unit."""
    left, top, scale_x, scale_y = scale[0], scale[1], scale[2], scale[3]
    last_x, last_y, zero = np.float32(bins_x - 1), np.float32(bins_y - 1), np.float32(0)
    for row in range(len(bins)):
        x, y = (xy[2 * row] - left) * scale_x, (xy[2 * row + 1] - top) * scale_y
        x, y = (x if x > zero else zero), (y if y > zero else zero)  # NaN goes to the first bin
        x, y = (x if x < last_x else last_x), (y if y < last_y else last_y)
        bins[row] = np.int32(y) * np.int32(bins_x) + np.int32(x)


@kernel
def _sort_into_bins(
    xy: Array,
    scale: Array,
    starts: Array,
    order: Array,
    slots: Array,
    xs: Array,
    ys: Array,
    bins_x: int,
    bins_y: int,
) -> None:
    """A counting sort. Each row's slot takes the place of its bin."""
    _find_bins(xy, scale, bins_x, bins_y, slots)
    for b in range(len(starts)):
        starts[b] = 0
    for row in range(len(slots)):
        starts[slots[row]] += 1
    total = 0
    for b in range(len(starts)):
        total += starts[b]
        starts[b] = total
    for later in range(len(slots)):
        taker = np.uint32(len(slots) - 1 - later)
        last_free = np.uint32(starts[slots[taker]] - 1)
        starts[slots[taker]] = slots[taker] = last_free
        order[last_free] = taker
    for slot in range(len(order)):
        at = np.uint32(order[slot]) * np.uint64(2)
        xs[slot], ys[slot] = xy[at], xy[at + np.uint64(1)]


class Bins:
    """The buffers behind a `Neighbours`, kept from one sort to the next."""

    def __init__(self, space: Space, bin_size: float | None) -> None:
        self._space, self._bin_size = space, bin_size
        self._count = -1
        self._last: bytes | None = None
        self._starts = np.empty(0, np.int32)
        self._buffers: list[Array] = [np.empty(0, dtype) for dtype in ("i4", "u4", "f4", "f4")]

    def _resize(self, count: int) -> None:
        self._count, space = count, self._space
        width, height = float(space.width), float(space.height)
        size = self._bin_size or math.sqrt(4 * width * height / max(count, 1))
        bins_x = min(max(int(width / size + 1e-4), 1), _MOST_BINS_A_SIDE)
        bins_y = min(max(int(height / size + 1e-4), 1), _MOST_BINS_A_SIDE)
        if bins_x * bins_y + 1 != len(self._starts):
            self._starts = np.zeros(bins_x * bins_y + 1, np.int32)
        if count > len(self._buffers[0]):
            self._buffers = [np.empty(count * 5 // 4, b.dtype) for b in self._buffers]
        order, slots, xs, ys = [buffer[:count] for buffer in self._buffers]
        self._scale = np.array([space.left, space.top, bins_x / width, bins_y / height], np.float32)
        self._neighbours: Neighbours = Neighbours(
            self._starts, order, slots, xs, ys, bins_x, bins_y, space
        )

    def forget(self) -> None:
        """After the last result has been written to."""
        self._last = None

    def sort(self, position: Array) -> Neighbours:
        # A small table that lies still is far cheaper to compare than to sort.
        last, self._last = self._last, position.tobytes() if len(position) <= 2048 else None
        if last is not None and last == self._last:
            return self._neighbours
        if self._count != len(position):
            self._resize(len(position))
        _sort_into_bins(position.ravel(), self._scale, *self._neighbours[:-1])
        return self._neighbours
