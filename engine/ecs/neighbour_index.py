"""Keeps a table's `Neighbours`, and sorts them again only after something has moved."""

from ..space.bins import Bins
from ..space.extent import Space
from ..space.neighbours import Neighbours
from .components import Position
from .table import Table


class NeighbourIndex:
    def __init__(self, table: Table, space: Space, bin_size: float | None) -> None:
        self._table, self._bins = table, Bins(space, bin_size)
        self._built_at = -1

    def current(self) -> Neighbours:
        if self._built_at != self._table.head.moves:
            self._neighbours = self._bins.sort(
                self._table.column(Position), self._table.moment.threads
            )
            self._built_at = self._table.head.moves
        return self._neighbours

    def sort_table(self, threads: int) -> None:
        """Put the rows in bin order, so that neighbours in space are neighbours in memory."""
        self._table.permute(self._bins.order(self._table.column(Position), threads), threads)
