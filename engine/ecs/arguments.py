"""Finds what a routine's signature asks for, and keeps it up to date between calls."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import JIT_IS_OFF
from ..jit.thread_pool import share
from ..space.extent import Space
from ..space.neighbours import Neighbours
from .components import Array
from .declarations import Variation
from .events import Outbox
from .layout import Layout, parameter_value
from .pool import Runs
from .random import Random, dice, generator, stream_key, tick_key
from .services import Clock, Host, Player
from .signature import Need, Newborn, Role, flatten
from .system import Routine, System
from .table import Nursery, Table
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation

Supplier = Callable[["BaseSimulation", "Arguments"], Any]
"""It is handed both, since to hold either would make a cycle that keeps a dropped world alive."""
Slots = list[Any]


class Arguments:
    """Each is remade only when it must be: on every call, when rows change, or when settings do.

    In a busy world rows change on every tick, so columns get a loop with no calls in it.
    """

    def __init__(
        self, world: World, layout: Layout, seed: int, routine: Routine, table: Table | None
    ) -> None:
        self._layout, self._routine, self._table = layout, routine, table
        self._compiled = isinstance(routine, System) and routine.is_compiled
        self._stream, self._time_step = stream_key(seed, routine.name), world.time_step
        varying = () if isinstance(routine, Variation) else world.variations
        self._varied = {variation.parameter for variation in varying}
        self.given: tuple[object, ...] = ()
        """What only the caller knows: a `Brush` or a `View`."""
        self.outboxes: list[Outbox] = []
        self.nurseries: dict[Table, Nursery[Any]] = {}

        needs = list(flatten(routine.needs))
        self._growing = [self.table_of(n) for n in needs if n.role is Role.NURSERY]
        self._viewed = list(dict.fromkeys(self.table_of(n) for n in needs if in_table(n)))
        self._columns: dict[Table, list[tuple[Slots, int, Need]]] = {t: [] for t in self._viewed}
        self._buffers: dict[Table, list[tuple[Slots, int, Array]]] = {}
        self._counts: dict[Table, int] = {}
        self._per_setting: list[tuple[Slots, int, Supplier]] = []
        self._per_size: list[tuple[Slots, int, Supplier]] = []
        self._per_call: list[tuple[Slots, int, Supplier]] = []
        self._slots = self._plan(routine.needs)
        self._setting = self._size = -1

    def table_of(self, need: Need) -> Table:
        table = self._layout.store.table_with(need.other) if need.other else self._table
        assert table is not None
        return table

    def gather(self, sim: "BaseSimulation") -> Slots:
        for table in self._growing:
            self.nurseries[table] = table.open_nursery()
        setting = size = sim.settings_version
        for table in self._viewed:
            setting += table.allocations
            size += table.version
        if size != self._size:
            if setting != self._setting:
                self._settle(sim)
            for table, buffers in self._buffers.items():
                nursery = self.nurseries.get(table)
                count = nursery.counts.item(2) if nursery else len(table)
                if count != self._counts.get(table):
                    self._counts[table], rows = count, slice(count)
                    for slots, slot, buffer in buffers:
                        slots[slot] = buffer[rows]
            for slots, slot, supply in self._per_size:
                slots[slot] = supply(sim, self)
            self._setting, self._size = setting, size
        for slots, slot, supply in self._per_call:
            slots[slot] = supply(sim, self)
        return self._slots

    def release(self) -> None:
        """Let go of the simulation, after a call that was given it."""
        for slots, slot, _ in self._per_call:
            slots[slot] = None

    def _settle(self, sim: "BaseSimulation") -> None:
        self._counts.clear()
        for slots, slot, supply in self._per_setting:
            slots[slot] = supply(sim, self)
        for table, columns in self._columns.items():
            self._buffers[table] = [
                (slots, slot, _lend(table.columns[need.kind], need.writes))
                for slots, slot, need in columns
            ]

    def _plan(self, needs: tuple[Need, ...]) -> Slots:
        slots: Slots = [None] * len(needs)
        for slot, need in enumerate(needs):
            if need.role is Role.COLUMN:
                table = self.table_of(need)
                table[need.kind]  # fails now, with a clear message, if a second table lacks it
                self._columns[table].append((slots, slot, need))
                continue
            supply, parts = self._supplier(need), list(flatten((need,)))
            if need.is_assembled or any(map(self._varies, parts)):
                self._per_call.append((slots, slot, supply))
            elif all(map(_lasts_a_setting, parts)):
                self._per_setting.append((slots, slot, supply))
            elif all(_lasts_a_setting(part) or _lasts_a_size(part) for part in parts):
                self._per_size.append((slots, slot, supply))
            else:
                self._per_call.append((slots, slot, supply))
        return slots

    def _varies(self, need: Need) -> bool:
        name = need.kind.name if need.role is Role.PARAMETER else ""
        return self._routine.renamed.get(name, name) in self._varied

    def _supplier(self, need: Need) -> Supplier:
        kind, routine, compiled, store = (
            need.kind,
            self._routine,
            self._compiled,
            self._layout.store,
        )
        match need.role:
            case Role.BUNDLE:
                parts = self._plan(need.parts)
                if need.is_assembled:
                    return lambda _, __: kind.assemble(*parts)
                return lambda _, __: tuple.__new__(kind, parts)
            case Role.PARAMETER if self._varies(need):
                return lambda sim, _: parameter_value(routine, kind, sim.varied, compiled)
            case Role.PARAMETER:
                return lambda sim, _: parameter_value(routine, kind, sim.params, compiled)
            case Role.POOL:
                return self._pool(need)
            case Role.FIELD:
                return lambda _, __: _lend(store.fields[kind], need.writes)
            case Role.ROWS:
                return self._shared(self._rows(need))
            case Role.NEIGHBOURS:
                grid = self._layout.grids[self.table_of(need).name]
                return lambda _, __: grid.current()
            case Role.NURSERY:
                table = self.table_of(need)
                return lambda _, own: own.nurseries[table]
            case Role.EMIT:
                self.outboxes.append(outbox := Outbox(kind))
                sources = self._viewed or list(store.tables.values())
                if len(sources) == 1:
                    return lambda _, __: outbox.open(len(sources[0]))
                return lambda _, __: outbox.open(sum(map(len, sources)))
            case Role.HAPPENED:
                return lambda sim, _: sim.events.this_tick(kind)
            case Role.RECORD:
                return lambda sim, _: sim.record(kind)
        return self._service(kind)

    def _pool(self, need: Need) -> Supplier:
        table = self.table_of(need)
        table[need.kind]
        pool, spans = table.pools[need.kind], [None]
        self._columns[table].append((spans, 0, need))
        writes, resizes = need.writes, need.writes and not block_of(self._routine)

        def runs(_: object, __: object) -> Runs:
            limit = pool.make_room() if resizes else -1
            data = pool.data if writes else _lend(pool.data, False)
            return tuple.__new__(Runs, (data, spans[0], pool.top, limit))

        return runs

    def _shared(self, rows: Callable[[], range]) -> Supplier:
        routine = self._routine
        if not (block := block_of(routine)):
            return lambda _, __: rows()
        assert isinstance(routine, System)
        threaded = self._compiled and not JIT_IS_OFF and routine.can_share_rows
        return lambda sim, _: share(rows(), block, sim.threads if threaded else 1)

    def _rows(self, need: Need) -> Callable[[], range]:
        if not need.uses_own_table:
            rows = range(self._layout.store.fields[need.kind].shape[-2:][0])
            return lambda: rows
        table = self.table_of(need)
        if need.kind is Neighbours:
            grid = self._layout.grids[table.name]
            return lambda: range(grid.current().bins_y)
        return lambda: range(table.first_newborn if need.kind is Newborn else 0, len(table))

    def _service(self, kind: Any) -> Supplier:
        dt: Any = np.float32(self._time_step) if self._compiled else self._time_step
        services: dict[Any, Supplier] = {
            Host: lambda sim, _: sim,
            Space: lambda sim, _: sim.space,
            Clock: lambda sim, _: tuple.__new__(Clock, (sim.tick, sim.tick - sim.started, dt)),
            Random: lambda sim, own: dice(own._key(sim)),
            np.random.Generator: lambda sim, own: generator(own._key(sim)),
            Player: lambda sim, own: own._player(sim),
        }
        return services.get(kind) or (
            lambda _, own: next(given for given in own.given if isinstance(given, kind))
        )

    def _key(self, sim: "BaseSimulation") -> int:
        key = tick_key(self._stream, sim.tick)
        # Two clicks during one pause must not roll the same dice.
        return key if isinstance(self._routine, System) else tick_key(key, sim.interventions)

    def _player(self, sim: "BaseSimulation") -> Player:
        assert self._table is not None
        forward, turn, action = sim.held
        selected = self._table.row_of(sim.selected) if sim.selected >= 0 else -1
        return tuple.__new__(Player, (selected, forward, turn, bool(action)))


def block_of(routine: Routine) -> int:
    """0 unless it is a parallel system."""
    return routine.block if isinstance(routine, System) and routine.parallel else 0


def in_table(need: Need) -> bool:
    return need.role in (Role.COLUMN, Role.POOL, Role.NURSERY) or (
        need.role is Role.ROWS and need.uses_own_table
    )


def _lasts_a_setting(need: Need) -> bool:
    of_a_field = need.role is Role.ROWS and not need.uses_own_table
    return of_a_field or need.role in (Role.FIELD, Role.PARAMETER) or need.kind is Space


def _lasts_a_size(need: Need) -> bool:
    return need.role is Role.COLUMN or (need.role is Role.ROWS and need.kind is None)


def _lend(array: Array, writable: bool) -> Array:
    if not writable:
        array = array.view()
        array.setflags(write=False)
    return array
