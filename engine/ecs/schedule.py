"""A recipe's systems, each bound to its table, in the order of a tick."""

import numpy as np

from ..errors import InputError
from ..jit.compile import kernel
from . import births, deaths
from .binding import Binding
from .components import Array, Births, Dead, Parent
from .events import bits_of
from .heads import Head, Moment
from .pool import packing
from .program import Listing
from .roster import Roster
from .steps import Chore, Python, Step, Turn, When
from .system import Phase, Routine, System
from .table_plan import TablePlan
from .world import World


class Schedule:
    def __init__(self, world: World) -> None:
        roster = world.derived(Roster)
        tables = list(roster.tables.values())
        self.bindings: list[Binding] = []
        self.helpers: dict[Routine, Binding | None] = dict.fromkeys(world.routines)
        """For `sim.call`. Each is bound when it is first called."""
        turns: dict[Phase, list[Step]] = {phase: [] for phase in Phase}
        for system in world.schedule:
            for table in roster.tables_for(system):
                self.bindings.append(binding := Binding(world, system, table, len(self.bindings)))
                turns[system.phase].append(_turn(system, binding))

        self.packing = [step for table in tables for step in packing(table)]
        self.landing = [*deaths.landing(tables, turns[Phase.DEATH]), *self.packing]
        steps = [*map(_beginning, tables)]
        steps += [step for phase in Phase if phase <= Phase.LIVE for step in turns[phase]]
        steps += [births.landing(table) for table in tables if Births in table.columns]
        steps += [*turns[Phase.BIRTH], *self.landing]
        if recording := turns[Phase.RECORD]:
            again = deaths.landing(tables, turns[Phase.DEATH], self.packing)
            late = (n for s in world.schedule if s.phase is Phase.RECORD for n in s.flat_needs)
            may_kill = any(need.writes and issubclass(need.kind, Dead) for need in late)
            steps += [*recording, *(again if may_kill else [When("was_hosted", again)])]
        self.tick = Listing(steps, len(self.bindings))


def _turn(system: System, binding: Binding) -> Step:
    step: Step = Turn(binding, binding.steps or [Python(binding)])
    if signal := system.signal:
        step = Chore(_is_raised, lambda sim: (_bytes_of(sim.layout.store.fields[signal]),), [step])
    elif awaited := system.awaited:
        is_heard = Python(lambda sim: awaited.name in sim.events.current, [step])
        step = When("heard", [is_heard], bits=bits_of(awaited))
    elif system.when is not None:
        if (table := binding.table) is None:
            raise InputError(
                f"{system.name}: when=Newborn needs a table. Name `rows: Newborn` too."
            )
        step = table.chore(_has_newborn, lambda t: (t.head,), [step])
    return When("", [step], system.every) if system.every > 1 else step


def _bytes_of(field: Array) -> Array:
    return field.reshape(-1).view(np.uint8)


def _beginning(table: TablePlan) -> Step:
    return table.chore(_begin, lambda t: (t.moment, t.head, t.columns.get(Parent, births.NO_ROWS)))


@kernel
def _begin(moment: Moment, head: Head, parents: Array) -> None:
    moment.was_hosted = 0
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
