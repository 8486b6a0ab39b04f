"""Rewind, undo and replays, all from one log of commands and some snapshots along it."""

from dataclasses import replace
from typing import NamedTuple

from ..ecs import snapshot
from ..ecs.commands import Command
from ..ecs.script import CAMERA, CHECK, Script
from ..ecs.simulation import Simulation
from ..files.replays import Replay

BUDGET_BYTES = 512 << 20
_MOST_CHECKPOINTS = 300
_SECONDS_BETWEEN = 0.25
"""Of stepping, and so about the longest that a rewind re-simulates until the budget thins them."""


class Moment(NamedTuple):
    tick: int
    commands: int
    """How much of the log had been applied."""


class _Checkpoint(NamedTuple):
    moment: Moment
    state: snapshot.Snapshot


class History:
    """After a rewind the future is kept, to scrub through, until something new happens."""

    def __init__(self, sim: Simulation, *, from_seed: bool, budget: int = BUDGET_BYTES) -> None:
        self._sim, self._from_seed, self._budget = sim, from_seed, budget
        self._checkpoints = [_Checkpoint(self.now, snapshot.take(sim))]
        self._future: tuple[int, list[Command]] | None = None
        self._seconds = 0.0
        self._camera: Command | None = None

    @property
    def now(self) -> Moment:
        return Moment(self._sim.tick, len(self._sim.log))

    @property
    def span(self) -> tuple[int, int]:
        """The first and last ticks that `go_to` can reach."""
        last = self._future[0] if self._future else self._sim.tick
        script = self._sim.script
        return self._checkpoints[0].moment.tick, max(last, script.end) if script else last

    @property
    def has_future(self) -> bool:
        return self._future is not None

    def forget_future(self) -> None:
        if self._future:
            now, self._future = self.now, None
            self._checkpoints = [point for point in self._checkpoints if point.moment <= now]

    def stepped(self, seconds: float) -> None:
        """Call after each new tick."""
        self._seconds += seconds
        if self._seconds >= _SECONDS_BETWEEN:
            self._seconds = 0
            sim = self._sim
            sim.log.append(Command(sim.tick, CHECK, {"hash": sim.hash()}))
            self._checkpoints.append(_Checkpoint(self.now, snapshot.take(sim)))
            self._thin()

    def _thin(self) -> None:
        """Drop the checkpoint whose loss leaves the smallest gap for its age."""
        points, now = self._checkpoints, self._sim.tick
        while len(points) > 2 and (
            len(points) > _MOST_CHECKPOINTS or sum(p.state.size for p in points) > self._budget
        ):
            ticks = [point.moment.tick for point in points]
            gaps = [
                (ticks[k + 1] - ticks[k - 1]) / (now - ticks[k]) for k in range(1, len(ticks) - 1)
            ]
            del points[1 + gaps.index(min(gaps))]

    def go_to(self, tick: int, commands: int | None = None) -> None:
        """Be at `tick` exactly as it was: after its commands, or after the log's first so many."""
        sim, script = self._sim, self._sim.script
        head, log = self._future or (sim.tick, list(sim.log))
        tick = min(max(tick, self.span[0]), self.span[1])
        if script and tick > sim.tick:
            sim.step(tick - sim.tick)
            return
        if commands is None:
            commands = sum(command.tick <= tick for command in log)
        start = max(
            (point for point in self._checkpoints if point.moment <= (tick, commands)),
            key=lambda point: point.moment,
        )
        sim.script = None
        snapshot.restore(sim, start.state)
        for command in log[start.moment.commands : commands]:
            if command.name not in (CAMERA, CHECK):
                sim.step(command.tick - sim.tick)
                sim.apply(command.name, **command.arguments)
        sim.step(tick - sim.tick)
        sim.log, self._future = log[:commands], (head, log)
        self._camera = next((c for c in reversed(sim.log) if c.name == CAMERA), None)
        if script:  # a replay plays on from the new place
            sim.script = Script([*log[commands:], *script.waiting], script.end)
            sim.script.camera = self._camera
            self.forget_future()

    def note_camera(self, seen: dict[str, object]) -> None:
        sim = self._sim
        if self._future or sim.script or (self._camera and self._camera.arguments == seen):
            return
        self._camera = camera = Command(sim.tick, CAMERA, seen)
        replaceable = len(sim.log) > self._checkpoints[-1].moment.commands
        if replaceable and sim.log[-1][:2] == camera[:2]:
            sim.log[-1] = camera
        else:
            sim.log.append(camera)

    def replay(self) -> Replay:
        sim, (first, start) = self._sim, self._checkpoints[0]
        commands = [*sim.log[first.commands :], Command(sim.tick, CHECK, {"hash": sim.hash()})]
        return Replay(replace(start, arrays={}) if self._from_seed else start, commands, sim.tick)
