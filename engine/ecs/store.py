"""Where a simulation keeps its tables and fields. The only module that knows esper."""

import contextlib
import itertools
import math
import threading
import weakref
from collections.abc import Iterator
from functools import partial

import esper

from ..errors import InputError
from ..jit.frames import Word
from .components import Array, Component, Dead, Field, Id, Pool
from .heads import Moment
from .pool import blank
from .table import Table
from .write_tracking import Place, WriteTracker

_lock = threading.RLock()
_serials = itertools.count()
_abandoned: list[str] = []


class Store:
    """Each table is one esper entity, so that a query by components finds whole populations."""

    def __init__(self, next_id: Array) -> None:
        self.tables: dict[str, Table] = {}
        self.fields: dict[type[Field], Array] = {}
        self.tracker = WriteTracker(next_id)
        self.moment = Moment()
        self._next_id = next_id
        self._links: dict[Place, Table] = {}
        self._entities: dict[str, int] = {}
        self._context = f"animalcule-{next(_serials)}"
        # A collection can strike in the middle of another query, so deletion waits for the lock.
        weakref.finalize(self, _abandoned.append, self._context)

    @contextlib.contextmanager
    def _entered(self) -> Iterator[None]:
        with _lock:
            previous = esper.current_world
            while _abandoned:
                with contextlib.suppress(KeyError):
                    esper.delete_world(_abandoned.pop())
            esper.switch_world(self._context)
            try:
                yield
            finally:
                esper.switch_world(previous)

    def add_table(self, name: str, limit: int) -> Table:
        self.tables[name] = Table(name, limit, self._next_id, self.tracker, self.moment)
        with self._entered():
            self._entities[name] = esper.create_entity(Id(), Dead())
        return self.tables[name]

    def add_component(self, table: Table, kind: type[Component], shape: tuple[int, ...]) -> None:
        if kind not in table:
            table.add_component(kind, shape)
            with self._entered():
                esper.add_component(self._entities[table.name], kind())

    def add_field(self, kind: type[Field], shape: tuple[int, ...]) -> None:
        if any(other.name == kind.name for other in self.fields):
            raise InputError(f"two fields are named {kind.name}; rename one")
        self.fields[kind] = blank(shape or (1,), kind.dtype, kind.default)

    def tables_with(self, *kinds: type[Component]) -> list[Table]:
        """In the order declared: esper's own order comes from a set."""
        with self._entered():
            found = {entity for entity, _ in esper.get_components(Id, *kinds)}
        return [self.tables[name] for name, entity in self._entities.items() if entity in found]

    def table_with(self, kind: type[Component]) -> Table:
        found = self.tables_with(kind)
        if len(found) != 1:
            holders = ", ".join(table.name for table in found) or "none"
            raise InputError(f"{kind.__name__} must mark exactly one table, but marks {holders}")
        return found[0]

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
        return self.at(place._replace(pooled=issubclass(place.kind, Pool)))

    def buffer_of(self, place: Place) -> tuple[Array, Word, int]:
        """`values_at` for a `Chore`: the flat buffer, the rows in use, and their width."""
        if place.table is None:
            field = self.at(place)
            return field.reshape(-1), Word(field.size), 1
        table = self.tables[place.table]
        pool = table.pools.get(place.kind)  # type: ignore[arg-type]
        buffer = pool.data if pool else table.columns[place.kind]  # type: ignore[index]
        rows = Word.from_buffer(pool.top) if pool else table.head.word("count")
        return buffer.reshape(-1), rows, math.prod(buffer.shape[1:])

    def linked_table(self, place: Place) -> Table | None:
        """The table whose rows a link's values are."""
        return self._links.get(place._replace(pooled=False))

    def connect_links(self) -> None:
        """Tell each table which arrays point at its rows."""
        for place in self.places():
            if isinstance(link := place.kind.link, type) and not place.pooled:
                self._links[place] = self.table_with(link)
            elif link and place.table and not place.pooled:
                self._links[place] = self.tables[place.table]
        for place, target in self._links.items():
            # By a weak reference, since a cycle would keep a dropped world's memory.
            target.incoming_links.append(partial(Store.buffer_of, weakref.proxy(self), place))
