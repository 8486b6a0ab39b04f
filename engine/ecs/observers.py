"""How a recorder follows a simulation. It is no part of the state, and changes none."""

from typing import TYPE_CHECKING, Protocol

from .components import Array

if TYPE_CHECKING:
    from .simulation import BaseSimulation


class Observer(Protocol):
    """One of `sim.observers`."""

    def before_tick(self, sim: "BaseSimulation") -> None: ...

    def catch_up(self, sim: "BaseSimulation") -> None:
        """The last look at a tick's events, or at the world before a restart."""

    def restarted(self, sim: "BaseSimulation") -> None:
        """The tables are new ones."""

    def after_tick(self, sim: "BaseSimulation") -> None:
        """The state is whole again, so an error here loses nothing."""


class RowObserver(Protocol):
    """One of `table.observers`."""

    def born(self, first: int, parents: Array) -> None:
        """The rows from `first` on, which are yet to be filled, came from these rows or -1."""

    def dying(self, rows: Array) -> None: ...
