"""An extinction ends an epoch, and life begins again."""

from typing import Any

import numpy as np

from animalcule import Array, Field, Record, Simulation
from animalcule.systems.life import Born, Killed, TopGeneration

from .grid import Square, Squares


class Inhabited(Field, dtype=np.bool_):
    """Whether anything has lived here. A world that starts empty is not an extinction."""


class Lifeless(Field, dtype=np.bool_, scratch=True):
    """Whether nothing lives now."""


class WalledIn(Field, dtype=np.int64, default=-1):
    """How many walls there were when the founders last found no room, or -1 if they found it."""


class Ruins(Record):
    """What earlier epochs leave. The player's own restart clears it all away."""

    def __init__(self) -> None:
        self.births = self.kills = self.max_generation = 0
        self._walls: Array | None = None
        self._just_fallen = False

    def fall(self, sim: Simulation, keep_walls: bool) -> None:
        """Take in the epoch that ends with this tick."""
        self.births += sim.total(Born)
        self.kills += sim.total(Killed)
        self.max_generation = max(self.max_generation, int(sim[TopGeneration][0]))
        self._walls = sim[Squares] == Square.WALL if keep_walls else None
        self._just_fallen = True

    def hand_over(self) -> Array | None:
        """For set-up: the walls that it inherits, if any."""
        if not self._just_fallen:
            self.births = self.kills = self.max_generation = 0
        walls, self._walls, self._just_fallen = self._walls, None, False
        return walls

    def to_data(self) -> Any:
        """Set-up takes the walls in the tick that left them, so no save holds any."""
        return {"births": self.births, "kills": self.kills, "max_generation": self.max_generation}

    def from_data(self, data: Any) -> None:
        totals = [data.get(name, 0) for name in self.to_data()]
        if not all(type(total) is int and 0 <= total < 1 << 62 for total in totals):
            raise ValueError("its totals from earlier epochs are damaged")
        self.births, self.kills, self.max_generation = totals
        self._walls, self._just_fallen = None, False
