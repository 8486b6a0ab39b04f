"""Sorts points into the bins of a `Neighbours`.

It is a counting sort. Each thread takes a band of the bins. It lists the rows that lie in the band
and counts those before it, so it needs nothing from the others, and all cuts give one result.
"""

import math
from typing import Any

import numpy as np

from ..jit.compile import kernel
from ..jit.parallel import for_each_block, sharing_kernel
from .extent import Space
from .neighbours import Array, Neighbours

_MOST_BINS_A_SIDE = 4096
_LEAST_IN_A_BAND = 4096
_BATCH = 512


@kernel
def _find_bins(xy: Array, grid: Array, first: int, stop: int, bins: Array) -> tuple[int, int]:
    """Also count the points before a band of bins, and before its end."""
    left, top, scale_x, scale_y, columns = grid[0], grid[1], grid[2], grid[3], np.int32(grid[4])
    zero, last_x, last_y = np.float32(0), grid[4] - np.float32(1), grid[5] - np.float32(1)
    before: Any = np.int32(0)
    before_end: Any = np.int32(0)
    for k in range(len(xy) // 2):
        x, y = (xy[2 * k] - left) * scale_x, (xy[2 * k + 1] - top) * scale_y
        x, y = (x if x > zero else zero), (y if y > zero else zero)  # NaN goes to the first bin
        x, y = (x if x < last_x else last_x), (y if y < last_y else last_y)
        bins[k] = index = np.int32(np.int32(y) * columns + np.int32(x))
        before = np.int32(before + (index < np.int32(first)))
        before_end = np.int32(before_end + (index < np.int32(stop)))
    return before, before_end


@kernel
def _list_band(
    xy: Array, grid: Array, first: int, stop: int, rows: Array, bins: Array
) -> tuple[int, int]:
    """List the band's rows with their bins. Return how many lie before it, and how many in it."""
    skipped = listed = 0
    for start in range(0, len(xy) // 2, _BATCH):
        batch, new_rows, new_bins = (
            xy[2 * start : 2 * (start + _BATCH)],
            rows[listed:],
            bins[listed:],
        )
        before, before_end = _find_bins(batch, grid, first, stop, new_bins)
        inside, kept = before_end - before, np.uint64(0)
        if 2 * inside == len(batch):
            for k in range(inside):
                new_rows[k] = start + k
        elif inside:
            for k in range(len(batch) // 2):
                index = new_bins[k]
                new_rows[kept], new_bins[kept] = start + k, index
                kept += np.uint64(np.uint32(index - first) < np.uint32(stop - first))
        skipped, listed = skipped + before, listed + inside
    return skipped, listed


@kernel(apart=True)
def _sort_band(
    band: int,
    xy: Array,
    grid: Array,
    lists: Array,
    starts: Array,
    order: Array,
    slots: Array,
    xs: Array,
    ys: Array,
) -> None:
    """`grid` holds the corner, the bins in a unit and the bins a side. `slots` may be empty."""
    ends, rows, bins = starts[1:], lists[band, 0], lists[band, 1]
    first, stop = band * len(ends) // len(lists), (band + 1) * len(ends) // len(lists)
    skipped, count = _list_band(xy, grid, first, stop, rows, bins)
    own, total = ends[first:stop], skipped
    for b in range(len(own)):
        own[b] = 0
    for k in range(count):
        ends[bins[k]] += 1
    for b in range(len(own)):
        own[b], total = total, total + own[b]  # where it begins, until its rows are in
    for k in range(count):
        row, index = rows[k], bins[k]
        free = np.uint32(ends[index])
        order[free], ends[index] = row, free + 1
        if len(slots):
            slots[row] = free
    if len(slots):
        for slot in range(np.uint32(skipped), np.uint32(total)):
            at = np.uint32(order[slot]) * np.uint64(2)
            xs[slot], ys[slot] = xy[at], xy[at + np.uint64(1)]


@sharing_kernel
def _sort_bands(bands: range, arrays: tuple[Array, ...]) -> None:
    for band in bands:
        _sort_band(band, *arrays)


class Bins:
    """The buffers behind a `Neighbours`, kept from one sort to the next."""

    def __init__(self, space: Space, bin_size: float | None) -> None:
        self._space, self._bin_size = space, bin_size
        self._count = -1
        self._last: bytes | None = None
        self._starts = np.empty(0, np.int32)
        self._lists = np.empty((0, 2, 0), np.uint32)
        self._buffers: list[Array] = [np.empty(0, dtype) for dtype in ("i4", "u4", "f4", "f4")]

    def sort(self, position: Array, threads: int) -> Neighbours:
        # A small table that lies still is far cheaper to compare than to sort.
        last, self._last = self._last, position.tobytes() if len(position) <= 2048 else None
        if last is None or last != self._last:
            self._resize(len(position))
            self._fill(position, threads, *self._neighbours[:5])
        return self._neighbours

    def order(self, position: Array, threads: int) -> Array:
        """The rows in bin order, for less time and memory. It spoils the last `sort`."""
        self._last = None
        self._resize(len(position))
        starts, order, *others = self._neighbours[:5]
        self._fill(position, threads, starts, order, *(array[:0] for array in others))
        return order

    def _fill(self, position: Array, threads: int, *arrays: Array) -> None:
        bands, room = min(threads, self._count // _LEAST_IN_A_BAND) or 1, len(self._buffers[0])
        if self._lists.shape != (bands, 2, room):
            self._lists = np.empty((bands, 2, room), np.uint32)  # a band touches only its share
        arrays = position.ravel(), self._grid, self._lists, *arrays
        if bands == 1:
            _sort_band(0, *arrays)
        else:
            for_each_block(_sort_bands, range(bands), 1, threads, arrays)

    def _resize(self, count: int) -> None:
        if count == self._count:
            return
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
        grid = space.left, space.top, bins_x / width, bins_y / height, bins_x, bins_y
        self._grid = np.array(grid, np.float32)
        self._neighbours: Neighbours = Neighbours(
            self._starts, order, slots, xs, ys, bins_x, bins_y, space
        )
