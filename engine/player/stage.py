"""One opened world with its history, and what a player can do to it. No threads, no OpenGL."""

import contextlib
import itertools
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..chronicle.record import Chronicle, Entry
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

    def natural_pace(self, world: World) -> float:
        """Ticks a second, at a speed of 1."""
        return self.view.pace or world.pace


class Stage:
    """A step or command that fails leaves the world as it was before."""

    def __init__(self, opened: Opened, request: Request) -> None:
        self.sim = opened.sim
        self.debut = Debut(opened.title, opened.view, request)
        self.history = History(self.sim, from_seed=opened.from_seed)
        self.played_seconds = 0.0
        self.edited = False
        self.unsaved = False
        self._undoable: list[Moment] = []
        self._last_change: object = None
        self._keys = {"forward": 0, "turn": 0, "action": 0}
        self._glanced: int | None = None

    @property
    def is_replaying(self) -> bool:
        return self.sim.script is not None and self.sim.tick < self.sim.script.end

    @property
    def story(self) -> Sequence[Entry]:
        chronicle = self.sim.records.get(Chronicle.name)
        return chronicle.entries if isinstance(chronicle, Chronicle) else ()

    def news(self, kinds: Collection[str]) -> Entry | None:
        """What the chronicle told in the last tick, if it is of one of these kinds."""
        fresh = itertools.takewhile(lambda e: e.tick == self.sim.tick - 1, reversed(self.story))
        return next((entry for entry in fresh if entry.kind in kinds), None)

    def step(self) -> None:
        if not self.is_replaying:
            self._go_live()
        before, start = self.history.now, time.perf_counter()
        try:
            self.sim.step()
        except Exception:
            self._return_to(before)
            raise
        self.history.stepped(time.perf_counter() - start)
        self.unsaved = True

    def apply(self, command: str, arguments: dict[str, Any]) -> Any:
        """The player's own command. In a replay or after a rewind it begins a new future.

        There a selection or a held key only waits, so that looking around loses nothing.
        """
        if command in ("select", "hold"):
            self._keys |= arguments if command == "hold" else {}
            self._glanced = arguments.get("entity", self._glanced)
            if self.sim.script is None and not self.history.has_future:
                self._go_live()
            return None
        self._go_live()
        before = self.history.now
        try:
            result = self.sim.apply(command, **arguments)
        except InputError:
            raise
        except Exception:
            self._return_to(before)
            raise
        self.unsaved, self.edited = True, self.edited or command != "set"
        change = list(arguments["values"]) if command == "set" else None
        if not (arguments.get("last") or (change and change == self._last_change)):
            self._undoable.append(before)
        self._last_change = change
        return result

    def _go_live(self) -> None:
        """Drop any other future, and bring the simulation up to date with the player's hands."""
        sim = self.sim
        if sim.script or self.history.has_future:
            sim.script = None
            self.history.forget_future()
            self._forget_later_changes()
        if self._glanced is not None:
            sim.apply("select", entity=self._glanced)
            self._glanced = None
        if sim.held != tuple(self._keys.values()):
            sim.apply("hold", **self._keys)

    def _forget_later_changes(self) -> None:
        self._undoable = [moment for moment in self._undoable if moment < self.history.now]
        self._last_change = None

    @contextlib.contextmanager
    def as_seen(self) -> Iterator[None]:
        """Show a selection that is still waiting."""
        real = self.sim.selected
        self.sim.selected = real if self._glanced is None else self._glanced
        try:
            yield
        finally:
            self.sim.selected = real

    def undo(self) -> bool:
        """Go back to just before the latest stroke, slider drag, restart, edit or action."""
        self._forget_later_changes()
        if not self._undoable:
            return False
        self._return_to(self._undoable.pop())
        self.unsaved = True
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
