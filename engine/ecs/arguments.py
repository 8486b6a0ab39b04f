"""Finds what a routine's signature asks for, and keeps it up to date between calls."""

import enum
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import JIT_IS_OFF
from ..jit.frames import Frame, Word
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
from .signature import Need, Newborn, Role
from .system import Routine, System
from .table import Table
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation

Supplier = Callable[["BaseSimulation", "Arguments"], Any]
"""It is handed both, since to hold either would make a cycle that keeps a dropped world alive."""


class Wants(enum.IntEnum):
    """When a compiled system needs Python to bring its frame up to date."""

    NEVER = 0
    IF_EVENTFUL = 1
    """In a tick with an event, or while something is selected."""
    ALWAYS = 2


class Arguments:
    """Python is given them anew for each call. A compiled system's follow the state by address."""

    def __init__(
        self, world: World, layout: Layout, seed: int, routine: Routine, table: Table | None
    ) -> None:
        self._layout, self._routine, self._table = layout, routine, table
        self._compiled = isinstance(routine, System) and routine.is_compiled
        self.stream, self._time_step = stream_key(seed, routine.name), world.time_step
        varying = () if isinstance(routine, Variation) else world.variations
        self._varied = {variation.parameter for variation in varying}
        self.given: tuple[object, ...] = ()
        """What only the caller knows: a `Brush` or a `View`."""
        self.outboxes: list[Outbox] = []

        needs = routine.flat_needs
        self.growing = [self.table_of(n) for n in needs if n.role is Role.NURSERY]
        viewed = dict.fromkeys(self.table_of(n) for n in needs if in_table(n))
        self.sources = list(viewed or layout.store.tables.values())
        """The tables whose rows may each emit events."""
        self._needs = list(_unbundled(routine.needs))
        self._has_bundles = any(need.role is Role.BUNDLE for need in routine.needs)
        self._suppliers = [self._supplier(need) for need in self._needs]
        self._passing = [k for k, need in enumerate(self._needs) if not self._lasts(need)]
        self._lasting: list[Any] = []
        self._setting = -1
        if self._compiled:
            wants = [self._wants(need) for need in self._needs]
            self.wants = max(wants, default=Wants.NEVER)
            self._fickle = [k for k, wanted in enumerate(wants) if wanted]

    def table_of(self, need: Need) -> Table:
        table = self._layout.store.table_with(need.other) if need.other else self._table
        assert table is not None
        return table

    def gather(self, sim: "BaseSimulation") -> Sequence[Any]:
        return self.nest(self.values(sim))

    def values(self, sim: "BaseSimulation") -> list[Any]:
        """With each bundle spread out."""
        if self._setting != sim.settings_version:
            values = [supply(sim, self) for supply in self._suppliers]
            self._lasting, self._setting = values.copy(), sim.settings_version
            for k in self._passing:
                self._lasting[k] = None
            return values
        values, suppliers = self._lasting.copy(), self._suppliers
        for k in self._passing:
            values[k] = suppliers[k](sim, self)
        return values

    def nest(self, values: list[Any]) -> Sequence[Any]:
        return _nested(self._routine.needs, iter(values)) if self._has_bundles else values

    def frame(self, sim: "BaseSimulation") -> Frame:
        """It lasts until a buffer or a setting changes, but for what it `wants`."""
        frame = Frame(self.values(sim))
        for k in self._passing:
            frame.follow(k, self._words(self._needs[k]))
        return frame

    def refresh(self, frame: Frame, sim: "BaseSimulation") -> None:
        for k in self._fickle:
            frame.replace(k, self._suppliers[k](sim, self))

    def _lasts(self, need: Need) -> bool:
        """Until a setting changes."""
        is_fixed = need.role in (Role.FIELD, Role.PARAMETER) or need.kind is Space
        return is_fixed and not self._varies(need)

    def _wants(self, need: Need) -> Wants:
        is_sorted = need.role is Role.NEIGHBOURS or need.kind is Neighbours
        if is_sorted or need.role is Role.BUNDLE or self._varies(need):
            return Wants.ALWAYS
        listens = need.role is Role.HAPPENED or need.kind is Player
        return Wants.IF_EVENTFUL if listens else Wants.NEVER

    def _words(self, need: Need) -> Sequence[Word | None]:
        """Where a compiled tick keeps each leaf of an argument up to date."""
        if need.role in (Role.COLUMN, Role.POOL):
            table = self.table_of(need)
            rows = table.head.word("room" if table in self.growing else "count")
            if need.role is Role.COLUMN:
                return [rows]
            limit = Word.from_buffer(table.pools[need.kind].limit)
            return [None, rows, None, limit if resizes(self._routine, need) else None]
        if need.role is Role.ROWS and need.kind in (None, Newborn):
            head = self.table_of(need).head
            return [head.word("first_newborn") if need.kind else None, head.word("count")]
        names = {Clock: ("tick", "age"), Random: ("dice_low", "dice_high")}
        is_service = need.role is Role.SERVICE
        return list(
            map(self._layout.store.moment.word, names.get(need.kind, ()) if is_service else ())
        )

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
            case Role.COLUMN:
                return self._column(need)
            case Role.BUNDLE:
                parts = [self._supplier(part) for part in _unbundled(need.parts)]
                return lambda sim, own: kind.assemble(
                    *_nested(need.parts, (supply(sim, own) for supply in parts))
                )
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
                return lambda _, __: table.nursery
            case Role.EMIT:
                self.outboxes.append(outbox := Outbox(kind))
                return lambda _, own: outbox.open(sum(t.head.capacity for t in own.sources))
            case Role.HAPPENED:
                return lambda sim, _: sim.events.this_tick(kind)
            case Role.RECORD:
                return lambda sim, _: sim.record(kind)
        return self._service(kind)

    def _column(self, need: Need) -> Supplier:
        table, kind, writes = self.table_of(need), need.kind, need.writes
        if kind not in table.columns:
            table[kind]  # fails now, with a clear message
        head, columns = table.head, table.columns
        if table in self.growing:
            return lambda _, __: _lend(columns[kind][: head.room], writes)
        return lambda _, __: _lend(columns[kind][: head.count], writes)

    def _pool(self, need: Need) -> Supplier:
        spans, pool = self._column(need), self.table_of(need).pools[need.kind]
        writes, grows = need.writes, resizes(self._routine, need)

        def runs(sim: "BaseSimulation", own: Arguments) -> Runs:
            data, limit = _lend(pool.data, writes), pool.limit.item() if grows else -1
            return tuple.__new__(Runs, (data, spans(sim, own), pool.top, limit))

        return runs

    def _shared(self, rows: Callable[[], range]) -> Supplier:
        routine = self._routine
        if not (block := block_of(routine)):
            return lambda _, __: rows()
        assert isinstance(routine, System)
        threaded = self._compiled and not JIT_IS_OFF and routine.can_share_rows
        per_thread = routine.per_thread
        return lambda sim, _: share(rows(), block, sim.threads if threaded else 1, per_thread)

    def _rows(self, need: Need) -> Callable[[], range]:
        if not need.uses_own_table:
            rows = range(self._layout.store.fields[need.kind].shape[-2:][0])
            return lambda: rows
        table = self.table_of(need)
        if need.kind is Neighbours:
            grid = self._layout.grids[table.name]
            return lambda: range(grid.current().bins_y)
        return lambda: range(table.head.first_newborn if need.kind is Newborn else 0, len(table))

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
        key = tick_key(self.stream, sim.tick)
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


def resizes(routine: Routine, need: Need) -> bool:
    return need.role is Role.POOL and need.writes and not block_of(routine)


def _unbundled(needs: tuple[Need, ...]) -> Iterator[Need]:
    """One that is assembled stays whole."""
    for need in needs:
        is_spread = need.role is Role.BUNDLE and not need.is_assembled
        yield from _unbundled(need.parts) if is_spread else (need,)


def _nested(needs: tuple[Need, ...], values: Iterator[Any]) -> list[Any]:
    return [
        tuple.__new__(need.kind, _nested(need.parts, values))
        if need.role is Role.BUNDLE and not need.is_assembled
        else next(values)
        for need in needs
    ]


def _lend(array: Array, writable: bool) -> Array:
    if not writable:
        array = array.view()
        array.setflags(False)  # by keyword it takes three times as long
    return array
