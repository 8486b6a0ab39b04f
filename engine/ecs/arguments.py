"""Finds what a routine's signature asks for, and keeps it up to date between calls."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import JIT_IS_OFF
from ..jit.crew import share
from ..space.extent import Space
from ..space.neighbours import Neighbours
from .components import Array
from .events import Outbox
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
Slots = list[Any]


class Arguments:
    """Each is remade only when it must be: on every call, when rows change, or when settings do.

    In a busy world rows change on every tick, so columns get a loop with no calls in it.
    """

    def __init__(self, sim: "Simulation", routine: Routine, table: Table | None) -> None:
        self._sim, self._store, self._routine, self._table = sim, sim.layout.store, routine, table
        self._compiled = isinstance(routine, System) and routine.is_compiled
        self._stream = stream_key(sim.seed, routine.name)
        self.given: tuple[object, ...] = ()
        """What only the caller knows: a `Brush` or a `View`."""
        self.outboxes: list[Outbox] = []
        self.nurseries: dict[Table, Nursery[Any]] = {}

        needs = list(flatten(routine.needs))
        self._growing = [self.table_of(n) for n in needs if n.role is Role.NURSERY]
        self._viewed = list(dict.fromkeys(self.table_of(n) for n in needs if in_table(n)))
        self._columns: dict[Table, list[tuple[Slots, int, Need]]] = {t: [] for t in self._viewed}
        self._buffers: dict[Table, list[tuple[Slots, int, Array]]] = {}
        self._per_setting: list[tuple[Slots, int, Supplier]] = []
        self._per_size: list[tuple[Slots, int, Supplier]] = []
        self._per_call: list[tuple[Slots, int, Supplier]] = []
        self._slots = self._plan(routine.needs)
        self._setting = self._size = -1

    def table_of(self, need: Need) -> Table:
        table = self._store.table_with(need.other) if need.other else self._table
        assert table is not None
        return table

    def gather(self) -> Slots:
        for table in self._growing:
            self.nurseries[table] = table.open_nursery()
        setting = size = self._sim.settings_version
        for table in self._viewed:
            setting += table.allocations
            size += table.version
        if size != self._size:
            if setting != self._setting:
                self._settle()
            for table, buffers in self._buffers.items():
                rows = slice(self._rows_seen(table))
                for slots, slot, buffer in buffers:
                    slots[slot] = buffer[rows]
            for slots, slot, supply in self._per_size:
                slots[slot] = supply()
            self._setting, self._size = setting, size
        for slots, slot, supply in self._per_call:
            slots[slot] = supply()
        return self._slots

    def _settle(self) -> None:
        for slots, slot, supply in self._per_setting:
            slots[slot] = supply()
        for table, columns in self._columns.items():
            self._buffers[table] = [
                (slots, slot, _lend(table.columns[need.kind], need.writes))
                for slots, slot, need in columns
            ]

    def _rows_seen(self, table: Table) -> int:
        return int(self.nurseries[table].counts[2]) if table in self._growing else len(table)

    def _plan(self, needs: tuple[Need, ...]) -> Slots:
        slots: Slots = [None] * len(needs)
        for slot, need in enumerate(needs):
            if need.role is Role.COLUMN:
                table = self.table_of(need)
                table[need.kind]  # fails now, with a clear message, if a second table lacks it
                self._columns[table].append((slots, slot, need))
                continue
            supply, parts = self._supplier(need), list(flatten((need,)))
            if all(map(_lasts_a_setting, parts)):
                self._per_setting.append((slots, slot, supply))
            elif all(_lasts_a_setting(part) or _lasts_a_size(part) for part in parts):
                self._per_size.append((slots, slot, supply))
            else:
                self._per_call.append((slots, slot, supply))
        return slots

    def _supplier(self, need: Need) -> Supplier:
        sim, kind = self._sim, need.kind
        match need.role:
            case Role.BUNDLE:
                return functools.partial(tuple.__new__, kind, self._plan(need.parts))
            case Role.PARAMETER:
                return lambda: parameter_value(self._routine, kind, sim.params, self._compiled)
            case Role.POOL:
                return self._pool(need)
            case Role.FIELD:
                return lambda: _lend(self._store.fields[kind], need.writes)
            case Role.ROWS:
                return self._shared(self._rows(need))
            case Role.NEIGHBOURS:
                return sim.layout.grids[self.table_of(need).name].current
            case Role.NURSERY:
                table = self.table_of(need)
                return lambda: self.nurseries[table]
            case Role.EMIT:
                self.outboxes.append(outbox := Outbox(kind))
                sources = self._viewed or list(self._store.tables.values())
                return lambda: outbox.open(sum(map(len, sources)))
            case Role.HAPPENED:
                return lambda: sim.events.this_tick(kind)
            case Role.RECORD:
                return lambda: sim.record(kind)
        return self._service(kind)

    def _pool(self, need: Need) -> Supplier:
        table = self.table_of(need)
        table[need.kind]
        pool, spans = table.pools[need.kind], [None]
        self._columns[table].append((spans, 0, need))
        resizes = need.writes and not block_of(self._routine)

        def runs() -> Runs:
            limit = pool.make_room() if resizes else -1
            return Runs(_lend(pool.data, need.writes), spans[0], pool.top, limit)  # type: ignore[arg-type]

        return runs

    def _shared(self, rows: Supplier) -> Supplier:
        block, threaded = block_of(self._routine), self._compiled and not JIT_IS_OFF
        threads = self._sim.threads if threaded else 1
        return (lambda: share(rows(), block, threads)) if block else rows

    def _rows(self, need: Need) -> Supplier:
        if not need.uses_own_table:
            rows = range(self._store.fields[need.kind].shape[-2:][0])
            return lambda: rows
        table = self.table_of(need)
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
        return services.get(kind) or (lambda: next(g for g in self.given if isinstance(g, kind)))

    def _key(self) -> int:
        key = tick_key(self._stream, self._sim.tick)
        # Two clicks during one pause must not roll the same dice.
        return key if isinstance(self._routine, System) else tick_key(key, self._sim.interventions)

    def _player(self) -> Player:
        assert self._table is not None
        forward, turn, action = self._sim.held
        return Player(self._table.row_of(self._sim.selected), forward, turn, bool(action))


def block_of(routine: Routine) -> int:
    """0 unless it is a parallel system."""
    return routine.block if isinstance(routine, System) and routine.parallel else 0


def in_table(need: Need) -> bool:
    return need.role in (Role.COLUMN, Role.POOL, Role.NURSERY) or (
        need.role is Role.ROWS and need.uses_own_table
    )


def _lasts_a_setting(need: Need) -> bool:
    of_a_field = need.role is Role.ROWS and not need.uses_own_table
    return of_a_field or need.role in (Role.FIELD, Role.PARAMETER) or need.kind in (Space, Host)


def _lasts_a_size(need: Need) -> bool:
    return need.role is Role.COLUMN or (need.role is Role.ROWS and need.kind is None)


def _lend(array: Array, writable: bool) -> Array:
    if not writable:
        array = array.view()
        array.setflags(write=False)
    return array
