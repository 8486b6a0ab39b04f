"""Joins one routine to one simulation: calls it, and deals with what it did."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..jit.compile import JIT_IS_OFF
from ..jit.rows import native_type
from .arguments import Arguments, block_of, in_table
from .components import Position
from .guard import guard
from .services import Host
from .signature import Role, flatten
from .system import Routine, System
from .table import Table

if TYPE_CHECKING:
    from .simulation import Simulation


class Binding:
    def __init__(self, sim: "Simulation", routine: Routine, table: Table | None) -> None:
        self.routine, self.table, self._sim = routine, table, sim
        self.seconds = 0.0
        self._arguments = arguments = Arguments(sim, routine, table)
        self._parallel = bool(block_of(routine))

        needs = list(flatten(routine.needs))
        written = [(arguments.table_of(n), n.kind) for n in needs if n.writes and in_table(n)]
        self._filled = {
            growing: frozenset(kind for holder, kind in written if holder is growing)
            for growing in (arguments.table_of(n) for n in needs if n.role is Role.NURSERY)
        }
        self._moved = [table for table, kind in written if kind is Position]
        if isinstance(routine, System) and any(need.kind is Host for need in needs):
            self._moved = list(sim.tables.values())
        fields = [(None, n.kind) for n in needs if n.writes and n.role is Role.FIELD]
        checked = isinstance(routine, System) and routine.checked
        self._guarded: list[tuple[Table | None, Any]] = [*written, *fields] if checked else []

        self._call: Callable[..., Any] | None = None
        compiled = isinstance(routine, System) and routine.is_compiled
        if not compiled or JIT_IS_OFF:
            self._call = _quietly(routine.function) if compiled else routine.function
            if self._parallel:
                roles = [need.role for need in routine.needs]
                self._call = _block_by_block(self._call, roles.index(Role.ROWS))

    def compile(self) -> Callable[..., Any]:
        """Call the machine code directly: numba's dispatch would cost more than a small system."""
        if self._call is None:
            assert isinstance(self.routine, System)
            kernel: Any = self.routine.kernel
            self._call = kernel.compile(tuple(map(native_type, self._arguments.gather())))
        return self._call

    def __call__(self, *given: object, **keywords: Any) -> Any:
        """`given` holds what only the caller knows: a `Brush` or a `View`."""
        call, arguments = self._call or self.compile(), self._arguments
        arguments.given = given
        result = call(*arguments.gather(), **keywords)
        if self._filled:
            for table, filled in self._filled.items():
                table.close_nursery(arguments.nurseries[table], filled)
        if self._guarded:
            guard(self._sim, self._guarded)
        for table in self._moved:
            table.moves += 1
        for outbox in arguments.outboxes:
            if (events := outbox.close(self._parallel)) is not None:
                self._sim.events.post(outbox.kind, events, self._sim.tick)
        return result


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
