"""Who has a simulation's state: the engine, which trusts it, or code whose writes it checks."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ..errors import InputError, SystemFailure
from ..jit.compile import is_mod_code
from .components import Births, Data, Dead
from .guard import guard

if TYPE_CHECKING:
    from .simulation import Simulation

T = TypeVar("T")


class Borrower(NamedTuple):
    name: str
    checked: bool = True
    read_only: bool = False


_PROGRAM = Borrower("")
"""It has the state whenever nothing else has."""


class Custody:
    """Its methods are handed the simulation, since to hold it would make a cycle."""

    def __init__(self) -> None:
        self.failure: str | None = None
        """Why the state is half made, and may be neither stepped nor saved."""
        self.is_working = False
        """In a tick, a command or set-up, where whatever happens follows from the log."""
        self.is_setting_up = False
        self.changes = 0
        """Rises with each change that can no longer be undone."""
        self._borrower = _PROGRAM

    @contextlib.contextmanager
    def taken(self, sim: "Simulation") -> Iterator[None]:
        if self.failure:
            raise InputError(
                f"this simulation is half way through a change, since {self.failure}. "
                "Go on from a save or a copy."
            )
        if not sim.layout.store.loans.is_open:
            yield
            return
        try:
            if self._take_back(sim) and self._borrower is _PROGRAM:
                sim.land_deaths()
            yield
        finally:
            sim.layout.store.loans.reopen(sim.layout.store)

    @contextlib.contextmanager
    def lent(self, sim: "Simulation", borrower: Borrower) -> Iterator[None]:
        """If the block raises, or leaves the state unsound, its changes are undone."""
        outer, self._borrower = self._borrower, borrower
        sim.layout.store.loans.is_open = True
        try:
            yield
            self._take_back(sim, finished=not sim.is_ticking and not self.is_setting_up)
        except BaseException:
            if ledger := sim.layout.store.loans.close(sim.layout.store):
                ledger.undo(sim.layout.store)
            raise
        finally:
            self._borrower = outer

    def show(self, sim: "Simulation", name: str, look: Callable[["Simulation"], T]) -> T:
        """Let a panel read the state. A mod's is held to that."""
        with self.taken(sim):
            if not is_mod_code(look):
                return look(sim)
            with self.lent(sim, Borrower(name, read_only=True)):
                return look(sim)

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        was, self.is_working = self.is_working, True
        try:
            yield
        finally:
            self.is_working = was

    @contextlib.contextmanager
    def starting_over(self, sim: "Simulation") -> Iterator[None]:
        """For replacing the whole state, whatever became of the old one."""
        was_open, sim.start = sim.layout.store.loans.is_open, None
        self.failure = "it could not be restored"
        try:
            yield
            self.failure = None
        finally:
            sim.layout.store.loans.is_open = was_open

    @contextlib.contextmanager
    def moving_rows(self, sim: "Simulation") -> Iterator[None]:
        try:
            self._take_back(sim)
            yield
            self.note_change(sim)
        finally:
            sim.layout.store.loans.reopen(sim.layout.store)

    def land_kills(self, sim: "Simulation") -> None:
        if self._borrower is _PROGRAM:
            with self.taken(sim):
                pass

    def note_change(self, sim: "Simulation") -> None:
        self.changes += 1
        if not self.is_working:
            sim.start = None

    def _take_back(self, sim: "Simulation", finished: bool = False) -> bool:
        """Close the loans, and return whether anything changed.

        A mod's own world is held to its `check` only once a change is `finished`.
        """
        store, borrower = sim.layout.store, self._borrower
        if (ledger := store.loans.close(store)) is None or not (changed := ledger.changes(store)):
            return False
        check = sim.world.check
        try:
            if borrower.read_only and (kept := [p for p in changed if _lasts(p.kind)]):
                raise ValueError(f"it changed {kept[0].kind.name}, but may only look")
            if borrower.checked:
                guard(sim, changed)
            if (finished or borrower is _PROGRAM) and check and is_mod_code(check):
                sim.call(check)
        except BaseException as error:
            ledger.undo(store)
            if not isinstance(error, ValueError) or sim.is_ticking:
                raise
            if borrower is _PROGRAM:
                raise InputError(f"what was last written from Python is undone: {error}") from None
            raise SystemFailure(borrower.name, sim.tick, error) from error
        if not borrower.read_only:
            self.note_change(sim)
        return True


def _lasts(kind: type[Data]) -> bool:
    return not kind.scratch or kind in (Births, Dead)
