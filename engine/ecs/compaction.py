"""Moves a table's rows, after deaths or for a sort, and mends the links to them."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..jit.compile import kernel
from ..jit.frames import address_of
from ..jit.intrinsics import move_memory
from ..jit.parallel import for_each_block, sharing_kernel
from .components import Array, Component, Pool

_FEW_GAPS = 16
"""Rows that can be moved one by one, in the time that it takes to begin a longer move."""
_BLOCK = 16_384


class RowMover:
    """Knows the columns by address, so that one call of a kernel serves all of them."""

    def __init__(self, columns: Mapping[type[Component], Array], capacity: int) -> None:
        self._fresh = [_fresh_row(kind, column.shape[1:]) for kind, column in columns.items()]  # type: ignore[arg-type]
        self._places = {
            kind: (address_of(column), address, fresh.nbytes)
            for (kind, column), (fresh, address) in zip(columns.items(), self._fresh, strict=True)
        }
        self.places = self.places_of(columns)
        scratch = np.empty((4, capacity + 1), np.int32)
        self.gaps, self.new_rows, self.swaps = scratch[0], scratch[1], scratch[2:]
        """Room for the rows of the dead, where each row is going, and which have changed places."""
        self._spare = np.empty(0, np.uint8)

    def places_of(self, kinds: Iterable[type[Component]]) -> Array:
        """For each column: its address, that of a row of defaults, and the size of a row."""
        return np.array([self._places[kind] for kind in kinds], np.int64).reshape(-1, 3)

    def spare_row(self) -> Array:
        return np.empty(max(size for _, _, size in self._places.values()), np.uint8)

    def reorder(self, order: Array, threads: int) -> None:
        """Make row `order[k]` row k."""
        needed = len(order) * self.places[:, 2].max()
        if len(self._spare) < needed:
            self._spare = np.empty(needed * 5 // 4, np.uint8)
        rows, spare = range(len(order)), self._spare.ctypes.data
        for base, _, size in self.places.tolist():
            for_each_block(_gather_rows, rows, _BLOCK, threads, order, base, size, spare)
            for_each_block(_copy_rows, rows, _BLOCK, threads, spare, size, base)


@functools.lru_cache(maxsize=1024)
def _fresh_row(kind: type[Component], shape: tuple[int, ...]) -> tuple[Array, int]:
    is_pool = issubclass(kind, Pool)
    row = np.zeros((1, *shape), np.int32 if is_pool else kind.dtype)
    row[...] = 0 if is_pool else kind.default
    return row, row.ctypes.data


@sharing_kernel
def _gather_rows(rows: range, order: Array, source: int, size: int, target: int) -> None:
    """A move whose size is known in advance takes one instruction."""
    if size == 8:
        _gather(rows, order, source, np.int64(8), target)
    elif size == 4:
        _gather(rows, order, source, np.int64(4), target)
    elif size == 16:
        _gather(rows, order, source, np.int64(16), target)
    elif size == 1:
        _gather(rows, order, source, np.int64(1), target)
    else:
        _gather(rows, order, source, size, target)


@kernel(inline=True)
def _gather(rows: range, order: Array, source: int, size: Any, target: int) -> None:
    for row in rows:
        move_memory(target + row * size, source + int(order[np.uint64(row)]) * size, size)


@sharing_kernel
def _copy_rows(rows: range, source: int, size: int, target: int) -> None:
    move_memory(target + rows.start * size, source + rows.start * size, len(rows) * size)


@kernel
def close_gaps(places: Array, gaps: Array, lost: int, dead: Array, count: int) -> None:
    """Move the other rows up in order, and give those left behind their defaults.

    Where gaps are few, the rows between them move as one. Otherwise `gaps` is used up.
    """
    first, left = np.int64(gaps[0]), count - lost
    are_many = lost * _FEW_GAPS > count - first
    if are_many:
        kept = first
        for row in range(first, count):
            gaps[np.uint64(kept)] = row
            kept += not dead[np.uint64(row)]
    for column in range(len(places)):
        base, fresh_row, size = places[column, 0], places[column, 1], places[column, 2]
        if are_many:
            _gather_rows(range(first, left), gaps, base, size, base)
        for k in range(0 if are_many else lost):
            start, stop = gaps[k] + 1, gaps[k + 1] if k + 1 < lost else count
            move_memory(base + (start - k - 1) * size, base + start * size, (stop - start) * size)
        end, filled = base + left * size, 1
        move_memory(end, fresh_row, size)
        while filled < lost:
            move_memory(end + filled * size, end, min(filled, lost - filled) * size)
            filled *= 2


@kernel
def swap_rows(places: Array, one: int, other: int, spare_row: Array) -> None:
    spare: Any = np.int64(spare_row.ctypes.data)
    for column in range(len(places)):
        base, size = places[column, 0], places[column, 2]
        move_memory(spare, base + one * size, size)
        move_memory(base + one * size, base + other * size, size)
        move_memory(base + other * size, spare, size)


@kernel
def follow_rows(links: Array, new_rows: Array) -> None:
    for k in range(len(links)):
        links[k] = new_rows[np.uint32(max(links[k], 0))] | links[k] >> 31  # -1 stays -1
