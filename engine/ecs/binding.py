"""Joins one routine to one table of a recipe: calls it, and deals with what it did."""

from collections.abc import Callable
from types import GeneratorType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import JIT_IS_OFF, is_mod_code, kernel
from ..jit.thread_pool import block_size
from . import births, deaths
from .access import Writer
from .arguments import Arguments, block_of, in_table, resizes
from .backlog import holding
from .components import Array, Position
from .declarations import Action, Layer, Metric, Tool
from .events import Event, Outbox, check_events, must_post
from .heads import Head
from .life import add_up
from .neighbour_index import sorting
from .pool import making_room
from .roster import Roster
from .services import Host
from .signature import Role
from .steps import Call, Chore, Python, Step
from .system import Routine, System
from .table_plan import TablePlan
from .world import World
from .write_checks import guard, guarding
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation


class Binding:
    """A compiled system is a few `steps`. Any other routine is called."""

    def __init__(
        self, world: World, routine: Routine, table: TablePlan | None, number: int = -1
    ) -> None:
        """`number` is a system's place in the schedule."""
        self.routine, self.table, self.number = routine, table, number
        self._arguments = arguments = Arguments(world, routine, table)
        self._parallel = bool(block_of(routine))

        needs, roster = routine.flat_needs, world.derived(Roster)
        written = [(arguments.table_of(n), n.kind) for n in needs if n.writes and in_table(n)]
        self._growing = arguments.growing
        pools = (making_room(arguments.table_of(n), n.kind) for n in needs if resizes(routine, n))
        self._before = [*map(births.opening, self._growing), *pools]
        self._after = [
            births.closing(growing, {kind for holder, kind in written if holder is growing})
            for growing in self._growing
        ]
        for struck in dict.fromkeys(table for table, kind in written if kind in table.causes):
            self._after += deaths.heeding(struck)

        self._hosted = hosted = any(need.kind is Host for need in needs)
        self._moved = [table for table, kind in written if kind is Position]
        if isinstance(routine, System) and hosted:
            self._moved = list(roster.tables.values())
        places = [Place(table.name, kind) for table, kind in written]
        places += [Place(None, n.kind) for n in needs if n.writes and n.role is Role.FIELD]
        pooled = [Place(t.name, kind, True) for t, kind in written if kind in t.pools]
        looks, growing = isinstance(routine, Metric | Layer), [t.name for t in self._growing]
        self.writer = Writer(routine.name, routine.checked, looks, places + pooled, growing)
        is_guarded = routine.checked and isinstance(routine, System) and not hosted
        self._guarded = places if is_guarded else []
        can_write = bool(hosted or places or growing)
        self._tracked = can_write and (
            isinstance(routine, Tool | Action) or (routine.checked and not is_guarded)
        )
        looks |= routine.function in (*world.hooks, *world.exporters.values())
        self.writes_untracked = can_write and not (self._tracked or looks)

        self.steps: list[Step] = []
        self._function = routine.function
        is_compiled = isinstance(routine, System) and routine.is_compiled
        if isinstance(routine, System) and is_compiled and not JIT_IS_OFF:
            self.steps = [
                *self._before,
                *map(sorting, arguments.sorted),
                Call(routine.kernel, arguments),
                *self._after,
                *guarding(world, roster, self._guarded),
                *map(_moving, self._moved),
                *(step for each in arguments.outboxes for step in self._posting(world, *each)),
            ]
        elif is_compiled:
            self._function = _quietly(routine.function)
        if self._parallel:
            roles = [need.role for need in routine.needs]
            self._function = _block_by_block(self._function, roles.index(Role.ROWS))

    def __call__(self, sim: "BaseSimulation", /, *given: object, **keywords: Any) -> Any:
        """`given` holds what only the caller knows: a `Brush` or a `View`."""
        arguments = self._arguments
        for _, outbox in arguments.outboxes:
            outbox(sim).tickets[0] = 0  # its last call may have failed
        if self.steps:
            return sim.runner.perform(sim, self.steps)
        if self._hosted:
            sim.layout.store.moment.was_hosted = 1
            add_up(sim)
        if self._tracked:
            with sim.access.lent(sim, self.writer):
                result = self._invoke(sim, given, keywords)
                if isinstance(result, GeneratorType):  # a layer that yields works only now
                    result = list(result)
        else:
            result = self._invoke(sim, given, keywords)
            if self._guarded:
                guard(sim, self._guarded)
        for table in self._moved:
            sim.tables[table.name].head.moves += 1
        for _, outbox in arguments.outboxes:
            self._post(sim, outbox(sim))
        return result

    def hear(self, sim: "BaseSimulation", events: Array) -> None:
        """Call a `batched` system with events that have waited."""
        self._function(*self._arguments.gather(sim, (events,)))

    def _invoke(
        self, sim: "BaseSimulation", given: tuple[object, ...], keywords: dict[str, Any]
    ) -> Any:
        if self._before:
            sim.runner.perform(sim, self._before)
        result = self._function(*self._arguments.gather(sim, given), **keywords)
        if self._after:
            sim.runner.perform(sim, self._after)
        return result

    def _posting(
        self, world: World, kind: type[Event], outbox: Callable[["BaseSimulation"], Outbox]
    ) -> list[Step]:
        is_heard = any(kind.name == other.name for other in world.event_kinds)
        is_checked = self.routine.checked and not is_mod_code(kind)
        is_urgent = is_checked or bool(kind.splash) or world.derived(_has_hosted_mod)
        is_wanted = is_heard or is_urgent

        def arguments(sim: "BaseSimulation") -> tuple[object, ...]:
            return sim.layout.store.moment, outbox(sim).tickets, outbox(sim).uncounted, is_wanted

        can_wait = self.number >= 0 and not (is_urgent or self._parallel)
        posting = Chore(must_post, arguments, [Python(lambda sim: self._post(sim, outbox(sim)))])
        return [*(holding(world, self.routine, kind, outbox) if can_wait else ()), posting]

    def _post(self, sim: "BaseSimulation", outbox: Outbox) -> None:
        if outbox.tickets[0]:
            entities = sum([len(sim.tables[name]) for name in self._arguments.sources])
            events = outbox.close(entities, self._parallel)
            if self.routine.checked:
                check_events(outbox.kind, events)
            sim.events.post(outbox.kind, events, sim.tick)


def _has_hosted_mod(world: World) -> bool:
    """A mod's system that names `Simulation` can `call` a function that listens for anything."""
    return any(need.kind is Host for s in world.systems if s.checked for need in s.flat_needs)


def _moving(table: TablePlan) -> Step:
    return table.chore(_note_move, lambda t: (t.head,))


@kernel
def _note_move(head: Head) -> None:
    head.moves += 1


def _block_by_block(function: Callable[..., Any], slot: int) -> Callable[..., Any]:
    """A parallel system that is not compiled runs on one thread."""

    def call(*arguments: Any) -> None:
        first, stop, least, most, *_ = arguments[slot]
        size = block_size(stop - first, least, most)
        for start in range(first, stop, size):
            rows = range(start, min(start + size, stop))
            function(*arguments[:slot], rows, *arguments[slot + 1 :])

    return call


def _quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """With the JIT off, let numbers overflow and divide by zero as silently as with it on."""
    return np.errstate(all="ignore")(function)
