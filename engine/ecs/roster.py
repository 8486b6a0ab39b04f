"""Which components each table of a recipe has, and so which tables fit a system.

Each table is one esper entity, so that a query by components finds whole populations. This is the
only module that knows esper.
"""

import contextlib
import itertools
import threading
import weakref
from collections.abc import Iterator, Sequence

import esper

from ..errors import InputError, unknown
from ..space.neighbours import Neighbours
from .components import ON_DEMAND, Component, Data, Dead, Field, Id, Position
from .signature import Need, Role
from .system import Routine, System
from .table_plan import TablePlan
from .world import World
from .write_tracking import Place

_lock = threading.RLock()
_serials = itertools.count()
_abandoned: list[str] = []


class Roster:
    def __init__(self, world: World) -> None:
        self._title, self._context = world.name, f"animalcule-{next(_serials)}"
        self.tables = {n: TablePlan(n, p.ordered, p.causes) for n, p in world.tables.items()}
        self.fields = [kind for kind in world.named_data if issubclass(kind, Field)]
        if twice := [k.name for k in self.fields if sum(k.name == o.name for o in self.fields) > 1]:
            raise InputError(f"two fields are named {twice[0]}; rename one")
        self._found: dict[tuple[type[Component], ...], list[TablePlan]] = {}
        # A collection can strike in the middle of another query, so deletion waits for the lock.
        weakref.finalize(self, _abandoned.append, self._context)
        with self._entered():
            self._entities = {name: esper.create_entity() for name in world.tables}
        for name, population in world.tables.items():
            joining = (kind for kind in world.named_data if name in kind.on)
            kinds: list[type[Data]] = [Id, Dead, *population.components, *joining]
            for kind in kinds:
                assert issubclass(kind, Component)
                self._add(self.tables[name], kind)
        for routine in world.routines:
            for table, need in itertools.product(self.tables_for(routine), routine.flat_needs):
                if need.role is Role.COLUMN and need.kind in ON_DEMAND:
                    self._add(self.table_of(need, table), need.kind)
        self.links = dict(self._links())
        """For each link, the table whose rows its values are."""
        for place, target in self.links.items():
            target.incoming_links.append(place)
        self._caches = [place for place in self._places() if place.kind.reset_by]

    def outdated_by(self, written: Sequence[Place]) -> list[Place]:
        """What is `reset_by` these. A column does not depend on those of other tables."""
        return [
            cache
            for cache in self._caches
            if any(
                issubclass(kind, cache.kind.reset_by)
                and (table == cache.table or None in (table, cache.table))
                for table, kind, _ in written
            )
        ]

    def _places(self) -> list[Place]:
        columns = (Place(name, kind) for name, t in self.tables.items() for kind in t.components)
        return [*(Place(None, kind) for kind in self.fields), *columns]

    def _links(self) -> Iterator[tuple[Place, TablePlan]]:
        for place in self._places():
            if isinstance(link := place.kind.link, type):
                yield place, self.table_with(link)
            elif link and place.table:
                yield place, self.tables[place.table]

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

    def _add(self, table: TablePlan, kind: type[Component]) -> None:
        if kind not in (held := table.components):
            if any(other.name == kind.name for other in held):
                raise InputError(f"{table.name} has two components named {kind.name}; rename one")
            held.append(kind)
            self._found.clear()
            with self._entered():
                esper.add_component(self._entities[table.name], kind())

    def tables_with(self, *kinds: type[Component]) -> list[TablePlan]:
        """In the order declared: esper's own order comes from a set."""
        if kinds not in self._found:
            with self._entered():
                found = {entity for entity, _ in esper.get_components(Id, *kinds)}
            self._found[kinds] = [
                t for t in self.tables.values() if self._entities[t.name] in found
            ]
        return self._found[kinds]

    def table_with(self, kind: type[Component]) -> TablePlan:
        if len(found := self.tables_with(kind)) != 1:
            holders = ", ".join(table.name for table in found) or "none"
            raise InputError(f"{kind.__name__} must mark exactly one table, but marks {holders}")
        return found[0]

    def table_of(self, need: Need, own: TablePlan | None) -> TablePlan:
        table = self.table_with(need.other) if need.other else own
        assert table is not None
        return table

    def tables_for(self, routine: Routine) -> list[TablePlan | None]:
        """A system runs on every table that fits it, anything else on the first."""
        own = [need for need in routine.flat_needs if need.uses_own_table]
        if not own:
            return [None]
        wanted = [n.kind for n in own if n.role in (Role.COLUMN, Role.POOL)]
        wanted = [kind for kind in wanted if kind not in ON_DEMAND]
        if any(need.role is Role.NEIGHBOURS or need.kind is Neighbours for need in own):
            wanted.append(Position)
        if routine.on is not None and routine.on not in self.tables:
            raise InputError(f"{routine.name}: {unknown('table', routine.on, self.tables)}")
        tables = [t for t in self.tables_with(*wanted) if routine.on in (None, t.name)]
        if not tables:
            names = " and ".join(dict.fromkeys(kind.__name__ for kind in wanted))
            first = next(iter(self.tables), None)
            raise InputError(
                f"{routine.name}: no table of {self._title} has {names or 'rows'}. "
                + (f'Add a component to one with on="{first}".' if first else "It has no tables.")
            )
        return list(tables if isinstance(routine, System) else tables[:1])
