"""Closes the gaps that the dead leave in a table's columns, and mends the links to its rows."""

from collections.abc import Mapping

import numpy as np

from ..jit.compile import kernel
from ..jit.machine import move_memory
from .components import Array, Component, Pool
from .pool import blank

_STRETCH = 256


class Compactor:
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
        self._places = np.array(
            [
                (column.ctypes.data, fresh.ctypes.data, fresh.nbytes)
                for column, fresh in self._arrays
            ]
        )

    def close_gaps(self, gaps: Array, count: int) -> None:
        """Move the other rows up in order, and give those left behind their defaults."""
        _close_gaps(self._places, gaps, count)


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
