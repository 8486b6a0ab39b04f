"""Where a simulation keeps its tables and fields."""

import math
from collections.abc import Iterator

from ..jit.frames import Word
from .components import Array, Field, Pool
from .heads import Moment
from .roster import Roster
from .table import Table
from .write_tracking import Place, WriteTracker


class Store:
    def __init__(self, roster: Roster, next_id: Array) -> None:
        self.tables: dict[str, Table] = {}
        self.fields: dict[type[Field], Array] = {}
        self.tracker = WriteTracker(next_id)
        self.moment = Moment()
        self._roster = roster

    def places(self) -> Iterator[Place]:
        """Every array of the state."""
        yield from (Place(None, kind) for kind in self.fields)
        for name, table in self.tables.items():
            for kind in table.columns:
                yield Place(name, kind)
                if kind in table.pools:
                    yield Place(name, kind, pooled=True)

    def at(self, place: Place) -> Array:
        name, kind, pooled = place
        if name is None:
            return self.fields[kind]  # type: ignore[index]
        table = self.tables[name]
        return table.pools[kind].used if pooled else table.column(kind)  # type: ignore[index, arg-type]

    def values_at(self, place: Place) -> Array:
        """For a pool's column, which only says where the runs are, the pool's values."""
        return self.at(Place(place.table, place.kind, issubclass(place.kind, Pool)))

    def buffer_of(self, place: Place) -> tuple[Array, Word, int]:
        """`values_at` for a `Chore`: the flat buffer, the rows in use, and their width."""
        if place.table is None:
            field = self.at(place)
            return field.reshape(-1), Word(field.size), 1
        table = self.tables[place.table]
        pool = table.pools.get(place.kind)  # type: ignore[arg-type]
        buffer = pool.data if pool else table.columns[place.kind]  # type: ignore[index]
        rows = Word.from_buffer(pool.top.data) if pool else table.head.word("count")
        return buffer.reshape(-1), rows, math.prod(buffer.shape[1:])

    def linked_table(self, place: Place) -> Table | None:
        """The table whose rows a link's values are."""
        target = self._roster.links.get(Place(place.table, place.kind))
        return self.tables[target.name] if target else None
