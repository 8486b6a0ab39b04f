"""Sorts points into the bins of a `Neighbours`.

It is a counting sort. Each thread takes a band of the bins. It lists the rows that lie in the band
and counts those before it, so it needs nothing from the others, and all cuts give one result.
"""

import math
from typing import Any

import numpy as np

from ..jit.compile import kernel
from ..jit.frames import Words, words
from ..jit.parallel import sharing_kernel
from .extent import Space
from .neighbours import Array, Neighbours

_MOST_BINS_A_SIDE = 4096
_LEAST_IN_A_BAND = 4096
_BATCH = 512
_MOST_COMPARED = 2048
"""A small table that lies still is far cheaper to compare than to sort."""


@words
class Sorted(Words):
    """What the buffers hold. A `count` of -1 is nothing."""

    count: int
    bins_x: int
    bins_y: int
    starts: int
    bands: int
    moves: int
    """For the owner, to tell when the points may have moved."""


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
def sort_bands(
    bands: range, held: Sorted, position: Array, buffers: tuple[Array, ...], is_whole: bool
) -> None:
    """Unless it `is_whole`, only the order is found, for less time and memory."""
    grid, lists, starts, order, slots, xs, ys = buffers
    xy, lists, starts = position[: 2 * held.count], lists[: held.bands], starts[: held.starts]
    slots = slots[: held.count if is_whole else 0]
    for band in bands:
        _sort_band(band, xy, grid, lists, starts, order, slots, xs, ys)


@kernel
def prepare(
    held: Sorted, count: int, position: Array, last: Array, grid: Array, sizes: Array
) -> bool:
    """Choose the bins and bands. Returns False if the points are where they were."""
    is_still = count == held.count and count <= _MOST_COMPARED
    for k in range(2 * count if count <= _MOST_COMPARED else 0):
        is_still &= last[k] == position[k]
        last[k] = position[k]
    width, height, size, threads = sizes[0], sizes[1], sizes[2], int(sizes[3])
    size = size or math.sqrt(4 * width * height / max(count, 1))
    held.bins_x = min(max(int(width / size + 1e-4), 1), _MOST_BINS_A_SIDE)
    held.bins_y = min(max(int(height / size + 1e-4), 1), _MOST_BINS_A_SIDE)
    held.count, held.starts = count, held.bins_x * held.bins_y + 1
    held.bands = max(min(threads, count // _LEAST_IN_A_BAND), 1)
    grid[2], grid[3] = held.bins_x / width, held.bins_y / height
    grid[4], grid[5] = held.bins_x, held.bins_y
    return not is_still


class Bins:
    """The buffers behind a `Neighbours`, for up to so many points. Most are never touched."""

    def __init__(self, space: Space, bin_size: float | None, room: int, threads: int) -> None:
        self.space, self.held = space, Sorted(count=-1, moves=-1)
        width, height = float(space.width), float(space.height)
        bins = room // 4 + _MOST_BINS_A_SIDE + 2
        if bin_size:
            bins = math.prod(min(int(s / bin_size) + 1, _MOST_BINS_A_SIDE) for s in (width, height))
        bands = max(min(threads, room // _LEAST_IN_A_BAND), 1)
        grid = np.array([space.left, space.top, 0, 0, 0, 0], np.float32)
        sizes = np.array([width, height, bin_size or 0, bands])
        self.for_preparing = np.empty(2 * _MOST_COMPARED, np.uint32), grid, sizes
        lists, starts = np.empty((bands, 2, room), np.uint32), np.zeros(bins + 1, np.int32)
        self.buffers = grid, lists, starts, *(np.empty(room, t) for t in ("i4", "u4", "f4", "f4"))

    def neighbours(self) -> Neighbours:
        held, (_, _, starts, *rows) = self.held, self.buffers
        order, slots, xs, ys = (buffer[: held.count] for buffer in rows)
        return Neighbours(
            starts[: held.starts], order, slots, xs, ys, held.bins_x, held.bins_y, self.space
        )
