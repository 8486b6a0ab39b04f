"""The counters that Python shares with a compiled tick."""

from typing import TYPE_CHECKING

from ..jit.frames import Words, words

if TYPE_CHECKING:
    from .simulation import BaseSimulation


@words
class Moment(Words):
    """One for each layout."""

    tick: int
    age: int
    dice_low: int
    dice_high: int
    """Of the system that is running."""
    allocations: int
    """Rises whenever a column or a pool gets a new buffer."""
    heard: int
    """The bits of the events that have happened in this tick."""
    is_watched: int
    """There is an observer."""
    was_hosted: int
    """A system has had the whole simulation in this tick, and so may have killed."""
    is_dying: int
    has_counts: int
    """Some births, deaths or events are not yet in the totals."""
    has_backlog: int

    def follow(self, sim: "BaseSimulation") -> None:
        """Tell kernels what Python keeps."""
        self.tick, self.age = sim.tick, sim.tick - sim.started
        self.heard, self.is_watched = sim.events.bits, len(sim.observers)


@words
class Head(Words):
    """One for each table."""

    count: int
    capacity: int
    limit: int
    room: int
    """How many rows the system that has its `Nursery` may fill."""
    first_newborn: int
    dying: int
    swapped: int
    """How many of the dying have changed places with the living."""
    moves: int
    """Rises whenever positions may have changed."""
    knows_parents: int
    uncounted_births: int
    row_ticks: int
    """Its population, summed over the ticks that the simulation has yet to add up."""
