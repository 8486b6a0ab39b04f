"""A recipe's systems, each bound to its table, in the order of a tick."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError
from ..jit.compile import JIT_IS_OFF, kernel
from . import births, deaths
from .binding import Binding
from .components import Array, Births, Parent
from .heads import Head
from .layout import Layout
from .program import Program
from .random import stream_key
from .steps import ALWAYS, Chore, Python, Step, Steps, Turn, When, perform
from .system import Phase, System
from .table import Table
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation


class Schedule:
    def __init__(self, world: World, layout: Layout, seed: int) -> None:
        self.bindings: list[Binding] = []
        self.is_compiled = False
        self._seed, self._moment, self._fields = seed, layout.store.moment, layout.store.fields
        self._tables = list(layout.store.tables.values())
        self._turns: dict[Phase, list[Step]] = {phase: [] for phase in Phase}
        for system in world.schedule:
            for table in layout.tables_for(system):
                self.bindings.append(binding := Binding(world, layout, seed, system, table))
                self._turns[system.phase].append(self._turn(system, binding))
        self._packing = [step for table in self._tables for step in table.packing()]

    def _turn(self, system: System, binding: Binding) -> Step:
        step: Step = Turn(binding, binding.steps or [Python(binding)])
        if system.signal:
            signal = self._fields[system.signal].reshape(-1).view(np.uint8)
            step = Chore(_is_raised, lambda: (signal,), [step])
        elif system.awaited:
            name = system.awaited.name
            is_heard = Python(lambda sim: name in sim.events.current, [step])
            step = When(self._moment.word("has_heard"), [is_heard])
        elif system.when is not None:
            if (table := binding.table) is None:
                raise InputError(
                    f"{system.name}: when=Newborn needs a table. Name `rows: Newborn` too."
                )
            step = Chore(_has_newborn, lambda: (table.head,), [step])
        return When(ALWAYS, [step], system.every) if system.every > 1 else step

    def _landing(self, afterwards: Steps = ()) -> list[Step]:
        return deaths.landing(self._tables, self._turns[Phase.DEATH], afterwards)

    @functools.cached_property
    def steps(self) -> Steps:
        """Those of a whole tick."""
        steps = [*map(_beginning, self._tables)]
        steps += [step for phase in Phase if phase <= Phase.LIVE for step in self._turns[phase]]
        for table in self._tables:
            if Births in table.columns:
                steps += [births.landing(table, stream_key(self._seed, f"births of {table.name}"))]
        steps += [*self._turns[Phase.BIRTH], *self._landing(), *self._packing]
        if recording := self._turns[Phase.RECORD]:
            steps += [*recording, *self._landing(self._packing)]
        return steps

    @functools.cached_property
    def _program(self) -> Program:
        return Program(self.steps, self._moment)

    def compile_chores(self, sim: "BaseSimulation") -> None:
        if not JIT_IS_OFF:
            self._program.compile(sim)

    def tick(self, sim: "BaseSimulation", most: int) -> None:
        """It may first step whole ticks that need no Python, up to `most` in all."""
        if JIT_IS_OFF:
            perform(self.steps, sim)
        else:
            self._program.run(sim, most)
        sim.catch_up_with_kernels()
        if self._tables:
            head = self._tables[0].head
            sim.entity_ticks, head.row_ticks = sim.entity_ticks + head.row_ticks, 0

    def land_deaths(self, sim: "BaseSimulation") -> None:
        """Between ticks."""
        perform(self._landing(), sim)
        self.tidy(sim)

    def tidy(self, sim: "BaseSimulation") -> None:
        perform(self._packing, sim)
        sim.catch_up_with_kernels()


def _beginning(table: Table) -> Step:
    return Chore(_begin, lambda: (table.head, table.columns.get(Parent, births.NO_ROWS)))


@kernel
def _begin(head: Head, parents: Array) -> None:
    head.first_newborn = head.count
    head.row_ticks += head.count
    head.moves += 1
    if head.knows_parents:  # or a saved game would know less than one that went on
        head.knows_parents = 0
        for row in range(head.count):
            parents[row] = -1


@kernel
def _has_newborn(head: Head) -> bool:
    return head.first_newborn < head.count


@kernel
def _is_raised(signal: Array) -> bool:
    bits = np.uint8(0)
    for k in range(len(signal)):
        bits |= signal[k]
    return bool(bits != 0)
