"""Joins one routine to one simulation: calls it, and deals with what it did."""

from collections.abc import Callable
from types import GeneratorType
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import JIT_IS_OFF
from ..jit.rows import native_type
from .access import Writer
from .arguments import Arguments, block_of, in_table
from .components import Position
from .declarations import Action, Layer, Metric, Tool
from .events import check_events
from .layout import Layout
from .services import Host
from .signature import Role, flatten
from .system import Routine, System
from .table import Table
from .world import World
from .write_checks import guard
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation


class Binding:
    def __init__(
        self, world: World, layout: Layout, seed: int, routine: Routine, table: Table | None
    ) -> None:
        self.routine, self.table = routine, table
        self.seconds = 0.0
        self._arguments = arguments = Arguments(world, layout, seed, routine, table)
        self._parallel = bool(block_of(routine))

        needs = list(flatten(routine.needs))
        written = [(arguments.table_of(n), n.kind) for n in needs if n.writes and in_table(n)]
        self._filled = {
            growing: frozenset(kind for holder, kind in written if holder is growing)
            for growing in (arguments.table_of(n) for n in needs if n.role is Role.NURSERY)
        }
        self._hosted = any(need.kind is Host for need in needs)
        self._struck = {table for table, kind in written if kind in table.causes}
        self._moved = [table for table, kind in written if kind is Position]
        if isinstance(routine, System) and self._hosted:
            self._moved = list(layout.store.tables.values())
        self._written = [Place(table.name, kind) for table, kind in written]
        self._written += [Place(t.name, k, pooled=True) for t, k in written if k in t.pools]
        self._written += [Place(None, n.kind) for n in needs if n.writes and n.role is Role.FIELD]
        self._guarded = routine.checked and isinstance(routine, System) and not self._hosted
        self._tracked = (self._hosted or bool(self._written) or bool(self._filled)) and (
            isinstance(routine, Tool | Action) or (routine.checked and not self._guarded)
        )

        self._is_simple = not (self._hosted or self._filled or self._guarded or self._struck)

        self._call: Callable[..., Any] | None = None
        compiled = isinstance(routine, System) and routine.is_compiled
        if not compiled or JIT_IS_OFF:
            self._call = _quietly(routine.function) if compiled else routine.function
            if self._parallel:
                roles = [need.role for need in routine.needs]
                self._call = _block_by_block(self._call, roles.index(Role.ROWS))

    def compile(self, sim: "BaseSimulation") -> Callable[..., Any]:
        """Call the machine code directly: numba's dispatch would cost more than a small system."""
        if self._call is None:
            assert isinstance(self.routine, System)
            kernel: Any = self.routine.kernel
            self._call = kernel.compile(tuple(map(native_type, self._arguments.gather(sim))))
        return self._call

    def __call__(self, sim: "BaseSimulation", /, *given: object, **keywords: Any) -> Any:
        """`given` holds what only the caller knows: a `Brush` or a `View`."""
        arguments = self._arguments
        arguments.given = given
        if self._tracked:
            result = self._call_tracked(sim, keywords)
        elif self._is_simple and self._call:
            result = self._call(*arguments.gather(sim), **keywords)
        else:
            result = self._invoke(sim, keywords)
            if self._guarded:
                guard(sim, [place for place in self._written if not place.pooled])
        for table in self._moved:
            table.moves += 1
        for outbox in arguments.outboxes:
            if (events := outbox.close(self._parallel)) is not None:
                if self.routine.checked:
                    check_events(outbox.kind, events)
                sim.events.post(outbox.kind, events, sim.tick)
        return result

    def _invoke(self, sim: "BaseSimulation", keywords: dict[str, Any]) -> Any:
        call, arguments = self._call or self.compile(sim), self._arguments
        try:
            result = call(*arguments.gather(sim), **keywords)
        finally:
            if self._hosted:
                arguments.release()
        if self._filled:
            for table, filled in self._filled.items():
                table.close_nursery(arguments.nurseries[table], filled)
        for table in self._struck:
            table.heed_causes()
        return result

    def _call_tracked(self, sim: "BaseSimulation", keywords: dict[str, Any]) -> Any:
        routine, store = self.routine, sim.layout.store
        looks = isinstance(routine, Metric | Layer)
        with sim.access.lent(sim, Writer(routine.name, routine.checked, read_only=looks)):
            for place in self._written:
                store.tracker.note(place, store.at(place))
            for table in self._filled:
                store.tracker.note_births(table.name, len(table))
            result = self._invoke(sim, keywords)
            # A layer that yields does its work only now.
            return list(result) if isinstance(result, GeneratorType) else result


def _block_by_block(function: Callable[..., Any], slot: int) -> Callable[..., Any]:
    """A parallel system that is not compiled runs on one thread."""

    def call(*arguments: Any) -> None:
        first, stop, size, *_ = arguments[slot]
        for start in range(first, stop, size):
            rows = range(start, min(start + size, stop))
            function(*arguments[:slot], rows, *arguments[slot + 1 :])

    return call


def _quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """With the JIT off, let numbers overflow and divide by zero as silently as with it on."""
    return np.errstate(all="ignore")(function)
