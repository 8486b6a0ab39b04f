"""The snapshots that rewind and redo start from, thinned to fit a budget of memory."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from ..ecs import snapshot
from ..ecs.commands import Command
from ..ecs.world import World
from ..loading.simulation import Simulation

BUDGET_BYTES = 512 << 20
_MOST_CHECKPOINTS = 300
_ABANDONED_SHARE = 0.25
"""Of a full budget, what is left to lines that only redo can reach."""


class Moment(NamedTuple):
    tick: int
    commands: int
    """How much of the log had been applied."""


class Checkpoint(NamedTuple):
    moment: Moment
    state: snapshot.Snapshot
    size: int
    world: World
    mark: Command | None
    """The entry that it follows. A log that holds this very object is the same up to there."""

    def lies_on(self, log: Sequence[Command]) -> bool:
        count = self.moment.commands
        return self.mark is None or (count <= len(log) and log[count - 1] is self.mark)


class Checkpoints:
    def __init__(self, sim: Simulation, budget: int = BUDGET_BYTES) -> None:
        self._budget = budget
        self.present = [_taken(sim, None)]
        """Those of the line being played, in order. The first and the last are never dropped."""
        self._abandoned: list[Checkpoint] = []

    @property
    def size(self) -> int:
        return _size(self.present) + _size(self._abandoned)

    def add(self, sim: Simulation, mark: Command) -> None:
        sim.log.append(mark)
        present, abandoned = self.present, self._abandoned
        present.append(_taken(sim, mark))
        while self._crowding([*present, *abandoned]) > 1:
            if abandoned and (len(present) < 3 or self._crowding(abandoned) > _ABANDONED_SHARE):
                del abandoned[_least_missed(abandoned)]
            elif len(present) > 2:
                del present[_least_missed(present)]
            else:
                return

    def _crowding(self, points: Sequence[Checkpoint]) -> float:
        return max(len(points) / _MOST_CHECKPOINTS, _size(points) / self._budget)

    def follow(self, log: Sequence[Command]) -> None:
        """Make this log's checkpoints the present ones."""
        points = sorted([*self.present, *self._abandoned], key=lambda point: point.moment)
        self.present = [point for point in points if point.lies_on(log)]
        self._abandoned = [point for point in points if not point.lies_on(log)]

    def before(self, moment: Moment) -> Checkpoint:
        return self.present[bisect.bisect(self.present, moment, key=lambda point: point.moment) - 1]


def _taken(sim: Simulation, mark: Command | None) -> Checkpoint:
    state = snapshot.take(sim)
    return Checkpoint(Moment(sim.tick, len(sim.log)), state, state.size, sim.world, mark)


def _size(points: Sequence[Checkpoint]) -> int:
    return sum(point.size for point in points)


def _least_missed(points: Sequence[Checkpoint]) -> int:
    """The checkpoint whose loss leaves the smallest gap for its age."""
    ticks = [point.moment.tick for point in points]
    return min(
        range(1, len(ticks) - 1),
        key=lambda k: (ticks[k + 1] - ticks[k - 1]) / (ticks[-1] - ticks[k] + 1),
        default=0,
    )
