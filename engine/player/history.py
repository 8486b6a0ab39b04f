"""Rewind, undo, redo and replays, all from a log of commands and some snapshots along it."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ..ecs import snapshot
from ..ecs.commands import Command
from ..ecs.playback import CAMERA, CHECK, Script
from ..errors import InputError
from ..files.replays import Replay
from ..files.saving import replay_to_now
from ..loading.simulation import Simulation
from .checkpoints import Checkpoints, Moment

_SECONDS_BETWEEN = 0.25
"""Of stepping, and so about the longest that a rewind re-simulates until the budget thins them."""
_MOST_SECONDS_BETWEEN, _CHECKING_SHARE = 1, 0.015
"""A large world's checkpoints lie further apart, to take no more than this share of the time."""
_RECIPE = "(recipe)"
"""A log's entry for a change of mods. A replay starts after the last one."""


class Line(NamedTuple):
    """One way that a game has gone, from its start to an end."""

    tick: int
    log: list[Command]

    @property
    def end(self) -> Moment:
        return Moment(self.tick, len(self.log))

    def parting_from(self, other: "Line") -> Moment:
        """The last moment that both share."""
        pairs = enumerate(zip(self.log, other.log, strict=False))
        shared = next((n for n, (a, b) in pairs if a is not b), min(len(self.log), len(other.log)))
        ticks = (x.log[shared].tick if shared < len(x.log) else x.tick for x in (self, other))
        return Moment(min(ticks), shared)


class History:
    """After a rewind the future is kept, to scrub through, until something new happens."""

    def __init__(self, sim: Simulation, *, from_seed: bool) -> None:
        self._sim, self._from_seed = sim, from_seed
        self.checkpoints = Checkpoints(sim)
        self._future: Line | None = None
        self._recipes: list[Callable[[], None]] = []
        self._seconds, self._seconds_between = 0.0, _SECONDS_BETWEEN
        self._logged_camera: Command | None = None
        self._seen: dict[str, object] | None = None
        self._taken_over: Script | None = None

    @property
    def now(self) -> Moment:
        return Moment(self._sim.tick, len(self._sim.log))

    @property
    def span(self) -> tuple[int, int]:
        """The first and last ticks that `go_to` can reach."""
        last, script = (self._future or self._sim).tick, self._sim.script
        return self.checkpoints.present[0].moment.tick, max(last, script.end) if script else last

    @property
    def has_future(self) -> bool:
        return self._future is not None

    def forget_future(self) -> None:
        self._future = None
        self.checkpoints.follow(self._sim.log)

    def stepped(self, seconds: float) -> None:
        """Call after new ticks."""
        self._seconds += seconds
        if self._seconds >= self._seconds_between:
            self._check()

    def _check(self) -> None:
        sim, self._seconds, began = self._sim, 0, time.thread_time()
        self.checkpoints.add(sim, Command(sim.tick, CHECK, {"hash": sim.hash()}))
        affordable = (time.thread_time() - began) / _CHECKING_SHARE
        self._seconds_between = min(max(affordable, _SECONDS_BETWEEN), _MOST_SECONDS_BETWEEN)

    def line(self) -> Line:
        """The present line, future and all. Its end becomes the last of the present checkpoints."""
        if self._future:
            return self._future
        if self.checkpoints.present[-1].moment != self.now:
            self._check()
        return Line(self._sim.tick, list(self._sim.log))

    def go_to(self, tick: int, commands: int | None = None) -> None:
        """Be at `tick` exactly as it was: after its commands, or after the log's first so many."""
        sim = self._sim
        tick = min(max(tick, self.span[0]), self.span[1])
        if sim.script and tick > sim.tick:
            self.step(tick - sim.tick)
            return
        line = self.line()
        if commands is None:
            commands = sum(command.tick <= tick for command in line.log)
        self._reach(Moment(tick, commands), line)

    def follow(self, line: Line) -> None:
        """Go to the end of a line that was left earlier."""
        self.checkpoints.follow(line.log)
        self._reach(line.end, line)

    def step(self, ticks: int) -> None:
        """If a tick fails, the world is as it was before that tick."""
        sim, first = self._sim, self._sim.tick
        try:
            sim.step(ticks)
        except Exception:
            # A tick is counted once its systems have run, and before its metrics are measured.
            failed = sim.tick if sim.access.failure else max(sim.tick - 1, first)
            self.roll_back(Moment(failed, sum(command.tick <= failed for command in sim.log)))
            raise

    def roll_back(self, moment: Moment) -> None:
        """Return from a state that is not worth keeping, such as half a tick."""
        self._reach(moment, Line(self._sim.tick, self._sim.log))
        self.forget_future()

    def _reach(self, moment: Moment, line: Line) -> None:
        sim, script, start = self._sim, self._sim.script, self.checkpoints.before(moment)
        sim.script, sim.log = None, []
        try:
            snapshot.restore(sim, start.state, start.world)
            for command in line.log[start.moment.commands : moment.commands]:
                if command.name not in (CAMERA, CHECK):
                    sim.step(command.tick - sim.tick)
                    self._do_again(command)
            sim.step(moment.tick - sim.tick)
        except Exception:  # a mod in plain Python need not do twice what it did once
            snapshot.restore(sim, start.state, start.world)
            moment = start.moment
            raise
        finally:
            sim.log = line.log[: moment.commands]
            self._future = None if moment == line.end else line
            self._logged_camera = _last_camera(sim.log)
            if script:  # a replay plays on from the new place
                commands = [*line.log[moment.commands :], *script.waiting]
                sim.script = Script(commands, script.end, script.has_last)
                sim.script.camera = self._logged_camera
                self.forget_future()

    def _do_again(self, command: Command) -> None:
        if command.name == _RECIPE:
            self._recipes[command.arguments["number"]]()
        else:
            self._sim.apply(command.name, **command.arguments)

    def changed_recipe(self, change: Callable[[], None]) -> None:
        """Call after `change` has given the world other mods, so that it can be done again."""
        self._recipes.append(change)
        mark = Command(self._sim.tick, _RECIPE, {"number": len(self._recipes) - 1})
        self.checkpoints.add(self._sim, mark)

    def note_camera(self, seen: dict[str, object], *, directed: bool = False) -> None:
        """Unless a replay's own camera has `directed` this frame, the player's takes its place."""
        sim, self._seen = self._sim, seen
        if self._future or (sim.script and directed):
            return
        if sim.script and sim.script is not self._taken_over:
            sim.script.waiting = deque(c for c in sim.script.waiting if c.name != CAMERA)
            self._taken_over, self._logged_camera = sim.script, _last_camera(sim.log)
        if self._logged_camera and self._logged_camera.arguments == seen:
            return
        self._logged_camera = camera = Command(sim.tick, CAMERA, seen)
        if sim.log and sim.log[-1][:2] == camera[:2]:
            sim.log[-1] = camera
        else:
            sim.log.append(camera)

    def replay(self) -> Replay:
        sim, start = self._sim, self.checkpoints.present[0]
        state, first = start.state, start.moment
        if changes := [n for n, command in enumerate(sim.log) if command.name == _RECIPE]:
            first = Moment(sim.log[changes[-1]].tick, changes[-1] + 1)
            state = self._state_at(first)
        elif self._from_seed:
            state = replace(state, arrays={})
        commands = sim.log[first.commands :]
        if opening := _last_camera(sim.log[: first.commands]):
            commands.insert(0, opening._replace(tick=first.tick))
        if self._future and self._seen:  # while rewound, the log takes no camera moves
            commands.append(Command(sim.tick, CAMERA, self._seen))
        return replay_to_now(sim, state, commands)

    def excerpt(self, first: int, last: int) -> Replay:
        """A replay that holds these ticks and starts shortly before them, in the future too."""
        sim, log = self._sim, self.line().log
        if not self.span[0] <= first < last <= self.span[1]:
            raise InputError(f"Ticks {first:,} to {last:,} are no longer on the timeline.")
        start = self.checkpoints.before(Moment(first, len(log)))
        done, coming = start.moment.commands, sim.script.waiting if sim.script else ()
        commands = [command for command in (*log[done:], *coming) if command.tick <= last]
        if start.world is not sim.world or any(command.name == _RECIPE for command in commands):
            raise InputError("The mods have changed since then. Film what came after that.")
        if opening := _last_camera(log[:done]):
            commands.insert(0, opening._replace(tick=start.moment.tick))
        return Replay(start.state, commands, last)

    def _state_at(self, moment: Moment) -> snapshot.Snapshot:
        if (nearest := self.checkpoints.before(moment)).moment == moment:
            return nearest.state
        line, now = self.line(), self.now
        self._reach(moment, line)
        state = snapshot.take(self._sim)
        self._reach(now, line)
        return state


def _last_camera(log: list[Command]) -> Command | None:
    return next((command for command in reversed(log) if command.name == CAMERA), None)
