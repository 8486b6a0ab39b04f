"""One opened world with its history, and what a player can do to it. No threads, no OpenGL."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..ecs import snapshot
from ..ecs.simulation import Simulation
from ..ecs.world import World
from ..errors import InputError
from ..files.presets import Opening
from ..files.targets import Opened
from .history import History, Moment
from .request import Request


@dataclass(frozen=True, eq=False)
class Debut:
    """How to show a world that has just been opened."""

    title: str
    view: Opening
    request: Request = field(repr=False)


class Stage:
    """A step or command that fails leaves the world as it was before."""

    def __init__(self, opened: Opened, request: Request) -> None:
        self.sim = opened.sim
        self.debut = Debut(opened.title, opened.view, request)
        self.history = History(self.sim, from_seed=opened.from_seed)
        self.played_seconds = 0.0
        self._undoable: list[Moment] = []

    def step(self) -> None:
        self.history.forget_future()
        before, start = self.history.now, time.perf_counter()
        try:
            self.sim.step()
        except Exception:
            self._return_to(before)
            raise
        self.history.stepped(time.perf_counter() - start)
        if self.sim.script and self.sim.tick >= self.sim.script.end:
            self.sim.script = None

    def apply(self, command: str, arguments: dict[str, Any]) -> Any:
        """The player's own command, which also takes over from a replay."""
        self.sim.script = None
        self.history.forget_future()
        before = self.history.now
        try:
            result = self.sim.apply(command, **arguments)
        except InputError:
            raise
        except Exception:
            self._return_to(before)
            raise
        if command not in ("set", "select", "hold") and not arguments.get("last"):
            self._undoable = [*(moment for moment in self._undoable if moment < before), before]
        return result

    def undo(self) -> bool:
        """Go back to just before the latest stroke, restart, edit or action."""
        self._undoable = [moment for moment in self._undoable if moment < self.history.now]
        if not self._undoable:
            return False
        self._return_to(self._undoable.pop())
        return True

    def _return_to(self, moment: Moment) -> None:
        self.history.go_to(*moment)
        self.history.forget_future()

    def change_recipe(self, world: World, prepare: Callable[[Simulation], None]) -> None:
        """Carry the state into a recipe with other mods. History starts anew from here."""
        sim, old, state = self.sim, self.sim.world, snapshot.take(self.sim)
        logged = len(sim.log)
        try:
            snapshot.restore(sim, state, world, lenient=True)
            sim.compile()
            prepare(sim)
        except Exception:
            del sim.log[logged:]
            snapshot.restore(sim, state, old)
            raise
        sim.script = None
        self.history, self._undoable = History(sim, from_seed=False), []
