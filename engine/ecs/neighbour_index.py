"""Keeps a table's `Neighbours`, and sorts them again only after something has moved."""

import numpy as np

from ..space.extent import Space
from ..space.neighbours import Bins, Neighbours
from .components import Position
from .table import Table


class NeighbourIndex:
    def __init__(self, table: Table, space: Space, bin_size: float | None) -> None:
        self._table, self._bins = table, Bins(space, bin_size)
        self._built_at = -1

    def current(self) -> Neighbours:
        if self._built_at != self._table.head.moves:
            self._neighbours = self._bins.sort(self._table.column(Position))
            self._built_at = self._table.head.moves
        return self._neighbours

    def sort_table(self, threads: int) -> None:
        """Put the rows in bin order, so that neighbours in space are neighbours in memory."""
        order = self.current().order
        self._table.permute(order, threads)
        order[:] = self._neighbours.slots[:] = np.arange(len(order), dtype=np.int32)
        self._bins.forget()
        self._built_at = self._table.head.moves
