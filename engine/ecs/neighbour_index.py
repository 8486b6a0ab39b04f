"""Keeps a table's `Neighbours`, and sorts them again only after something has moved."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import kernel
from ..space.bins import Bins, Sorted, prepare, sort_bands
from ..space.extent import Space
from ..space.neighbours import Neighbours
from .components import Array, Position
from .heads import Head
from .steps import Chore, Step, Steps, shared
from .table import Table

if TYPE_CHECKING:
    from .simulation import BaseSimulation


class NeighbourIndex:
    def __init__(self, table: Table, space: Space, bin_size: float | None) -> None:
        self._table, self._space, self._bin_size = table, space, bin_size
        self._sorting, self._ordering = _sortings(table.name)
        self._made_for = (-1, 0)

    def bins(self, threads: int) -> Bins:
        if self._made_for != (wanted := (self._table.head.capacity, threads)):
            self._table.moment.allocations += self._made_for[0] == wanted[0]
            self._made_for, self._bins = wanted, Bins(self._space, self._bin_size, *wanted)
        return self._bins

    def current(self, sim: "BaseSimulation") -> Neighbours:
        if (bins := self.bins(sim.threads)).held.moves != self._table.head.moves:
            sim.runner.perform(sim, self._sorting)
        return bins.neighbours()

    def sort_table(self, sim: "BaseSimulation") -> None:
        """Put the rows in bin order, so that neighbours in space are neighbours in memory."""
        held = (bins := self.bins(sim.threads)).held
        held.count = held.moves = -1
        sim.runner.perform(sim, self._ordering)
        order, held.count = bins.neighbours().order, -1
        self._table.permute(order, sim.threads)


@functools.lru_cache(maxsize=64)
def _sortings(table: str) -> tuple[Steps, Steps]:
    return [sorting(table)], [sorting(table, is_whole=False)]


def sorting(table: str, is_whole: bool = True) -> Step:
    def parts(sim: "BaseSimulation") -> tuple[Bins, Array]:
        position = sim.tables[table].columns[Position].reshape(-1)
        return sim.layout.grids[table].bins(sim.threads), position

    def to_prepare(sim: "BaseSimulation") -> tuple[Any, ...]:
        bins, position = parts(sim)
        return sim.tables[table].head, bins.held, position.view(np.uint32), *bins.for_preparing

    def to_sort(sim: "BaseSimulation") -> tuple[Any, ...]:
        bins, position = parts(sim)
        bands = shared(bins.held.word("bands"), 1, sim.threads)
        return bands, bins.held, position, bins.buffers, is_whole

    return Chore(_is_stale, to_prepare, [Chore(sort_bands, to_sort)])


@kernel
def _is_stale(
    head: Head, held: Sorted, position: Array, last: Array, grid: Array, sizes: Array
) -> bool:
    if held.moves == head.moves:
        return False
    held.moves = head.moves
    return prepare(held, head.count, position, last, grid, sizes)
