"""A running world. The window, the command line and Python all step this one class."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from ..errors import InputError, SystemFailure, unknown
from ..jit.threads import available_cores
from ..space.extent import Space
from ..space.neighbours import Neighbours
from . import commands, snapshot
from .binding import Binding
from .charts import Charts
from .components import Array, Births, Field
from .events import EVENT_DTYPE, Event, EventLog
from .layout import Layout
from .params import Value, check_values
from .script import Script
from .services import Host, Record
from .system import Phase, Routine, plain
from .table import Table
from .world import World

if TYPE_CHECKING:
    from PIL.Image import Image

R = TypeVar("R", bound=Record)


class Simulation(Host):
    """Made by `animalcule.load`. The same world, seed and commands give the same state."""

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
        self.world, self.seed, self.preset, self.scene = world, seed, preset, scene
        self.threads = threads or available_cores()
        self.tick = self.started = 0
        self.entity_ticks = 0
        """The main population, summed over the ticks that this object has stepped."""
        self.params: dict[str, Value] = {}
        """Change these with `set`."""
        self.pending: dict[str, Value] = {}
        """Values that wait for a restart."""
        self.selected = -1
        self.held = (0, 0, 0)
        self.log: list[commands.Command] = []
        self.script: Script | None = None
        """A replay's commands, which stepping applies as their ticks come."""
        self.events = EventLog()
        self.records: dict[str, Record] = {}
        self.next_id = np.zeros(1, np.int64)
        self.interventions = 0
        """Commands that rolled dice since the last tick."""
        self.settings_version = 0
        self._stepping = self._restart_due = False
        defaults = {name: parameter.default for name, parameter in world.parameters.items()}
        self.lay_out(world, defaults | check_values(world.parameters, params or {}))
        if not empty:
            self._set_up()

    # Looking

    @overload
    def __getitem__(self, key: str) -> Table: ...
    @overload
    def __getitem__(self, key: type[Field]) -> Array: ...
    def __getitem__(self, key: str | type[Field]) -> Table | Array:
        """A table by name, or a field by class."""
        if not isinstance(key, str):
            return self.layout.store.fields[key]
        if key not in self.tables:
            raise unknown("table", key, self.tables)
        return self.tables[key]

    def field(self, name: str) -> Array:
        fields = {kind.name: values for kind, values in self.layout.store.fields.items()}
        if name not in fields:
            raise unknown("field", name, fields)
        return fields[name]

    @property
    def tables(self) -> dict[str, Table]:
        return self.layout.store.tables

    @property
    def space(self) -> Space:
        return self.layout.space

    @property
    def age(self) -> int:
        """Ticks since the last restart."""
        return self.tick - self.started

    def neighbours(self, table: str) -> Neighbours:
        """Always up to date, and so always rebuilt: systems name `Neighbours` instead."""
        self[table].moves += 1
        return self.layout.grids[table].current()

    def find(self, entity: int) -> tuple[Table, int] | None:
        """The table and row of a living entity."""
        rows = ((table, table.row_of(entity)) for table in self.tables.values())
        return next((found for found in rows if found[1] >= 0), None)

    def record(self, kind: type[R]) -> R:
        if kind.name not in self.records:
            self.records[kind.name] = kind()
        return self.records[kind.name]  # type: ignore[return-value]

    def total(self, kind: type[Event]) -> int:
        """How many such events there have been since the last restart."""
        return self.events.totals.get(kind.name, 0)

    def metrics(self) -> dict[str, float]:
        measured: dict[str, Any] = {}
        for metric in self.world.metrics:
            value = self.call(metric)
            if not isinstance(value, Mapping) and (value is None or np.size(value) != 1):
                raise InputError(f"{metric.name}: a metric returns a number or a dict of numbers.")
            if isinstance(value, Mapping):
                measured |= {f"{metric.name}.{key}": part for key, part in value.items()}
            else:
                measured[metric.name] = value
        return {name: np.asarray(value).item() for name, value in measured.items()}

    def hash(self) -> str:
        """A digest of the whole simulated state."""
        return snapshot.state_hash(self)

    def timings(self) -> dict[str, float]:
        """Seconds spent in each system since the last restart or load."""
        seconds = dict.fromkeys((system.name for system in self.world.schedule), 0.0)
        for binding in self._bindings:
            seconds[binding.routine.name] += binding.seconds
        return seconds

    def save(self, path: str | os.PathLike[str]) -> None:
        from ..files.saves import write_save  # noqa: PLC0415 - files build on this module

        write_save(snapshot.take(self, copy=False), Path(path))

    def image(
        self, size: tuple[int, int] = (960, 540), overlays: Sequence[str] = (), zoom: float = 1
    ) -> "Image":
        """The present frame as a Pillow image, which a notebook shows inline."""
        from ..render.studio import portrait  # noqa: PLC0415 - stepping never needs OpenGL

        return portrait(self, size, overlays, zoom)

    def _repr_png_(self) -> bytes | None:
        return self.image()._repr_png_()

    # Changing

    def apply(self, command: str, /, **arguments: Any) -> Any:
        """Do what a player can do, between ticks, and log it for rewind and replay."""
        # Through JSON, so that the first run sees exactly what a replay will.
        logged = json.dumps(arguments, default=lambda number: number.tolist())
        result = commands.execute(self, command, json.loads(logged))
        self._land_deaths()
        self.log.append(commands.Command(self.tick, command, json.loads(logged)))
        return result

    def set(self, **values: object) -> None:
        """Change parameters. Those that need a restart wait in `pending`."""
        self.apply("set", values=check_values(self.world.parameters, values))

    def restart(self) -> None:
        """Begin life again; the tick counts on. Called by a system, it waits for the tick's end."""
        if self._stepping:
            self._restart_due = True
        else:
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
        self.events.post(kind, np.array([(subject, other, x, y, value)], EVENT_DTYPE), self.tick)

    def sort_by_place(self, table: str) -> None:
        """Put a table's rows in the order of its neighbour grid's bins, in Phase.PREPARE."""
        self.layout.grids[table].sort_table(self.threads)

    # Stepping

    def compile(self, progress: Callable[[str, int, int], None] | None = None) -> None:
        """Compile now what the first tick would, reporting (system, done, total) before each."""
        for done, binding in enumerate(self._bindings):
            if progress:
                progress(binding.routine.name, done, len(self._bindings))
            try:
                binding.compile()
            except Exception as error:
                raise SystemFailure(binding.routine.name, self.tick, error) from error

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            self._stepping = True
            try:
                self._tick()
            finally:
                self._stepping = False
            if self.script:
                self.script.catch_up(self)

    def _tick(self) -> None:
        tables = self.tables.values()
        self.entity_ticks += len(next(iter(tables)))
        for table in tables:
            table.first_newborn = len(table)
            table.moves += 1  # Python may have written to a view
        self._run(self._before_births)
        for table in tables:
            if Births in table.columns:
                table.land_births()
        self._run(self._at_birth)
        self._land_deaths()
        self._run(self._after_deaths)
        if self._after_deaths:
            self._land_deaths()
        self.events.end_tick()
        self.tick += 1
        self.interventions = 0
        if self._restart_due:
            self.begin_again()
        elif self.age % (self.world.chart_every * self.record(Charts).stride) == 0:
            self.record(Charts).add(self.tick, self.metrics())

    def _run(self, bindings: list[tuple[int, Binding]]) -> None:
        age, start = self.age, perf_counter()
        for every, binding in bindings:
            if age % every == 0:
                try:
                    binding()
                except Exception as error:
                    raise SystemFailure(binding.routine.name, self.tick, error) from error
                now = perf_counter()
                binding.seconds += now - start
                start = now

    def _land_deaths(self) -> None:
        tables = self.tables.values()
        if self._at_death and any(table.has_dead for table in tables):
            self._run(self._at_death)
        for table in tables:
            table.land_deaths()

    # For the rest of the engine

    def call(self, routine: Routine | Callable[..., Any], *given: object, **keywords: Any) -> Any:
        """Call a metric, layer, tool or any annotated function on the present state."""
        if routine not in self._helpers:
            declared = plain(routine)
            self._helpers[routine] = Binding(self, declared, self.layout.tables_for(declared)[0])
        for table in self.tables.values():
            table.moves += 1
        return self._helpers[routine](*given, **keywords)

    def lay_out(self, world: World, params: dict[str, Value]) -> None:
        """Replace all state by empty tables and fields. If the recipe is refused, nothing is."""
        layout, before = Layout(world, params, self.next_id), dict(vars(self))
        self.world, self.params, self.layout = world, params, layout
        try:
            bound = [
                (system, Binding(self, system, table))
                for system in world.schedule
                for table in layout.tables_for(system)
            ]
        except InputError:
            vars(self).update(before)
            raise
        self._bindings = [binding for _, binding in bound]
        self._before_births = [(s.every, b) for s, b in bound if s.phase < Phase.BIRTH]
        self._at_birth = [(s.every, b) for s, b in bound if s.phase is Phase.BIRTH]
        self._at_death = [(1, b) for s, b in bound if s.phase is Phase.DEATH]
        self._after_deaths = [(s.every, b) for s, b in bound if s.phase > Phase.DEATH]
        self._helpers: dict[object, Binding] = {}
        self.settings_version += 1

    def begin_again(self) -> None:
        """If set-up refuses the new parameters, the old life goes on."""
        self._restart_due = False
        before, next_id = dict(vars(self)), self.next_id[0]
        records = {name: record.to_data() for name, record in self.records.items()}
        try:
            self.lay_out(self.world, self.params | self.pending)
            self.pending, self.selected, self.started = {}, -1, self.tick
            self.events, self.records = EventLog(), dict(self.records)
            self._set_up()
        except (InputError, MemoryError):
            vars(self).update(before)
            self.next_id[0] = next_id
            for name, data in records.items():
                self.records[name].from_data(data)
            raise

    def _set_up(self) -> None:
        for routine in self.world.setup_routines:
            self.call(routine)
        self._land_deaths()
        self.records[Charts.name] = Charts()
        self.record(Charts).add(self.tick, self.metrics())
