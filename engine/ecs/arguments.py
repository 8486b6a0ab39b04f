"""Finds what a routine's signature asks for, and keeps it up to date between calls."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import unknown
from ..jit.compile import JIT_IS_OFF
from ..jit.frames import Frame, address_of
from ..jit.thread_pool import share
from ..space.extent import Space
from ..space.neighbours import Neighbours
from .components import Array
from .declarations import Variation
from .events import Event, Outbox, bits_of
from .layout import parameter_value
from .pool import Runs
from .random import Random, dice, generator, stream_key, tick_key
from .roster import Roster
from .services import Brush, Clock, Host, Player, View
from .signature import Need, Newborn, Role
from .system import Routine, System
from .table_plan import TablePlan
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation

Supplier = Callable[["BaseSimulation"], Any]
Follower = tuple[int, Callable[["BaseSimulation"], int]]
"""A leaf of an argument, and the address of the word that a compiled tick keeps it in."""


ALWAYS, IF_SELECTED = 1, 2
"""With the bits of events: when a compiled system needs Python to bring its frame up to date."""


class Arguments:
    """Python is given them anew for each call. A compiled system's follow the state by address."""

    def __init__(self, world: World, routine: Routine, table: TablePlan | None) -> None:
        self._roster, self._routine, self._table = world.derived(Roster), routine, table
        self._compiled = isinstance(routine, System) and routine.is_compiled
        self._batched = isinstance(routine, System) and routine.batched
        self._time_step = world.time_step
        varying = () if isinstance(routine, Variation) else world.variations
        self._varied = {variation.parameter for variation in varying}
        self.outboxes: list[tuple[type[Event], Callable[[BaseSimulation], Outbox]]] = []

        needs = routine.flat_needs
        nurseries = (self.table_of(n) for n in needs if n.role is Role.NURSERY)
        self.growing = list(dict.fromkeys(nurseries))
        viewed = dict.fromkeys(self.table_of(n).name for n in needs if in_table(n))
        self.sources = list(viewed or world.tables)
        """The tables whose rows may each emit events."""
        spread = list(enumerate(_unbundled(routine.needs)))
        self._has_bundles = any(need.role is Role.BUNDLE for need in routine.needs)
        self._given = [(k, need.kind) for k, need in spread if need.kind in (Brush, View)]
        self._given += [
            (k, np.ndarray) for k, n in spread if self._batched and n.role is Role.HAPPENED
        ]
        self._suppliers = [self._supplier(need) for _, need in spread]
        self._passing = [k for k, need in spread if not self._lasts(need)]
        self._followers = [(k, *each) for k, need in spread for each in self._following(need)]
        self._fickle = [k for k, need in spread if self._wants(need)]
        self._wanted = sum({self._wants(need) for _, need in spread})
        searched = (n for n in needs if n.role is Role.NEIGHBOURS or n.kind is Neighbours)
        self.sorted = list(dict.fromkeys(self.table_of(need).name for need in searched))
        """The tables whose `Neighbours` it names."""

    def table_of(self, need: Need) -> TablePlan:
        return self._roster.table_of(need, self._table)

    def gather(self, sim: "BaseSimulation", given: Sequence[object] = ()) -> Sequence[Any]:
        values = self.values(sim)
        for k, kind in self._given:
            values[k] = next((value for value in given if isinstance(value, kind)), values[k])
        return self.nest(values)

    def values(self, sim: "BaseSimulation") -> list[Any]:
        """With each bundle spread out."""
        setting, lasting = sim.layout.lasting.get(self, (-1, []))
        if setting != sim.settings_version:
            values = [supply(sim) for supply in self._suppliers]
            sim.layout.lasting[self] = sim.settings_version, (lasting := values.copy())
            for k in self._passing:
                lasting[k] = None
            return values
        values, suppliers = lasting.copy(), self._suppliers
        for k in self._passing:
            values[k] = suppliers[k](sim)
        return values

    def nest(self, values: list[Any]) -> Sequence[Any]:
        return _nested(self._routine.needs, iter(values)) if self._has_bundles else values

    def stream(self, sim: "BaseSimulation") -> int:
        return stream_key(sim.seed, self._routine.name)

    def frame(self, sim: "BaseSimulation") -> Frame:
        """It lasts until a buffer or a setting changes, but for what it `wants`."""
        frame = Frame(self.values(sim))
        for k, leaf, address in self._followers:
            frame.follow(k, leaf, address(sim))
        return frame

    def wants(self, sim: "BaseSimulation") -> int:
        """After a refresh. Events that it put in the frame must be taken out again."""
        return ALWAYS if self._wanted & sim.events.bits else self._wanted

    def refresh(self, frame: Frame, sim: "BaseSimulation") -> None:
        for k in self._fickle:
            frame.replace(k, self._suppliers[k](sim))

    def _lasts(self, need: Need) -> bool:
        """Until a setting changes."""
        is_fixed = need.role in (Role.FIELD, Role.PARAMETER) or need.kind is Space
        return is_fixed and not self._varies(need)

    def _wants(self, need: Need) -> int:
        if need.role is Role.BUNDLE or self._varies(need):
            return ALWAYS
        if need.role is Role.HAPPENED:
            return bits_of(need.kind)
        return IF_SELECTED if need.kind is Player else 0

    def _following(self, need: Need) -> list[Follower]:
        if need.role in (Role.COLUMN, Role.POOL):
            table = self.table_of(need)
            rows = _head_word(table.name, "room" if table in self.growing else "count")
            if need.role is Role.COLUMN:
                return [(0, rows)]
            limit = (3, lambda sim: address_of(sim.tables[table.name].pools[need.kind].limit))
            return [(1, rows), limit] if resizes(self._routine, need) else [(1, rows)]
        if need.role is Role.ROWS and need.kind in (None, Newborn):
            name = self.table_of(need).name
            rows_end = (1, _head_word(name, "count"))
            return [(0, _head_word(name, "first_newborn")), rows_end] if need.kind else [rows_end]
        if need.role is Role.NEIGHBOURS:
            sizes = ("starts", "count", "count", "count", "count", "bins_x", "bins_y")
            return [(k, _bins_word(self.table_of(need).name, size)) for k, size in enumerate(sizes)]
        if need.kind is Neighbours:
            return [(1, _bins_word(self.table_of(need).name, "bins_y"))]
        if need.kind in (Clock, Random):
            words = ("tick", "age") if need.kind is Clock else ("dice_low", "dice_high")
            return list(enumerate(map(_moment_word, words)))
        return []

    def _varies(self, need: Need) -> bool:
        name = need.kind.name if need.role is Role.PARAMETER else ""
        return self._routine.renamed.get(name, name) in self._varied

    def _supplier(self, need: Need) -> Supplier:
        kind, routine, compiled = need.kind, self._routine, self._compiled
        match need.role:
            case Role.COLUMN:
                return self._column(need)
            case Role.BUNDLE:
                parts = [self._supplier(part) for part in _unbundled(need.parts)]
                return lambda sim: kind.assemble(*_nested(need.parts, (p(sim) for p in parts)))
            case Role.PARAMETER if self._varies(need):
                return lambda sim: parameter_value(routine, kind, sim.varied, compiled)
            case Role.PARAMETER:
                return lambda sim: parameter_value(routine, kind, sim.params, compiled)
            case Role.POOL:
                return self._pool(need)
            case Role.FIELD:
                return lambda sim: _lend(sim.layout.store.fields[kind].view(), need.writes)
            case Role.ROWS:
                return self._shared(self._rows(need))
            case Role.NEIGHBOURS:
                name = self.table_of(need).name
                return lambda sim: sim.layout.grids[name].current(sim)
            case Role.NURSERY:
                name = self.table_of(need).name
                return lambda sim: sim.tables[name].nursery
            case Role.EMIT:
                return self._emitter(kind)
            case Role.HAPPENED if self._batched:
                return lambda sim: sim.events.dated(kind, sim.tick)
            case Role.HAPPENED:
                return lambda sim: sim.events.this_tick(kind)
            case Role.RECORD:
                return lambda sim: sim.record(kind)
        return self._service(kind)

    def _column(self, need: Need) -> Supplier:
        plan, kind, writes = self.table_of(need), need.kind, need.writes
        if kind not in plan.columns:
            raise unknown(f"component of {plan.name}", kind.name, [k.name for k in plan.columns])
        name, is_growing = plan.name, plan in self.growing

        def column(sim: "BaseSimulation") -> Array:
            head = (table := sim.tables[name]).head
            return _lend(table.columns[kind][: head.room if is_growing else head.count], writes)

        return column

    def _pool(self, need: Need) -> Supplier:
        spans, name = self._column(need), self.table_of(need).name
        writes, grows = need.writes, resizes(self._routine, need)

        def runs(sim: "BaseSimulation") -> Runs:
            pool = sim.tables[name].pools[need.kind]
            data, limit = _lend(pool.data.view(), writes), pool.limit.item() if grows else -1
            return tuple.__new__(Runs, (data, spans(sim), pool.top, limit))

        return runs

    def _emitter(self, kind: type[Event]) -> Supplier:
        key, sources = object(), self.sources

        def outbox(sim: "BaseSimulation") -> Outbox:
            outboxes = sim.layout.outboxes
            return outboxes.get(key) or outboxes.setdefault(key, Outbox(kind))

        self.outboxes.append((kind, outbox))
        return lambda sim: outbox(sim).open(sum(sim.tables[t].head.capacity for t in sources))

    def _shared(self, rows: Supplier) -> Supplier:
        routine = self._routine
        if not (block := block_of(routine)):
            return rows
        assert isinstance(routine, System)
        threaded = self._compiled and not JIT_IS_OFF and routine.can_share_rows
        per_thread = routine.per_thread
        return lambda sim: share(rows(sim), block, sim.threads if threaded else 1, per_thread)

    def _rows(self, need: Need) -> Supplier:
        if not need.uses_own_table:
            return lambda sim: range(sim.layout.store.fields[need.kind].shape[-2:][0])
        name = self.table_of(need).name
        if need.kind is Neighbours:
            return lambda sim: range(sim.layout.grids[name].current(sim).bins_y)
        if need.kind is Newborn:
            return lambda sim: range(sim.tables[name].head.first_newborn, len(sim.tables[name]))
        return lambda sim: range(sim.tables[name].head.count)

    def _service(self, kind: Any) -> Supplier:
        dt: Any = np.float32(self._time_step) if self._compiled else self._time_step
        services: dict[Any, Supplier] = {
            Host: lambda sim: sim,
            Space: lambda sim: sim.space,
            Clock: lambda sim: tuple.__new__(Clock, (sim.tick, sim.tick - sim.started, dt)),
            Random: lambda sim: dice(self._key(sim)),
            np.random.Generator: lambda sim: generator(self._key(sim)),
            Player: self._player,
        }
        return services.get(kind, lambda _: None)

    def _key(self, sim: "BaseSimulation") -> int:
        key = tick_key(self.stream(sim), sim.tick)
        # Two clicks during one pause must not roll the same dice.
        return key if isinstance(self._routine, System) else tick_key(key, sim.interventions)

    def _player(self, sim: "BaseSimulation") -> Player:
        assert self._table is not None
        forward, turn, action = sim.held
        selected = sim.tables[self._table.name].row_of(sim.selected)
        return tuple.__new__(Player, (selected, forward, turn, bool(action)))


def _head_word(table: str, name: str) -> Callable[["BaseSimulation"], int]:
    return lambda sim: sim.tables[table].head.address(name)


def _bins_word(table: str, name: str) -> Callable[["BaseSimulation"], int]:
    return lambda sim: sim.layout.grids[table].bins(sim.threads).held.address(name)


def _moment_word(name: str) -> Callable[["BaseSimulation"], int]:
    return lambda sim: sim.layout.store.moment.address(name)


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


def _lend(view: Array, writable: bool) -> Array:
    if not writable:
        view.flags.writeable = False
    return view
