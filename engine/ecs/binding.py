"""Joins one routine to one simulation: finds its arguments, and calls it."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import JIT_IS_OFF
from ..jit.crew import share
from ..jit.rows import native_type
from ..space.extent import Space
from ..space.neighbours import Neighbours
from .components import Array, Position
from .events import Outbox
from .guard import guard
from .layout import parameter_value
from .pool import Runs
from .random import Random, dice, stream_key, tick_key
from .services import Clock, Host, Player
from .signature import Need, Newborn, Role, flatten
from .system import Routine, System
from .table import Nursery, Table

if TYPE_CHECKING:
    from .simulation import Simulation

Supplier = Callable[[], Any]


class Binding:
    """Views and parameters are kept between calls, so that calling costs about a microsecond."""

    def __init__(self, sim: "Simulation", routine: Routine, table: Table | None) -> None:
        self.routine, self.table = routine, table
        self.seconds = 0.0
        self._sim, self._store = sim, sim.layout.store
        self._compiled = isinstance(routine, System) and routine.is_compiled
        self._block = routine.block if isinstance(routine, System) and routine.parallel else 0
        self._rows_slot = next((k for k, n in enumerate(routine.needs) if n.role is Role.ROWS), 0)
        self._call: Callable[..., Any] | None = None
        if not self._compiled or JIT_IS_OFF:
            self._call = _quietly(routine.function) if self._compiled else routine.function
            if self._block:
                self._call = _block_by_block(self._call, self._rows_slot)
        self._stream = stream_key(sim.seed, routine.name)
        self._given: tuple[object, ...] = ()
        self._outboxes: list[Outbox] = []
        self._nurseries: dict[Table, Nursery[Any]] = {}

        needs = list(flatten(routine.needs))
        self._growing = [self._table_of(n) for n in needs if n.role is Role.NURSERY]
        self._written = [(self._table_of(n), n.kind) for n in needs if n.writes and _in_table(n)]
        self._moved = [table for table, kind in self._written if kind is Position]
        self._viewed = list(dict.fromkeys(self._table_of(n) for n in needs if _in_table(n)))
        if isinstance(routine, System) and any(need.kind is Host for need in needs):
            self._moved = list(self._store.tables.values())

        fields = [(None, n.kind) for n in needs if n.writes and n.role is Role.FIELD]
        checked = isinstance(routine, System) and routine.checked
        self._guarded: list[tuple[Table | None, Any]] = [*self._written, *fields] if checked else []

        self._suppliers = [self._supplier(need) for need in routine.needs]
        self._fresh = [
            (slot, self._suppliers[slot])
            for slot, need in enumerate(routine.needs)
            if not all(map(_is_steady, flatten((need,))))
        ]
        self._arguments: list[Any] = []
        self._stamp = -1

    def compile(self) -> Callable[..., Any]:
        """Call the machine code directly: numba's dispatch would cost more than a small system."""
        if self._call is None:
            assert isinstance(self.routine, System)
            kernel: Any = self.routine.kernel
            self._call = kernel.compile(tuple(map(native_type, self._gather())))
        return self._call

    def __call__(self, *given: object, **keywords: Any) -> Any:
        """`given` holds what only the caller knows: a `Brush` or a `View`."""
        call = self._call or self.compile()
        self._given = given
        result = call(*self._gather(), **keywords)
        for table in self._growing:
            filled = [kind for holder, kind in self._written if holder is table]
            table.close_nursery(self._nurseries[table], filled)
        if self._guarded:
            guard(self._sim, self._guarded)
        for table in self._moved:
            table.moves += 1
        for outbox in self._outboxes:
            if (events := outbox.close(parallel=bool(self._block))) is not None:
                self._sim.events.post(outbox.kind, events, self._sim.tick)
        return result

    def _gather(self) -> list[Any]:
        for table in self._growing:
            self._nurseries[table] = table.open_nursery()
        stamp = self._sim.settings_version
        for table in self._viewed:
            stamp += table.version
        if stamp != self._stamp:
            self._arguments = [supply() for supply in self._suppliers]
            self._stamp = stamp
        else:
            for slot, supply in self._fresh:
                self._arguments[slot] = supply()
        return self._arguments

    def _table_of(self, need: Need) -> Table:
        table = self._store.table_with(need.other) if need.other else self.table
        assert table is not None
        return table

    def _supplier(self, need: Need) -> Supplier:
        sim, kind = self._sim, need.kind
        match need.role:
            case Role.BUNDLE:
                parts = [self._supplier(part) for part in need.parts]

                def bundle() -> Any:
                    return kind._make([supply() for supply in parts])

                settings = all(part.role is Role.PARAMETER for part in need.parts)
                return self._per_setting(bundle) if settings else bundle
            case Role.PARAMETER:
                return self._per_setting(
                    lambda: parameter_value(self.routine, kind, sim.params, self._compiled)
                )
            case Role.COLUMN:
                return self._column(need)
            case Role.POOL:
                return self._pool(need)
            case Role.FIELD:
                field = self._store.fields[kind]
                view = field if need.writes else _read_only(field.view())
                return lambda: view
            case Role.ROWS:
                rows = self._rows(need)
                threaded = self._compiled and not JIT_IS_OFF
                if self._block:
                    return lambda: share(rows(), self._block, sim.threads if threaded else 1)
                return rows
            case Role.NEIGHBOURS:
                return sim.layout.grids[self._table_of(need).name].current
            case Role.NURSERY:
                table = self._table_of(need)
                return lambda: self._nurseries[table]
            case Role.EMIT:
                self._outboxes.append(outbox := Outbox(kind))
                sources = self._viewed or list(self._store.tables.values())
                return lambda: outbox.open(sum(map(len, sources)))
            case Role.HAPPENED:
                return lambda: sim.events.this_tick(kind)
            case Role.RECORD:
                return lambda: sim.record(kind)
        return self._service(kind)

    def _per_setting(self, supply: Supplier) -> Supplier:
        """Rows may change on every tick, but parameters need converting only when they are set."""
        remembered = functools.lru_cache(maxsize=1)(lambda _: supply())
        return lambda: remembered(self._sim.settings_version)

    def _column(self, need: Need) -> Supplier:
        table, kind = self._table_of(need), need.kind
        table[kind]  # fails now, with a clear message, if a second table lacks it

        def column() -> Array:
            rows = self._nurseries[table].counts[2] if table in self._growing else len(table)
            view = table.columns[kind][:rows]
            return view if need.writes else _read_only(view)

        return column

    def _pool(self, need: Need) -> Supplier:
        spans, pool = self._column(need), self._table_of(need).pools[need.kind]
        if need.writes and not self._block:

            def with_room() -> Runs:
                limit = pool.make_room()
                return Runs(pool.data, spans(), pool.top, limit)

            return with_room
        if need.writes:
            return lambda: Runs(pool.data, spans(), pool.top, -1)
        return lambda: Runs(_read_only(pool.data.view()), spans(), pool.top, -1)

    def _rows(self, need: Need) -> Supplier:
        if not need.uses_own_table:
            rows = range(self._store.fields[need.kind].shape[-2:][0])
            return lambda: rows
        table = self._table_of(need)
        if need.kind is Neighbours:
            return lambda: range(self._sim.layout.grids[table.name].current().bins_y)
        return lambda: range(table.first_newborn if need.kind is Newborn else 0, len(table))

    def _service(self, kind: Any) -> Supplier:
        sim = self._sim
        dt: Any = np.float32(sim.world.time_step) if self._compiled else sim.world.time_step
        services: dict[Any, Supplier] = {
            Host: lambda: sim,
            Space: lambda: sim.space,
            Clock: lambda: Clock(sim.tick, sim.age, dt),
            Random: lambda: dice(self._key()),
            np.random.Generator: lambda: np.random.default_rng(self._key()),
            Player: self._player,
        }
        return services.get(kind) or (lambda: next(g for g in self._given if isinstance(g, kind)))

    def _key(self) -> int:
        key = tick_key(self._stream, self._sim.tick)
        # Two clicks during one pause must not roll the same dice.
        return key if isinstance(self.routine, System) else tick_key(key, self._sim.interventions)

    def _player(self) -> Player:
        assert self.table is not None
        forward, turn, action = self._sim.held
        return Player(self.table.row_of(self._sim.selected), forward, turn, bool(action))


def _in_table(need: Need) -> bool:
    return need.role in (Role.COLUMN, Role.POOL, Role.NURSERY) or (
        need.role is Role.ROWS and need.uses_own_table
    )


def _is_steady(need: Need) -> bool:
    """Whether the argument lasts until rows or parameters change."""
    if need.role is Role.ROWS:
        return need.kind not in (Newborn, Neighbours)
    return need.role in (Role.COLUMN, Role.FIELD, Role.PARAMETER) or need.kind in (Space, Host)


def _read_only(view: Array) -> Array:
    view.setflags(write=False)
    return view


def _block_by_block(function: Callable[..., Any], slot: int) -> Callable[..., Any]:
    """A parallel system that is not compiled runs on one thread."""

    def call(*arguments: Any) -> None:
        first, stop, size, *_ = arguments[slot]
        for start in range(first, stop, size):
            rows = range(start, min(start + size, stop))
            function(*arguments[:slot], rows, *arguments[slot + 1 :])

    return call


def _quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """With the JIT off, let numbers overflow and divide by zero as silently as with it on."""
    return np.errstate(all="ignore")(function)
