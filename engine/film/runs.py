"""A simulation that a film can visit at any moment: later, earlier, or between two ticks."""

import bisect
import contextlib
import math
from collections.abc import Callable
from operator import attrgetter

from ..ecs import snapshot
from ..ecs.simulation import BaseSimulation
from ..files.presets import Opening
from ..render.motion import Motion

_MOST_COPIES, _BUDGET_BYTES = 24, 256 << 20
_TICK = attrgetter("tick")


class Run:
    def __init__(self, sim: BaseSimulation, title: str, view: Opening, label: str = "") -> None:
        self.sim, self.title, self.view, self.label = sim, title, view, label
        self.first, self.pace = sim.tick, view.pace or sim.world.pace
        self.motion, self.share = Motion(), 1.0
        """The moment shown is this share of the way through the simulation's last tick."""
        self.goes_on: Callable[[], bool] = lambda: True
        """Asked before each tick."""
        self.returns: set[int] = set()
        """Ticks at which to keep a copy in passing, since the film will come back to them."""
        self._copies: list[BaseSimulation] = []

    @property
    def time(self) -> float:
        return self.sim.tick - 1 + self.share

    def keep(self) -> None:
        """Copy the present state. Where copies lie thickest one goes, to stay within a budget."""
        copies = self._copies
        if self.sim.tick not in map(_TICK, copies):
            bisect.insort(copies, self.sim.copy(), key=_TICK)
        most = min(_BUDGET_BYTES // (snapshot.take(self.sim, copy=False).size + 1), _MOST_COPIES)
        while len(copies) > max(most, 2):
            gaps = {k: copies[k + 1].tick - copies[k - 1].tick for k in range(1, len(copies) - 1)}
            del copies[min(gaps, key=gaps.__getitem__)]

    def go_to(self, time: float) -> None:
        tick = math.ceil(time)
        is_within = time != tick
        # To be within a tick, that tick must have been watched.
        latest = tick - (is_within and not (tick == self.sim.tick and self.share < 1))
        usable = [copy for copy in self._copies if copy.tick <= latest]
        if usable and not usable[-1].tick <= self.sim.tick <= latest:
            self.sim, self.motion = usable[-1].copy(), Motion()
        assert self.sim.tick <= tick, "no copy was kept from before then"
        while self.sim.tick < tick and self.goes_on():
            if self.sim.tick in self.returns:
                self.keep()
            if is_within and self.sim.tick == tick - 1:
                self.motion.note(self.sim)
            self.sim.step()
        self.share = 1 - (tick - time) if self.sim.tick == tick else 1

    def showing(self) -> contextlib.AbstractContextManager[None]:
        return self.motion.at(self.sim, self.share)
