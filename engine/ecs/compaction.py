"""Moves a table's rows, after deaths or for a sort, and mends the links to them."""

from collections.abc import Mapping

import numpy as np

from ..jit.compile import kernel
from ..jit.intrinsics import move_memory
from ..jit.parallel import for_each_block, sharing_kernel
from .components import Array, Component, Pool
from .pool import blank

_STRETCH = 256
_BLOCK = 16_384


class RowMover:
    """Knows the columns by address, so that one call of a kernel serves all of them."""

    def __init__(self, columns: Mapping[type[Component], Array]) -> None:
        self._arrays = [
            (
                column,
                blank(
                    (1, *column.shape[1:]),
                    column.dtype,
                    0 if issubclass(kind, Pool) else kind.default,
                ),
            )
            for kind, column in columns.items()
        ]
        self._spare = np.empty(0, np.uint8)
        self._places = np.array(
            [
                (column.ctypes.data, fresh.ctypes.data, fresh.nbytes)
                for column, fresh in self._arrays
            ]
        )

    def close_gaps(self, gaps: Array, count: int) -> None:
        """Move the other rows up in order, and give those left behind their defaults."""
        _close_gaps(self._places, gaps, count)

    def reorder(self, order: Array, threads: int) -> None:
        """Make row `order[k]` row k."""
        needed = len(order) * self._places[:, 2].max()
        if len(self._spare) < needed:
            self._spare = np.empty(needed * 5 // 4, np.uint8)
        rows, spare = range(len(order)), self._spare.ctypes.data
        for base, _, size in self._places.tolist():
            for_each_block(_gather_rows, rows, _BLOCK, threads, order, base, size, spare)
            for_each_block(_copy_rows, rows, _BLOCK, threads, spare, size, base)


@sharing_kernel
def _gather_rows(rows: range, order: Array, source: int, size: int, target: int) -> None:
    """A move whose size is known in advance takes one instruction."""
    for row in rows:
        to, start = target + row * size, source + int(order[row]) * size
        if size == 8:
            move_memory(to, start, 8)
        elif size == 4:
            move_memory(to, start, 4)
        elif size == 1:
            move_memory(to, start, 1)
        else:
            move_memory(to, start, size)


@sharing_kernel
def _copy_rows(rows: range, source: int, size: int, target: int) -> None:
    move_memory(target + rows.start * size, source + rows.start * size, len(rows) * size)


@kernel
def _close_gaps(places: Array, gaps: Array, count: int) -> None:
    for column in range(len(places)):
        base, fresh_row, size = places[column, 0], places[column, 1], places[column, 2]
        for k in range(len(gaps)):
            start = gaps[k] + 1
            stop = gaps[k + 1] if k + 1 < len(gaps) else count
            move_memory(base + (start - k - 1) * size, base + start * size, (stop - start) * size)
        for row in range(count - len(gaps), count):
            move_memory(base + row * size, fresh_row, size)


@kernel(allocates=True)
def rows_after_deaths(dead: Array) -> Array:
    new_rows = np.empty(len(dead), np.int32)
    kept = 0
    for row in range(len(dead)):
        new_rows[row] = -1 if dead[row] else kept
        kept += not dead[row]
    return new_rows


@kernel
def follow_rows(links: Array, new_rows: Array) -> None:
    """Links tend to be local, so a stretch that points only at rows that stayed is passed over."""
    first_moved = 0
    while first_moved < len(new_rows) and new_rows[first_moved] == first_moved:
        first_moved += 1
    for start in range(0, len(links), _STRETCH):
        stretch, highest = links[start : start + _STRETCH], np.int32(-1)
        for k in range(len(stretch)):
            highest = max(highest, stretch[k])
        if highest >= first_moved:
            for k in range(len(stretch)):
                link = stretch[k]
                stretch[k] = new_rows[np.uint32(max(link, 0))] | link >> 31  # -1 stays -1
