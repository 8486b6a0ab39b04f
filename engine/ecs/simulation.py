"""A running world. The window, the command line and Python all step this one class."""

import contextlib
import json
import operator
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self, TypeVar, overload

import numpy as np

from ..errors import InputError, log, unknown
from ..jit.cores import available_cores
from ..space.extent import Space
from ..space.neighbours import Neighbours
from . import commands, snapshot
from .access import Access
from .charts import Charts
from .components import Array, Field, LifeStory
from .events import EVENT_DTYPE, Event, EventLog, check_events
from .hashing import state_hash
from .interrupts import DeferredInterrupt
from .layout import Layout
from .life import UNNAMED
from .metrics import absent, metric_of, numbers_of
from .observers import Observer
from .params import Params, Value, check_values
from .playback import Script
from .records import Record
from .referee import MISSION, Referee
from .runner import Runner
from .services import Host
from .system import Routine
from .table import Table
from .unclaimed import Unclaimed
from .world import World
from .write_tracking import Place

R = TypeVar("R", bound=Record)


class BaseSimulation(Host):
    """All of `Simulation` that needs neither files nor graphics."""

    referee_kinds: tuple[type[Referee], ...] = ()

    def __init__(
        self,
        world: World,
        params: Mapping[str, object] | None = None,
        *,
        seed: int = 0,
        preset: str | None = None,
        scene: Any = None,
        threads: int | None = None,
        empty: bool = False,
    ) -> None:
        """`empty` skips set-up, for a snapshot to be restored."""
        self.world = world
        self.scene = scene
        """What an importer made of the file that it was opened from, or None."""
        self.originate(seed, preset, scene)
        self.threads = threads or available_cores()
        self.tick = 0
        """Ticks stepped. It counts on across a restart."""
        self.started = 0
        self.entity_ticks = 0
        """The main population, summed over the ticks that this object has stepped."""
        self.pending: dict[str, Value] = {}
        """Values that wait for a restart."""
        self.selected = -1
        self.held = (0, 0, 0)
        self.log: list[commands.Command] = []
        self.start: snapshot.Snapshot | None = None
        """Where the log begins, for as long as it explains everything since."""
        self.script: Script | None = None
        """A replay's commands, which stepping applies as their ticks come."""
        self.events = EventLog()
        self.records: dict[str, Record] = {}
        self.unclaimed = Unclaimed()
        """State that no loaded code claims; `.names()` lists it."""
        self.next_id = np.zeros(1, np.int64)
        self.interventions = 0
        """Commands that rolled dice since the last tick."""
        self.settings_version = 0
        self.access = Access()
        self.tables: dict[str, Table] = {}
        self.observers: list[Observer] = []
        self.after_tick: list[Callable[[], None]] = []
        self._pending_is_news = False
        defaults = {name: parameter.default for name, parameter in world.parameters.items()}
        self.lay_out(world, defaults | check_values(world.parameters, params or {}))
        if not empty:
            with self.access.working():
                self._set_up()
            self.start = replace(snapshot.take(self, copy=False), arrays={})
        self.runner.varied.now(self)  # so that a mistake in one is found at load
        self.layout.store.tracker.is_open = True

    # Looking

    @overload
    def __getitem__(self, key: str) -> Table: ...
    @overload
    def __getitem__(self, key: type[Field]) -> Array: ...
    def __getitem__(self, key: str | type[Field]) -> Table | Array:
        """A table by name, or a field by class."""
        if not isinstance(key, str):
            store = self.layout.store
            return store.tracker.lend(Place(None, key), store.fields[key])
        if key not in self.tables:
            raise unknown("table", key, self.tables)
        return self.tables[key]

    def field(self, name: str) -> Array:
        fields = {kind.name: kind for kind in self.layout.store.fields}
        if name not in fields:
            raise unknown("field", name, fields)
        return self[fields[name]]

    @property
    def space(self) -> Space:
        return self.layout.space

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def params(self) -> Params:
        """Assigning to one of these is the same as `set`."""
        return self._params

    @property
    def varied(self) -> dict[str, Value]:
        """The present value of each parameter that varies in time. `params` has its slider's."""
        return dict(self.runner.varied.now(self))

    @property
    def age(self) -> int:
        """Ticks since the last restart."""
        return self.tick - self.started

    def neighbours(self, table: str) -> Neighbours:
        """Always up to date, and so always rebuilt: systems name `Neighbours` instead."""
        with self.in_control():
            self[table].head.moves += 1
            return self.layout.grids[table].current(self)

    def find(self, entity: int) -> tuple[Table, int] | None:
        """The table and row of a living entity."""
        rows = ((table, table.row_of(entity)) for table in self.tables.values())
        return next((found for found in rows if found[1] >= 0), None)

    def record(self, kind: type[R]) -> R:
        if (record := self.records.get(kind.name)) is None:
            record = self.records[kind.name] = kind()
            if kind.name in self.unclaimed.records:
                record.from_data(self.unclaimed.records.pop(kind.name))
        if type(record) is not kind:
            raise InputError(f"two records are named {kind.name}; rename one.")
        return record

    def total(self, kind: type[Event]) -> int:
        """How many such events there have been since the last restart."""
        return self.events.totals.get(kind.name, 0)

    def births(self, table: str) -> int:
        """Children born since the last restart, in a table that has `LifeStory`."""
        return self._counted(table, "born")

    def deaths(self, table: str) -> dict[str, int]:
        """Deaths since the last restart by cause, in a table that has `LifeStory`."""
        causes = (*self[table].cause_names, UNNAMED)
        return {cause: self._counted(table, f"died.{cause}") for cause in causes}

    def _counted(self, table: str, what: str) -> int:
        if LifeStory not in self[table]:
            raise InputError(f"the lives of {table} are not counted. Give the table LifeStory.")
        return self.events.totals.get(f"{table}.{what}", 0)

    def metrics(self) -> dict[str, float]:
        """Every metric by name. One that is missing, such as a mean of nobody, is NaN."""
        measured: dict[str, float] = {}
        for metric in self.world.metrics:
            measured |= numbers_of(metric.name, self.call(metric))
        return measured

    def metric(self, name: str) -> float:
        """One of `metrics`, without the cost of measuring the others."""
        metrics = {metric.name: metric for metric in self.world.metrics}
        if (metric := metrics.get(metric_of(name))) is None:
            raise unknown("metric", name, metrics)
        measured = numbers_of(metric.name, self.call(metric))
        return measured.get(name, absent(measured.values()))

    def hash(self) -> str:
        """A digest of the whole simulated state."""
        with self.in_control():
            return state_hash(self)

    def timings(self) -> dict[str, float]:
        """Seconds spent in each system since the last restart or load."""
        seconds = dict.fromkeys((system.name for system in self.world.schedule), 0.0)
        clocks = self.runner.program.nanoseconds
        for binding in self.runner.bindings:
            seconds[binding.routine.name] += clocks.item(binding.number) / 1e9
        return seconds

    def copy(self) -> Self:
        """An independent simulation in the same state, as `copy.deepcopy` and `pickle` give."""
        return snapshot.rebuild(type(self), self.world, snapshot.whole_state(self))

    def branch(self, seed: int) -> Self:
        """A copy that goes on with the dice of another seed: the tape, replayed from here."""
        twin = self.copy()
        twin.script = None
        twin.apply("reseed", seed=seed)
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    # Changing

    def apply(self, command: str, /, **arguments: Any) -> Any:
        """Do what a player can do, between ticks, and log it for rewind and replay.

        What a system, a tool or an action applies is not logged, since it will do so again.
        """
        # Through JSON, so that the first run sees exactly what a replay will.
        logged = json.dumps(arguments, default=lambda number: number.tolist())
        with self.in_control():
            if self.access.is_working:
                return commands.execute(self, command, json.loads(logged))
            with self.access.working(), commands.undone_on_failure(self, command):
                result = commands.execute_for_player(self, command, json.loads(logged))
                self.land_deaths()
        self.log.append(commands.Command(self.tick, command, json.loads(logged)))
        return result

    def set(self, **values: object) -> None:
        """Change parameters. Those that need a restart wait in `pending`."""
        checked = check_values(self.world.parameters, values)
        self.apply("set", values=checked)
        if checked.keys() & self.pending.keys() and not self.access.is_working:
            self._pending_is_news = True

    def restart(self) -> None:
        """Begin life again; the tick counts on. Called by a system, it waits for the tick's end."""
        self.apply("restart")

    def emit(
        self,
        kind: type[Event],
        subject: int = -1,
        x: float = 0,
        y: float = 0,
        other: int = -1,
        value: float = 0,
    ) -> None:
        """Report one event from plain Python."""
        events = np.array([(subject, other, x, y, value)], EVENT_DTYPE)
        if self.layout.store.tracker.is_open:  # Animalcule's own systems are trusted
            check_events(kind, events)
        self.events.post(kind, events, self.tick)

    def sort_by_place(self, table: str) -> None:
        """Put a table's rows in the order of its neighbour grid's bins, in Phase.PREPARE."""
        with self.in_control():
            self.layout.grids[table].sort_table(self)
        self.access.note_change(self)

    # Stepping

    def compile(self, progress: Callable[[str, int, int], None] | None = None) -> None:
        """Compile now what the first tick would, reporting (system, done, total) before each."""
        self.runner.compile(self, self.runner.bindings, progress)

    def step(self, ticks: int = 1) -> None:
        """Ctrl-C waits for the tick's end. After a tick that failed it refuses to go on."""
        if self.access.is_working:
            raise InputError("a system, a tool or an action cannot step its own simulation.")
        if self._pending_is_news:
            self._tell_of_pending()
        with self.in_control(), DeferredInterrupt() as interrupt:
            end = self.tick + operator.index(ticks)
            while self.tick < end:
                if not self.runner.is_compiled:
                    self.compile()
                if interrupt.is_waiting:
                    break
                for observer in self.observers:
                    observer.before_tick(self)
                self.access.is_working = True
                try:
                    self.runner.tick(self, end)
                finally:
                    self.access.is_working = False
                for observer in self.observers:
                    observer.after_tick(self)
                while self.after_tick:
                    self.after_tick.pop(0)()
                if self.script:
                    self.script.catch_up(self)

    def _tell_of_pending(self) -> None:
        self._pending_is_news = False
        if self.pending:
            log.warning(
                "%s will change only at a restart. Call sim.restart(), or pass set= to load.",
                " and ".join(self.pending),
            )

    # For the rest of the engine

    @property
    def is_ticking(self) -> bool:
        return self.layout.store.tracker.is_ticking

    @property
    def referee(self) -> Referee | None:
        record = self.records.get(MISSION)
        return record if isinstance(record, Referee) else None

    def originate(self, seed: int, preset: str | None, scene: Any) -> None:
        self._seed, self.preset, self.scene = seed, preset, scene

    def in_control(self) -> contextlib.AbstractContextManager[None]:
        """Check whatever was written from outside, and trust the state until the block ends."""
        return self.access.taken(self)

    def land_deaths(self) -> None:
        """Between ticks. A world's rules for death run first."""
        self.runner.land_deaths(self)

    def call(self, routine: Routine | Callable[..., Any], *given: object, **keywords: Any) -> Any:
        """Call a metric, layer, tool or any annotated function on the present state."""
        binding, tracker = self.runner.binding_of(self.world, routine), self.layout.store.tracker
        is_from_outside = tracker.is_open and not tracker.is_ticking
        with self.in_control():
            for table in self.tables.values():
                table.head.moves += 1
            if not (is_from_outside and binding.writes_untracked):
                return binding(self, *given, **keywords)
            with self.access.lent(self, binding.writer):  # or the log would seem to explain it
                return binding(self, *given, **keywords)

    def lay_out(self, world: World, params: dict[str, Value]) -> None:
        """Replace all state by empty tables and fields. If the recipe is refused, nothing is."""
        layout = Layout(world, params, self.next_id)
        self.runner = Runner(world, layout.store.moment)
        self.tables = layout.store.tables
        self.world, self.layout, self._params = world, layout, Params(params, self.set)
        layout.store.tracker.owner = weakref.ref(self)
        self.settings_version += 1

    def begin_again(self) -> None:
        """If set-up refuses the new parameters, the old life goes on."""
        self.runner.restart_due = self.is_ticking
        if self.runner.restart_due:
            return
        for observer in self.observers:
            observer.catch_up(self)
        before, next_id, changes = dict(vars(self)), self.next_id[0], self.access.changes
        records = {name: record.to_data() for name, record in self.records.items()}
        try:
            self.lay_out(self.world, self.params | self.pending)
            self.pending, self.selected, self.started = {}, -1, self.tick
            self.events, self.records = EventLog(), dict(self.records)
            self.unclaimed = replace(self.unclaimed, parcels=[], mods={})
            self._set_up()
        except BaseException:
            vars(self).update(before)
            self.next_id[0], self.access.changes, self.access.failure = next_id, changes, None
            for name, data in records.items():
                self.records[name].from_data(data)
            raise
        self.access.note_change(self)
        for observer in self.observers:
            observer.restarted(self)

    def reseed(self, seed: int) -> None:
        """The command of that name: from now on, all dice are those of another seed."""
        if self.is_ticking:
            raise InputError("the seed can change only between ticks.")
        self._seed = seed
        self.settings_version += 1
        self.access.note_change(self)

    def _set_up(self) -> None:
        self.access.is_setting_up = True
        try:
            for routine in self.world.setup_routines:
                self.call(routine)
        finally:
            self.access.is_setting_up = False
        self.land_deaths()
        self.runner.check_own_rules(self)
        self.records[Charts.name] = Charts()
        self.record(Charts).add(self.tick, self.metrics(), self.world.metrics)
