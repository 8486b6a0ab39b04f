"""Runs a recipe's schedule on one layout: its ticks, and the routines that are called between."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ..errors import SystemFailure
from ..jit.compile import is_mod_code
from .binding import Binding
from .charts import Charts
from .heads import Moment
from .life import add_up
from .program import Listing, Program
from .roster import Roster
from .schedule import Schedule
from .steps import Steps
from .system import Routine, plain
from .variation import VariedValues
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation

Progress = Callable[[str, int, int], None]


class Runner:
    """Its methods are handed the simulation, since to hold it would make a cycle."""

    def __init__(self, world: World, moment: Moment) -> None:
        self._schedule, self._moment = world.derived(Schedule), moment
        self.bindings = self._schedule.bindings
        self.program, self.varied = Program(self._schedule.tick, moment), VariedValues(world)
        self.is_compiled = self.restart_due = False
        self._own_check = world.check if world.check and is_mod_code(world.check) else None
        self._helpers: dict[object, Binding] = {}

    def compile(
        self, sim: "BaseSimulation", bindings: Iterable[Binding], progress: Progress | None = None
    ) -> None:
        """Any that are left out will be compiled when they first run."""
        with sim.in_control():
            for done, binding in enumerate(bindings):
                if progress:
                    progress(binding.routine.name, done, len(self.bindings))
                try:
                    self.program.compile(sim, binding)
                except Exception as error:
                    raise SystemFailure(binding.routine.name, sim.tick, error) from error
            self.program.compile(sim, None)
        self.is_compiled = True

    def tick(self, sim: "BaseSimulation", end: int) -> None:
        """One tick or, while nothing needs Python, several, up to the tick `end`."""
        world = sim.world
        if world.variations:
            self.varied.now(sim)  # or its failure would pass for that of a system
        period = world.chart_every * sim.record(Charts).stride
        ticks = min(end - sim.tick, period - sim.age % period)
        if sim.script and sim.script.waiting:
            ticks = min(ticks, sim.script.waiting[0].tick - sim.tick)
        is_followed = sim.observers or sim.referee or world.variations or self._own_check
        self._in_systems(sim, self.program.run, 1 if is_followed or sim.events.current else ticks)
        if sim.tables:
            main = next(iter(sim.tables.values())).head
            sim.entity_ticks, main.row_ticks = sim.entity_ticks + main.row_ticks, 0
        for observer in sim.observers:
            observer.catch_up(sim)
        sim.events.end_tick()
        sim.tick += 1
        sim.interventions = 0
        if self.restart_due:
            sim.begin_again()
        elif sim.age % period == 0:
            sim.record(Charts).add(sim.tick, sim.metrics(), world.metrics)
        if referee := sim.referee:
            referee.after_tick(sim)

    def land_deaths(self, sim: "BaseSimulation") -> None:
        if any(table.has_dead for table in sim.tables.values()):
            for table in (table for table in sim.tables.values() if not table.plan.is_ordered):
                table.forget_newborn()
            with sim.access.working():
                self._in_systems(sim, self.perform, self._schedule.landing)
        else:
            self.perform(sim, self._schedule.packing)

    def _in_systems(self, sim: "BaseSimulation", run: Callable[..., None], what: object) -> None:
        tracker = sim.layout.store.tracker
        tracker.is_ticking = True
        try:
            run(sim, what)
            add_up(sim)
            self.check_own_rules(sim)
        except BaseException as error:
            sim.access.failure = str(error) or f"tick {sim.tick} was interrupted"
            sim.access.changes += 1
            sim.after_tick.clear()
            raise
        finally:
            tracker.is_ticking = False

    def check_own_rules(self, sim: "BaseSimulation") -> None:
        """A mod's world must not reach a state that its own `check` would refuse to load."""
        if check := self._own_check:
            try:
                sim.call(check)
            except ValueError as error:
                raise SystemFailure(plain(check).name, sim.tick, error) from error

    def perform(self, sim: "BaseSimulation", steps: Steps) -> None:
        """Steps that are no part of the tick's own. Give the same list each time."""
        asides = self.program.asides
        if steps and id(steps) not in asides:
            asides[id(steps)] = Program(Listing(steps, len(self.bindings)), self._moment)
        if steps:
            asides[id(steps)].run(sim, 1)
        add_up(sim)

    def binding_of(self, world: World, routine: Routine | Callable[..., Any]) -> Binding:
        """A recipe's own routines are bound once for all its simulations."""
        shared: dict[Any, Any] = self._schedule.helpers
        helpers = shared if routine in shared else self._helpers
        if (binding := helpers.get(routine)) is None:
            declared = plain(routine)
            table = world.derived(Roster).tables_for(declared)[0]
            binding = helpers[routine] = Binding(world, declared, table)
        return binding
