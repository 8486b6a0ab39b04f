"""Who has a simulation's state: the engine, which trusts it, or code whose writes it checks."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ..errors import InputError, SystemFailure
from ..jit.compile import is_mod_code
from .components import Births, Data, Dead
from .write_checks import guard
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation

S = TypeVar("S", bound="BaseSimulation")
T = TypeVar("T")


class Writer(NamedTuple):
    name: str
    checked: bool = True
    read_only: bool = False
    places: Sequence[Place] = ()
    growing: Sequence[str] = ()
    """The arrays and the tables' nurseries that its signature hands it, past the tracker."""


_PROGRAM = Writer("")
"""It has the state whenever nothing else has."""


class Access:
    """Its methods are handed the simulation, since to hold it would make a cycle."""

    def __init__(self) -> None:
        self.failure: str | None = None
        """Why the state is half made, and may be neither stepped nor saved."""
        self.is_working = False
        """In a tick, a command or set-up, where whatever happens follows from the log."""
        self.is_setting_up = False
        self.changes = 0
        """Rises with each change that can no longer be undone."""
        self._writer = _PROGRAM

    @contextlib.contextmanager
    def taken(self, sim: "BaseSimulation") -> Iterator[None]:
        if self.failure:
            raise InputError(
                f"this simulation is half way through a change, since {self.failure}. "
                "Go on from a save or a copy."
            )
        if not sim.layout.store.tracker.is_open:
            yield
            return
        try:
            if self._take_back(sim) and self._writer is _PROGRAM:
                sim.land_deaths()
            yield
        finally:
            self._reopen(sim)

    @contextlib.contextmanager
    def lent(self, sim: "BaseSimulation", writer: Writer) -> Iterator[None]:
        """If the block raises, or leaves the state unsound, its changes are undone."""
        outer, self._writer = self._writer, writer
        sim.layout.store.tracker.is_open = True
        try:
            self._note_arguments(sim)
            yield
            self._take_back(sim, finished=not sim.is_ticking and not self.is_setting_up)
        except BaseException:
            if undo_log := sim.layout.store.tracker.close(sim.layout.store):
                undo_log.undo(sim.layout.store)
            raise
        finally:
            self._writer = outer

    def show(self, sim: S, name: str, look: Callable[[S], T]) -> T:
        """Let a panel read the state. A mod's is held to that."""
        with self.taken(sim):
            if not is_mod_code(look):
                return look(sim)
            with self.lent(sim, Writer(name, read_only=True)):
                return look(sim)

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        was, self.is_working = self.is_working, True
        try:
            yield
        finally:
            self.is_working = was

    @contextlib.contextmanager
    def starting_over(self, sim: "BaseSimulation") -> Iterator[None]:
        """For replacing the whole state, whatever became of the old one."""
        was_open, sim.start = sim.layout.store.tracker.is_open, None
        self.failure = "it could not be restored"
        try:
            yield
            self.failure = None
        finally:
            sim.layout.store.tracker.is_open = was_open

    @contextlib.contextmanager
    def moving_rows(self, sim: "BaseSimulation") -> Iterator[None]:
        try:
            self._take_back(sim)
            yield
            self.note_change(sim)
        finally:
            self._reopen(sim)

    def land_kills(self, sim: "BaseSimulation") -> None:
        if self._writer is _PROGRAM:
            with self.taken(sim):
                pass

    def note_change(self, sim: "BaseSimulation") -> None:
        self.changes += 1
        if not self.is_working:
            sim.start = None

    def _reopen(self, sim: "BaseSimulation") -> None:
        sim.layout.store.tracker.reopen(sim.layout.store)
        self._note_arguments(sim)

    def _note_arguments(self, sim: "BaseSimulation") -> None:
        store = sim.layout.store
        for place in self._writer.places:
            store.tracker.note(place, store.at(place))
        for table in self._writer.growing:
            store.tracker.note_births(table, len(store.tables[table]))

    def _take_back(self, sim: "BaseSimulation", finished: bool = False) -> bool:
        """Close the tracker, and return whether anything changed.

        A mod's own world is held to its `check` only once a change is `finished`.
        """
        store, writer = sim.layout.store, self._writer
        undo_log = store.tracker.close(store)
        if undo_log is None or not (changed := undo_log.changes(store)):
            return False
        check, kept = sim.world.check, [place for place in changed if _lasts(place.kind)]
        try:
            if writer.read_only and kept:
                raise ValueError(f"it changed {kept[0].kind.name}, but may only look")
            if writer.checked:
                guard(sim, changed)
            if (finished or writer is _PROGRAM) and check and is_mod_code(check):
                sim.call(check)
        except BaseException as error:
            undo_log.undo(store)
            if not isinstance(error, ValueError) or sim.is_ticking:
                raise
            if writer is _PROGRAM:
                raise InputError(f"what was last written from Python is undone: {error}") from None
            raise SystemFailure(writer.name, sim.tick, error) from error
        if kept:
            self.note_change(sim)
        return True


def _lasts(kind: type[Data]) -> bool:
    return not kind.scratch or issubclass(kind, Births | Dead)
