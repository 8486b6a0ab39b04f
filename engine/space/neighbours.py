"""A uniform grid of bins that finds the entities near a point."""

import math
from typing import Generic, NamedTuple

import numpy as np

from ..ecs.components import Array, Position
from ..ecs.table import Other, Table
from ..jit.compile import allocating, kernel, with_compiled_methods
from .extent import Boundary, Space

_MOST_BINS_A_SIDE = 4096


@with_compiled_methods
class Neighbours(NamedTuple, Generic[Other]):
    """Where a table's entities were when the system began, sorted into bins.

    Bin `b = bin_y * bins_x + bin_x` holds the slots `starts[b]` to `starts[b + 1]`, in row order.
    Slot s is row `order[s]`, at `(xs[s], ys[s])`.
    """

    starts: Array
    order: Array
    xs: Array
    ys: Array
    bins_x: int
    bins_y: int
    space: Space

    @allocating
    def buffer(self) -> Array:
        """Room for `within` to answer in. Make it once, before the loop."""
        return np.empty(len(self.order) + 1, np.int32)

    @allocating
    def within(self, x: float, y: float, radius: float, buffer: Array) -> Array:
        """The rows within `radius` of a point, an entity at that point included."""
        return buffer[: self.gather(x, y, radius, buffer)]

    def gather(self, x: float, y: float, radius: float, buffer: Array) -> int:
        """Like `within`, for a plain `kernel`: fill the buffer and return the count."""
        space = self.space
        wraps = space.boundary == Boundary.TORUS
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
        for slot in range(max(self.starts[first], 0), self.starts[stop]):
            dx, dy = abs(self.xs[slot] - np.float32(x)), abs(self.ys[slot] - np.float32(y))
            dx, dy = min(dx, abs(span_x - dx)), min(dy, abs(span_y - dy))
            buffer[count] = self.order[slot]
            count += dx * dx + dy * dy <= np.float32(radius * radius)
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
def _sort_into_bins(position: Array, grid: Neighbours, bins: Array) -> None:
    starts, space = grid.starts, grid.space
    scale_x, scale_y = np.float32(grid.bins_x / space.width), np.float32(grid.bins_y / space.height)
    last_x, last_y, zero = np.float32(grid.bins_x - 1), np.float32(grid.bins_y - 1), np.float32(0)
    for row in range(len(position)):
        x, y = (position[row, 0] - space.left) * scale_x, (position[row, 1] - space.top) * scale_y
        x, y = (x if x > zero else zero), (y if y > zero else zero)  # NaN goes to the first bin
        bins[row] = np.int32(min(y, last_y)) * grid.bins_x + np.int32(min(x, last_x))
    starts[:] = 0
    for row in range(len(position)):
        starts[bins[row]] += 1
    total = 0
    for b in range(len(starts)):
        total += starts[b]
        starts[b] = total
    for row in range(len(position) - 1, -1, -1):
        starts[bins[row]] -= 1
        slot = np.uint32(starts[bins[row]])
        grid.order[slot] = row
        grid.xs[slot] = position[row, 0]
        grid.ys[slot] = position[row, 1]


class Grid:
    """Keeps a table's `Neighbours`, and rebuilds them only after something has moved."""

    def __init__(self, table: Table, space: Space, bin_size: float | None) -> None:
        self._table, self._space, self._bin_size = table, space, bin_size
        self._built_at = -1
        self._allocate(0, 1, 1)

    def _allocate(self, count: int, bins_x: int, bins_y: int) -> None:
        self._starts = np.zeros(bins_x * bins_y + 1, np.int32)
        self._order, self._bins = np.empty(count, np.int32), np.empty(count, np.uint32)
        self._xs, self._ys = np.empty((2, count), np.float32)

    def current(self) -> Neighbours:
        if self._built_at != self._table.moves:
            self._rebuild()
        return self._neighbours

    def _rebuild(self) -> None:
        count, width, height = len(self._table), float(self._space.width), float(self._space.height)
        size = self._bin_size or math.sqrt(4 * width * height / max(count, 1))
        bins_x, bins_y = (
            min(max(int(span / size + 1e-4), 1), _MOST_BINS_A_SIDE) for span in (width, height)
        )
        if count > len(self._order) or bins_x * bins_y + 1 != len(self._starts):
            self._allocate(count * 5 // 4, bins_x, bins_y)
        order, xs, ys = self._order[:count], self._xs[:count], self._ys[:count]
        self._neighbours: Neighbours = Neighbours(
            self._starts, order, xs, ys, bins_x, bins_y, self._space
        )
        _sort_into_bins(self._table[Position], self._neighbours, self._bins)
        self._built_at = self._table.moves

    def sort_table(self) -> None:
        """Put the rows in bin order, so that neighbours in space are neighbours in memory."""
        order = self.current().order
        self._table.reorder(order)
        order[:] = np.arange(len(order), dtype=np.int32)
        self._built_at = self._table.moves
